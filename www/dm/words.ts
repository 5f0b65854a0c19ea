// The codes of the API, as the demo says them to people.
import type { FailureCause, HandoffReason, Reason, Rejection, RemoteView } from "floorkeeper/dm";
import { AGENTS, isAgent } from "./identities.js";

const HANDOFFS: Record<HandoffReason, string> = {
  user_requested: "Asked for a person",
  rule: "Used an escalation word",
  model_failed: "The AI could not answer",
  model_recommended: "Passed on by the AI",
  moderation_blocked: "The AI’s reply was blocked",
  moderation_unavailable: "The AI’s reply could not be checked",
  delivery_failed: "The AI’s reply was not delivered",
  delivery_unresolved: "The AI’s reply may not have arrived",
  agent_lost: "Their agent went offline",
  takeover: "An agent is taking over",
  requeued: "Put back by an agent",
  tool_unknown: "A tool’s outcome is not known",
  tool_unconfirmed: "Left a tool’s question unanswered",
  reply_limit: "Reached the limit on AI replies",
};

/** An unsent message keeps its cause after the DM has moved on, so these tell of the past. */
const REJECTIONS: Partial<Record<Reason, string>> = {
  not_owner: "The DM was not yours at the time.",
  ended: "The DM was closed at the time.",
};

const STATUSES: Record<number, string> = {
  400: "That is too long, or cannot be read.",
  401: "You are signed out.",
  403: "You may not do that here.",
  410: "This DM is gone.",
  413: "That is too long.",
  429: "That was too many in a minute. Try again shortly.",
};

export const describeHandoff = (reason: HandoffReason) => HANDOFFS[reason];

export function describeFailure({ reason, status, message }: Partial<FailureCause>): string {
  if (reason) return REJECTIONS[reason] ?? "The DM changed in the meantime.";
  return STATUSES[status ?? 0] ?? `${message}`;
}

export function describeRejection(rejection: Rejection, self: RemoteView["self"]): string {
  const { owner } = rejection;
  if (!isAgent(owner)) return describeFailure(rejection);
  return self?.role === "agent" && self.agentId === owner
    ? "You already have this DM."
    : `Too late: ${AGENTS[owner]} has this DM.`;
}

/** Why this party cannot write just now. */
export function describeSilence({ connection, refusal, responder, actions, status }: RemoteView): string {
  if (refusal) return describeFailure(refusal);
  if (actions.agent.includes("claim")) return "Claim this DM first.";
  if (actions.agent.includes("take_over")) return "Take this DM over first.";
  if (responder.type === "agent") return `${responder.agentLabel} has this DM.`;
  return connection === "live" ? status.text : "The DM has not loaded yet.";
}
