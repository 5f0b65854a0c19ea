// The routes of one conversation.
import { requireField } from "../../core/error.js";
import { partyInput } from "../../dm/commit/input.js";
import { grantsLease } from "../../dm/commit/speech.js";
import { admits, initialState, maySend } from "../../dm/pure.js";
import { type Answer, type Command, type Identity, Refusal } from "../../dm/remote/protocol.js";
import type { Rejection } from "../../generated/dm.js";
import { otherQueue } from "../reader.js";
import type { Rate, Submission } from "../writer.js";
import { answerFor, audienceOf, isNews, pageFor, positionOf } from "./answers.js";
import { type Exchange, identify, readCursor, readJson, selfOf, waitMsOf, wholeNumber } from "./exchange.js";
import { checkedMessage, screened } from "./screen.js";

/** Someone who has used up their rate can still reach a person, withdraw consent, keep a lease or hang up. */
const URGENT = ["REQUEST_HUMAN", "USER_OPTED_OUT", "LEASE_RENEWED", "CALL_ENDED"];

/** Frequent events that are harmless to repeat. They need no request id, and do not use up their sender's messages. */
const SIGNAL_RATES = new Map<string, Rate>([
  ["TYPING", { name: "typing signals", perMinute: 120 }],
  ["MARK_READ", { name: "read marks", perMinute: 240 }],
  ["CALL_REPORTED", { name: "reports of a call", perMinute: 600 }],
]);

/** A spoken turn counts as one message, however often further words revise it. */
const REVISION_RATE: Rate = { name: "revisions of spoken messages", perMinute: 240 };

function rateOf(event: Command, requestsPerMinute: number): Rate {
  const rate = { name: "requests", perMinute: requestsPerMinute * (URGENT.includes(event.type) ? 2 : 1) };
  if (event.type !== "USER_MESSAGE" || event.revision === undefined) return SIGNAL_RATES.get(event.type) ?? rate;
  return { ...REVISION_RATE, ifNew: { messageId: event.messageId, rate } };
}

async function enter(exchange: Exchange) {
  const { conversationId } = initialState(exchange.query.get("conversationId") ?? "");
  const identity = await identify(exchange, conversationId);
  const cursor = readCursor(Object.fromEntries(exchange.query));
  const position = positionOf(cursor);
  return { conversationId, identity, cursor, position };
}

export async function updates(exchange: Exchange): Promise<Answer> {
  const { conversationId, identity, cursor, position } = await enter(exchange);
  const { feed, request } = exchange;
  const waitMs = waitMsOf(exchange);
  if (waitMs === 0) return answerFor(exchange, identity, await feed.read(conversationId, position, identity.role));
  const answer = await feed.hold(waitMs, request.signal, async (reads) => {
    const answer = answerFor(exchange, identity, await reads.conversation(conversationId, position, identity.role));
    return { answer, isNews: isNews(answer, cursor) };
  });
  // The answer may have been made before the wait.
  return { ...answer, now: exchange.settings.clock.now() };
}

export async function messages(exchange: Exchange) {
  const { conversationId, identity, cursor } = await enter(exchange);
  const before = wholeNumber(exchange.query.get("before"), "before");
  requireField(before !== undefined, "before", "is missing");
  const page = await exchange.feed.older(conversationId, { before, instance: cursor.instance }, identity.role);
  const audience = audienceOf(exchange, identity);
  if (!admits(page.state, audience.party)) throw otherQueue();
  return { ...pageFor(page, audience), self: audience.party };
}

/** Keeps agents' ids from a user, unless the app shows them. */
function rejectionFor({ hideAgentIds }: Exchange, identity: Identity, rejected: Rejection): Rejection {
  return hideAgentIds && identity.role === "user" ? { ...rejected, owner: undefined, agentId: undefined } : rejected;
}

async function readEvent(exchange: Exchange, identity: Identity) {
  const { requestId, event, sender } = await readJson(exchange);
  if (sender !== undefined && sender !== (identity.role === "agent" ? identity.agentId : "")) {
    throw new Refusal(409, "the request was written by someone other than who is signed in now");
  }
  const { type } = Object(event);
  requireField(SIGNAL_RATES.has(type) || requestId !== undefined, "requestId", "is missing");
  requireField(typeof event === "object" && event !== null, "event", "must be an object");
  if (type !== "TRANSLATE" && !maySend(type, selfOf(identity))) {
    throw new Refusal(403, `event.type is not one that ${identity.role}s may send`);
  }
  return { event: event as Command, requestId: requestId as string | undefined };
}

export async function events(exchange: Exchange): Promise<Answer> {
  const { writer, feed, settings, app } = exchange;
  const { conversationId, identity, position } = await enter(exchange);
  const party = selfOf(identity);
  let { event, requestId } = await readEvent(exchange, identity);
  const rate = rateOf(event, exchange.requestsPerMinute);
  const submission: Submission = { conversationId, instance: position.instance, requestId, party, rate };

  const message = checkedMessage(event);
  if (message && app.screen) {
    // The request is counted first, so that a flood costs the app no calls of `screen`.
    const isNew = await writer.admit(submission);
    submission.rate = undefined;
    if (isNew) event = { ...event, ...(await screened(exchange, message, { conversationId, identity })) } as Command;
  }
  const { rejected, effects } = await writer.submit(submission, partyInput(event, party, conversationId, settings));

  const reading = await feed.read(conversationId, position, identity.role);
  // An agent who has just sent the conversation out of their queues learns that it worked, and no more.
  if (!rejected && !admits(reading.state, party)) return { version: 0, messages: [], self: party };
  return {
    ...answerFor(exchange, identity, reading),
    granted: grantsLease(effects) || undefined,
    rejected: rejected && rejectionFor(exchange, identity, rejected),
  };
}
