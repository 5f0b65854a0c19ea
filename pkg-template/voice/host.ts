import type { Clock } from "../core/clock.js";
import type { Effect } from "../generated/voice.js";
import type { Fault } from "./api.js";
import type { SessionView } from "./engine.js";
import type { Event } from "./types.js";

export type EffectOf<Type extends Effect["type"]> = Extract<Effect, { type: Type }>;

/** What the parts of the coordinator share. */
export interface Host {
  clock: Clock;
  /** Aborts when the session closes. */
  closing: AbortSignal;
  /** Dispatches, and says whether the event applied. A closed session takes none. */
  send(event: Event): boolean;
  view(): SessionView;
  newId(): string;
  report(error: unknown, fault: Fault): void;
}

/** Runs the app's code now, and hands `onError` whatever it throws or rejects with. */
export async function attempt(run: () => unknown, onError: (error: unknown) => void): Promise<void> {
  try {
    await run();
  } catch (error) {
    onError(error);
  }
}
