// Calling a port: failures, time limits and back-off.
import type { Clock } from "../../core/clock.js";
import type { Fault } from "../observation.js";
import type { Run } from "./job.js";

const FIRST_DELAY_MS = 500;
const LONGEST_DELAY_MS = 30_000;

/** The pause before an attempt, counted from 1. It leaves most of `limitMs` for the attempt itself. */
export function backOffMs(attempt: number, limitMs: number | false = false): number {
  return attempt < 2 ? 0 : Math.min(FIRST_DELAY_MS * 2 ** (attempt - 2), limitMs ? limitMs / 4 : LONGEST_DELAY_MS);
}

/** Resolves after `ms`, or as soon as the signal aborts. */
export function sleep(clock: Clock, ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (ms === 0 || signal.aborted) return resolve();
    const cancel = clock.setTimer(wake, ms);
    signal.addEventListener("abort", wake);
    function wake(): void {
      cancel();
      signal.removeEventListener("abort", wake);
      resolve();
    }
  });
}

/** Rejects after `ms`, or when the signal aborts, even if the call ignores its own signal. */
export async function within<Result>(
  clock: Clock,
  ms: number | false | undefined,
  signal: AbortSignal,
  call: (signal: AbortSignal) => Result,
): Promise<Awaited<Result>> {
  if (signal.aborted) throw new Error("the call was aborted");
  const controller = new AbortController();
  let abort = () => {};
  const givenUp = new Promise<never>((_, reject) => {
    abort = () => {
      reject(new Error(signal.aborted ? "the call was aborted" : `no answer within ${ms} ms`));
      controller.abort();
    };
  });
  const cancel = ms ? clock.setTimer(abort, ms) : undefined;
  signal.addEventListener("abort", abort);
  try {
    return await Promise.race([givenUp, (async () => call(controller.signal))()]);
  } finally {
    cancel?.();
    signal.removeEventListener("abort", abort);
  }
}

/** Gives what a port answers, or reports what it throws and gives nothing. */
export async function ask<Answer>(
  { conversationId, settings, signal }: Run,
  source: Fault["source"],
  call: () => Promise<Answer>,
): Promise<Answer | undefined> {
  if (signal.aborted) return undefined;
  try {
    return await call();
  } catch (error) {
    if (!signal.aborted) settings.report(error, { source, conversationId });
    return undefined;
  }
}

const MAX_TEXT_UNITS = 100_000;

export function requireText(text: unknown): string {
  if (typeof text === "string" && text.length <= MAX_TEXT_UNITS) return text;
  throw new Error("the answer has no text, or more than 100,000 UTF-16 units of it");
}
