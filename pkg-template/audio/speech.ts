import { requireOption } from "../core/config.js";
import type { Sentence, SpeechPort } from "../voice/ports.js";
import { aligning } from "./align.js";
import { decode } from "./decode.js";
import { type AudioOutput, type AudioOutputConfig, createOutput } from "./output.js";
import { type Piece, receive, type SynthesizedPiece } from "./piece.js";
import { playPiece, Queue } from "./playback.js";
import { createTrack } from "./track.js";
import type { Synthesize } from "./types.js";
import { inSlices } from "./work.js";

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
  requireOption(typeof config?.synthesize === "function", "synthesize", "must be a function");
  const output = createOutput(config);
  const queue = new Queue();
  /** Pieces are aligned one after another, so that the one that plays does not share its time with the next. */
  let lastAligned: Promise<unknown> = Promise.resolve();

  /** Resolves at the first sound, so that the session knows that a reply is silent until then. */
  function prepare(sentence: Sentence): Promise<Piece> {
    const { turnId, requestId, text, previousText, signal } = sentence;
    const piece: Piece = { ...sentence, track: createTrack(output), state: "awaited", words: [], isExact: false };
    return new Promise((resolve, reject) => {
      function advance(state: Piece["state"]): void {
        if (typeof piece.state === "string") piece.state = state;
        resolve(piece);
        queue.wake();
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
          queue.wake();
        }
        config.onAudio?.({ turnId, requestId, text, samples, sampleRate, words: piece.words });
      }

      if (signal.aborted) throw signal.reason;
      signal.addEventListener("abort", () => queue.drop(piece));
      queue.pieces.add(piece);
      load().catch((error) => {
        queue.fail(piece, error);
        reject(error);
      });
    });
  }

  return {
    suggestedOptions: { commitEstimated: true },
    prepare,
    async play(playback) {
      const piece = (playback.prepared ?? (await prepare(playback))) as Piece;
      await playPiece(piece, playback, queue, output);
    },
    pause() {
      queue.isPaused = true;
      for (const { track } of queue.pieces) track.stop();
      queue.wake();
    },
    resume() {
      queue.isPaused = false;
      queue.wake();
    },
    silenceAfter(ms) {
      requireOption(typeof ms === "number" && !Number.isNaN(ms), "ms", "must be a number");
      output.silenceAfter(ms / 1000);
      queue.wake();
    },
    unlock: output.unlock,
    level: output.level,
    close() {
      for (const piece of queue.pieces) queue.fail(piece, new Error("The speech port was closed"));
      output.close();
    },
  };
}
