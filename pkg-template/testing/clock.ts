import type { Clock } from "../core/clock.js";
import { FloorkeeperError } from "../core/error.js";

/** A clock that moves only when it is told to. */
export interface VirtualClock extends Clock {
  /** Moves time on and fires each timer that is due, in order. Promises settle before, between and after them. */
  advance(ms: number): Promise<void>;
  /** How many timers are set. */
  pendingTimers(): number;
}

/** A clock for tests, which starts at `start` Unix milliseconds. */
export function createVirtualClock(start = 0): VirtualClock {
  const timers: { at: number; callback(): void }[] = [];
  let now = start;

  return {
    now: () => now,
    pendingTimers: () => timers.length,
    setTimer(callback, ms) {
      const timer = { at: now + Math.max(0, ms), callback };
      const later = timers.findIndex(({ at }) => at > timer.at);
      timers.splice(later < 0 ? timers.length : later, 0, timer);
      return () => {
        const index = timers.indexOf(timer);
        if (index >= 0) timers.splice(index, 1);
      };
    },
    async advance(ms) {
      if (!Number.isFinite(ms) || ms < 0) {
        throw new FloorkeeperError("invalid_options", "ms", "must be a finite number, zero or more");
      }
      const end = now + ms;
      await settle();
      for (let next = timers[0]; next && next.at <= end; next = timers[0]) {
        timers.shift();
        now = next.at;
        next.callback();
        await settle();
      }
      now = Math.max(now, end);
    },
  };
}

/** A task runs only after every chain of promises has run out, however long. */
function settle(): Promise<void> {
  const { setImmediate = setTimeout } = globalThis as { setImmediate?(callback: () => void): unknown };
  return new Promise((resolve) => setImmediate(resolve));
}
