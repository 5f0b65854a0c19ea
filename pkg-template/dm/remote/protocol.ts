// What a client and the server's handler say to each other.
import type { Rejection } from "../../generated/dm.js";
import type { Agent, ConversationEvent } from "../api.js";
import type { Piece, Placed } from "../message.js";
import type { State } from "../types.js";
import type { ConnectionView, InboxView } from "./api.js";

/** Clients announce this as `protocol` in every query. */
export const PROTOCOL = 2;

/**
 * Who made a request: the user of one conversation, or an agent. A supervisor may transfer, requeue, release or end
 * another's conversation. An agent with `queues` reaches only the conversations in them, and their own.
 */
export type Identity =
  | { role: "user"; conversationId: string }
  | ({ role: "agent"; supervisor?: boolean; queues?: readonly string[] } & Agent);

export type Self = NonNullable<ConnectionView["self"]>;

/** Asks for a message's translation. It is the one request that is no event of the reducer's. */
export interface TranslationRequest {
  type: "TRANSLATE";
  messageId: string;
  language: string;
}

export type Command = ConversationEvent | TranslationRequest;

/** What a client has seen of a conversation. Without `since` it has seen nothing. */
export interface Cursor {
  since?: number;
  /** Tells a conversation from an earlier, deleted one of the same id. */
  instance?: string;
  /** Tells this history from one that a restored database has lost. */
  stamp?: string;
  queuePosition?: number;
}

/** Messages, each with its place in the transcript. */
export interface Page {
  messages: Placed[];
  /** Older messages exist. The `messages` route takes this as `before`. */
  olderBefore?: number;
}

/** All that changed after the cursor, up to `version`. */
export interface Update extends Page, Omit<Cursor, "since"> {
  version: number;
  /** Without the draft's text. Absent only if the action that this answers has put the conversation out of reach. */
  state?: State;
  /** What was added to the replies that are being written. It applies after `messages`. */
  pieces?: Piece[];
  /** These are the newest messages, and they replace all that the client holds. */
  afresh?: true;
}

export interface Answer extends Update {
  self: Self;
  rejected?: Rejection;
  /** The server's time. It comes with `state`. */
  now?: number;
  /** In the answer to a call's report: the device holds the speaking lease. */
  granted?: true;
}

/** The body of a request to the `events` route. */
export interface EventRequest {
  /** A request that is repeated under the same id applies once. Typing, read marks and a call's reports need none. */
  requestId?: string;
  event: Command;
  /** Who the client takes itself for: an agent's id, or `""` for the user. Another party's credentials get a 409. */
  sender?: string;
}

/** The body of every error that the handler answers with. */
export interface RefusalBody {
  /** Tells the handler's answer from that of a proxy, which a client treats as an outage. */
  refusedBy: "floorkeeper";
  error: string;
  retryAfterMs?: number;
}

export interface InboxRequest {
  /** The `digest` of the lists that the client has. */
  digest?: string;
  opened: (Cursor & { conversationId: string })[];
}

export interface InboxAnswer {
  self: Self;
  digest: string;
  /** Absent if the client has them. */
  lists?: Pick<InboxView, "waiting" | "mine">;
  /** For each of `opened`, in order: its news, why it is refused, or `null`. */
  opened: (Answer | { status: number; error: string } | null)[];
}

/** How many conversations one inbox may have open. */
export const MOST_OPENED = 200;

/** The server holds a poll no longer than this. */
export const LONGEST_POLL_MS = 25_000;

/** The server turned a request down before it reached the reducer. Nothing was stored. */
export class Refusal extends Error {
  override readonly name = "Refusal";
  /** The HTTP status. */
  readonly status: number;
  /** With 429: how long until requests are taken again. */
  readonly retryAfterMs?: number;

  constructor(status: number, message: string, retryAfterMs?: number) {
    super(message);
    this.status = status;
    this.retryAfterMs = retryAfterMs;
  }
}
