import { shielded } from "../core/report.js";
import type { Host } from "./host.js";
import type { RecognitionEvent, RecognitionFailure, RecognitionPort } from "./ports.js";
import type { Event } from "./types.js";

const NAMED_FAILURES: RecognitionFailure["reason"][] = [
  "microphone_denied",
  "microphone_unavailable",
  "microphone_silent",
];

/** Keeps the recognizer running just while it is wanted and the user is not muted. */
export function createRecognizer(
  { send, dispatch, view, newId, report, closing }: Host,
  recognition: RecognitionPort,
  answersCall?: (event: RecognitionEvent) => boolean,
) {
  const watchedTurns = new Map<string, AbortController>();
  let isWanted = false;
  let run: AbortController | undefined;

  const isListening = (turnId: string) => !closing.aborted && view().listening.includes(turnId);
  const onError = (error: unknown) => report(error, { source: "recognition" });

  function deliver(event: RecognitionEvent): void {
    if (closing.aborted || answersCall?.(event)) return;
    const isBlank = dispatch(event).rejected?.reason === "blank";
    if (isBlank && event.type === "USER_FINAL" && isListening(event.turnId)) {
      send({ type: "USER_SAID_NOTHING", turnId: event.turnId });
    }
  }

  function turnSignal(turnId: string): AbortSignal {
    const controller = watchedTurns.get(turnId) ?? new AbortController();
    watchedTurns.set(turnId, controller);
    abortEndedTurns();
    return controller.signal;
  }

  function abortEndedTurns(): void {
    for (const [turnId, controller] of watchedTurns) {
      if (isListening(turnId)) continue;
      watchedTurns.delete(turnId);
      controller.abort();
    }
  }

  function end(): void {
    const ended = run;
    run = undefined;
    ended?.abort();
  }

  async function begin(): Promise<void> {
    run = new AbortController();
    const { signal } = run;
    const emit = (event: RecognitionEvent) =>
      shielded(() => (!signal.aborted || isListening((event as { turnId: string }).turnId)) && deliver(event), onError);
    try {
      if (view().actions.includes("start")) send({ type: "RECOGNITION_RESTARTED" });
      if (!signal.aborted) await recognition.start({ emit, newTurnId: newId, signal, turnSignal, onError });
    } catch (error) {
      if (signal.aborted) return;
      const reason = NAMED_FAILURES.find((named) => named === Object(error).reason) ?? "recognition_error";
      send({ type: "RECOGNITION_FAILED", reason });
      if (!signal.aborted) end();
      onError(error);
    }
  }

  function setWanted(wanted: boolean): void {
    isWanted = wanted;
    if (!isWanted || closing.aborted || !view().actions.includes("mute")) end();
    else if (!run) begin();
  }

  /** A run that reported a failure and went on, such as one on a silent microphone, makes way for a new one. */
  function start(): void {
    if (view().actions.includes("start")) end();
    setWanted(true);
  }

  closing.addEventListener("abort", () => {
    end();
    abortEndedTurns();
  });
  return {
    start,
    stop: () => setWanted(false),
    /** To be called after each accepted event. */
    follow({ type }: Event): void {
      if (type === "MUTED" || type === "UNMUTED" || type === "LEFT") setWanted(isWanted);
      abortEndedTurns();
    },
  };
}
