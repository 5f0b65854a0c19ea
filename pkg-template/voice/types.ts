import type * as Generated from "../generated/voice.js";

/** Something that happened. Only an event with `at`, in Unix milliseconds, arms a deadline or ends a latency. */
export type Event = Generated.Event & { at?: number };

/** What one event did to a session. */
export interface Outcome {
  /** The next session. It is the same object if nothing changed. */
  state: Generated.Session;
  /** Work to perform, in order. */
  effects: Generated.Effect[];
  /** Present if the event did not apply. */
  rejected?: Generated.Rejection;
}
