import { once } from "../core/binding.js";
import { parseStored, reading, share } from "../core/data.js";
import type { ContextMessage, DmStore, EscalationRules, IncomingMessage, Options, View } from "../generated/dm.js";
import type { ConversationSnapshot } from "./message.js";
import { readTranscript } from "./stored.js";
import type { Event, Outcome, State } from "./types.js";
import { apply, call } from "./wasm.js";

/** Loads a state into wasm for one use. */
function withState<Result>(state: unknown, use: (store: DmStore) => Result, options?: Options): Result {
  return call((wasm) => once(wasm.DmStore.restore(state, options), use));
}

/** A conversation in which nobody may reply yet. */
export function initialState(conversationId: string, options?: Options): State {
  return call((wasm) => once(wasm.DmStore.create(conversationId, options), (store) => store.snapshot()));
}

/** Validates a stored state, given as JSON text or parsed, with its transcript if it has one. `options`, if given, replace its own. */
export function restore(json: unknown, options?: Options): ConversationSnapshot {
  const stored = parseStored("state", json);
  return { ...withState(stored, (store) => store.snapshot(), options), ...readTranscript(stored) };
}

/** Applies an event. Nothing passed in is changed. */
export function step(state: State, event: Event): Outcome {
  return withState(state, (store) => {
    const { effects, rejected } = apply(store, event);
    return rejected
      ? { state, effects, rejected }
      : { state: reading("state", () => share(state, store.snapshot())), effects };
  });
}

/** All that a UI needs to show the conversation's present. It never holds a draft. */
export function view(state: State): View {
  return withState(state, (store) => store.view());
}

/** A valid replica without the draft's text, fit for the user's device. */
export function redact(state: State): State {
  return withState(state, (store) => store.redacted());
}

/** The newest `maximumMessages` consented messages of the user and the AI, oldest first. */
export function compileAiContext<Message extends Pick<ContextMessage, "author" | "consentedForAi">>(
  messages: readonly Message[],
  maximumMessages: number,
): Message[] {
  return call((wasm) => wasm.compileAiContext(messages, maximumMessages)) as Message[];
}

/** Whether any of the app's rules calls for a person, whatever the letter case and spacing. */
export function requiresHuman(message: IncomingMessage, rules: EscalationRules): boolean {
  return call((wasm) => wasm.requiresHuman(message, rules));
}
