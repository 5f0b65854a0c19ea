// What a message needs on its way to the reducer, and what an event leaves in the transcript.
import { FloorkeeperError } from "../core/error.js";
import type { Applied, Rejection, View } from "../generated/dm.js";
import type { ConversationEvent } from "./api.js";
import { compact, type StoredMessage } from "./message.js";
import { requiresHuman } from "./pure.js";
import type { Settings } from "./settings.js";

export type MessageEvent = Extract<ConversationEvent, { text: string; messageId: string }>;

const RESERVED_ID = /^(ai|system):/;

export function requireField(isValid: unknown, field: string, problem: string): asserts isValid {
  if (!isValid) throw new FloorkeeperError("invalid_event", field, problem);
}

export function namesMessage(event: { type: string }): event is MessageEvent {
  return event.type === "USER_MESSAGE" || event.type === "HUMAN_MESSAGE";
}

/** A whole reducer's event with no text comes from an app that keeps the text itself, and is no message to store. */
export function isMessage(event: ConversationEvent): event is MessageEvent {
  if (!namesMessage(event)) return false;
  return event.text !== undefined || (event.type === "USER_MESSAGE" && event.requiresHuman === undefined);
}

/** Checks a message, and applies the escalation rules to a user's. */
export function admit(event: MessageEvent, conversationId: string, settings: Settings): MessageEvent {
  const { messageId, text, at } = event;
  requireField(typeof messageId === "string", "messageId", "must be a string");
  requireField(!RESERVED_ID.test(messageId), "messageId", "must not start with ai: or system:");
  if (event.type === "HUMAN_MESSAGE") {
    // With no rules, this only checks the text.
    requiresHuman({ text }, {});
    return { type: event.type, messageId, text, at, agentId: event.agentId, epoch: event.epoch };
  }
  const { requiresHuman: isFlagged = false } = event;
  requireField(typeof isFlagged === "boolean", "requiresHuman", "must be true or false");
  let isForPerson = requiresHuman({ text, tags: event.tags as string[] }, settings.rules) || isFlagged;
  const tags = event.tags?.length ? [...event.tags] : undefined;
  try {
    isForPerson ||= Boolean(settings.when?.({ text, tags: tags ?? [] }));
  } catch (error) {
    isForPerson = true;
    settings.report(error, { source: "escalation", conversationId });
  }
  return { type: event.type, messageId, text, at, tags, requiresHuman: isForPerson };
}

/** The reducer remembers only the last few ids. The transcript remembers all. */
export function duplicate(event: MessageEvent, conversationId: string, { mode, epoch }: View): Applied {
  const agentId = event.type === "HUMAN_MESSAGE" ? event.agentId : undefined;
  const { type: eventType, messageId } = event;
  const rejected: Rejection = { reason: "duplicate", eventType, conversationId, mode, epoch, messageId, agentId };
  return { effects: [], rejected: compact(rejected) };
}

export interface Transcribed {
  /** The new messages, in order. */
  added: StoredMessage[];
  /** The AI's reply that is now in flight. */
  outgoing: StoredMessage | undefined;
}

/** What an accepted event adds to the transcript. */
export function transcribe(
  message: MessageEvent | undefined,
  { effects, delivery, notice }: Applied,
  { epoch, responder }: View,
  inFlight: StoredMessage | undefined,
  at: number,
  hasChat: boolean,
): Transcribed {
  const added: StoredMessage[] = [];
  const agent = responder.type === "agent" && { agentId: responder.agentId, agentLabel: responder.agentLabel };
  if (message) {
    const written = { messageId: message.messageId, text: message.text, epoch, at };
    added.push(
      message.type === "USER_MESSAGE"
        ? { ...written, author: "user", tags: message.tags }
        : { ...written, author: "human", ...agent, delivery: hasChat ? "sending" : undefined },
    );
  }
  if (inFlight && delivery && delivery !== "failed") {
    added.push({ ...inFlight, at, delivery: delivery === "unknown" ? delivery : undefined });
  }
  // Each notice begins an epoch, so the epoch names it.
  if (notice) added.push({ messageId: `system:${epoch}`, author: "system", ...notice, epoch, at, ...agent });

  const send = effects.find((effect) => effect.type === "SEND_BOT");
  const outgoing: StoredMessage | undefined = send && {
    messageId: send.clientMessageId,
    author: "ai",
    text: send.text,
    epoch: send.epoch,
    at,
    replyToMessageId: answeredBy(send.turnId),
  };
  return { added: added.map(compact), outgoing: outgoing ?? (delivery ? undefined : inFlight) };
}

export const answeredBy = (turnId: string): string => turnId.slice("turn:".length);
