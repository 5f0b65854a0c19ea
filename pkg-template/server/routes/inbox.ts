// An agent's routes: the waiting list, and the inbox that holds one request for their lists, chats and leases.

import { requireField } from "../../core/error.js";
import { stateFor } from "../../dm/audience.js";
import type { StoredMessage } from "../../dm/message.js";
import { admits, initialState, renewalDue } from "../../dm/pure.js";
import type { ListedConversation, WaitingConversation } from "../../dm/remote/api.js";
import { type InboxAnswer, type InboxRequest, MOST_OPENED, Refusal } from "../../dm/remote/protocol.js";
import type { Reads } from "../feed.js";
import type { Listed } from "../lists.js";
import { UnreadableRow } from "../unreadable.js";
import { answerFor, audienceOf, isNews, positionOf } from "./answers.js";
import {
  type AgentIdentity,
  type Exchange,
  identify,
  identifyAgent,
  readCursor,
  readJson,
  selfOf,
  waitMsOf,
  wholeNumber,
} from "./exchange.js";

const MOST_WAITING = 200;
/** How far down the waiting list an inbox looks for conversations that `authenticate` lets through. */
const MOST_CONSIDERED = 3200;
/** Every change resends the lists, so a row holds only the start of a long message. */
const PREVIEW_UNITS = 500;

/** `authenticate` is asked only once here, so a row holds no text. */
export async function waiting(exchange: Exchange): Promise<{ waiting: WaitingConversation[] }> {
  const identity = await identifyAgent(exchange);
  const limit = wholeNumber(exchange.query.get("limit"), "limit", 1000);
  const rows = await exchange.waiting({ limit, queues: identity.queues });
  return {
    waiting: rows.map(({ row, state }) => {
      const { conversationId, handoffReason: reason, queue } = stateFor(state, audienceOf(exchange, identity));
      return { conversationId, reason, queue, since: row.waitingSince } as WaitingConversation;
    }),
  };
}

function readOpened(opened: unknown = []): InboxRequest["opened"] {
  const isList = Array.isArray(opened) && opened.length <= MOST_OPENED;
  requireField(isList, "opened", `must be an array of at most ${MOST_OPENED}`);
  return opened.map(Object).map((entry) => ({
    conversationId: initialState(entry.conversationId).conversationId,
    ...readCursor(entry),
  }));
}

const preview = (text: string) =>
  text.length > PREVIEW_UNITS ? `${text.slice(0, PREVIEW_UNITS).replace(/[\ud800-\udbff]$/, "")}…` : text;

function previewOf({ text, attachments, ...rest }: StoredMessage): StoredMessage {
  const leftOut = { tags: undefined, metadata: undefined, translations: undefined };
  return { ...rest, ...leftOut, text: preview(text), attachments: attachments?.slice(0, 1) };
}

/** The lease's deadline is left out, or each renewal would resend the lists. */
function rowOf({ row: { deadline: _deadline, summary, lastMessage, ...row } }: Listed): ListedConversation {
  return { ...row, summary: summary && preview(summary), lastMessage: lastMessage && previewOf(lastMessage) };
}

async function digestOf(lists: object): Promise<string> {
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(JSON.stringify(lists)));
  return btoa(String.fromCharCode(...new Uint8Array(hash, 0, 15)));
}

export async function inbox(exchange: Exchange): Promise<InboxAnswer> {
  const { feed, writer, settings, request } = exchange;
  const agent = await identifyAgent(exchange);
  const { agentId, queues } = agent;
  const body = await readJson(exchange);
  const opened = readOpened(body.opened);
  const verdicts = new Map<string, Promise<AgentIdentity | Refusal>>();
  const over = new AbortController();
  let cancelTimer: (() => void) | undefined;

  /** Asks `authenticate` about a conversation, once for each request. */
  function verdictOn(conversationId: string): Promise<AgentIdentity | Refusal> {
    const refused = () => new Refusal(403, "authenticate refuses this agent the conversation");
    const verdict =
      verdicts.get(conversationId) ??
      identify(exchange, conversationId).then(
        (identity) => (identity.role === "agent" && identity.agentId === agentId ? identity : refused()),
        (refusal: Refusal) => (refusal.status === 500 ? refusal : refused()),
      );
    verdicts.set(conversationId, verdict);
    return verdict;
  }

  async function admitted(rows: Listed[]): Promise<Listed[]> {
    const given = await Promise.all(rows.map(({ row }) => verdictOn(row.conversationId)));
    return rows.filter(({ state }, index) => {
      const verdict = given[index] as AgentIdentity | Refusal;
      return !(verdict instanceof Refusal) && admits(state, selfOf(verdict));
    });
  }

  async function listsOf(reads: Reads): Promise<{ waiting: Listed[]; mine: Listed[] }> {
    for (let limit = MOST_WAITING; ; limit *= 4) {
      const all = await reads.inbox({ agentId, queues, limit });
      const [waiting, mine] = await Promise.all([admitted(all.waiting), admitted(all.mine)]);
      if (waiting.length >= MOST_WAITING || all.waiting.length < limit || limit >= MOST_CONSIDERED) {
        return { waiting: waiting.slice(0, MOST_WAITING), mine };
      }
    }
  }

  /** Gives the time of the lease's next renewal. */
  async function renewIfDue({ state, instance }: Listed): Promise<number> {
    const due = renewalDue(state, agentId);
    if (due > settings.clock.now()) return due;
    const { conversationId, epoch } = state;
    try {
      const renewal = { type: "LEASE_RENEWED", agentId, epoch } as const;
      const outcome = await writer.submit({ conversationId, instance }, renewal, { role: "agent", agentId });
      return renewalDue(outcome.state, agentId);
    } catch (error) {
      // It was deleted meanwhile.
      if (error instanceof Refusal) return Infinity;
      throw error;
    }
  }

  /** Renews what is due, and ends the hold when the next renewal is: only a new request proves that the agent is there. */
  async function keepLeases(mine: Listed[]): Promise<void> {
    const next = Math.min(...(await Promise.all(mine.map(renewIfDue))));
    cancelTimer = settings.clock.setTimer(() => over.abort(), Math.min(next - settings.clock.now(), exchange.holdMs));
  }

  async function newsOf(reads: Reads, { conversationId, ...cursor }: InboxRequest["opened"][number]) {
    try {
      const verdict = await verdictOn(conversationId);
      if (verdict instanceof Refusal) throw verdict;
      const reading = await reads.conversation(conversationId, positionOf(cursor), verdict.role);
      return isNews({ ...reading, queuePosition: undefined }, cursor) ? answerFor(exchange, verdict, reading) : null;
    } catch (error) {
      if (error instanceof Refusal && error.status < 500) return { status: error.status, error: error.message };
      // Both were reported. One conversation's trouble must not cost the agent all the others.
      if (error instanceof Refusal || error instanceof UnreadableRow) return null;
      throw error;
    }
  }

  const end = () => over.abort();
  request.signal.addEventListener("abort", end);
  try {
    return await feed.hold(request.signal.aborted ? 0 : waitMsOf(exchange), over.signal, async (reads) => {
      const [{ waiting, mine }, news] = await Promise.all([
        listsOf(reads),
        Promise.all(opened.map((chat) => newsOf(reads, chat))),
      ]);
      if (!cancelTimer) await keepLeases(mine);
      const lists = { waiting: waiting.map(rowOf), mine: mine.map(rowOf) };
      const digest = await digestOf(lists);
      const answer = { self: selfOf(agent), digest, lists: digest === body.digest ? undefined : lists, opened: news };
      return { answer, isNews: digest !== body.digest || news.some(Boolean) };
    });
  } finally {
    cancelTimer?.();
    request.signal.removeEventListener("abort", end);
  }
}
