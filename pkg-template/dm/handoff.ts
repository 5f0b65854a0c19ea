import type { HandoffReason } from "../generated/dm.js";
import { asHeard, compact, isShown, type StoredMessage } from "./message.js";
import type { HandoffDetails } from "./ports.js";
import { label } from "./transcript.js";
import type { State } from "./types.js";

/** How many messages `route` and `notify` get. */
export const RECENT_MESSAGES = 20;

/** A conversation that waits, as `route` and `notify` see it. */
export function describeHandoff(state: State, newest: readonly StoredMessage[]): HandoffDetails {
  const { conversationId, handoffReason, queue, summary } = state;
  const recent = newest
    .map(asHeard)
    .filter((message) => !message.note && isShown(message))
    .slice(-RECENT_MESSAGES);
  // No consent is in force during a wait.
  const messages = recent.map((message) => label(message, {}));
  return compact({ conversationId, reason: handoffReason as HandoffReason, queue, summary, messages });
}
