// What the `serve` and `acp` commands need to listen on loopback.

/**
 * Any other `Host` header is a name that an attacker's DNS can resolve to loopback. The port may be a forwarded one.
 * @param {string} host
 * @returns {boolean}
 */
export function isLoopbackHost(host) {
  return /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/.test(host);
}

/**
 * @param {string} text The value of `--port`.
 * @returns {number}
 */
export function parsePort(text) {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new Error(`--port must be a number from 0 to 65535, not "${text}".`);
  return Number(text);
}
