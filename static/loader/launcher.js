// The launcher button, and the floating layer that holds it and the frame.

import { createElement, setStyle } from "./dom.js";

/**
 * @typedef {object} LauncherState
 * @property {boolean} isOpen
 * @property {string} state
 * @property {number} unread
 * @property {Record<string, string>} labels From the page's catalogue: `close`, `unread`, and each state that waits.
 */

const ROW_HEIGHT_PX = 68;
const MAX_PHONE_WIDTH_PX = 520;
// The icons are borders, which forced colours keep visible.
const CHAT_ICON_CSS = "width:22px;height:16px;border:2px solid;border-radius:8px 8px 8px 0";
const CLOSE_ICON_CSS = "border:8px solid;clip-path:path('M2 0 16 14 14 16 0 2M16 2 2 16 0 14 14 0')";

export const getViewport = () => /** @type {VisualViewport} */ (visualViewport);

/** @type {() => boolean} Also true on a page without a viewport tag, which a phone lays out 980 px wide. */
export const isPhone = () => getViewport().width * getViewport().scale <= MAX_PHONE_WIDTH_PX || matchMedia("(max-height:480px)").matches;

/**
 * @param {string} side
 * @param {number} row The index among the launchers on that side.
 * @returns {[layer: HTMLElement, button: HTMLElement, render: (state: LauncherState, title: string, accent: string) => string]}
 *   `render` returns the frame's CSS.
 */
export function createLauncher(side, row) {
  const layer = createElement("div");
  const button = createElement("button");
  const badge = createElement("span");
  const icon = createElement("span");
  const edge = `${side}:var(--chatbot-launcher-side,20px)`;
  const bottom = `var(--chatbot-launcher-bottom,20px) + ${row * ROW_HEIGHT_PX}px`;
  const floating = "all:revert;position:absolute;pointer-events:auto;border:0;";

  button.append(icon, badge);
  layer.append(button);

  /** @type {(isOpen: boolean) => void} Covers the visual viewport, at one CSS pixel for each device-independent one. */
  const renderLayer = (isOpen) => {
    const { offsetLeft, offsetTop, width, height, scale } = getViewport();
    // Where both viewports are the same, CSS follows a browser's moving toolbar without lag.
    const differsFromLayout = scale !== 1 || innerWidth > width || isOpen;
    setStyle(
      layer,
      `all:revert;color:#fff;position:fixed;pointer-events:none;z-index:calc(var(--chatbot-z-index,2147483000) + ${+isOpen});` +
        (differsFromLayout
          ? `left:${offsetLeft}px;top:${offsetTop}px;width:${width * scale}px;height:${height * scale}px;scale:${1 / scale};transform-origin:0 0`
          : "inset:0"),
    );
  };

  /** @type {(state: LauncherState, title: string) => void} */
  const renderStatus = ({ isOpen, state, unread, labels }, title) => {
    const status = isOpen ? "" : (labels[state] ?? (unread ? labels.unread + unread : ""));
    badge.textContent = status && (labels[state] ? "!" : `${unread}`);
    setStyle(
      badge,
      `all:revert;${status ? "" : "display:none"};position:absolute;right:-4px;top:-4px;min-width:22px;` +
        "border-radius:16px;font:600 12px/22px system-ui;text-align:center;color:#fff;" +
        `background:${labels[state] ? "#a35c00" : "#c0282d"}`,
    );
    setStyle(icon, `all:revert;${isOpen ? CLOSE_ICON_CSS : CHAT_ICON_CSS}`);
    button.ariaLabel = (isOpen && labels.close) || title + (status && ` (${status})`);
    button.ariaExpanded = `${isOpen}`;
    Object.assign(button.dataset, { part: "launcher", state, unread });
  };

  return [
    layer,
    button,
    (state, title, accent) => {
      const { isOpen } = state;
      renderLayer(isOpen);
      renderStatus(state, title);
      setStyle(
        button,
        `${floating}z-index:1;display:grid;place-content:center;padding:0;border-radius:50%;cursor:pointer;` +
          `background:${accent};color:#fff;color:contrast-color(${accent});` +
          (isOpen && isPhone()
            ? "right:8px;top:10px;width:36px;height:36px"
            : `${edge};bottom:calc(${bottom});width:56px;height:56px;box-shadow:0 4px 16px #0004`),
      );
      return (
        `${floating}background:Canvas;visibility:${isOpen ? "visible" : "hidden"};` +
        (isPhone()
          ? "inset:0;width:100%;height:100%"
          : `${edge};bottom:calc(${bottom} + 68px);width:420px;height:min(720px,100% - (${bottom} + 88px));` +
            "border-radius:16px;box-shadow:0 4px 16px #0004")
      );
    },
  ];
}
