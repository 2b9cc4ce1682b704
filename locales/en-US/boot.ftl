# Shown if the wasm module does not load. The build copies them into boot.js, so each is one line of plain text.
boot-failed = The chat could not start.
boot-offline = You are offline. The chat starts when the connection is back.
boot-cause = Site owner: check that this file is served, and that script-src allows 'wasm-unsafe-eval'.
