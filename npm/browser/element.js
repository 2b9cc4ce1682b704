// The module `yew-chatbot/element`, which defines `<yew-chatbot>`. On a server it defines nothing.

import { validateTool } from "../../static/loader/tools.js";
import { mount } from "./index.js";

/** @import { Chat, Handler, Tool } from "./types/index.js" */

/** The options that `update()` cannot change, so that changing one mounts the chat again. */
const MOUNT_OPTIONS = ["baseUrl", "launcher", "position"];
/** A native test compares this with the page's schema. */
const OPTIONS = [
  ...MOUNT_OPTIONS,
  ...["bot", "locale", "theme", "accent", "toolGroup", "title", "placeholder", "toolGroupTitle", "avatar", "welcome", "starterPrompts"],
  ...["protocol", "endpoint", "model", "cwd", "credentials", "body", "payload", "persist", "greeting", "systemPrompt", "maxTurns"],
  ...["messages", "languages", "toolLabels", "toolVariants", "toolApprovals", "askUser", "usage", "feedback", "highlight"],
  ...["uploads", "uploadAccept", "uploadMaxFiles", "uploadMaxBytes", "conversations", "conversationSource"],
  ...["channel", "user", "history", "identityHint", "apiKey", "headers"],
];
const OPTIONS_BY_ATTRIBUTE = new Map(OPTIONS.map((name) => [name.replace(/[A-Z]/g, "-$&").toLowerCase(), name]));
const EVENTS = /** @type {const} */ (["ready", "message", "toolCall", "conversation", "state", "data", "emit", "feedback", "usage", "error", "close"]);
const METHODS = /** @type {const} */ ([
  "open", "close", "send", "stop", "reset", "forget", "setDraft", "getMessages", "listConversations", "newConversation", "openConversation",
]);

export class YewChatbotElement extends (globalThis.HTMLElement ?? Object) {
  static observedAttributes = [...OPTIONS_BY_ATTRIBUTE.keys()];

  /** @type {Record<string, any>} */
  #options = {};
  /** @type {Record<string, any>} Applied together, because a framework sets `user` and its `history` one at a time. */
  #changes = {};
  /** @type {Map<string, { tool: Tool, handler: Handler, unregister?: () => void }>} They outlive a disconnection. */
  #tools = new Map();
  /** @type {Chat | undefined} */
  #chat;
  #hasMounted = false;
  #root = this.attachShadow({ mode: "open" });

  static {
    for (const name of OPTIONS) {
      Object.defineProperty(this.prototype, name, {
        /** @this {YewChatbotElement} */
        get() {
          return this.#options[name];
        },
        /** @type {(this: YewChatbotElement, value: unknown) => void} */
        set(value) {
          this.#setOption(name, value);
        },
      });
    }
    for (const name of METHODS) {
      /** @type {(this: YewChatbotElement, ...args: unknown[]) => unknown} */
      const callChat = function (...args) {
        this.#applyChanges();
        if (!this.#chat) throw new Error(`YewChatbot: ${name}() needs the element to be in the document.`);
        if (name === "forget") delete this.#options.history;
        return Reflect.apply(this.#chat[name], this.#chat, args);
      };
      Object.defineProperty(this.prototype, name, { value: callChat, writable: true, configurable: true });
    }
  }

  constructor() {
    super();
    const styles = new CSSStyleSheet();
    styles.replaceSync(":host { display: block } :host([hidden]) { display: none }");
    this.#root.adoptedStyleSheets = [styles];
    // A property that was set before the element was defined hides its accessor.
    for (const name of OPTIONS.filter((name) => Object.hasOwn(this, name))) {
      const value = Reflect.get(this, name);
      Reflect.deleteProperty(this, name);
      this.#setOption(name, value);
    }
  }

  /** @type {(attribute: string, previousValue: string | null, value: string | null) => void} */
  attributeChangedCallback(attribute, _, value) {
    const name = OPTIONS_BY_ATTRIBUTE.get(attribute) ?? attribute;
    this.#setOption(name, name === "launcher" ? value !== null : (value ?? undefined));
  }

  connectedCallback() {
    queueMicrotask(() => this.#applyChanges());
  }

  disconnectedCallback() {
    this.#unmount();
  }

  /** @type {Chat["registerTool"]} */
  registerTool(tool, handler) {
    const entry = { tool: validateTool(tool, handler), handler, unregister: this.#chat?.registerTool(tool, handler) };
    const { name } = entry.tool;
    this.#tools.set(name, entry);
    return () => {
      if (this.#tools.get(name) === entry && this.#tools.delete(name)) entry.unregister?.();
    };
  }

  /** @type {(name: string, value: unknown) => void} */
  #setOption(name, value) {
    if (this.#options[name] === value) return;
    this.#options[name] = this.#changes[name] = value;
    queueMicrotask(() => this.#applyChanges());
  }

  #applyChanges() {
    const changes = this.#changes;
    this.#changes = {};
    if (this.#hasMounted && "user" in changes && !("history" in changes)) delete this.#options.history;
    if (MOUNT_OPTIONS.some((name) => name in changes)) this.#unmount();
    if (!this.#chat && this.isConnected) this.#mount();
    else if (Object.keys(changes).length > 0) this.#chat?.update(changes);
  }

  #mount() {
    const { launcher, ...options } = this.#options;
    // A framework may set the property to the attribute's empty string.
    const chat = mount(/** @type {any} */ ({ ...options, target: launcher || launcher === "" ? undefined : this.#root }));
    this.#chat = chat;
    this.#hasMounted = true;
    // They do not bubble, because `message` and `error` mean something else on the window.
    for (const type of EVENTS) chat.on(type, (detail) => this.dispatchEvent(new CustomEvent(type, { detail })));
    for (const entry of this.#tools.values()) entry.unregister = chat.registerTool(entry.tool, entry.handler);
  }

  #unmount() {
    this.#chat?.destroy();
    this.#chat = undefined;
  }
}

if (globalThis.customElements && !customElements.get("yew-chatbot")) customElements.define("yew-chatbot", YewChatbotElement);
