// Plays the pieces of a reply in order, and reports which words were heard.
import type { Playback } from "../voice/ports.js";
import type { Output } from "./output.js";
import { heardOf, lastSaid, type Piece } from "./piece.js";

/** How often progress is read, in seconds. */
const TICK = 0.03;

export class Queue {
  /** The pieces that are neither played nor cut, in order. */
  readonly pieces = new Set<Piece>();
  isPaused = false;
  /** Has `playPiece` look at its piece again. */
  wake = () => {};

  drop(piece: Piece): void {
    piece.track.stop();
    this.pieces.delete(piece);
  }

  fail(piece: Piece, error: unknown): void {
    piece.state = { error };
    piece.track.stop();
    this.wake();
  }
}

/** Schedules the next piece at this one's last sample. Its own `play` comes only after that, which would leave a gap. */
function joinNext(piece: Piece, queue: Queue): Piece | undefined {
  const pieces = [...queue.pieces];
  const next = pieces[pieces.indexOf(piece) + 1];
  const isReady = next?.state === "arriving" || next?.state === "whole";
  if (!isReady || next.requestId !== piece.requestId) return undefined;
  next.track.start(0, piece.track.endsAt());
  return next;
}

/** Resolves when the piece has been heard, or has been cut and has left the speaker. */
export async function playPiece(piece: Piece, playback: Playback, queue: Queue, output: Output): Promise<void> {
  const { text, signal, onStart, onProgress } = playback;
  const { track } = piece;
  let [heard, hasStarted, isTicking] = [0, false, false];
  let joined: Piece | undefined;

  function report(): void {
    if (!hasStarted && track.played() > 0) {
      hasStarted = true;
      onStart();
    }
    const isLastChance = signal.aborted || typeof piece.state === "object";
    const end = isLastChance ? heardOf(piece) : (lastSaid(piece, piece.words)?.end ?? 0);
    if (end <= heard) return;
    heard = end;
    onProgress(end, { estimated: !piece.isExact });
  }

  /** While the page was frozen, the next piece may have sounded without its `play`, which may now never come. */
  function reportJoined(): void {
    const ahead = joined ? heardOf(joined) : 0;
    if (ahead === 0) return;
    heard = text.length;
    onProgress(heard, { estimated: !joined?.isExact, ahead });
  }

  function cut(): void {
    queue.drop(piece);
    joined?.track.stop();
    reportJoined();
    report();
    queue.wake();
  }

  function tick(): void {
    isTicking = false;
    queue.wake();
  }

  signal.addEventListener("abort", cut);
  try {
    for (report(); !signal.aborted; report()) {
      if (typeof piece.state === "object") throw piece.state.error;
      // After a pause, this is the start of the word that it broke into.
      const from = (lastSaid(piece, piece.words)?.atMs ?? 0) / 1000;
      const isOver = () => piece.state === "whole" && track.remaining() === 0;
      if (!queue.isPaused && !isOver()) track.start(from);
      if (isOver()) return reportJoined();
      if (track.endsAt() !== undefined) {
        if (piece.state === "whole") joined = joinNext(piece, queue);
        if (!isTicking) output.after(TICK, tick);
        isTicking = true;
      }
      await new Promise<void>((resolve) => {
        queue.wake = resolve;
      });
    }
    await output.drained();
  } finally {
    signal.removeEventListener("abort", cut);
    queue.drop(piece);
  }
}
