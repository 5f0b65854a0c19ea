import type { Author } from "../generated/dm.js";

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
