import type { Clock } from "../core/clock.js";
import type { Effect, VoiceStore } from "../generated/voice.js";
import type { Fault } from "./api.js";
import type { SessionView } from "./engine.js";
import type { ActionResult } from "./ports.js";
import type { Event } from "./types.js";

export type EffectOf<Type extends Effect["type"]> = Extract<Effect, { type: Type }>;

/** What the parts of the coordinator share. */
export interface Host {
  clock: Clock;
  /** Aborts when the session closes. */
  closing: AbortSignal;
  dispatch(event: Event): ActionResult;
  /** Dispatches, and says whether the event applied. A closed session takes none. */
  send(event: Event): boolean;
  view(): SessionView;
  /** Reads the state in wasm. It throws once the session has closed. */
  read<Result>(from: (store: VoiceStore) => Result): Result;
  newId(): string;
  report(error: unknown, fault: Fault): void;
}
