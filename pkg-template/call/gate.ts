// The app's speech port behind a gate, which the speaking lease opens and closes.
import { shielded } from "../core/report.js";
import type { Playback, SpeechPort } from "../voice/ports.js";

export interface Gate {
  /** The port for the voice session. */
  speech: SpeechPort;
  /** Lets a request's audio sound for `ms` more. At zero it is held. */
  limit(requestId: string, ms: number): void;
  free(): void;
}

/** `refresh` has the limit brought up to date, because its timer may be late. */
export function createGate(port: SpeechPort, refresh: () => void, report: (error: unknown) => void): Gate {
  let heldRequest: string | undefined;
  let begunRequest: string | undefined;
  let isPausedForUser = false;
  let isPortPaused = false;
  let wake: (() => void) | undefined;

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
    return port.play(playback);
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
  };
}
