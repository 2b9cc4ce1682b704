// Keeps each user's conversations in SQLite, for the widget's `conversationSource`.

import { DatabaseSync } from "node:sqlite";

/** @typedef {import("ai").UIMessage} UIMessage */
/** @typedef {{ id: string, title: string, updatedAt: number }} Summary */

const PAGE_SIZE = 30;
const MAX_TITLE_LENGTH = 120;

const database = new DatabaseSync(process.env.DATABASE || ":memory:");
database.exec(`
  CREATE TABLE IF NOT EXISTS conversations (
    user_id TEXT NOT NULL,
    id TEXT NOT NULL,
    title TEXT NOT NULL,
    updated_at INTEGER NOT NULL,
    run_count INTEGER NOT NULL DEFAULT 1,
    search_text TEXT NOT NULL,
    messages TEXT NOT NULL,
    PRIMARY KEY (user_id, id)
  ) STRICT;
  CREATE INDEX IF NOT EXISTS conversations_by_date ON conversations (user_id, updated_at, id);
`);
// Each `${value}` becomes a bound parameter.
const sql = database.createTagStore();

/** @param {UIMessage[]} messages @returns {string} */
const joinText = (messages) =>
  messages.flatMap(({ parts }) => parts.flatMap((part) => (part.type === "text" ? part.text : []))).join("\n");

/** @param {UIMessage[]} messages @returns {string} */
const toSearchText = (messages) => joinText(messages.filter(({ role }) => role !== "system")).toLowerCase();

/** @param {string} text @returns {string} */
const toTitle = (text) => [...text.trim()].slice(0, MAX_TITLE_LENGTH).join("");

/**
 * Returns one page, newest first. The cursor is the last row's sort key, so a conversation that is updated or deleted
 * between two requests makes no other one go missing.
 * @param {string} userId
 * @param {{ cursor?: string, query?: string }} parameters
 * @returns {{ conversations: Summary[], nextCursor: string | null }}
 */
export function listConversations(userId, { cursor, query = "" }) {
  const [beforeDate, beforeId] = cursor ? JSON.parse(cursor) : [Number.MAX_SAFE_INTEGER, ""];
  const terms = JSON.stringify(query.toLowerCase().match(/\S+/g) ?? []);
  const rows = /** @type {Summary[]} */ (
    sql.all`
      SELECT id, title, updated_at AS updatedAt FROM conversations
      WHERE user_id = ${userId} AND (updated_at, id) < (${beforeDate}, ${beforeId})
        AND NOT EXISTS (SELECT 1 FROM json_each(${terms}) WHERE NOT instr(lower(title) || ' ' || search_text, value))
      ORDER BY updated_at DESC, id DESC LIMIT ${PAGE_SIZE + 1}`
  );
  const lastRow = rows.length > PAGE_SIZE ? rows[PAGE_SIZE - 1] : undefined;
  return {
    conversations: rows.slice(0, PAGE_SIZE),
    nextCursor: lastRow ? JSON.stringify([lastRow.updatedAt, lastRow.id]) : null,
  };
}

/**
 * @param {string} userId
 * @param {string} id
 * @returns {UIMessage[] | null} Null if `id` is unknown.
 */
export function loadMessages(userId, id) {
  const row = sql.get`SELECT messages FROM conversations WHERE user_id = ${userId} AND id = ${id}`;
  return row ? JSON.parse(String(row.messages)) : null;
}

/**
 * Saves the messages that start a run, and returns the function that saves them with the reply. That function does
 * nothing once the conversation has been deleted, or another run has started.
 * @param {string} userId
 * @param {string} id
 * @param {UIMessage[]} messages
 * @returns {(messages: UIMessage[]) => void}
 */
export function saveRequest(userId, id, messages) {
  const title = toTitle(joinText(messages.filter(({ role }) => role === "user").slice(0, 1)));
  const row = sql.get`
    INSERT INTO conversations (user_id, id, title, updated_at, search_text, messages)
    VALUES (${userId}, ${id}, ${title}, ${Date.now()}, ${toSearchText(messages)}, ${JSON.stringify(messages)})
    ON CONFLICT DO UPDATE SET updated_at = excluded.updated_at, run_count = run_count + 1,
      search_text = excluded.search_text, messages = excluded.messages
    RETURNING run_count`;
  return (withReply) => {
    sql.run`
      UPDATE conversations
      SET updated_at = ${Date.now()}, search_text = ${toSearchText(withReply)}, messages = ${JSON.stringify(withReply)}
      WHERE user_id = ${userId} AND id = ${id} AND run_count = ${row?.run_count ?? 0}`;
  };
}

/**
 * @param {string} userId
 * @param {string} id
 * @param {string} title
 * @returns {boolean} False if `id` is unknown.
 */
export function renameConversation(userId, id, title) {
  return sql.run`UPDATE conversations SET title = ${toTitle(title)} WHERE user_id = ${userId} AND id = ${id}`.changes > 0;
}

/**
 * @param {string} userId
 * @param {string} id
 * @returns {void}
 */
export function deleteConversation(userId, id) {
  sql.run`DELETE FROM conversations WHERE user_id = ${userId} AND id = ${id}`;
}
