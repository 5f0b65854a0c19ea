// The shapes of stored rows, and how values become columns.
import type { Head } from "../../dm/commit/head.js";
import type { Piece, Placed } from "../../dm/message.js";

/** All of a conversation that an event needs. Its size does not grow with the transcript. */
export interface StoredHead extends Head {
  messageCount: number;
}

export interface ConversationKey {
  conversationId: string;
  /** Tells a conversation from an earlier, deleted one of the same id. */
  instance: string;
}

export interface ConversationRow extends ConversationKey {
  /** Every row that a commit writes takes the next version, so one number says what a client has seen. */
  version: number;
  /** As it was stored: check it before use. */
  head: StoredHead;
}

/** A message as it is read. A reply that is being written has its first text in `message`, and the rest in `pieces`. */
export interface MessageRow extends Placed {
  pieces: Piece[] | null;
}

/** The largest value of an `integer` column, and so of a version or a position. */
export const MAX_INTEGER = 2 ** 31 - 1;

/** An id as PostgreSQL's `text` can hold it, which has no U+0000. Ordinary ids stay as they are. */
export const escaped = (id: string) => JSON.stringify(id).slice(1, -1);

/** Selects an escaped id as JSON, which the driver parses back into the id. */
export const unescaped = (column: string) => `('"' || ${column} || '"')::json`;

/** Stands for an id in the tables that outlive its conversation. */
export const idHash = (text: string) => `sha256(convert_to(${text}, 'UTF8'))`;

/** Selects a `MessageRow` from a table of messages, named `m`. */
export const messageRow = (schema: string) =>
  `json_build_object('position', position, 'message', message, 'pieces',
    (select json_agg(piece order by version) from ${schema}.pieces where instance = m.instance and id = m.id))`;

/** Selects a `ConversationRow` from the conversations table, named `c`. */
export const CONVERSATION_ROW = `${unescaped("c.id")} as "conversationId", c.instance::text, c.version, c.head`;

/** The messages that a role may read. A user's reads never touch the table of notes. */
export function messagesFor(role: "user" | "agent", schema: string): string {
  const messages = `${schema}.messages`;
  return role === "user" ? `${messages} m` : `(select * from ${messages} union all select * from ${schema}.notes) m`;
}

/** Collects the values of a statement that is put together from parts. */
export function createBindings() {
  const values: unknown[] = [];
  const bind = (value: unknown, type: string) => `$${values.push(value)}::${type}`;
  return { values, bind };
}
