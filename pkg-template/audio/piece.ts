// One piece of a reply: its audio as it arrives, and which of its words lie before a given moment.
import type { Sentence } from "../voice/ports.js";
import { slowestTimes } from "./align.js";
import type { Decoded } from "./decode.js";
import { checkLength, concat, createPcmReader } from "./pcm.js";
import { createTimePlacer } from "./provider-times.js";
import type { Track } from "./track.js";
import type { Pcm, ProviderTime, WordTime } from "./types.js";
import { inSlices, STEP_SAMPLES, type Work } from "./work.js";

/** A piece of a reply, once all of its audio has arrived. */
export interface SynthesizedPiece {
  turnId: string;
  requestId: string;
  text: string;
  /** Mono. */
  samples: Float32Array;
  sampleRate: number;
  /** The provider's times, or else those found in the audio. */
  words: WordTime[];
}

export interface Piece extends Sentence {
  track: Track;
  state: "awaited" | "arriving" | "whole" | { error: unknown };
  /** Empty until the provider has given times, or the words have been found. */
  words: WordTime[];
  /** Whether `words` are the provider's. */
  isExact: boolean;
}

/** Fills the piece with its audio and the provider's times, and gives the audio. `onGrowth` follows each chunk of sound. */
export async function receive(piece: Piece, decoded: Decoded, onGrowth: () => void): Promise<Float32Array> {
  const { text, signal, track } = piece;
  const [read, parts] = [createPcmReader(), [] as Float32Array[]];
  const place = createTimePlacer(
    text,
    slowestTimes(text).map(({ end }) => end),
  );
  let length = 0;

  function addTimes(times: ProviderTime[]): void {
    piece.words = place(times);
    piece.isExact = piece.words.length > 0;
  }

  function* toFloats(pcm: Pcm): Work<Float32Array> {
    if (!(pcm.length > STEP_SAMPLES)) return read(pcm);
    checkLength(pcm.length / 2);
    const steps = [];
    for (let at = 0; at < pcm.length; at += STEP_SAMPLES) {
      steps.push(read(pcm.subarray(at, at + STEP_SAMPLES)));
      yield;
    }
    return concat(steps);
  }

  addTimes(decoded.times ?? []);
  for await (const chunk of decoded.chunks) {
    if (Array.isArray(chunk)) addTimes(chunk);
    else {
      const part = await inSlices(toFloats(chunk), signal);
      length += part.length;
      checkLength(length);
      parts.push(part);
      track.append(part, decoded.sampleRate);
      if (length > 0) onGrowth();
    }
    if (signal.aborted) break;
  }
  if (signal.aborted) throw signal.reason;
  return concat(parts);
}

/** The last of `words` that has been said. */
export function lastSaid({ track }: Piece, words: WordTime[]): WordTime | undefined {
  const playedMs = track.played() * 1000;
  return words.filter(({ atMs }) => atMs <= playedMs).pop();
}

/** How much of the text was heard of a piece that has ended early. If its words are not known yet, it errs low. */
export function heardOf(piece: Piece): number {
  return lastSaid(piece, piece.words.length > 0 ? piece.words : slowestTimes(piece.text))?.end ?? 0;
}
