// JSON-RPC 2.0 as ACP uses it: one message per line or frame, and no batches.

/**
 * @typedef {string | number} RequestId
 * @typedef {{ code: number, message: string, data?: unknown }} RpcError
 * @typedef {{ result?: any, error?: RpcError }} Outcome The body of a response.
 * @typedef {Outcome & { id?: RequestId | null, method?: string, params?: any }} Message
 * @typedef {{ send: (message: Message) => void }} Peer
 */

export const ErrorCode = {
  PARSE_ERROR: -32700,
  INVALID_REQUEST: -32600,
  METHOD_NOT_FOUND: -32601,
  INVALID_PARAMS: -32602,
  NOT_FOUND: -32002,
  /** Not in ACP. The error's `message` is the exit code, the signal or the reason why the command did not start. */
  AGENT_EXITED: -32099,
};

/**
 * @param {string} text
 * @returns {Message | undefined} `undefined` unless `text` is a JSON object.
 */
export function parseMessage(text) {
  try {
    const message = JSON.parse(text);
    return message?.constructor === Object ? message : undefined;
  } catch {
    return undefined;
  }
}

/**
 * @param {Message} message
 * @returns {string}
 */
export function formatMessage(message) {
  return JSON.stringify({ jsonrpc: "2.0", ...message });
}

/**
 * @param {number} code
 * @param {string} message
 * @returns {Outcome}
 */
export function createError(code, message) {
  return { error: { code, message } };
}
