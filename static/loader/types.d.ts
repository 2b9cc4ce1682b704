// The loader's public types. scripts/bundle-loader.js wraps them in the global namespace of `embed.d.ts`.

/** One text, or one for each locale: `{ "en-US": "Help", "ja-JP": "ヘルプ" }`. */
export type Text = string | Record<string, string>;

export type HeaderMap = Record<string, string> | Headers;

export type Variant =
  | "bash" | "read" | "write" | "edit" | "multiedit" | "patch" | "move" | "list" | "glob" | "grep"
  | "skill" | "webfetch" | "websearch" | "generic";

export type ResultField = "stdout" | "stderr" | "exit_code" | "content" | "old_content" | "diff" | "hits";

/** Options that any host page may set. */
export interface Appearance {
  /** A backend under `bots` in `config.json`. */
  bot?: string;
  /** A language tag. The default is the browser's. */
  locale?: string;
  theme?: "light" | "dark" | "auto";
  title?: Text;
  /** A CSS colour. */
  accent?: string;
  placeholder?: Text;
  toolGroup?: "default" | "hidden";
  toolGroupTitle?: Text;
}

/** Beyond {@link Appearance}, these count only on the chat's own origin and on those in `allowedParents`. */
export interface Options extends Appearance {
  protocol?: "asgard" | "ai-sdk" | "ag-ui" | "openai" | "responses" | "acp";
  /** Absolute, or relative to the chat's page. Another one than the configured gets no configured secret. */
  endpoint?: string;
  model?: string;
  /** The working directory of an `acp` session. */
  cwd?: string;
  credentials?: "omit" | "same-origin" | "include";
  /** Extra fields for each request. */
  body?: Record<string, unknown>;
  /** Goes with each message. */
  payload?: Record<string, unknown>;
  /**
   * `session` by default. Without a `user` it is `none` with `headers`, `apiKey`, `identityHint` or
   * `credentials: "include"`, and `reload` if the endpoint gets cookies.
   */
  persist?: "reload" | "session" | "local" | "none";
  channel?: string | number;
  /** Keeps the stored conversations of different users apart. */
  user?: string | number;
  /** Asgard's user identity hint. */
  identityHint?: string | number;
  /** Asks a new Asgard channel to speak first. On by default. */
  greeting?: boolean;
  /** For the `openai` and `responses` protocols. */
  systemPrompt?: Text;
  /** How many requests in a row one reply may make. */
  maxTurns?: number;
  /** Messages to start from. A change of `user` and `forget()` remove it. */
  history?: unknown[];
  apiKey?: string;
  /** A function is called before each request. */
  headers?: HeaderMap | (() => HeaderMap | Promise<HeaderMap>);
  /** The URL of an image. */
  avatar?: string;
  welcome?: Text;
  starterPrompts?: Text[] | Record<string, string[]>;
  /** Replaces the widget's own text, by message id. */
  messages?: Record<string, Text>;
  /** The URL of an `.ftl` file for each added language. */
  languages?: Record<string, string>;
  toolLabels?: Record<string, Text>;
  toolVariants?: Record<
    string,
    Variant | { variant: Variant; arguments?: Record<string, string>; result?: Partial<Record<ResultField, string>> }
  >;
  /** By tool name. `alwaysApprove: false` removes that button from its approval requests. */
  toolApprovals?: Record<string, { alwaysApprove?: boolean }>;
  /** Registers the client tool `ask_user`, with which the agent shows the user a form. */
  askUser?: boolean;
  /** Shows the tokens and cost that the backend reports. */
  usage?: boolean;
  uploads?: boolean;
  /** As in an `<input>`'s `accept`. */
  uploadAccept?: string;
  uploadMaxFiles?: number;
  uploadMaxBytes?: number;
  feedback?: boolean;
  highlight?: boolean;
  /** Shows the list of the user's conversations. */
  conversations?: boolean;
  /** Keeps the conversation list on the host's server. It turns `conversations` on. */
  conversationSource?: ConversationSource;
}

export interface MountOptions extends Options {
  /** The element to fill, or a selector for it. */
  target?: Element | string;
  /** The launcher's corner. */
  position?: "left" | "right";
}

export interface Tool {
  name: string;
  description?: string;
  /** A JSON Schema for the arguments. */
  inputSchema?: object;
  /** Asks the user before each run. */
  needsApproval?: boolean;
  /** May run beside neighbouring calls whose tools also allow it. */
  parallel?: boolean;
  /** How long the handler may take; five minutes by default. */
  timeoutMs?: number;
}

export interface Call {
  id: string;
  name: string;
  input: any;
}

/** The model reads `content`; `structuredContent` is for renderers. */
export type Output = string | { content: string; structuredContent?: unknown };

/** `signal` aborts on Stop, a timeout, `reset()` and `destroy()`. */
export type Handler = (call: Call, signal: AbortSignal) => Output | Promise<Output>;

export type Status = "pending" | "awaiting-approval" | "completed" | "error" | "rejected" | "aborted";

export interface Message {
  id: string;
  role: "user" | "assistant" | "system";
  status: "complete" | "sending" | "failed" | "streaming" | "stopped" | "interrupted";
  /** Its text segments, with a blank line between them. */
  text: string;
  /** Text, reasoning, tool calls and files, in the form that `history` takes. */
  segments: unknown[];
  payload?: unknown;
}

export interface Conversation {
  id: string;
  title: string;
  /** Milliseconds since 1970. */
  updatedAt: number | null;
  state: Events["state"];
  isUnread: boolean;
  /** Its last message was not sent, or an error ended its reply. */
  hasFailed: boolean;
  isActive: boolean;
}

/** A plain object whose own properties are these functions. Each may return a promise. */
export interface ConversationSource {
  /** One page of the list, newest first. `cursor` is the previous page's `nextCursor`. */
  list(cursor?: string): ConversationPage | Promise<ConversationPage>;
  /** The conversation's messages, in a form that `history` takes. */
  load?(id: string): unknown[] | null | Promise<unknown[] | null>;
  rename?(id: string, title: string): unknown;
  delete?(id: string): unknown;
  search?(query: string): ConversationPage | Promise<ConversationPage>;
}

export interface ConversationPage {
  conversations: { id: string; title?: string; updatedAt?: number | string | Date }[];
  nextCursor?: string | null;
}

export interface Usage {
  inputTokens?: number;
  cachedInputTokens?: number;
  outputTokens?: number;
  reasoningTokens?: number;
  contextUsed?: number;
  contextSize?: number;
  cost?: number;
  currency?: string;
}

/** Joins an event to its conversation, and to the message that it is about or that was the last when it fired. */
export interface EventContext {
  conversationId?: string;
  messageId?: string;
}

export interface Events {
  /** The chat has loaded, which a launcher's does once it is hovered, opened or sent to. */
  ready: undefined;
  /** Once for each finished message, the user's too. */
  message: Required<EventContext> & { role: "user" | "assistant"; text: string };
  /** Each time that a call's status changes. With `mayHaveRun`, the call's outcome is unknown. */
  toolCall: EventContext & { id: string; name: string; status: Status; input?: any; result?: any; mayHaveRun?: true };
  /** The id that requests carry is first known or has changed, as it may on `reset()`. */
  conversation: { id: string };
  state: "idle" | "running" | "awaiting-approval" | "awaiting-input";
  /** An AI SDK `data-*` part or an AG-UI custom event. */
  data: EventContext & { name: string; value: unknown };
  /** A renderer called `emit`, or the user pressed a card's button whose action is for the host. */
  emit: EventContext & { name: string; payload: unknown };
  feedback: EventContext & { text: string; rating: "good" | "bad"; comment: string };
  /** The total so far of one reply. */
  usage: EventContext & Usage;
  error: EventContext & { message: string };
  close: undefined;
}

/** Calls made before `ready` are queued. */
export interface Chat {
  /** Shows a launcher's chat. */
  open(): void;
  /** Hides a launcher's chat and fires `close`. With a `target`, it only fires `close`. */
  close(): void;
  /** Sends as the user. `payload` replaces the option of that name for this message. */
  send(text: string, options?: { payload?: Record<string, unknown> }): void;
  /** Stops the running reply. */
  stop(): void;
  /** Replaces the composer's text. */
  setDraft(text: string): void;
  /** The messages of the open conversation. */
  getMessages(): Promise<Message[]>;
  /** The user's conversations, newest first. Needs `conversations`. */
  listConversations(): Promise<Conversation[]>;
  /** Opens an empty conversation and keeps the others. Needs `conversations`. */
  newConversation(): Promise<void>;
  /** Opens a conversation of {@link listConversations}. */
  openConversation(id: string): Promise<void>;
  /** Starts a new conversation, without asking. */
  reset(): void;
  /**
   * Deletes every stored conversation of the current `user`, and empties that user's chats in every tab. The page may
   * navigate or call `destroy()` at once. Resolves when the records are gone, and rejects if that is not known.
   */
  forget(): Promise<void>;
  /** Changes the given options and keeps the others. `undefined` removes one. */
  update(options: Options): void;
  /** Returns a function that removes the tool. Throws a `TypeError` for an unknown field or a wrong type. */
  registerTool(tool: Tool, handler: Handler): () => void;
  /** Returns a function that removes the listener. */
  on<Name extends keyof Events>(event: Name, listener: (detail: Events[Name]) => void): () => void;
  destroy(): void;
}
