import { once } from "../core/binding.js";
import { parseStored, put, reading, share } from "../core/data.js";
import type { ContextOptions, Floor, Message, Options, Session, Turn, View, VoiceStore } from "../generated/voice.js";
import { assemble } from "./assemble.js";
import type { Event, Outcome } from "./types.js";
import { call, debug, isDebugging } from "./wasm.js";

/** A session with no turns. */
export function emptySession(options?: Options): Session {
  return call((wasm) => once(wasm.VoiceStore.create(options), snapshotOf));
}

/** Validates a stored session, given as JSON text or parsed. `options`, if given, replace its own. */
export function restore(json: unknown, options?: Options): Session {
  return call((wasm) => once(wasm.VoiceStore.restore(parseStored("session", json), options), snapshotOf));
}

/** Applies an event. Nothing passed in is changed, and untouched turns keep their identity. */
export function step(session: Session, event: Event): Outcome {
  const [applied, floor, touched] = call((wasm) => wasm.VoiceStore.step(session, event, isDebugging()));
  if (applied) debug(applied);
  if (applied?.rejected) return { state: session, effects: [], rejected: applied.rejected };
  return { state: reading("session", () => merge(session, floor, touched)), effects: applied?.effects ?? [] };
}

/** The session after an event, for `useReducer` and Redux. */
export function reduce(session: Session, event: Event): Session {
  return step(session, event).state;
}

/** The committed conversation as OpenAI-shaped messages. */
export function compileContext(session: Session, options?: ContextOptions): Message[] {
  return call((wasm) =>
    once(wasm.VoiceStore.restore(session, undefined), (store) => store.context(options, undefined)),
  );
}

/** All that a UI needs to show the session's present. */
export function view(session: Session): View {
  return call((wasm) => once(wasm.VoiceStore.window(session), (store) => store.view(0)));
}

export function snapshotOf(store: VoiceStore): Session {
  return assemble(store.header(), store.history(), store.turns());
}

function merge(session: Session, nextFloor: Floor, touched: Turn[]): Session {
  let { order, turns } = session;
  for (const next of touched) {
    const isNew = next.seq === order.length;
    const turn = isNew ? next : share(turns[next.id], next);
    if (turn === turns[next.id]) continue;
    if (isNew) order = order.concat(turn.id);
    if (turns === session.turns) turns = { ...turns };
    put(turns, turn.id, turn);
  }
  const floor = share(session.floor, nextFloor);
  return floor === session.floor && turns === session.turns ? session : { ...session, floor, order, turns };
}
