import type { Change } from "../generated/voice.js";
import type { Speculation } from "./api.js";
import { attempt, type Host } from "./host.js";

/** Starts the model on a partial that has stood still. Gives the function to call after each accepted event. */
export function createSpeculator(
  { clock, send, view, report, closing }: Host,
  speculation: Speculation,
  start: (turnId: string, isSpeculative: true) => string,
): (changes: readonly Change[]) => void {
  let awaited: string | undefined;
  let cancelTimer: (() => void) | undefined;
  let live: { turnId: string; requestId: string; partial: string } | undefined;

  function discard(): void {
    const { turnId, requestId } = live ?? {};
    live = undefined;
    // Once it is adopted, the same event would fail the turn.
    if (turnId && view().listening.includes(turnId)) send({ type: "FAILED", turnId, requestId, reason: "superseded" });
  }

  function speculate(turnId: string, partial: string): void {
    if (live?.turnId === turnId && live.partial === partial) return;
    discard();
    if (view().partial === partial && !speculation.isConsequential(partial)) {
      live = { turnId, partial, requestId: start(turnId, true) };
    }
  }

  closing.addEventListener("abort", () => cancelTimer?.());
  return (changes) => {
    for (const { turnId, requestId } of changes) {
      if (live?.turnId === turnId) {
        if (requestId !== live.requestId) live = undefined;
      } else if (live) {
        // It was asked with a context that has changed since.
        discard();
        awaited = undefined;
        cancelTimer?.();
      }
    }
    const { listening, partial = "", actions, transcript } = view();
    // An older turn may never be answered, and what is heard of a live reply joins the context only when it ends.
    const isAlone = listening[0] === transcript[transcript.length - 1]?.id && !actions.includes("interrupt");
    const turnId = isAlone && partial.trim() && listening[0];
    const wanted = turnId ? turnId + partial : undefined;
    if (wanted === awaited) return;
    awaited = wanted;
    cancelTimer?.();
    if (!turnId || closing.aborted) return;
    const onError = (error: unknown) => report(error, { source: "listener", turnId });
    cancelTimer = clock.setTimer(() => attempt(() => speculate(turnId, partial), onError), speculation.stableMs ?? 300);
  };
}
