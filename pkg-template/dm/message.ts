import type { Author, CallStatus, History, StatusCode } from "../generated/dm.js";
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

/** A value that survives JSON unchanged. */
export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json | undefined };

/** A file that the app stores. floorkeeper never fetches it. */
export interface Attachment {
  /** Starts with `https://`, `http://`, `mxc://` or `/`. At most 8,192 UTF-16 units. */
  url: string;
  /** Such as `image/png`. */
  mediaType: string;
  /** At most 255 UTF-16 units. */
  name?: string;
}

/** What a message or a draft may hold besides its text. */
export interface Content {
  /** At most 10. */
  attachments?: readonly Attachment[];
  /** The app's own. It goes wherever the message does. At most 16,384 UTF-16 units as JSON, and 32 levels. */
  metadata?: Json;
}

/** A tool call of the AI's, as the transcript keeps it. */
export interface StoredCall {
  callId: string;
  name: string;
  /** JSON text. */
  arguments: string;
  status: CallStatus;
  /** What the model reads. Present when `status` is `finished`. */
  result?: string;
}

/** A message as it is stored. */
export interface StoredMessage extends Content {
  /** Unique in its conversation. Ids that start with `ai:` or `system:` are floorkeeper's own. */
  messageId: string;
  author: Author;
  /** May be empty if there are attachments, or if it is a `call` or `erased`. */
  text: string;
  /** It is for agents only: an agent's note, or a `call`. */
  note?: true;
  /** On an `ai` message: the tool call that it records. */
  call?: StoredCall;
  /** On an `ai` message: it was stopped before its end. */
  cut?: true;
  /** It was said in a call. */
  spoken?: true;
  /** On a spoken reply that still plays: how much of its text was heard, in UTF-16 units. Agents get no more than that. */
  heard?: number;
  /** Its content was erased. */
  erased?: true;
  /** The shortest `context.history` that lets the model read it under a later consent. */
  history?: History;
  /** The epoch under which it was written. */
  epoch: number;
  /** When it was stored, in Unix milliseconds. */
  at: number;
  /** On a `system` message that the app did not post: the change of authority, or the answer to a call, that it records. */
  code?: StatusCode;
  /** The agent who wrote it, or who joined. */
  agentId?: string;
  /** That agent's name or role. */
  agentLabel?: string;
  /** On an `ai` message: the user's message that it answers. */
  replyToMessageId?: string;
  /** On a `user` message: labels from the app's own classifiers or forms. */
  tags?: readonly string[];
  /** Present while the message is not known to have arrived whole. While it is `writing`, its text grows. */
  delivery?: "writing" | "sending" | "failed" | "unknown";
  translations?: readonly Translation[];
}

/** A message of the transcript. */
export interface Message extends StoredMessage {
  /** The consent now in force covers it, so the model may read it. */
  consentedForAi: boolean;
}

/** A stored message with its place in the transcript. */
export interface Placed {
  position: number;
  message: StoredMessage;
}

/** Text to add to a message whose `delivery` is `writing`, at an offset in UTF-16 units. */
export interface Piece {
  messageId: string;
  offset: number;
  text: string;
  /** It is for the caller alone, who has yet to hear it. */
  unheard?: true;
}

/** The message with the piece added. It may already hold some or all of the piece. */
export function withPiece(message: StoredMessage, { offset, text }: Piece): StoredMessage {
  const fits = message.delivery === "writing" && offset <= message.text.length;
  const added = fits ? text.slice(message.text.length - offset) : "";
  return added ? { ...message, text: message.text + added } : message;
}

/** Whether a view lists this message. A spoken reply of which nothing was heard only holds a place in the transcript. */
export function isShown({ author, text, attachments, call, erased }: StoredMessage): boolean {
  return author !== "ai" || Boolean(text || attachments || call || erased);
}

/** The message without the text that has yet to be heard. */
export function asHeard<Given extends StoredMessage>(message: Given): Given {
  return message.heard === undefined ? message : { ...message, text: message.text.slice(0, message.heard) };
}

/** A conversation with its transcript, as plain JSON. */
export type ConversationSnapshot = State & {
  /** Oldest first, notes included. */
  messages?: readonly StoredMessage[];
  /** The AI's approved reply while its send is in flight. It joins `messages` unless the send fails. */
  outgoing?: StoredMessage;
  /** The attachments and metadata of the draft under review. */
  drafted?: Content;
  /** The ids of the messages that are `sending`, but whose send has not begun. */
  queuedSends?: readonly string[];
};

/** Leaves absent fields out, so that a value survives JSON unchanged. */
export function compact<Value extends object>(value: Value): Value {
  const kept: Partial<Value> = {};
  for (const key in value) if (value[key] !== undefined) kept[key] = value[key];
  return kept as Value;
}
