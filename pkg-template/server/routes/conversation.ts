// The routes of one conversation.
import { requireField } from "../../core/error.js";
import { admits, initialState } from "../../dm/pure.js";
import { type Answer, type Command, type Identity, Refusal } from "../../dm/remote/protocol.js";
import type { Rejection } from "../../generated/dm.js";
import type { Actor } from "../api.js";
import { answerFor, audienceOf, isNews, otherQueue, pageFor, positionOf } from "./answers.js";
import { type Exchange, identify, readCursor, readJson, selfOf, waitMsOf, wholeNumber } from "./exchange.js";
import { permitted } from "./roles.js";
import { screened } from "./screen.js";

/** Someone who has used up their rate can still reach a person, withdraw consent, or keep a lease. */
const URGENT = ["REQUEST_HUMAN", "USER_OPTED_OUT", "LEASE_RENEWED"];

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

/** Names the event as its sender did, and keeps agents' ids from a user if the app asks for that. */
function rejectionFor({ hideAgentIds }: Exchange, identity: Identity, rejected: Rejection, sent: Command): Rejection {
  const hidden = hideAgentIds && identity.role === "user" && { owner: undefined, agentId: undefined };
  return { ...rejected, eventType: sent.type, ...hidden } as Rejection;
}

export async function events(exchange: Exchange): Promise<Answer> {
  const { conversationId, identity, position } = await enter(exchange);
  const { requestId, event, sender } = await readJson(exchange);
  if (sender !== undefined && sender !== (identity.role === "agent" ? identity.agentId : "")) {
    throw new Refusal(409, "the request was written by someone other than who is signed in now");
  }
  requireField(requestId !== undefined, "requestId", "is missing");
  const command = await screened(exchange, permitted(event, identity), { conversationId, identity });

  const self = selfOf(identity);
  const agent = self.role === "agent" ? self : undefined;
  const actor: Actor = agent ? { role: "agent", agentId: agent.agentId } : { role: "user" };
  const perMinute = exchange.requestsPerMinute * (URGENT.includes(command.type) ? 2 : 1);
  const target = { conversationId, instance: position.instance, requestId: requestId as string, agent };
  const { rejected } = await exchange.writer.submit(target, command, actor, perMinute);

  const reading = await exchange.feed.read(conversationId, position, identity.role);
  // An agent who has just sent the conversation out of their queues learns that it worked, and no more.
  if (!rejected && !admits(reading.state, self)) return { version: 0, messages: [], self };
  const told = rejected && rejectionFor(exchange, identity, rejected, event as Command);
  return { ...answerFor(exchange, identity, reading), rejected: told };
}
