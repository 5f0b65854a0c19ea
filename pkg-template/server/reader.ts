// What a client reads of one conversation.
import { compact } from "../dm/message.js";
import { initialState } from "../dm/pure.js";
import type { State } from "../dm/types.js";
import type { Options } from "../generated/dm.js";
import type { Tables } from "./tables/all.js";
import { MAX_INTEGER, type Placed } from "./tables/rows.js";
import type { Page, Paged } from "./tables/transcripts.js";
import type { RowChecks } from "./unreadable.js";
import { gone } from "./writer.js";

const PAGE = 200;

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
  async function load(conversationId: string, instance: string | undefined, role: Role, page: Page) {
    const row = await tables.transcripts.page(conversationId, role, page);
    if (instance !== undefined && instance !== row?.instance) throw gone();
    if (row) checks.require(row);
    return row;
  }

  const messagesOf = (row: Paged) =>
    checks.readable(row, row.messages).map(({ position, message }) => ({ position, message }));

  function present(conversationId: string, row: Paged | undefined): Reading {
    if (!row) return { version: 0, messages: [], state: initialState(conversationId, options) };
    const { version, instance, stamp, head, queuePosition, lowest } = row;
    const extras = compact({ queuePosition: queuePosition ?? undefined, olderBefore: lowest || undefined });
    return { version, instance, stamp, messages: messagesOf(row), state: head.state, ...extras };
  }

  async function afresh(conversationId: string, { since, instance }: Position, role: Role): Promise<Reading> {
    const row = await load(conversationId, instance, role, { before: MAX_INTEGER, count: PAGE });
    const reading = present(conversationId, row);
    return row || since > 0 ? { ...reading, afresh: true } : reading;
  }

  return {
    async read(conversationId: string, position: Position, role: Role): Promise<Reading> {
      const { since, instance, stamp } = position;
      if (since === 0) return afresh(conversationId, position, role);
      const row = await load(conversationId, instance, role, { since, count: PAGE });
      const isAhead = since > (row?.version ?? 0) || (stamp !== undefined && stamp !== row?.stampSince);
      const isFarBehind = row?.messages.length === PAGE;
      return isAhead || isFarBehind ? afresh(conversationId, position, role) : present(conversationId, row);
    },

    async older(
      conversationId: string,
      { before, instance }: { before: number; instance?: string },
      role: Role,
    ): Promise<Pick<Reading, "messages" | "olderBefore" | "state">> {
      return present(conversationId, await load(conversationId, instance, role, { before, count: PAGE }));
    },

    /** The conversation with all of its messages, if there is one. */
    async whole(conversationId: string, role: Role): Promise<Reading | undefined> {
      const row = await load(conversationId, undefined, role, { before: MAX_INTEGER, count: MAX_INTEGER });
      return row && present(conversationId, row);
    },
  };
}
