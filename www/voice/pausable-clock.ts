import type { Clock } from "floorkeeper/voice";

export interface PausableClock extends Clock {
  setPaused(paused: boolean): void;
  /** Jumps to the earliest timer and fires it. Says whether there was one. */
  skip(): boolean;
}

/** Real time that can stand still, which is how the page steps through a turn. */
export function createPausableClock(): PausableClock {
  const timers = new Set<{ due: number; callback(): void }>();
  let offset = 0;
  let pausedAt: number | undefined;
  let wakeUp: ReturnType<typeof setTimeout> | undefined;

  const now = () => pausedAt ?? Date.now() + offset;
  const earliest = () => [...timers].sort((a, b) => a.due - b.due)[0];

  function arm(): void {
    clearTimeout(wakeUp);
    const timer = earliest();
    if (timer && pausedAt === undefined) wakeUp = setTimeout(skip, timer.due - now());
  }

  function skip(): boolean {
    const timer = earliest();
    if (!timer) return false;
    if (pausedAt !== undefined) pausedAt = Math.max(pausedAt, timer.due);
    timers.delete(timer);
    arm();
    timer.callback();
    return true;
  }

  return {
    now,
    skip,
    setTimer(callback, ms) {
      const timer = { due: now() + ms, callback };
      timers.add(timer);
      arm();
      return () => {
        if (timers.delete(timer)) arm();
      };
    },
    setPaused(paused) {
      offset = now() - Date.now();
      pausedAt = paused ? now() : undefined;
      arm();
    },
  };
}
