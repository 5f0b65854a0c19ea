// What a client reads of one conversation.
import { once } from "../core/binding.js";
import { compact, type Piece, type Placed } from "../dm/message.js";
import { Refusal } from "../dm/remote/protocol.js";
import type { State } from "../dm/types.js";
import { call } from "../dm/wasm.js";
import type { Options } from "../generated/dm.js";
import type { Tables } from "./tables/all.js";
import { MAX_INTEGER } from "./tables/rows.js";
import type { Paged, PageQuery } from "./tables/transcripts.js";
import type { RowChecks } from "./unreadable.js";

const PAGE = 200;

export const gone = () => new Refusal(410, "the conversation was deleted");
export const otherQueue = () => new Refusal(403, "the conversation is in none of this agent's queues");

/** What a client has seen. */
export interface Position {
  since: number;
  instance?: string;
  /** Names the history that led to `since`. A database that was restored may reach that version by another. */
  stamp?: string;
}

export type Role = "user" | "agent";

export interface Reading {
  version: number;
  instance?: string;
  stamp?: string;
  messages: Placed[];
  /** What was added to replies of which the client has the start. */
  pieces?: Piece[];
  /** Not redacted. */
  state: State;
  /** From 1, within its queue. It changes without a new version. */
  queuePosition?: number;
  /** What the client holds no longer counts, and `messages` are the newest. */
  afresh?: true;
  /** Present if there are older messages: ask for those before this position. */
  olderBefore?: number;
}

export type ConversationReader = ReturnType<typeof createReader>;

export function createReader(tables: Tables, checks: RowChecks, options: Options) {
  async function load(conversationId: string, instance: string | undefined, role: Role, page: PageQuery) {
    const row = await tables.transcripts.page(conversationId, role, page);
    if (instance !== undefined && instance !== row?.instance) throw gone();
    if (row) checks.require(row);
    return row;
  }

  function present(row: Paged): Reading {
    const { version, instance, stamp, head, pieces, queuePosition, lowest } = row;
    const extras = {
      pieces: pieces ?? undefined,
      queuePosition: queuePosition ?? undefined,
      olderBefore: lowest || undefined,
    };
    return compact({
      version,
      instance,
      stamp,
      messages: checks.readable(row, row.messages),
      state: head.state,
      ...extras,
    });
  }

  /** A conversation that has no row yet. It keeps the opt-out of a deleted one with the same id. */
  async function unbegun(conversationId: string): Promise<Reading> {
    const { optedOut } = await tables.conversations.load({ conversationId }, true);
    const created = call(({ DmStore }) => DmStore.create(conversationId, options, optedOut));
    return { version: 0, messages: [], state: once(created, (store) => store.snapshot()) };
  }

  async function afresh(conversationId: string, { since, instance }: Position, role: Role): Promise<Reading> {
    const row = await load(conversationId, instance, role, { before: MAX_INTEGER, count: PAGE });
    const reading = row ? present(row) : await unbegun(conversationId);
    return row || since > 0 ? { ...reading, afresh: true } : reading;
  }

  return {
    async read(conversationId: string, position: Position, role: Role): Promise<Reading> {
      const { since, instance, stamp } = position;
      if (since === 0) return afresh(conversationId, position, role);
      const row = await load(conversationId, instance, role, { since, count: PAGE });
      const isAhead = !row || since > row.version || (stamp !== undefined && stamp !== row.stampSince);
      const isFarBehind = row?.messages.length === PAGE;
      return isAhead || isFarBehind ? afresh(conversationId, position, role) : present(row);
    },

    async older(
      conversationId: string,
      { before, instance }: { before: number; instance?: string },
      role: Role,
    ): Promise<Pick<Reading, "messages" | "olderBefore" | "state">> {
      const row = await load(conversationId, instance, role, { before, count: PAGE });
      return row ? present(row) : unbegun(conversationId);
    },

    /** The conversation with all of its messages, if there is one. */
    async whole(conversationId: string, role: Role): Promise<Reading | undefined> {
      const row = await load(conversationId, undefined, role, { before: MAX_INTEGER, count: MAX_INTEGER });
      return row && present(row);
    },
  };
}
