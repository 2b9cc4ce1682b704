// The shell: the prerendered chat, which takes input until the wasm module has started, and then hands it over.
//
// It never sends anything itself. src/embed/page.rs takes its messages once it has a chat for them.

import { buildChat, findComposer, findPart, isTouchOnly, patchChildren } from "./markup.js";
import { PRERENDERED } from "./prerendered.js";

/** @import { ShellOptions } from "./options.js" */

/** The `keyCode` of a key that an input method has consumed. */
const IME_KEY_CODE = 229;

export function createShell() {
  const root = Object.assign(document.createElement("div"), { id: "shell" });
  const container = Object.assign(document.createElement("div"), { id: "chat" });
  const sheet = new CSSStyleSheet();
  /**
   * - `suspended`: a notice shows instead of the chat, and the input is kept for a retry.
   * - `covering`: the chat has rendered, and the shell's composer still stands in for the chat's.
   * @type {"active" | "failed" | "suspended" | "covering" | "done"}
   */
  let phase = "active";
  /** @type {ShellOptions | undefined} */
  let options;
  /** @type {HTMLTextAreaElement | null} */
  let composer = null;
  /** @type {HTMLElement | null} */
  let sendButton = null;
  /** @type {string[]} */
  let messages = [];
  /** @type {File[]} Pasted or dropped. */
  let files = [];
  /** The user has sent a draft that has `files`, which only the chat's composer can do. */
  let isSubmitPending = false;
  let isComposing = false;
  let isPointerDown = false;
  /** The page has chosen the conversation that the input belongs to. */
  let isAccepted = false;

  const hasInput = () => !!(composer?.value || messages.length || files.length);

  const render = () => {
    if (!PRERENDERED || !options || phase !== "active") return;
    if (options.isRejected) return root.remove();
    patchChildren(root, buildChat(PRERENDERED, options, messages));
    [composer, sendButton] = [findComposer(root), findPart(root, "send")];
    if (root.isConnected) return;
    removeOtherContent();
    document.body.prepend(root);
  };

  const removeOtherContent = () => {
    for (const node of [...document.body.childNodes]) if (node !== root && node !== container) node.remove();
  };

  const submit = () => {
    if (!composer || phase === "failed") return;
    isSubmitPending = files.length > 0;
    if (isSubmitPending || !composer.value.trim()) return;
    messages.push(composer.value);
    composer.value = "";
    render();
    dispatchEvent(new Event("yew-chatbot:early-message"));
  };

  /** Returns the messages to the composer, so that none is sent long after the user wrote it. */
  const withdrawMessages = () => {
    if (composer && messages.length) composer.value = [...messages, composer.value].filter(Boolean).join("\n");
    [messages, isSubmitPending] = [[], false];
    render();
  };

  /** @type {(target: HTMLTextAreaElement, source: HTMLTextAreaElement) => void} Appends to a stored draft. */
  const moveDraft = (target, { value, selectionStart, selectionEnd, selectionDirection }) => {
    const prefix = target.value && `${target.value}\n`;
    if (value) {
      target.value = prefix + value;
      target.setSelectionRange(prefix.length + selectionStart, prefix.length + selectionEnd, selectionDirection);
      target.dispatchEvent(new InputEvent("input", { bubbles: true }));
    }
    const fileInput = /** @type {HTMLInputElement | null} */ (findPart(container, "attach"));
    if (!files.length || !fileInput) return;
    const transfer = new DataTransfer();
    for (const file of files) transfer.items.add(file);
    fileInput.files = transfer.files;
    fileInput.dispatchEvent(new Event("change", { bubbles: true }));
    // The user has not seen the stored draft, so it must not be sent.
    if (isSubmitPending && !prefix) findPart(container, "send")?.click();
  };

  /** Replacing the composer would cancel a composition or a click, so this waits for their end. */
  const handOver = () => {
    if (phase !== "covering" || isComposing || isPointerDown || messages.length || (hasInput() && !isAccepted)) return;
    phase = "done";
    const target = findComposer(container);
    // A frame's active element may be stale while its parent has the focus.
    const hasFocus = root.contains(document.activeElement) && (parent === window || document.hasFocus());
    const focusTarget = document.activeElement === composer ? target : findPart(container, document.activeElement === sendButton ? "send" : "thread");
    delete root.dataset.covering;
    // Before the shell is removed, or a phone would close its keyboard.
    if (hasFocus) focusTarget?.focus({ preventScroll: true });
    root.remove();
    if (target && composer) moveDraft(target, composer);
  };

  const handleRender = () => {
    if (phase === "covering" || phase === "done") return;
    if (findPart(container, "chatbot")) {
      phase = "covering";
      observer.disconnect();
      document.adoptedStyleSheets = document.adoptedStyleSheets.filter((other) => other !== sheet);
      // Frees its rules.
      sheet.replaceSync("");
      root.dataset.covering = "";
      // Each part is in the document once.
      for (const part of root.querySelectorAll("[data-part]")) part.removeAttribute("data-part");
      handOver();
    } else if (findPart(container, "error")) {
      withdrawMessages();
      phase = "suspended";
      root.remove();
      isComposing = isPointerDown = false;
    }
  };
  const observer = new MutationObserver(handleRender);

  /** @type {(event: Event, data: DataTransfer | null) => void} */
  const keepFiles = (event, data) => {
    // Office suites add a picture of the text that was copied.
    if (!options?.variant.uploads || !data?.types.includes("Files") || ["text/plain", "text/html"].every((type) => data.types.includes(type))) return;
    event.preventDefault();
    files.push(...data.files);
  };

  root.addEventListener("keydown", (event) => {
    const isEnter = event.key === "Enter" && !event.shiftKey && !event.isComposing && event.keyCode !== IME_KEY_CODE;
    if (event.target !== composer || !isEnter || (isTouchOnly() && !event.ctrlKey && !event.metaKey)) return;
    event.preventDefault();
    if (!event.repeat) submit();
  });
  root.addEventListener("click", ({ target }) => {
    if (!sendButton?.contains(/** @type {Node} */ (target))) return;
    if (!isTouchOnly()) composer?.focus();
    submit();
  });
  root.addEventListener("input", () => (isSubmitPending = false));
  root.addEventListener("paste", (event) => keepFiles(event, event.clipboardData));
  for (const type of /** @type {const} */ (["dragover", "drop"])) root.addEventListener(type, (event) => keepFiles(event, event.dataTransfer));
  root.addEventListener("compositionstart", () => (isComposing = true));
  // The timeouts let the events that follow these reach the same element: `input`, the next `compositionstart`, `click`.
  root.addEventListener("compositionend", () => {
    isComposing = false;
    setTimeout(handOver);
  });
  root.addEventListener("pointerdown", ({ button }) => (isPointerDown = button === 0));
  for (const type of ["pointerup", "pointercancel", "click"]) {
    addEventListener(type, (event) => {
      if (!isPointerDown) return;
      // A tap's `click` comes in a later task than its `pointerup`.
      if (type === "pointerup" && /** @type {PointerEvent} */ (event).pointerType === "touch" && sendButton?.contains(/** @type {Node} */ (event.target))) return;
      isPointerDown = false;
      setTimeout(handOver);
    });
  }

  sheet.replaceSync(PRERENDERED?.css ?? "");
  document.adoptedStyleSheets = [sheet];

  return {
    /** @type {(nextOptions: ShellOptions) => void} */
    update(nextOptions) {
      options = nextOptions;
      render();
    },

    /** Focuses the composer if the frame has the focus and no control does. */
    claimFocus() {
      if (phase === "active" && document.hasFocus() && document.activeElement === document.body) composer?.focus();
    },

    getDraft: () => composer?.value ?? "",

    /** @type {(draft: string) => void} */
    setDraft(draft) {
      if (composer) composer.value = draft;
    },

    /** One user's input must not reach the next user's conversation. */
    discardInput() {
      if (composer) composer.value = "";
      [messages, files, isSubmitPending, isComposing] = [[], [], false, false];
      render();
      handOver();
    },

    createContainer() {
      removeOtherContent();
      observer.observe(container, { childList: true, subtree: true });
      return document.body.appendChild(container);
    },

    takeMessages() {
      handleRender();
      if (!isAccepted) document.body.style.removeProperty("--chatbot-accent");
      isAccepted = true;
      // After the caller has sent the messages, which precede the draft.
      queueMicrotask(handOver);
      return messages.splice(0);
    },

    /** @type {(notice: Element) => boolean} Shows `notice` above the user's text. Returns false if there is none. */
    showFailure(notice) {
      withdrawMessages();
      phase = "failed";
      const thread = composer?.value ? findPart(root, "thread") : null;
      thread?.replaceChildren(notice);
      sendButton?.setAttribute("disabled", "");
      return !!thread;
    },
  };
}
