import type { ConversationEvent, ConversationView, MessageToSend } from "../dm/api.js";
import type { Actor } from "../dm/commit/changes.js";
import type { Step } from "../dm/observation.js";
import type { OutgoingMessage } from "../dm/ports.js";
import type { ListedConversation, WaitingConversation } from "../dm/remote/api.js";
import type { EffectsConfig } from "../dm/settings.js";
import type { Outcome, Party } from "../dm/types.js";
import type { Mode } from "../generated/dm.js";
import type { Database } from "./database/driver.js";
import type { HandlerConfig } from "./routes/config.js";

export type { Actor };

/** Authorities that share a schema take over each other's work, so give them the same ports. */
export interface AuthorityConfig extends EffectsConfig {
  /**
   * A `pg` pool or a PGlite instance, which stays the app's to close. Or a string: a `postgres://` URL, a folder for
   * PGlite, or `memory://`. Default: PGlite in the folder `.floorkeeper`.
   */
  database?: Database | string;
  /** The PostgreSQL schema that holds the tables. Default `floorkeeper`. */
  schema?: string;
  /** How often to look for due deadlines, abandoned effects and other processes' changes. Default 250. */
  pollMs?: number;
  /** How long a process may be silent before another takes over its effects. Default 5,000. */
  takeoverMs?: number;
  /** How many model calls this process makes at once. Others wait for a slot. Default 256. */
  concurrency?: number;
  /** How long a reply waits for a slot before it is handed to a person. Default 120,000. */
  slotMs?: number;
}

/** One event of a conversation, accepted or rejected. It holds no text. */
export interface AuditEntry extends Step {
  /** Rises with each entry, in steps of any size. */
  version: number;
  actor: Actor;
}

/** Which conversations to list. Each field that is given narrows the list. */
export interface ListQuery {
  mode?: Mode;
  /** The agent who has them, or whose claim is parked. */
  owner?: string;
  /** The queue of their last handoff. */
  queue?: string;
  /** Only those with no change since this time, in Unix milliseconds. */
  updatedBefore?: number;
  /** The `next` of the page before. */
  after?: string;
  /** Default 100, and at most 1,000. */
  limit?: number;
}

/** One page of a list, the most recently changed first. */
export interface ConversationPage {
  conversations: ListedConversation[];
  /** Present if more follow. Pass it as `after`. */
  next?: string;
}

/** Settles who may reply, for any number of conversations. Its methods need no `this`. */
export interface Authority {
  /**
   * Applies an event for trusted code, at the server's time, and creates the conversation if it is new. The authority
   * performs the outcome's effects itself. A `requestId` that was seen before changes nothing and has no effects.
   */
  dispatch(conversationId: string, event: ConversationEvent, request?: { requestId?: string }): Promise<Outcome>;
  /** Adds a notice from trusted code, such as a greeting, in any mode. A `messageId` that is taken is rejected. */
  post(conversationId: string, message: string | MessageToSend): Promise<Outcome>;
  /** Erases one message's text, attachments, metadata and translations, whoever wrote it. `erased: true` stays. */
  erase(conversationId: string, messageId: string): Promise<Outcome>;
  /**
   * A conversation with its whole transcript, or nothing if there is none. With a `party`, it is that party's view, and
   * only an agent's holds the notes. An agent whose queues refuse the conversation gets nothing.
   */
  view(conversationId: string, party?: Party): Promise<(ConversationView & { queuePosition?: number }) | undefined>;
  /** Whether a message that the `chat` port was given may still be delivered. For a chat service that fences. */
  mayDeliver(conversationId: string, message: Pick<OutgoingMessage, "author" | "epoch">): Promise<boolean>;
  /** Finds conversations by index. */
  list(query?: ListQuery): Promise<ConversationPage>;
  /** The conversations that wait for a person, oldest first. Default `limit`: 100. */
  waiting(page?: { limit?: number }): Promise<WaitingConversation[]>;
  /**
   * A conversation's events after a version, oldest first. Pieces of a reply, typing, read marks, a call's reports and
   * lease renewals are left out. Default `limit`: 1,000.
   */
  audit(conversationId: string, page?: { after?: number; limit?: number }): Promise<AuditEntry[]>;
  /**
   * Erases a conversation with its messages, audit trail and pending effects. Says whether there was one. If its user
   * had opted out, a hash of its id is kept, so that the opt-out holds when they write again.
   */
  delete(conversationId: string): Promise<boolean>;
  /** The routes that `connect` and `listWaiting` call. Mount it under any path. */
  handler(config: HandlerConfig): (request: Request) => Promise<Response>;
  /**
   * Fires the deadlines that are due, takes over abandoned effects, and resolves when this process has finished all of
   * its effects. A notification that failed waits in the database for its next try, and is not waited for. It is for
   * `waitUntil` and cron on a host that stops a process after its response.
   */
  drain(): Promise<void>;
  /**
   * Answers open polls, lets the sends and tools that have begun finish, and leaves other effects for another process to take
   * over at once. It ends within 10 seconds, whatever the database and the ports do.
   */
  close(): Promise<void>;
}
