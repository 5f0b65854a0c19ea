// Tells the session of each onset and pause that a detector finds, and of the words that were said.

import type { RecognitionEvent } from "../voice/ports.js";
import { type Run, SAMPLE_RATE } from "./run.js";
import type { ListeningConfig, TranscriptScores } from "./types.js";

interface Turn {
  id: string;
  /** Aborts when the session takes no more words for it. */
  signal: AbortSignal;
  /** The latest transcription, which a longer one of the same fragment replaces. */
  transcription?: { segmentId: string; controller: AbortController };
  /** The question to `endOfTurn`, which the next onset makes void. */
  question?: AbortController;
  misfires: number;
}

/** What a detector reports. Each onset is followed by any number of cuts, and then one pause or misfire. */
export interface Turns {
  onset(): void;
  /** The listener's fragment is full, and the user talks on. */
  cut(): void;
  /** The listener's fragment has a new stretch, after which the user has been silent for `silentMs`. */
  pause(silentMs: number): void;
  /** The sound was too short to be speech. */
  misfire(silentMs: number): void;
  /** No more speech can come, so the turn is over. Resolves when its words have been delivered. */
  finish(): Promise<unknown>;
}

/** Gives the function that follows one run. `holdMs` replaces the session's `turnPauseMs` at every pause. */
export function createTurns({ transcribe, endOfTurn }: ListeningConfig, holdMs?: number): (run: Run) => Turns {
  // One queue serves every run, so that words from before a mute still come before the next ones.
  let delivered: Promise<unknown> = Promise.resolve();

  return ({ request, listener }) => {
    const { emit, onError } = request;
    let turn: Turn | undefined;
    // After a stop, a leave or a close, the audio must not be sent anywhere.
    const openTurn = () => (turn?.signal.aborted ? undefined : turn);
    const fragmentId = () => `f${listener.fragmentIndex()}`;

    /** Transcriptions run side by side, and their results are delivered in the order spoken. */
    function deliver(result: Promise<RecognitionEvent>, controller: AbortController): void {
      const { signal } = controller;
      // A `transcribe` that ignores its signal must not hold up those behind it.
      const dropped = new Promise<undefined>((resolve) => signal.addEventListener("abort", () => resolve(undefined)));
      delivered = delivered.then(async () => {
        const event = signal.aborted ? undefined : await Promise.race([dropped, result]);
        if (event && !signal.aborted) emit(event);
        controller.abort();
      });
    }

    async function read(turnId: string, segmentId: string, signal: AbortSignal): Promise<RecognitionEvent> {
      const samples = listener.fragmentSamples();
      const voicing = listener.voicing();
      const evidence = { speechMs: listener.speechMs(), ...(voicing !== undefined && { voicing }) };
      const onScores = (scores: TranscriptScores) => void Object.assign(evidence, usableScores(scores));
      try {
        const text = samples.length > 0 ? await transcribe({ samples, sampleRate: SAMPLE_RATE, signal, onScores }) : "";
        if (typeof text !== "string") throw new TypeError("transcribe must give a string");
        return { type: "USER_FINAL", turnId, segmentId, text, early: true, evidence };
      } catch (error) {
        if (!signal.aborted) onError?.(error);
        return { type: "FAILED", turnId, reason: "transcription_failed" };
      }
    }

    function transcribeFragment(): void {
      const open = openTurn();
      if (!open) return;
      const segmentId = fragmentId();
      if (open.transcription?.segmentId === segmentId) open.transcription.controller.abort();
      const controller = follower(open.signal);
      open.transcription = { segmentId, controller };
      deliver(read(open.id, segmentId, controller.signal), controller);
    }

    async function askEndOfTurn(): Promise<void> {
      const open = openTurn();
      if (!open || !endOfTurn || request.signal.aborted) return;
      open.question = follower(open.signal);
      const { signal } = open.question;
      try {
        const answer = await endOfTurn({ samples: listener.fragmentSamples(), sampleRate: SAMPLE_RATE, signal });
        if (!(Number.isFinite(answer?.holdMs) && answer.holdMs >= 0)) {
          throw new TypeError("endOfTurn must give { holdMs }, a number of zero or more");
        }
        if (!signal.aborted) hold(answer.holdMs);
      } catch (error) {
        if (!signal.aborted) onError?.(error);
      }
    }

    function hold(ms: number | undefined): void {
      const open = openTurn();
      if (open && ms !== undefined) emit({ type: "TURN_HOLD", turnId: open.id, holdMs: Math.round(ms) });
    }

    function endSpeech(segmentId: string, silentMs: number): void {
      const open = openTurn();
      if (open) emit({ type: "USER_SPEECH_ENDED", turnId: open.id, segmentId, silentMs });
      hold(holdMs);
    }

    return {
      onset() {
        turn?.question?.abort();
        const open = openTurn();
        if (open) emit({ type: "USER_SPEECH_STARTED", turnId: open.id });
        // The session may have found just now that the pause was long enough.
        if (openTurn()) return;
        const id = request.newTurnId();
        listener.beginTurn();
        emit({ type: "USER_SPEECH_STARTED", turnId: id });
        turn = { id, signal: request.turnSignal?.(id) ?? new AbortController().signal, misfires: 0 };
      },
      cut: transcribeFragment,
      pause(silentMs) {
        endSpeech(fragmentId(), silentMs);
        transcribeFragment();
        void askEndOfTurn();
      },
      misfire(silentMs) {
        const open = openTurn();
        if (!open) return;
        // A segment of its own, so that it replaces none of the turn's words.
        const segmentId = `m${open.misfires++}`;
        endSpeech(segmentId, silentMs);
        const blank = { type: "USER_FINAL", turnId: open.id, segmentId, text: "", early: true } as const;
        deliver(Promise.resolve(blank), follower(open.signal));
      },
      finish() {
        turn?.question?.abort();
        hold(0);
        return delivered;
      },
    };
  };
}

/** A controller that also aborts with `signal`. */
function follower(signal: AbortSignal): AbortController {
  const controller = new AbortController();
  const abort = () => controller.abort();
  signal.addEventListener("abort", abort);
  controller.signal.addEventListener("abort", () => signal.removeEventListener("abort", abort));
  return controller;
}

/** A score that the session would refuse must not cost the words. */
function usableScores({ noSpeech = Number.NaN, logProb = Number.NaN }: TranscriptScores): TranscriptScores {
  return {
    ...(Number.isFinite(noSpeech) && noSpeech >= 0 && noSpeech <= 1 && { noSpeech }),
    ...(Number.isFinite(logProb) && logProb <= 0 && { logProb }),
  };
}
