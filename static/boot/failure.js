// The notice for a wasm module that has not loaded, or has crashed.

/**
 * @param {string} title
 * @param {string[]} details
 * @param {string} reloadLabel
 * @param {() => void} reload
 * @returns {HTMLElement}
 */
export function buildNotice(title, details, reloadLabel, reload) {
  const notice = document.createElement("main");
  const alert = document.createElement("div");
  const heading = Object.assign(document.createElement("h1"), { textContent: title });
  const lines = details.map((textContent) => Object.assign(document.createElement("p"), { textContent }));
  const button = Object.assign(document.createElement("button"), { textContent: reloadLabel });
  notice.style.cssText = "box-sizing:border-box;max-width:min(33em,100%);max-height:100%;margin:auto;padding:24px;overflow:auto;font:15px/1.5 system-ui;overflow-wrap:anywhere";
  heading.style.cssText = "font-size:1.15em";
  button.style.cssText = "position:sticky;bottom:0;padding:8px 16px;border:1px solid #8888;border-radius:10px;background:Canvas;font:inherit";
  button.addEventListener("click", reload);
  alert.role = "alert";
  alert.dataset.part = "error";
  alert.append(heading, ...lines);
  notice.append(alert, button);
  return notice;
}

/** @type {(onCrash: () => void) => void} A panic, a stack overflow and a failed allocation all throw out of the wasm. */
export function listenForCrash(onCrash) {
  /** @type {(error: unknown) => void} */
  const handleError = (error) => {
    // Firefox has an error of its own for an overflow.
    const isOverflow = error instanceof Error && /^(Range|Internal)Error$/.test(error.name) && /\.wasm/.test(error.stack ?? "");
    if (error instanceof WebAssembly.RuntimeError || isOverflow) onCrash();
  };
  addEventListener("error", (event) => handleError(event.error));
  addEventListener("unhandledrejection", (event) => handleError(event.reason));
}
