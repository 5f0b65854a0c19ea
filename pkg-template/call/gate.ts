// The app's speech port behind a gate, which the speaking lease opens and closes.
import type { Clock } from "../core/clock.js";
import { shielded } from "../core/report.js";
import { within } from "../core/wait.js";
import type { Playback, SpeechPort } from "../voice/ports.js";

/** The longest wait for a port to say that it is silent. */
const DRAIN_MS = 1000;

export interface Gate {
  /** The port for the voice session. */
  speech: SpeechPort;
  /** Lets a request's audio sound for `ms` more. At zero it is held. */
  limit(requestId: string, ms: number): void;
  free(): void;
  /** Calls `send` once audio that was cut has left the speaker, and at once if there is none. */
  whenDrained<Result>(send: () => Result): Result | Promise<Result>;
}

/** `refresh` has the limit brought up to date, because its timer may be late. */
export function createGate(
  port: SpeechPort,
  clock: Clock,
  refresh: () => void,
  report: (error: unknown) => void,
): Gate {
  let heldRequest: string | undefined;
  let begunRequest: string | undefined;
  let isPausedForUser = false;
  let isPortPaused = false;
  let wake: (() => void) | undefined;
  let draining: Promise<unknown> | undefined;

  /** The user and the lease can each pause the port, which is told only of the first and the last. */
  function pauseOrResume(): void {
    // A port with `silenceAfter` holds its audio by itself.
    const isHeld = heldRequest !== undefined && heldRequest === begunRequest && !port.silenceAfter;
    const isPaused = isPausedForUser || isHeld;
    if (isPaused !== isPortPaused) shielded(() => (isPaused ? port.pause?.() : port.resume?.()), report);
    isPortPaused = isPaused;
    wake?.();
  }

  function hold(requestId: string | undefined, silentAfterMs: number): void {
    heldRequest = requestId;
    shielded(() => port.silenceAfter?.(silentAfterMs), report);
    pauseOrResume();
  }

  async function play(playback: Playback): Promise<unknown> {
    const { requestId, signal } = playback;
    refresh();
    while ((heldRequest === requestId || isPortPaused) && !signal.aborted) {
      await new Promise<void>((resolve) => {
        wake = resolve;
        signal.addEventListener("abort", () => resolve());
      });
    }
    if (signal.aborted) return;
    begunRequest = requestId;
    const playing = port.play(playback);
    const onAbort = () => awaitSilence(playing);
    signal.addEventListener("abort", onAbort);
    try {
      return await playing;
    } finally {
      signal.removeEventListener("abort", onAbort);
    }
  }

  function awaitSilence(playing: Promise<unknown>): void {
    const silent = within(clock, DRAIN_MS, new AbortController().signal, () => playing).catch(() => {});
    const drained = Promise.all([draining, silent]).then(() => {
      if (draining === drained) draining = undefined;
    });
    draining = drained;
  }

  const setPausedForUser = (isPaused: boolean) => () => {
    isPausedForUser = isPaused;
    pauseOrResume();
  };
  return {
    speech: {
      play,
      prepare: port.prepare?.bind(port),
      unlock: port.unlock?.bind(port),
      pause: port.pause && setPausedForUser(true),
      resume: port.resume && setPausedForUser(false),
      suggestedOptions: port.suggestedOptions,
    },
    limit: (requestId, ms) => hold(ms > 0 ? undefined : requestId, ms),
    free: () => hold(undefined, Infinity),
    whenDrained: (send) => (draining ? draining.then(send) : send()),
  };
}
