// DOM helpers that work under a strict CSP and Trusted Types.

/** @typedef {(source: EventTarget, type: string, listener: (event: any) => void) => void} Listen */

/** @type {(signal: AbortSignal) => Listen} The listeners are removed when `signal` aborts. */
export const bindListen = (signal) => (source, type, listener) => source.addEventListener(type, listener, { signal });

/** @type {<Tag extends keyof HTMLElementTagNameMap>(tag: Tag) => HTMLElementTagNameMap[Tag]} */
export const createElement = (tag) => document.createElement(tag);

/** @type {(element: ElementCSSInlineStyle, css: string) => void} */
export const setStyle = (element, css) => {
  element.style.cssText = css;
};
