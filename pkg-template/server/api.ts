import type { ConversationEvent, ConversationView, WaitingConversation } from "../dm/api.js";
import type { Step } from "../dm/observation.js";
import type { Identity } from "../dm/remote/protocol.js";
import type { EffectsConfig } from "../dm/settings.js";
import type { Outcome } from "../dm/types.js";
import type { Database } from "./database.js";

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
}

/** Who may come in, and how much they may send. */
export interface HandlerConfig {
  /**
   * Says who made a request, or gives nothing to refuse it. `conversationId` is the one that the request names: give it
   * back only if it is this user's, and refuse an agent who may not see it. The waiting list names none.
   */
  authenticate(
    request: Request,
    asked: { conversationId: string | undefined },
  ): Identity | null | undefined | Promise<Identity | null | undefined>;
  /** The largest request body. Default 65,536. */
  maxBodyBytes?: number;
  /** How many messages and other actions the user, and each agent, may send to one conversation. Default 60. */
  requestsPerMinute?: number;
  /** How long a poll with nothing new is held open. Keep it below any proxy's time limit. Default and most: 25,000. */
  holdMs?: number;
}

/** Who caused an event. `app` is a call of `dispatch`, and `authority` a deadline or a port's answer. */
export type Actor = { role: "user" | "app" | "authority" } | { role: "agent"; agentId: string };

/** One event of a conversation, accepted or rejected. It holds no text. */
export interface AuditEntry extends Step {
  /** Rises with each entry, in steps of any size. */
  version: number;
  actor: Actor;
}

/** Settles who may reply, for any number of conversations. Its methods need no `this`. */
export interface Authority {
  /**
   * Applies an event for trusted code, at the server's time, and creates the conversation if it is new. The authority
   * performs the outcome's effects itself. A `requestId` that was seen before changes nothing and has no effects.
   */
  dispatch(conversationId: string, event: ConversationEvent, request?: { requestId?: string }): Promise<Outcome>;
  /** A conversation with its whole transcript, or nothing if there is none. */
  view(conversationId: string): Promise<ConversationView | undefined>;
  /** The conversations that wait for a person, oldest first. Default `limit`: 100. */
  waiting(page?: { limit?: number }): Promise<WaitingConversation[]>;
  /** A conversation's events after a version, oldest first. Default `limit`: 1,000. */
  audit(conversationId: string, page?: { after?: number; limit?: number }): Promise<AuditEntry[]>;
  /** Erases a conversation with its messages, audit trail and pending effects. Says whether there was one. */
  delete(conversationId: string): Promise<boolean>;
  /** The routes that `connect` and `listWaiting` call. Mount it under any path. */
  handler(config: HandlerConfig): (request: Request) => Promise<Response>;
  /** Answers open polls, and leaves the effects in progress for another process to take over at once. */
  close(): Promise<void>;
}
