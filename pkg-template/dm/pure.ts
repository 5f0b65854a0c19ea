import { once } from "../core/binding.js";
import { parseStored, reading, share } from "../core/data.js";
import type {
  Author,
  ContextMessage,
  DmStore,
  EscalationRules,
  IncomingMessage,
  Options,
  View,
} from "../generated/dm.js";
import { type ConversationSnapshot, compact } from "./message.js";
import { readTranscript, transcriptOf } from "./stored.js";
import type { Event, Outcome, Party, State } from "./types.js";
import { apply, call } from "./wasm.js";

/** Loads a state into wasm for one use. */
export function withState<Result>(state: unknown, use: (store: DmStore) => Result, options?: Options): Result {
  return call((wasm) => once(wasm.DmStore.restore(state, options), use));
}

/** A new conversation. Unless consent is implied, nobody may reply yet. */
export function initialState(conversationId: string, options?: Options): State {
  return call((wasm) => once(wasm.DmStore.create(conversationId, options), (store) => store.snapshot()));
}

/** Validates a stored state, given as JSON text or parsed, with its transcript if it has one. `options`, if given, replace its own. */
export function restore(json: unknown, options?: Options): ConversationSnapshot {
  const stored = parseStored("state", json);
  return { ...withState(stored, (store) => store.snapshot(), options), ...readTranscript(stored) };
}

/** Applies an event. Nothing passed in is changed, and a snapshot keeps its transcript as it is. */
export function step(state: State, event: Event): Outcome {
  return withState(state, (store) => {
    const { effects, rejected, written, heard, calls } = apply(store, event);
    if (rejected) return { state, effects, rejected };
    const next = reading("state", () => share(state, Object.assign(store.snapshot(), transcriptOf(state))));
    return compact({ state: next, effects, written, heard, calls });
  });
}

/** All that a UI needs to show the conversation's present. It never holds a draft. */
export function view(state: State): View {
  return withState(state, (store) => store.view());
}

/** Whether this party ever sends events of this type. */
export function maySend(type: unknown, party: Party): boolean {
  return typeof type === "string" && call((wasm) => wasm.maySend(type, party));
}

/** The view with only this party's actions. An agent's also has the summary. */
export function viewFor(state: State, party: Party): View {
  return withState(state, (store) => store.viewFor(party));
}

/** Whether this party may see the conversation at all. */
export function admits(state: State, party: Party): boolean {
  return withState(state, (store) => store.admits(party));
}

/** When this agent should renew the lease, or `Infinity` if they hold none. */
export function renewalDue(state: State, agentId: string): number {
  return withState(state, (store) => store.renewalDue(agentId));
}

/** Whether a message that was sent under `epoch` may still be stored. It is the check of a fenced message store. */
export function mayDeliver(state: State, { author, epoch }: { author: Author; epoch: number }): boolean {
  return withState(state, (store) => store.mayDeliver(author, epoch));
}

/** A valid replica without unapproved text, the summary or the queue, fit for the user's device. */
export function redact(state: State): State {
  return withState(state, (store) => store.redacted({ role: "user" }, undefined));
}

/** The newest `maximumMessages` consented messages of the user and the AI, oldest first. */
export function compileAiContext<Message extends Pick<ContextMessage, "author" | "consentedForAi">>(
  messages: readonly Message[],
  maximumMessages: number,
): Message[] {
  return call((wasm) => wasm.compileAiContext(messages, maximumMessages)) as Message[];
}

/** Whether any of the app's rules calls for a person, whatever the letter case, spacing and accents. */
export function requiresHuman(message: IncomingMessage, rules: EscalationRules): boolean {
  return call((wasm) => wasm.requiresHuman(message, rules));
}
