// Conversations as agents list them.
import { requireCount, requireKeys, requireOption } from "../core/config.js";
import { asHeard, compact } from "../dm/message.js";
import { admits } from "../dm/pure.js";
import type { ListedConversation, WaitingConversation } from "../dm/remote/api.js";
import type { Party, State } from "../dm/types.js";
import type { Mode } from "../generated/dm.js";
import type { ConversationPage, ListQuery } from "./api.js";
import type { Tables } from "./tables/all.js";
import type { InLine, ListRow } from "./tables/lists.js";
import type { RowChecks } from "./unreadable.js";

const LONGEST_PAGE = 1000;
/** How many ids each further query reads, when the head of the waiting list did not fill a page. */
const SCAN = 2000;
const MODES: Record<Mode, true> = {
  consent_required: true,
  ai_ready: true,
  ai_generating: true,
  moderating: true,
  bot_sending: true,
  delivery_unknown: true,
  handoff_pending: true,
  human_active: true,
  ended: true,
};

/** A row of a list, with the state from which it was made. */
export interface Listed {
  row: ListedConversation;
  state: State;
  instance: string;
  version: number;
}

/** The agent for whom a list is read. */
export interface Viewer {
  agentId: string;
  /** Absent for every queue. */
  queues?: readonly string[];
  /** Who the app takes them for in this conversation, or nothing if it refuses them. */
  partyIn(conversationId: string): Promise<Party | undefined>;
}

/** Keeps the items that pass an asynchronous test, in order. */
async function filtered<Item>(items: readonly Item[], passes: (item: Item) => Promise<unknown>): Promise<Item[]> {
  const results = await Promise.all(items.map(passes));
  return items.filter((_, index) => results[index]);
}

/** A row of the waiting list. It holds no text. */
export const waitingRowOf = ({ row: { conversationId, reason, queue, waitingSince: since } }: Listed) =>
  compact({ conversationId, reason, queue, since }) as WaitingConversation;

export type Lists = ReturnType<typeof createLists>;

export function createLists(tables: Tables, checks: RowChecks) {
  function describe(found: ListRow): Listed {
    const { conversationId, instance, version, head, createdAt, updatedAt, waitingSince, unread } = found;
    const { state } = head;
    const [last] = checks.readable(found, found.last ? [found.last] : []);
    const row = compact({
      conversationId,
      mode: state.mode,
      epoch: state.epoch,
      owner: state.agentId ?? state.pendingAgentId,
      queue: state.queue,
      reason: state.handoffReason,
      summary: state.summary,
      createdAt,
      updatedAt,
      waitingSince: waitingSince ?? undefined,
      deadline: state.mode === "human_active" ? state.deadline : undefined,
      lastMessage: last && asHeard(last.message),
      unread: unread ?? undefined,
    });
    return { row, state, instance, version };
  }

  const readable = (rows: readonly ListRow[]) => rows.filter(checks.isReadable).map(describe);

  async function reachable(rows: readonly ListRow[], viewer: Viewer | undefined): Promise<Listed[]> {
    if (!viewer) return readable(rows);
    return filtered(readable(rows), async ({ state }) => {
      const party = await viewer.partyIn(state.conversationId);
      return party && admits(state, party);
    });
  }

  return {
    /** Walks the whole line if it must, but reads only the ids of the conversations that the viewer is refused. */
    async waiting(limit = 100, viewer?: Viewer): Promise<Listed[]> {
      requireCount(limit, "limit");
      const listed: Listed[] = [];
      let after: InLine | undefined;
      for (let count = limit; listed.length < limit; count = SCAN) {
        const line = await tables.lists.line(viewer?.queues, after, count);
        const allowed = viewer
          ? await filtered(line, ({ conversationId }) => viewer.partyIn(conversationId))
          : [...line];
        while (allowed.length > 0 && listed.length < limit) {
          const rows = await tables.lists.waiting(allowed.splice(0, limit), viewer?.agentId);
          listed.push(...(await reachable(rows, viewer)));
        }
        if (line.length < count) break;
        after = line.at(-1);
      }
      return listed.slice(0, limit);
    },

    ownedBy: async (viewer: Viewer) =>
      reachable(await tables.lists.recent({ owner: viewer.agentId }, LONGEST_PAGE, viewer.agentId), viewer),

    async list(query: ListQuery = {}): Promise<ConversationPage> {
      requireKeys(query, "query", ["mode", "owner", "queue", "updatedBefore", "after", "limit"]);
      const { mode, owner, queue, updatedBefore, after, limit = 100 } = query;
      requireOption(mode === undefined || Object.hasOwn(MODES, mode), "mode", "is not a mode");
      for (const [field, id] of Object.entries({ owner, queue })) {
        requireOption(id === undefined || (typeof id === "string" && id !== ""), field, "must be a non-empty string");
      }
      requireOption(updatedBefore === undefined || Number.isFinite(updatedBefore), "updatedBefore", "must be a time");
      requireCount(limit, "limit");
      requireOption(limit <= LONGEST_PAGE, "limit", `must be at most ${LONGEST_PAGE}`);

      const filter = { mode, owner, queue, updatedBefore, after: after === undefined ? undefined : readCursor(after) };
      const rows = await tables.lists.recent(filter, limit + 1);
      const last = rows.length > limit ? rows[limit - 1] : undefined;
      const conversations = readable(rows.slice(0, limit)).map(({ row }) => row);
      return compact({ conversations, next: last && `${last.updatedAt}_${last.instance}` });
    },
  };
}

function readCursor(after: string): Pick<ListRow, "updatedAt" | "instance"> {
  const [, updatedAt, instance] = /^(-?\d+(?:\.\d+)?)_(\d{1,18})$/.exec(after) ?? [];
  requireOption(instance, "after", "must be the `next` of an earlier page");
  return { updatedAt: Number(updatedAt), instance };
}
