// All that the routes tell a party of one conversation passes through here.
import { type Audience, messageFor, pieceFor, stateFor } from "../../dm/audience.js";
import { admits } from "../../dm/pure.js";
import type { Answer, Cursor, Identity, Page, Update } from "../../dm/remote/protocol.js";
import { otherQueue, type Reading } from "../reader.js";
import { type Exchange, selfOf } from "./exchange.js";

export function audienceOf({ hideAgentIds }: Exchange, identity: Identity): Audience {
  return { party: selfOf(identity), hideAgentIds };
}

export const positionOf = ({ since = 0, instance, stamp }: Cursor) => ({ since, instance, stamp });

export function pageFor({ messages, olderBefore }: Page, audience: Audience): Page {
  const shown = messages.flatMap(({ position, message: stored }) => {
    const message = messageFor(stored, audience);
    return message ? [{ position, message }] : [];
  });
  return { messages: shown, olderBefore };
}

/** Whether an update holds anything that the client lacks. */
export function isNews({ version, afresh, queuePosition }: Update, cursor: Cursor): boolean {
  return version !== cursor.since || afresh === true || queuePosition !== cursor.queuePosition;
}

/** Throws a `Refusal` if the agent's queues do not admit the conversation as it was read. */
export function answerFor(exchange: Exchange, identity: Identity, reading: Reading): Answer {
  const audience = audienceOf(exchange, identity);
  const { version, instance, stamp, afresh, queuePosition, state } = reading;
  if (!admits(state, audience.party)) throw otherQueue();
  const answer = {
    version,
    instance,
    ...pageFor(reading, audience),
    pieces: reading.pieces?.flatMap((piece) => pieceFor(piece, audience) ?? []),
    state: stateFor(state, audience),
    self: selfOf(identity),
  };
  const now = exchange.settings.clock.now();
  return { ...answer, stamp, afresh, now, queuePosition: identity.role === "user" ? queuePosition : undefined };
}
