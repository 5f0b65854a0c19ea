// The one way in which a conversation changes: read it, run the commit step, and store the result with a
// compare-and-set. If another writer came first, start again.
import { FloorkeeperError, requireField } from "../core/error.js";
import { AUTHORITY } from "../dm/commit/changes.js";
import { type CommitRequest, type Committed, commit } from "../dm/commit/head.js";
import { type Input, namedMessageId } from "../dm/commit/input.js";
import { type Job, placeOf } from "../dm/effects/job.js";
import { RECENT_MESSAGES } from "../dm/handoff.js";
import { compact, type StoredMessage } from "../dm/message.js";
import { admits, initialState } from "../dm/pure.js";
import { Refusal } from "../dm/remote/protocol.js";
import type { Settings } from "../dm/settings.js";
import type { Outcome, Party } from "../dm/types.js";
import type { Options } from "../generated/dm.js";
import type { Actor } from "./api.js";
import { STALE_READS } from "./database/open.js";
import { gone, otherQueue } from "./reader.js";
import type { Tables } from "./tables/all.js";
import type { Loaded, LoadResult, NewJob, RowChanges } from "./tables/conversations.js";
import { RATE_WINDOW_MS } from "./tables/routines.js";
import type { ConversationKey } from "./tables/rows.js";
import type { RowChecks } from "./unreadable.js";

/** After a lost compare-and-set, the next read shows the winner. If it fails to this often in a row, reads are stale. */
const MAX_STALE_READS = 5;

/** Who asks for a change, and of which conversation. */
export interface Submission {
  conversationId: string;
  /** Refuse unless it is this instance of the conversation. Without it, a missing conversation is created. */
  instance?: string;
  /** Unique for its sender. */
  requestId?: string;
  /** Absent for the app's own code. */
  party?: Party;
  rate?: Rate;
}

/** How often one party may send requests of some kind to one conversation. */
export interface Rate {
  name: string;
  perMinute: number;
  /** The request revises this message. If no such message is stored, it counts against `rate` as well. */
  ifNew?: { messageId: string; rate: Rate };
}

interface Write extends Submission {
  /** Without one, only the deadlines that are due fire. */
  input?: Input;
  actor: Actor;
  /** The version of the job that this write finishes. */
  finished?: number;
}

export interface WriterParts {
  tables: Tables;
  checks: RowChecks;
  settings: Settings;
  options: Options;
  onCommit(key: ConversationKey, changes: RowChanges): void;
}

export type Writer = ReturnType<typeof createWriter>;

export function createWriter(parts: WriterParts) {
  // Writers of one process take turns, so that they do not make each other start over. Correctness does not need it.
  const turns = new Map<string, Promise<unknown>>();

  function write(wanted: Write): Promise<Outcome> {
    const { conversationId } = wanted;
    const written = (turns.get(conversationId) ?? Promise.resolve()).then(() => untilWon(wanted, parts));
    const release = () => turns.get(conversationId) === turn && turns.delete(conversationId);
    const turn: Promise<unknown> = written.then(release, release);
    turns.set(conversationId, turn);
    return written;
  }

  return {
    /** Stores a party's input, or the app's. */
    submit: (submission: Submission, input: Input) => write({ ...submission, input, actor: actorOf(submission) }),

    /** Counts a request and checks its sender's reach, ahead of `submit`. Says whether it is new, and not a repeat. */
    async admit(submission: Submission): Promise<boolean> {
      return !(await load({ ...submission, actor: actorOf(submission) }, parts)).row?.receipt;
    },

    /** Stores what a job has to say, and with `finished` ends that job. Due deadlines fire first, as always. */
    settle: ({ conversationId, instance }: ConversationKey, input?: Input, finished?: number) =>
      write({ conversationId, instance, input, actor: AUTHORITY, finished }),

    idle: () => Promise.all(turns.values()),
  };
}

export async function newestMessages(
  { tables, checks }: Pick<WriterParts, "tables" | "checks">,
  key: ConversationKey,
  count: number,
  of: "all" | "dialogue",
): Promise<StoredMessage[]> {
  return checks.readable(key, await tables.transcripts.newest(key.instance, count, of)).map(({ message }) => message);
}

function actorOf({ party }: Submission): Actor {
  return party?.role === "agent" ? { role: "agent", agentId: party.agentId } : { role: party?.role ?? "app" };
}

const senderOf = (actor: Actor) => (actor.role === "agent" ? `agent ${actor.agentId}` : actor.role);

/** The request's id as it is stored, so that one sender's ids cannot shadow another's. */
function storedRequestId({ requestId, actor }: Write): string | undefined {
  if (requestId === undefined) return undefined;
  const isId = typeof requestId === "string" && requestId !== "" && requestId.length <= 256;
  requireField(isId, "requestId", "must be a string of 1 to 256 UTF-16 units");
  return JSON.stringify([senderOf(actor), requestId]);
}

/** Reads the conversation, and refuses a request that may not touch it. */
async function load(write: Write, parts: WriterParts): Promise<LoadResult> {
  const { tables, checks, settings, options } = parts;
  const { conversationId, instance, party, rate, input, actor } = write;
  const now = settings.clock.now();
  const wanted = {
    conversationId,
    messageId: input ? namedMessageId(input) : rate?.ifNew?.messageId,
    requestId: storedRequestId(write),
    withJobs: settings.chat !== undefined || input?.kind === "sent",
    rate: rate && { counter: JSON.stringify([conversationId, senderOf(actor), rate.name]), most: rate.perMinute, now },
  };
  const lookup = await tables.conversations.load(wanted, actor.role !== "authority");
  const { row, limitedSince } = lookup;
  if (instance !== undefined && instance !== row?.instance) throw gone();
  if (row) checks.require(row);
  if (row?.receipt) return lookup;
  if (limitedSince !== undefined) {
    const problem = `more than ${rate?.perMinute} ${rate?.name} in a minute`;
    throw new Refusal(429, problem, limitedSince + RATE_WINDOW_MS - now);
  }
  if (party?.role === "agent" && !admits(row?.head.state ?? initialState(conversationId, options), party)) {
    throw otherQueue();
  }
  return rate?.ifNew && !row?.found ? load({ ...write, rate: rate.ifNew.rate }, parts) : lookup;
}

async function untilWon(write: Write, parts: WriterParts): Promise<Outcome> {
  let lookup = await load(write, parts);
  for (let staleReads = 0; staleReads < MAX_STALE_READS; ) {
    const outcome = await attempt(write, lookup, parts);
    if (outcome) return outcome;
    const lost = lookup.row;
    lookup = await load({ ...write, rate: undefined }, parts);
    const isSame = lookup.row?.instance === lost?.instance && lookup.row?.version === lost?.version;
    staleReads = isSame ? staleReads + 1 : 0;
  }
  throw new FloorkeeperError("invalid_state", "database", STALE_READS);
}

/** Gives nothing if another writer came first. */
async function attempt(write: Write, { row, optedOut }: LoadResult, parts: WriterParts): Promise<Outcome | undefined> {
  const { conversationId, input, actor, party, finished } = write;
  const { tables, checks, settings, options } = parts;
  if (row?.receipt) return { state: row.head.state, effects: [], ...row.receipt };
  // A stalled process and its heir may both report on one send. Only the first counts, unless the send has landed.
  const isReported = input?.kind === "sent" && !row?.jobs?.some(({ version }) => version === finished);
  if (row && isReported && input.report !== "delivered") return { state: row.head.state, effects: [] };

  const now = settings.clock.now();
  const [found] = row?.found ? checks.readable(row, [row.found]) : [];
  const stored = { head: row?.head, messageCount: row?.head.messageCount ?? 0, optedOut, found };
  const request = { conversationId, input, actor, now, ...stored, read: readsOf(row, parts) };
  const committed = await commit(request, options, settings);
  const { head, effects, rejected, audit, routine } = committed;
  const outcome = compact({ state: head.state, effects, rejected });
  // A rejected typing signal leaves no trace, and a party's rejected request makes no new conversation.
  if (rejected && finished === undefined && (audit.length === 0 || (party && !row))) return outcome;

  const changes = toChanges(row, committed, now, finished);
  changes.erasedJobs = await jobsHolding(row, committed.erased, tables);
  const requestId = storedRequestId(write);
  if (requestId && !routine) changes.request = { id: requestId, receipt: compact({ rejected }) };
  const instance = await tables.conversations.commit(conversationId, row, changes);
  if (instance === undefined) return undefined;
  for (const { actor: _actor, ...step } of audit) settings.tell(conversationId, step);
  parts.onCommit({ conversationId, instance }, changes);
  return outcome;
}

/** What the commit step may ask for. If the transcript has changed since `row` was read, the compare-and-set fails. */
function readsOf(row: Loaded | undefined, parts: WriterParts): CommitRequest["read"] {
  if (!row) return { message: async () => undefined, recent: async () => [], callsOf: async () => [] };
  const { checks, tables } = parts;
  return {
    message: async (id) => checks.readable(row, await tables.transcripts.message(row.instance, id))[0],
    recent: () => newestMessages(parts, row, RECENT_MESSAGES, "all"),
    async callsOf(questionId) {
      const calls = checks.readable(row, await tables.transcripts.calls(row.instance));
      return calls.filter(({ message }) => message.replyToMessageId === questionId);
    },
  };
}

/** The versions of the stored jobs that carry a copy of one of these messages. */
async function jobsHolding(row: Loaded | undefined, ids: readonly string[], tables: Tables): Promise<number[]> {
  if (!row || ids.length === 0) return [];
  const jobs = await tables.jobs.ofInstance(row.instance);
  return jobs.flatMap(({ version, job }) => ("message" in job && ids.includes(job.message.messageId) ? version : []));
}

/** Turns the result of the commit step into rows. Each row takes the conversation's next version. */
function toChanges(row: Loaded | undefined, committed: Committed, now: number, finished?: number): RowChanges {
  const { head, view, isWaiting } = committed;
  const before = row?.version ?? 0;
  let version = before;
  let messageCount = row?.head.messageCount ?? 0;
  let isSending = row?.jobs?.some((job) => job.place !== null && job.version !== finished) ?? false;

  /** This process starts the job at once, unless it is a send that must wait for an older one. */
  function enqueue(job: Job): NewJob {
    const place = placeOf(job, ++version) ?? null;
    const isHeld = !place || !isSending;
    isSending ||= place !== null;
    return { version, job, place, isHeld };
  }

  const audit = committed.audit.map((step) => ({ version: ++version, ...step }));
  const amended = committed.amended.map((placed) => ({ version: ++version, ...placed }));
  const added = committed.added.map((message) => ({ version: ++version, position: messageCount++, message }));
  const pieces = committed.pieces.map((piece) => ({ version: ++version, piece }));
  const jobs = committed.jobs.map(enqueue);
  return {
    // The head may have changed alone, as by a read mark or a renewed lease.
    version: Math.max(version, before + 1),
    head: { ...head, messageCount },
    deadline: view.nextDeadline ?? null,
    waitingSince: isWaiting ? (row?.waitingSince ?? now) : null,
    updatedAt: row && audit.every(({ rejected }) => rejected) ? row.updatedAt : now,
    owner: head.state.agentId ?? head.state.pendingAgentId,
    ...{ audit, amended, added, pieces, jobs, finished, erasedJobs: [] },
  };
}
