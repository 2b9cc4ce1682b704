// A scripted agent on the official ACP SDK, which validates every message of the client. The text of a prompt selects its
// script. Run as a program, it serves stdio.

import { Readable, Writable } from "node:stream";
import { agent, ndJsonStream, RequestError } from "@agentclientprotocol/sdk";

const PERMISSIONS = [
  { optionId: "yes", name: "Yes", kind: "allow_once" },
  { optionId: "session", name: "Yes, for this session", kind: "allow_always" },
  { optionId: "no", name: "No", kind: "reject_once" },
];
const COMMANDS = [
  { name: "review", description: "Review the changes", input: { hint: "branch" } },
  { name: "compact", description: "Summarize the conversation" },
  { name: "init", description: "Write AGENTS.md" },
  ...["model", "help", "usage", "mcp"].map((name) => ({ name, description: `Show the ${name} page` })),
];
const CART_PATH = "/shop/src/cart.js";

const createText = (text) => ({ type: "text", text });
const createPlan = (...statuses) => ({
  sessionUpdate: "plan",
  entries: ["Fix the total", "Run the tests"].map((content, index) => ({ content, priority: "medium", status: statuses[index] })),
});

const SCRIPTS = {
  async "Fix the cart"({ update, writeText, request }) {
    await update({ sessionUpdate: "agent_thought_chunk", content: createText("The total adds.") });
    await update(createPlan("in_progress", "pending"));
    await update({ sessionUpdate: "tool_call", toolCallId: "read", title: "cart.js", kind: "read", locations: [{ path: CART_PATH }] });
    const source = [{ type: "content", content: createText("return price + count;\n") }];
    await update({ sessionUpdate: "tool_call_update", toolCallId: "read", status: "completed", content: source });

    const diff = { type: "diff", path: CART_PATH, oldText: "return price + count;\n", newText: "return price * count;\n" };
    const toolCall = { toolCallId: "edit", title: "Change the operator", kind: "edit", content: [diff] };
    await update({ sessionUpdate: "tool_call", ...toolCall });
    const { outcome } = await request("session/request_permission", { toolCall, options: PERMISSIONS });
    if (outcome.outcome === "cancelled") return { stopReason: "cancelled" };
    await update({ sessionUpdate: "tool_call_update", toolCallId: "edit", status: outcome.optionId === "no" ? "failed" : "completed" });
    await update(createPlan("completed", "in_progress"));
    await writeText(`Selected ${outcome.optionId}.`);
    await update({ sessionUpdate: "usage_update", used: 50_000, size: 200_000, cost: { amount: 0.25, currency: "USD" } });
  },

  async "Run the tests"({ update, waitForCancel }) {
    const toolCallId = "test";
    await update({ sessionUpdate: "tool_call", toolCallId, title: "npm test", kind: "execute", status: "in_progress", rawInput: { command: "npm test" } });
    for (const data of ["cart passed\n", "checkout passed\n"]) {
      await update({ sessionUpdate: "tool_call_update", toolCallId, _meta: { terminal_output: { terminal_id: toolCallId, data } } });
    }
    await waitForCancel();
    return { stopReason: "cancelled" };
  },

  async "Ask me"({ writeText, request }) {
    const requestedSchema = { type: "object", properties: { branch: { type: "string", title: "Branch" } }, required: ["branch"] };
    const { content } = await request("elicitation/create", { mode: "form", message: "Which branch?", requestedSchema });
    await writeText(`Using ${content?.branch}.`);
  },

  async "Use an extension"({ update, writeText, request }) {
    await update({ sessionUpdate: "hologram_update", depth: 3 });
    const error = await request("fs/read_text_file", { path: CART_PATH }).catch((error) => error);
    await writeText(`Error ${error.code}.`);
  },

  async "Work in the background"({ update, writeText, request }) {
    await writeText("Started.");
    // The response to the prompt is written first.
    setImmediate(async () => {
      const toolCall = { toolCallId: "deploy", title: "make deploy", kind: "execute" };
      const { outcome } = await request("session/request_permission", { toolCall, options: PERMISSIONS });
      await update({ sessionUpdate: "tool_call_update", toolCallId: "deploy", status: "completed" });
      await writeText(`Deployed after ${outcome.optionId}.`);
    });
  },

  async "Show the session"({ writeText, session }) {
    await writeText(JSON.stringify({ ...session.params, hasToken: "YEW_CHATBOT_TOKEN" in process.env }));
  },

  async "Need a login"() {
    throw RequestError.authRequired();
  },

  async Exit({ writeText }) {
    await writeText("Exiting.");
    process.exit(3);
  },
};

/** What the agent keeps between connections. */
export class AgentState {
  /** By id: `{ title, model, updates, params, promptCount }`. */
  sessions = new Map();

  /** Adds a session whose history has these texts, from the user and the agent in turn. */
  addSession(title, texts = [], params = {}) {
    const updates = texts.map((text, index) => ({ sessionUpdate: index % 2 ? "agent_message_chunk" : "user_message_chunk", content: createText(text) }));
    const sessionId = crypto.randomUUID();
    this.sessions.set(sessionId, { title, model: "small", updates, params, promptCount: 0 });
    return sessionId;
  }
}

export function createAgent(state) {
  let cancellation = Promise.withResolvers();
  const getSession = (sessionId) => {
    if (!state.sessions.has(sessionId)) throw RequestError.resourceNotFound(sessionId);
    return state.sessions.get(sessionId);
  };
  const describeOptions = ({ model }) => {
    const options = [{ value: "small", name: "Small" }, { value: "large", name: "Large" }, { value: "retired", name: "Retired" }];
    return { configOptions: [{ id: "model", name: "Model", category: "model", type: "select", currentValue: model, options }] };
  };
  const sendCommands = (client, sessionId) =>
    client.notify("session/update", { sessionId, update: { sessionUpdate: "available_commands_update", availableCommands: COMMANDS } });

  return agent({ name: "scripted" })
    .onRequest("initialize", () => ({
      protocolVersion: 1,
      agentCapabilities: { loadSession: true, sessionCapabilities: { list: {}, delete: {} } },
      authMethods: [{ id: "terminal", name: "Terminal", description: "Run `scripted login`" }],
    }))
    .onRequest("session/new", async ({ params, client }) => {
      const sessionId = state.addSession(undefined, [], params);
      await sendCommands(client, sessionId);
      return { sessionId, ...describeOptions(getSession(sessionId)) };
    })
    .onRequest("session/load", async ({ params: { sessionId }, client }) => {
      for (const update of getSession(sessionId).updates) await client.notify("session/update", { sessionId, update });
      await sendCommands(client, sessionId);
      return describeOptions(getSession(sessionId));
    })
    .onRequest("session/list", () => ({
      sessions: [...state.sessions]
        .filter(([, { updates }]) => updates.length > 0)
        .map(([sessionId, { title }]) => ({ sessionId, title, cwd: "/shop", updatedAt: "2026-01-02T03:04:05Z" })),
    }))
    .onRequest("session/delete", ({ params }) => (state.sessions.delete(params.sessionId), {}))
    .onRequest("session/set_config_option", ({ params: { sessionId, value } }) => {
      if (value === "retired") throw RequestError.invalidParams("That model is retired.");
      return describeOptions(Object.assign(getSession(sessionId), { model: value }));
    })
    .onNotification("session/cancel", () => cancellation.resolve())
    .onRequest("session/prompt", async ({ params: { sessionId, prompt }, client }) => {
      const session = getSession(sessionId);
      const [{ text }] = prompt;
      cancellation = Promise.withResolvers();
      session.title ??= text;
      session.promptCount++;
      session.updates.push({ sessionUpdate: "user_message_chunk", messageId: crypto.randomUUID(), content: prompt[0] });
      const update = (update) => (session.updates.push(update), client.notify("session/update", { sessionId, update }));
      const writeText = (text) => update({ sessionUpdate: "agent_message_chunk", content: createText(text) });
      const request = (method, params) => client.request(method, { sessionId, ...params });
      const script = SCRIPTS[text] ?? (() => writeText(`Prompt ${session.promptCount} on ${session.model}: ${text}`));
      return (await script({ session, update, writeText, request, waitForCancel: () => cancellation.promise })) ?? { stopReason: "end_turn" };
    });
}

if (import.meta.main) createAgent(new AgentState()).connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
