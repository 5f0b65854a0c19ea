// Long loops over audio, cut into steps. Hermes interprets them, and would otherwise freeze the screen.

/** How long work may hold the thread before it lets a frame through, in milliseconds. */
const SLICE_MS = 8;

/** How many samples one step handles. */
export const STEP_SAMPLES = 2048;

/** Work that yields between its steps. */
export type Work<Result> = Generator<void, Result>;

export function atOnce<Result>(work: Work<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

/** Does the work in slices. A browser is quick enough to finish a sentence in one, and then sets no timer. */
export async function inSlices<Result>(work: Work<Result>, signal: AbortSignal): Promise<Result> {
  for (;;) {
    const until = performance.now() + SLICE_MS;
    do {
      // Throwing inside the work lets it free what it holds.
      const step = signal.aborted ? work.throw(signal.reason) : work.next();
      if (step.done) return step.value;
    } while (performance.now() < until);
    await new Promise((resolve) => setTimeout(resolve, 0));
  }
}
