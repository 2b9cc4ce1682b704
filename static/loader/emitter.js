// The listeners of one chat.

/** @typedef {(detail?: any) => void} Listener */

export function createEmitter() {
  /** @type {Set<[string, Listener]>} */
  const listeners = new Set();
  let isReady = false;
  return {
    clear: () => listeners.clear(),

    /** @type {(type: string, listener: Listener) => () => void} A `ready` listener that is added late is still called. */
    on(type, listener) {
      /** @type {[string, Listener]} */
      const entry = [type, listener];
      listeners.add(entry);
      if (type === "ready" && isReady) queueMicrotask(listener);
      return () => void listeners.delete(entry);
    },

    /** @type {(type: string, detail?: unknown) => void} */
    emit(type, detail) {
      isReady ||= type === "ready";
      for (const [name, listener] of [...listeners]) {
        try {
          if (name === type) listener(detail);
        } catch (error) {
          console.error(error);
        }
      }
    },
  };
}
