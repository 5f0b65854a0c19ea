import type { Author, ContextMessage, HandoffReason } from "../generated/dm.js";
import type { ConversationSnapshot, Message, StoredMessage } from "./message.js";

/** Every port call gets one. A port that ignores its signal changes nothing. */
export interface PortCall {
  signal: AbortSignal;
}

/** A message for the chat service to deliver. */
export interface OutgoingMessage {
  conversationId: string;
  /** Our id for it, the same for every attempt. */
  clientMessageId: string;
  author: Author;
  text: string;
  /** The epoch under which it may be sent. A fenced store refuses any other. */
  epoch: number;
  replyToMessageId?: string;
}

/** `failed` means that it definitely did not land. Anything less certain is `unknown`. */
export type SendResult =
  | { outcome: "delivered"; serverMessageId: string }
  | { outcome: "unknown" }
  | { outcome: "failed"; retryable: boolean };

/** The app's chat service. */
export interface ChatPort {
  /** A send that throws or times out counts as `unknown`. */
  send(message: OutgoingMessage, call: PortCall): Promise<SendResult>;
  /** Only reads. Answers `false` only if the send can no longer land, and `null` if it cannot tell. */
  findByClientMessageId(
    conversationId: string,
    clientMessageId: string,
    call: PortCall,
  ): Promise<{ delivered: boolean | null }>;
}

/** Translates one text. The source is never replaced. */
export type TranslatePort = (request: { text: string; language: string } & PortCall) => Promise<{ text: string }>;

/** A message as the model reads it. */
export interface ModelMessage extends ContextMessage {
  /** Present if `text` is a translation into this language, and not what the author wrote. */
  translatedTo?: string;
}

/** What the model is asked to answer. */
export interface DraftRequest extends PortCall {
  conversationId: string;
  /** The user's message that the reply answers. */
  sourceMessageId: string;
  /** The newest consented messages of the user and the AI, oldest first. */
  context: readonly ModelMessage[];
}

/** A draft, or the model's advice to hand off. With that advice any text is dropped. */
export type DraftResult = { text: string; recommendHuman?: boolean } | { text?: string; recommendHuman: true };

/** Writes the AI's replies. */
export interface ModelPort {
  /** A call that throws or times out hands the conversation to a person. */
  draft(request: DraftRequest): Promise<DraftResult>;
}

/** Reviews each draft before it is sent. */
export interface ModerationPort {
  /** A call that throws, times out or answers anything else counts as `unavailable`. */
  review(text: string, call: PortCall): Promise<{ decision: "approved" | "blocked" | "unavailable" }>;
}

/** A conversation that waits for a person. */
export interface Handoff extends PortCall {
  conversationId: string;
  reason: HandoffReason;
  /** The newest messages of every author, oldest first. */
  messages: readonly Message[];
}

/** Tells the agents. A call that throws or times out is reported and made again, so it may arrive twice. */
export type NotifyPort = (handoff: Handoff) => unknown;

/** Keeps a conversation across restarts. Give what it last saved to `from`. */
export interface StoragePort {
  /**
   * Effects wait until this resolves, and calls never overlap. One that throws is reported and made again.
   * `changed` holds the messages that are new or changed since the last save, for a store with a row for each.
   */
  save(snapshot: ConversationSnapshot, changed: readonly StoredMessage[]): unknown;
}
