import type { Playback, Sentence, SpeechPort } from "../voice/ports.js";
import { aligning } from "./align.js";
import { decode } from "./decode.js";
import { type AudioOutput, type AudioOutputConfig, createOutput } from "./output.js";
import { check } from "./pcm.js";
import { heardOf, lastSaid, type Piece, receive, type SynthesizedPiece } from "./piece.js";
import { createTrack } from "./track.js";
import type { Synthesize } from "./types.js";
import { inSlices } from "./work.js";

/** How often progress is read, in seconds. */
const TICK = 0.03;

/** The settings of `createAudioSpeech`. */
export interface AudioSpeechConfig extends AudioOutputConfig {
  /** Called for up to three pieces at once. */
  synthesize: Synthesize;
  /** Gets each piece once all of its audio has arrived, for captions or a waveform. It may never be played. */
  onAudio?: ((piece: SynthesizedPiece) => void) | undefined;
}

/** The speech port of one voice session. */
export type AudioSpeech = Required<Omit<SpeechPort, "unlock">> & AudioOutput;

/** Speaks with any text-to-speech service through Web Audio, and tells the session which words were heard. */
export function createAudioSpeech(config: AudioSpeechConfig): AudioSpeech {
  check(typeof config?.synthesize === "function", "synthesize", "must be a function");
  const output = createOutput(config);
  /** The pieces that are neither played nor cut, in order. */
  const queue = new Set<Piece>();
  /** Pieces are aligned one after another, so that the one that plays does not share its time with the next. */
  let lastAligned: Promise<unknown> = Promise.resolve();
  let isPaused = false;
  /** Has `play` look at its piece again. */
  let wake = () => {};

  function drop(piece: Piece): void {
    piece.track.stop();
    queue.delete(piece);
  }

  function fail(piece: Piece, error: unknown): void {
    piece.state = { error };
    piece.track.stop();
    wake();
  }

  /** Resolves at the first sound, so that the session knows that a reply is silent until then. */
  function prepare(sentence: Sentence): Promise<Piece> {
    const { turnId, requestId, text, previousText, signal } = sentence;
    const piece: Piece = { ...sentence, track: createTrack(output), state: "awaited", words: [], isExact: false };
    return new Promise((resolve, reject) => {
      function advance(state: Piece["state"]): void {
        if (typeof piece.state === "string") piece.state = state;
        resolve(piece);
        wake();
      }

      async function load(): Promise<void> {
        const decoded = await decode(await config.synthesize({ text, previousText, signal }), output, signal);
        const { sampleRate } = decoded;
        const samples = await receive(piece, decoded, () => advance("arriving"));
        advance("whole");
        if (!piece.isExact) {
          const aligned = lastAligned.then(() => inSlices(aligning({ text, samples, sampleRate }), signal));
          lastAligned = aligned.catch(() => {});
          piece.words = await aligned;
          wake();
        }
        config.onAudio?.({ turnId, requestId, text, samples, sampleRate, words: piece.words });
      }

      if (signal.aborted) throw signal.reason;
      signal.addEventListener("abort", () => drop(piece));
      queue.add(piece);
      load().catch((error) => {
        fail(piece, error);
        reject(error);
      });
    });
  }

  /** Schedules the next piece at this one's last sample. Its own `play` comes only after that, which would leave a gap. */
  function joinNext(piece: Piece): Piece | undefined {
    const pieces = [...queue];
    const next = pieces[pieces.indexOf(piece) + 1];
    const isReady = next?.state === "arriving" || next?.state === "whole";
    if (!isReady || next.requestId !== piece.requestId) return undefined;
    next.track.start(0, piece.track.endsAt());
    return next;
  }

  async function play(playback: Playback): Promise<void> {
    const { text, signal, onStart, onProgress } = playback;
    const piece = (playback.prepared ?? (await prepare(playback))) as Piece;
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
      drop(piece);
      joined?.track.stop();
      reportJoined();
      report();
      wake();
    }

    function tick(): void {
      isTicking = false;
      wake();
    }

    signal.addEventListener("abort", cut);
    try {
      for (report(); !signal.aborted; report()) {
        if (typeof piece.state === "object") throw piece.state.error;
        // After a pause, this is the start of the word that it broke into.
        const from = (lastSaid(piece, piece.words)?.atMs ?? 0) / 1000;
        const isOver = () => piece.state === "whole" && track.remaining() === 0;
        if (!isPaused && !isOver()) track.start(from);
        if (isOver()) return reportJoined();
        if (track.endsAt() !== undefined) {
          if (piece.state === "whole") joined = joinNext(piece);
          if (!isTicking) output.after(TICK, tick);
          isTicking = true;
        }
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
      await output.drained();
    } finally {
      signal.removeEventListener("abort", cut);
      drop(piece);
    }
  }

  return {
    suggestedOptions: { commitEstimated: true },
    prepare,
    play,
    pause() {
      isPaused = true;
      for (const { track } of queue) track.stop();
      wake();
    },
    resume() {
      isPaused = false;
      wake();
    },
    silenceAfter(ms) {
      check(typeof ms === "number" && !Number.isNaN(ms), "ms", "must be a number");
      output.silenceAfter(ms / 1000);
      wake();
    },
    unlock: output.unlock,
    level: output.level,
    close() {
      for (const piece of queue) fail(piece, new Error("The speech port was closed"));
      output.close();
    },
  };
}
