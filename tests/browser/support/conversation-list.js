// The conversation list as a test sees it. Its messages go to a model that echoes them.

import { expect } from "@playwright/test";
import { part } from "./chat.js";

export class ConversationList {
  constructor(chat) {
    this.chat = chat;
  }

  get titles() {
    return this.chat.part("conversation-title");
  }

  findRow(title) {
    return this.chat.part("conversation").filter({ hasText: title });
  }

  async open(title) {
    await this.findRow(title).click();
    await expect(this.findRow(title)).toHaveAttribute("aria-current", "true");
  }

  /** Sends `text` in a new conversation. */
  async start(text) {
    await this.chat.part("conversation-new").click();
    await expect(this.chat.part("message")).toHaveCount(0);
    await this.chat.send(text);
  }

  async exchange(text) {
    await this.chat.send(text);
    await expect(this.chat.replies.last()).toHaveText(`You said: ${text}`);
    await this.chat.expectState("idle");
  }

  /** Waits until the conversation is idle and starts with the echo of `text`. */
  async expectEcho(text) {
    await expect(this.chat.replies.first()).toHaveText(`You said: ${text}`);
    await this.chat.expectState("idle");
  }

  async rename(title, nextTitle) {
    await part(this.findRow(title), "conversation-rename").click();
    await this.chat.part("conversation-title-input").fill(nextTitle);
    await this.chat.part("conversation-title-input").press("Enter");
  }

  async delete(title) {
    await part(this.findRow(title), "conversation-delete").click();
    await this.chat.part("conversation-delete-confirm").click();
  }
}
