import type { Author, StatusCode } from "../generated/dm.js";
import type { State } from "./types.js";

/** A view of a message in another language. The source stays as it was written. */
export interface Translation {
  language: string;
  status: "pending" | "done" | "failed";
  /** Present when `status` is `done`. */
  text?: string;
  /** The model read this text instead of the source. */
  readByAi?: boolean;
}

/** A message as it is stored. */
export interface StoredMessage {
  /** Unique in its conversation. Ids that start with `ai:` or `system:` are floorkeeper's own. */
  messageId: string;
  author: Author;
  text: string;
  /** The epoch under which it was written. */
  epoch: number;
  /** When it was stored, in Unix milliseconds. */
  at: number;
  /** On a `system` message: the change of authority that it records. */
  code?: StatusCode;
  /** The agent who wrote it, or who joined. */
  agentId?: string;
  /** That agent's name or role. */
  agentLabel?: string;
  /** On an `ai` message: the user's message that it answers. */
  replyToMessageId?: string;
  /** On a `user` message: labels from the app's own classifiers or forms. */
  tags?: readonly string[];
  /** Present while the message is not known to have arrived. */
  delivery?: "sending" | "failed" | "unknown";
  translations?: readonly Translation[];
}

/** A message of the transcript. */
export interface Message extends StoredMessage {
  /** The consent now in force covers it, so the model may read it. */
  consentedForAi: boolean;
}

/** A conversation with its transcript, as plain JSON. */
export type ConversationSnapshot = State & {
  /** Oldest first. */
  messages?: readonly StoredMessage[];
  /** The AI's approved reply while its send is in flight. It joins `messages` unless the send fails. */
  outgoing?: StoredMessage;
};

/** Leaves absent fields out, so that a value survives JSON unchanged. */
export function compact<Value extends object>(value: Value): Value {
  const kept: Partial<Value> = {};
  for (const key in value) if (value[key] !== undefined) kept[key] = value[key];
  return kept as Value;
}
