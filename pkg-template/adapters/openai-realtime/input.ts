// The user's side. Each audio item is a turn, opened in the order of the items and filled in by id.
import type { Mirror } from "../shared/mirror.js";

export interface Input {
  speechStarted(itemId: string): void;
  speechStopped(itemId: string): void;
  committed(itemId: string): void;
  cleared(): void;
  partial(itemId: string, delta: string): void;
  final(itemId: string, text: string): void;
  /** Gives, once, the turn of the newest item, which the server's next response answers. */
  takeUnanswered(): string | undefined;
}

export function createInput({ dispatch, follow, turn }: Mirror): Input {
  /** The turn of each committed item. */
  const turnIds = new Map<string, string>();
  const earlyFinals = new Map<string, string>();
  const partials = new Map<string, string>();
  let uncommitted: string | undefined;
  let unanswered: string | undefined;

  function cleared(): void {
    if (uncommitted) dispatch({ type: "INTERRUPTED", turnId: uncommitted });
    uncommitted = undefined;
  }

  function final(itemId: string, text: string): void {
    const turnId = turnIds.get(itemId);
    partials.delete(itemId);
    if (turnId) follow({ type: "USER_FINAL", turnId, text });
    else earlyFinals.set(itemId, text);
  }

  return {
    speechStarted(itemId) {
      if (uncommitted !== itemId) cleared();
      uncommitted = itemId;
      dispatch({ type: "TURN_OPENED", turnId: itemId });
    },
    speechStopped: (itemId) => void dispatch({ type: "USER_SPEECH_ENDED", turnId: itemId }),
    committed(itemId) {
      if (turnIds.has(itemId)) return;
      const isOpened = uncommitted === itemId;
      if (isOpened) uncommitted = undefined;
      // A commit by hand gives the audio another id than the one that `speech_started` announced.
      cleared();
      // No partial comes while the user speaks, so a long utterance outlasts `listeningMs`. It was still said.
      const hasTimedOut = isOpened && turn(itemId)?.failureReason === "recognition_timeout";
      const turnId = hasTimedOut ? `${itemId}:again` : itemId;
      if (!isOpened || hasTimedOut) dispatch({ type: "TURN_OPENED", turnId });
      turnIds.set(itemId, turnId);
      unanswered = turnId;
      const text = earlyFinals.get(itemId);
      earlyFinals.delete(itemId);
      if (text !== undefined) final(itemId, text);
    },
    cleared,
    partial(itemId, delta) {
      const turnId = turnIds.get(itemId) ?? itemId;
      if (turn(turnId)?.phase !== "listening") return;
      const text = (partials.get(itemId) ?? "") + delta;
      partials.set(itemId, text);
      dispatch({ type: "USER_PARTIAL", turnId, text });
    },
    final,
    takeUnanswered() {
      const turnId = unanswered;
      unanswered = undefined;
      return turnId;
    },
  };
}
