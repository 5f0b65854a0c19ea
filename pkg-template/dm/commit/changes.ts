// A commit in the making: what it has read, and what it will store.
import type { DmStore, Effect, EventOutcome, Rejection } from "../../generated/dm.js";
import type { Job } from "../effects/job.js";
import { type Content, compact, type Piece, type Placed, type StoredMessage, withPiece } from "../message.js";
import type { Step } from "../observation.js";
import type { Settings } from "../settings.js";
import type { Event } from "../types.js";

/** Who caused an event. `app` is a call of `dispatch`, and `authority` a deadline or a port's answer. */
export type Actor = { role: "user" | "app" | "authority" } | { role: "agent"; agentId: string };

export const AUTHORITY: Actor = { role: "authority" };

/** What is stored beside the state from one commit to the next. */
export interface ReplyInProgress {
  /** The attachments and metadata of the draft under review. */
  drafted?: Content;
  /** The AI's approved reply while its send is in flight. */
  outgoing?: StoredMessage;
}

/** The transcript as it was before the commit. */
export interface Lookup {
  message(messageId: string): Placed | undefined;
  /** The newest `RECENT_MESSAGES`, oldest first. */
  recent(): readonly StoredMessage[];
  /** The calls that the AI made in answer to this message. */
  callsOf(messageId: string): readonly Placed[];
}

/** What a host lends to one commit. */
export interface CommitContext {
  conversationId: string;
  settings: Settings;
  now: number;
  store: DmStore;
  /** Applies an event to `store`. */
  dispatch(event: Event, now: number): EventOutcome;
  read: Lookup;
  /** The position of the next new message. */
  messageCount: number;
  isAudited: boolean;
}

/** What one commit must store. */
export interface Changes extends ReplyInProgress {
  /** New messages, in order. */
  added: StoredMessage[];
  /** The next form of stored messages, whole. Each replaces the pieces that were stored for it. */
  amended: Placed[];
  /** Text to append to stored messages. */
  pieces: Piece[];
  /** The ids of the messages that were erased. Any job that holds one of them must go. */
  erased: string[];
  jobs: Job[];
  audit: (Step & { actor: Actor })[];
}

/** What the sender of an input is told. */
export interface Verdict {
  effects: Effect[];
  rejected?: Rejection;
}

export type Commit = CommitContext & { changes: Changes };

export function beginCommit(context: CommitContext, { drafted, outgoing }: ReplyInProgress): Commit {
  const changes = { drafted, outgoing, added: [], amended: [], pieces: [], erased: [], jobs: [], audit: [] };
  return { ...context, changes };
}

/** A message as this commit has left it so far. */
export function find({ changes, read, messageCount }: Commit, messageId: string): Placed | undefined {
  const at = changes.added.findIndex((message) => message.messageId === messageId);
  if (at >= 0) return { position: messageCount + at, message: changes.added[at] as StoredMessage };
  const placed = changes.amended.find(({ message }) => message.messageId === messageId) ?? read.message(messageId);
  const pieces = changes.pieces.filter((piece) => piece.messageId === messageId);
  return placed && { ...placed, message: pieces.reduce(withPiece, placed.message) };
}

export function add({ changes }: Commit, message: StoredMessage): void {
  changes.added.push(compact(message));
}

/** Stores the next form of a message that `find` gave. */
export function amend(
  { changes, messageCount }: Commit,
  { position, message }: Placed,
  change: Partial<StoredMessage>,
): void {
  const next = compact({ ...message, ...change });
  if (position >= messageCount) {
    changes.added[position - messageCount] = next;
    return;
  }
  changes.amended = [...changes.amended.filter((other) => other.position !== position), { position, message: next }];
  changes.pieces = changes.pieces.filter(({ messageId }) => messageId !== message.messageId);
}
