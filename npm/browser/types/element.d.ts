import type { Chat, Events, ModuleOptions } from "./index.js";

export interface ElementOptions extends Partial<Omit<ModuleOptions, "target">> {
  /** Shows a launcher in the page's corner, instead of filling the element. */
  launcher?: boolean;
}

export type ChatEventMap = { [Name in keyof Events]: CustomEvent<Events[Name]> };

/** Each option is a property. `title` also takes a map by locale, which `HTMLElement` cannot express. */
export interface YewChatbotElement extends HTMLElement, Omit<ElementOptions, "title">, Omit<Chat, "on" | "update" | "destroy"> {
  addEventListener<Name extends keyof Events>(
    type: Name,
    listener: (event: ChatEventMap[Name]) => void,
    options?: boolean | AddEventListenerOptions,
  ): void;
  addEventListener(type: string, listener: EventListenerOrEventListenerObject, options?: boolean | AddEventListenerOptions): void;
  removeEventListener<Name extends keyof Events>(
    type: Name,
    listener: (event: ChatEventMap[Name]) => void,
    options?: boolean | EventListenerOptions,
  ): void;
  removeEventListener(type: string, listener: EventListenerOrEventListenerObject, options?: boolean | EventListenerOptions): void;
}

export const YewChatbotElement: { prototype: YewChatbotElement; new (): YewChatbotElement };

declare global {
  interface HTMLElementTagNameMap {
    "yew-chatbot": YewChatbotElement;
  }
}

/** React 19 adds a listener for each prop that is `on` and the event's exact name. */
type ListenerProps = { [Name in keyof Events as `on${Name}`]?: (event: ChatEventMap[Name]) => void };

declare module "react" {
  namespace JSX {
    interface IntrinsicElements {
      "yew-chatbot": ElementOptions &
        ListenerProps & { "base-url"?: string; id?: string; className?: string; style?: object; key?: string | number; ref?: unknown };
    }
  }
}
