import { createReporter } from "../core/report.js";
import type { Delivery, Effect, EventOutcome, Mode, Rejection, StatusCode, View } from "../generated/dm.js";
import { compact, type StoredMessage } from "./message.js";
import type { Event } from "./types.js";

/** One event and what it did. It holds no text, so it is safe to log. */
export interface Step {
  /** The event without its texts, tool calls and report. A draft's text has a stand-in. */
  event: Event & { at: number };
  /** The mode after the event. */
  mode: Mode;
  /** The epoch after the event. */
  epoch: number;
  /** What the user was shown after the event. */
  status: StatusCode;
  effects: Effect["type"][];
  /** The turn that the event named or began. */
  turnId?: string;
  /** The id of the AI's reply, while it is in flight and as it ends. */
  clientMessageId?: string;
  /** Present if the event ended the send in flight. */
  delivery?: Delivery;
  /** Present if the event did not apply. */
  rejected?: Rejection;
}

/** Where something threw or timed out. `listener` is any other function of the app's. */
export interface Fault {
  source: "model" | "moderation" | "tool" | "chat" | "notify" | "translate" | "escalation" | "storage" | "listener";
  /** Absent if a server's fault concerns no one conversation. */
  conversationId?: string;
}

/** Something that happened in a conversation. It holds no text, so it is safe to log. Later releases may add kinds. */
export type Observation = { at: number } & (
  | ({ kind: "transition" | "rejection"; conversationId: string } & Step)
  | ({ kind: "error" } & Fault)
);

export interface Observers {
  /** Receives every transition, rejection and fault, except pieces of a reply, lease renewals, typing, read marks and call reports. */
  observe?(observation: Observation): void;
  /** Receives what a port or a listener threw, which may quote text. Default: `console.error`. */
  onError?(error: unknown, fault: Fault): void;
}

export interface Reporter {
  tell(conversationId: string, step: Step): void;
  report(error: unknown, fault: Fault): void;
}

export function reporterOf(observers: Observers, now: () => number): Reporter {
  const { observe, report } = createReporter<Observation, Fault>(observers, { source: "listener" }, (fault) => ({
    kind: "error",
    at: now(),
    ...fault,
  }));
  return {
    report,
    tell: (conversationId, step) =>
      observe({ kind: step.rejected ? "rejection" : "transition", conversationId, at: step.event.at, ...step }),
  };
}

const TEXTLESS_FIELDS =
  "type at epoch turnId messageId agentId toAgentId requiresHuman takeover reason retryable attempt delivered queue waitMs attached callId offset silent revision".split(
    " ",
  );

export function describeStep(
  given: Event,
  { effects, rejected, delivery }: EventOutcome,
  after: View,
  outgoing: StoredMessage | undefined,
  now: number,
): Step {
  const event: Record<string, unknown> = { at: now };
  for (const field of TEXTLESS_FIELDS) {
    const value = (given as Record<string, unknown>)[field];
    if (value !== undefined && Object(value) !== value) event[field] = value;
  }
  if (given.by?.role === "agent")
    event.by = compact({ role: "agent", agentId: given.by.agentId, supervisor: given.by.supervisor });
  // Of a draft only its blankness matters, and an accepted one goes to moderation unless it is blank.
  const draft = rejected || effects[0]?.type === "MODERATE" ? "redacted" : "";
  if (event.type === "AI_DRAFTED" || event.type === "AI_ATTACHED") event.text = draft;
  if (event.type === "AI_HANDED_OFF") event.say = draft;
  return compact({
    event: event as Step["event"],
    mode: after.mode,
    epoch: after.epoch,
    status: after.status.code,
    effects: effects.map(({ type }) => type),
    turnId: (event.turnId as string | undefined) ?? effects.find((effect) => "turnId" in effect)?.turnId,
    clientMessageId: outgoing?.messageId,
    delivery,
    rejected,
  });
}
