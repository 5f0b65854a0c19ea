// An agent's routes: the waiting list, and the inbox that holds one request for their lists, chats and leases.

import { requireField } from "../../core/error.js";
import { eventInput } from "../../dm/commit/input.js";
import type { StoredMessage } from "../../dm/message.js";
import { admits, initialState, renewalDue } from "../../dm/pure.js";
import type { ListedConversation, WaitingConversation } from "../../dm/remote/api.js";
import { type InboxAnswer, type InboxRequest, MOST_OPENED, Refusal } from "../../dm/remote/protocol.js";
import type { Reads } from "../feed.js";
import { type Listed, type Viewer, waitingRowOf } from "../lists.js";
import { otherQueue } from "../reader.js";
import { UnreadableRow } from "../unreadable.js";
import { answerFor, isNews, positionOf } from "./answers.js";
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

/** Every change resends the lists, so a row holds only the start of a long message. */
const PREVIEW_UNITS = 500;

interface Asker extends Viewer {
  identity: AgentIdentity;
  /** What `authenticate` says of this agent in a conversation. It is asked once for each request. */
  verdictOn(conversationId: string): Promise<AgentIdentity | Refusal>;
}

async function identifyAsker(exchange: Exchange): Promise<Asker> {
  const identity = await identifyAgent(exchange);
  const { agentId, queues } = identity;
  const verdicts = new Map<string, Promise<AgentIdentity | Refusal>>();
  const refused = new Refusal(403, "authenticate refuses this agent the conversation");

  function verdictOn(conversationId: string): Promise<AgentIdentity | Refusal> {
    const verdict =
      verdicts.get(conversationId) ??
      identify(exchange, conversationId).then(
        (found) => (found.role === "agent" && found.agentId === agentId ? found : refused),
        (refusal: Refusal) => (refusal.status === 500 ? refusal : refused),
      );
    verdicts.set(conversationId, verdict);
    return verdict;
  }

  async function partyIn(conversationId: string) {
    const verdict = await verdictOn(conversationId);
    return verdict instanceof Refusal ? undefined : selfOf(verdict);
  }

  return { identity, agentId, queues, verdictOn, partyIn };
}

export async function waiting(exchange: Exchange): Promise<{ waiting: WaitingConversation[] }> {
  const asker = await identifyAsker(exchange);
  const limit = wholeNumber(exchange.query.get("limit"), "limit", 1000);
  return { waiting: (await exchange.waiting(limit, asker)).map(waitingRowOf) };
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

/** Renews the agent's lease if that is due. Gives the time of its next renewal. */
async function renewIfDue(
  { writer, settings }: Exchange,
  agentId: string,
  { state, instance }: Listed,
): Promise<number> {
  const due = renewalDue(state, agentId);
  if (due > settings.clock.now()) return due;
  const { conversationId, epoch } = state;
  try {
    const renewal = eventInput({ type: "LEASE_RENEWED", agentId, epoch }, conversationId, settings);
    const outcome = await writer.submit({ conversationId, instance, party: { role: "agent", agentId } }, renewal);
    return renewalDue(outcome.state, agentId);
  } catch (error) {
    // It was deleted meanwhile.
    if (error instanceof Refusal) return Infinity;
    throw error;
  }
}

/** An opened conversation's news, why it is refused, or `null`. */
async function newsOf(exchange: Exchange, asker: Asker, reads: Reads, opened: InboxRequest["opened"][number]) {
  const { conversationId, ...cursor } = opened;
  try {
    const verdict = await asker.verdictOn(conversationId);
    if (verdict instanceof Refusal) throw verdict;
    const reading = await reads.conversation(conversationId, positionOf(cursor), verdict.role);
    if (!admits(reading.state, selfOf(verdict))) throw otherQueue();
    return isNews({ ...reading, queuePosition: undefined }, cursor) ? answerFor(exchange, verdict, reading) : null;
  } catch (error) {
    if (error instanceof Refusal && error.status < 500) return { status: error.status, error: error.message };
    // These two have been reported. One conversation's trouble must not cost the agent all the others.
    if (error instanceof Refusal || error instanceof UnreadableRow) return null;
    throw error;
  }
}

export async function inbox(exchange: Exchange): Promise<InboxAnswer> {
  const { feed, settings, request } = exchange;
  const asker = await identifyAsker(exchange);
  const body = await readJson(exchange);
  const opened = readOpened(body.opened);
  const over = new AbortController();
  const end = () => over.abort();
  let cancelTimer: (() => void) | undefined;

  /** Only a new request proves that the agent is there, so the hold ends when the next renewal is due. */
  async function keepLeases(mine: Listed[]): Promise<void> {
    const next = Math.min(...(await Promise.all(mine.map((listed) => renewIfDue(exchange, asker.agentId, listed)))));
    cancelTimer = settings.clock.setTimer(end, Math.min(next - settings.clock.now(), exchange.holdMs));
  }

  request.signal.addEventListener("abort", end);
  try {
    return await feed.hold(request.signal.aborted ? 0 : waitMsOf(exchange), over.signal, async (reads) => {
      const [{ waiting, mine }, news] = await Promise.all([
        reads.inbox(asker),
        Promise.all(opened.map((chat) => newsOf(exchange, asker, reads, chat))),
      ]);
      if (!cancelTimer) await keepLeases(mine);
      const lists = { waiting: waiting.map(rowOf), mine: mine.map(rowOf) };
      const digest = await digestOf(lists);
      const areListsNew = digest !== body.digest;
      const answer = { self: selfOf(asker.identity), digest, lists: areListsNew ? lists : undefined, opened: news };
      return { answer, isNews: areListsNew || news.some(Boolean) };
    });
  } finally {
    cancelTimer?.();
    request.signal.removeEventListener("abort", end);
  }
}
