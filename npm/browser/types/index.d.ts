import type { Chat, MountOptions } from "../../../static/loader/types.js";

export type * from "../../../static/loader/types.js";

export interface ModuleOptions extends MountOptions {
  /** The URL of the directory that `npx yew-chatbot copy` wrote, such as `"/chat/"`. */
  baseUrl: string | URL;
}

/** Shows a chat: inside `target`, else behind a launcher. Throws outside a browser. */
export function mount(options: ModuleOptions): Chat;
