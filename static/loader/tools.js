// Validation of `registerTool`. A misspelt `needsApproval` must not run a tool without approval.

/** @type {Record<string, string>} The type of each field of a tool. */
const TOOL_FIELDS = {
  name: "string",
  description: "string",
  inputSchema: "object",
  needsApproval: "boolean",
  parallel: "boolean",
  timeoutMs: "number",
};

/** @type {(reason: string) => never} */
const reject = (reason) => {
  throw new TypeError(`YewChatbot: registerTool: ${reason}`);
};

/** @type {(tool: any, handler: unknown) => import("./types.js").Tool} Returns a copy of `tool`. */
export const validateTool = (tool, handler) => {
  const names = Object.keys(TOOL_FIELDS);
  if (!tool?.name) reject('"name" is missing');
  for (const name in tool) if (!names.includes(name)) reject(`there is no field "${name}". Use ${names}`);
  for (const name of names) {
    if (tool[name] != null && typeof tool[name] !== TOOL_FIELDS[name]) reject(`"${name}" must be of type ${TOOL_FIELDS[name]}`);
  }
  if (typeof handler !== "function") reject("the handler must be a function");
  return /** @type {any} */ (Object.fromEntries(names.map((name) => [name, tool[name]])));
};
