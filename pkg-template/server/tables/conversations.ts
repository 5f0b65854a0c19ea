// Reading a conversation for a write, and the commit.
import type { Job } from "../../dm/effects/job.js";
import { asHeard, isShown, type Piece, type Placed } from "../../dm/message.js";
import type { Rejection } from "../../generated/dm.js";
import type { AuditEntry } from "../api.js";
import type { Statements } from "../database/statements.js";
import {
  type ConversationKey,
  type ConversationRow,
  escaped,
  type MessageRow,
  type StoredHead,
  unescaped,
} from "./rows.js";

export interface Receipt {
  rejected?: Rejection;
}

/** A conversation with all that one write needs to know. */
export interface Loaded extends ConversationRow {
  waitingSince: number | null;
  updatedAt: number;
  /** The message that was asked for, if it exists. */
  found: MessageRow | null;
  /** The answer to the request that was asked for, if it was seen before. */
  receipt: Receipt | null;
  /** Its jobs, if they were asked for and it has any. */
  jobs: Pick<NewJob, "version" | "place">[] | null;
}

/** What to read with a conversation. */
export interface Wanted {
  conversationId: string;
  messageId?: string;
  requestId?: string;
  withJobs?: boolean;
  /** Counts the request under this name, unless it is a repeat or `most` were counted in this minute. */
  rate?: { counter: string; most: number; now: number };
}

export interface LoadResult {
  row?: Loaded;
  /** There is no row, and the user of a deleted conversation with this id had opted out. */
  optedOut?: boolean;
  /** The request is over its rate, in the minute that began at this time. */
  limitedSince?: number;
}

type Versioned<Row> = Row & { version: number };

export interface NewJob {
  version: number;
  job: Job;
  /** Of a conversation's sends, only one with the lowest place may run. Other jobs have none. */
  place: number | null;
  /** False for a send that must wait for its turn, which any process may then take. */
  isHeld: boolean;
}

/** What one commit writes. */
export interface RowChanges {
  version: number;
  head: StoredHead;
  deadline: number | null;
  waitingSince: number | null;
  updatedAt: number;
  /** The agent who has the conversation, or whose claim is parked. */
  owner: string | undefined;
  added: Versioned<Placed>[];
  /** Each replaces a stored message, and that message's pieces. */
  amended: Versioned<Placed>[];
  pieces: Versioned<{ piece: Piece }>[];
  audit: AuditEntry[];
  jobs: NewJob[];
  request?: { id: string; receipt: Receipt };
  /** The version of the job that these changes finish. */
  finished?: number;
  /** The versions of the jobs that hold an erased message's text. */
  erasedJobs: number[];
}

const json = (value: unknown) => JSON.stringify(value);

/** What `commit_conversation` takes. Each document travels as text, because `jsonb` cannot hold every string. */
function toColumns(changes: RowChanges, holder: string, until: number) {
  const { head, owner, added, amended, pieces, audit, jobs, request, finished, erasedJobs, ...plain } = changes;
  const { mode, queue = "", optedOut = false, readMarks = [] } = head.state;
  const messages = [...amended, ...added];
  const toRow = ({ position, version, message }: Versioned<Placed>) => {
    const { messageId, author } = message;
    return {
      id: escaped(messageId),
      position,
      version,
      author,
      shown: isShown(asHeard(message)),
      message: json(message),
    };
  };
  return {
    ...plain,
    head: json(head),
    mode,
    owner: owner === undefined ? null : escaped(owner),
    queue: escaped(queue),
    optedOut,
    readMarks: Object.fromEntries(readMarks.map(({ agentId = "", position }) => [escaped(agentId), position])),
    messages: messages.filter(({ message }) => !message.note).map(toRow),
    notes: messages.filter(({ message }) => message.note).map(toRow),
    amendedIds: amended.map(({ message }) => escaped(message.messageId)),
    pieces: pieces.map(({ version, piece }) => {
      return { version, id: escaped(piece.messageId), endsAt: piece.offset + piece.text.length, piece: json(piece) };
    }),
    endedJobs: finished === undefined ? erasedJobs : [finished, ...erasedJobs],
    audit: audit.map((entry) => ({ version: entry.version, entry: json(entry) })),
    jobs: jobs.map(({ version, job, place, isHeld }) => {
      return { version, job: json(job), place, holder: isHeld ? holder : null, until: isHeld ? until : 0 };
    }),
    requestId: request?.id,
    receipt: request && json(request.receipt),
  };
}

export function createConversationQueries(
  { request, ongoing }: Statements,
  schema: string,
  holder: string,
  heldUntil: () => number,
) {
  return {
    async load(
      { conversationId, messageId, requestId, withJobs, rate }: Wanted,
      isRequest: boolean,
    ): Promise<LoadResult> {
      const [answer] = await (isRequest ? request : ongoing)<{ found: LoadResult }>(
        `select ${schema}.load_conversation($1, $2, $3, $4, $5, $6, $7) as found`,
        escaped(conversationId),
        messageId ? escaped(messageId) : null,
        requestId ?? null,
        withJobs ?? false,
        rate?.counter ?? null,
        rate?.most ?? null,
        rate?.now ?? null,
      );
      const { row, optedOut, limitedSince } = answer?.found ?? {};
      return {
        row: row ? { ...row, conversationId } : undefined,
        optedOut: optedOut ?? undefined,
        limitedSince: limitedSince ?? undefined,
      };
    },

    /**
     * The compare-and-set. All is written or nothing, so a message cannot commit under an epoch other than the one that
     * admitted it. Gives the instance, or nothing if another writer came first.
     */
    async commit(id: string, read: Loaded | undefined, changes: RowChanges): Promise<string | undefined> {
      const [row] = await ongoing<{ instance: string | null }>(
        `select ${schema}.commit_conversation($1, $2, $3, $4) as instance`,
        escaped(id),
        read?.instance ?? null,
        read?.version ?? null,
        json(toColumns(changes, holder, heldUntil())),
      );
      return row?.instance ?? undefined;
    },

    async audit(id: string, after: number, limit: number): Promise<AuditEntry[]> {
      const found = await request<{ entry: AuditEntry }>(
        `select entry from ${schema}.audit
        where instance = (select instance from ${schema}.conversations where id = $1) and version > $2
        order by version limit $3`,
        escaped(id),
        after,
        limit,
      );
      return found.map(({ entry }) => entry);
    },

    async delete(id: string): Promise<string | undefined> {
      const sql = `delete from ${schema}.conversations where id = $1 returning instance::text`;
      return (await request<{ instance: string }>(sql, escaped(id)))[0]?.instance;
    },

    /** The conversations whose deadline has passed, without the instances in `skipped`. */
    due(now: number, skipped: readonly string[], limit: number): Promise<ConversationKey[]> {
      return ongoing(
        `select ${unescaped("id")} as "conversationId", instance::text from ${schema}.conversations
        where deadline <= $1 and instance::text <> all($2::text[]) order by deadline limit $3`,
        now,
        skipped,
        limit,
      );
    },
  };
}
