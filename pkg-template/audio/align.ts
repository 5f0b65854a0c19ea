import { bind } from "../core/binding.js";
import { requireOption } from "../core/config.js";
import { MAX_TEXT, requireWithin } from "../core/error.js";
import * as glue from "../generated/audio.js";
import { binary } from "../generated/audio-binary.js";
import { checkRate, checkSamples } from "./pcm.js";
import type { WordTime } from "./types.js";
import { atOnce, STEP_SAMPLES, type Work } from "./work.js";

const call = /* @__PURE__ */ bind(glue, binary, "./audio_bg.js");

/** A text, and the audio in which all of it is spoken. */
export interface SpokenText {
  text: string;
  /** Mono, at any volume. */
  samples: Float32Array;
  /** From 8,000 to 768,000. */
  sampleRate: number;
}

/**
 * Finds when each word has been said. Chinese, Japanese and Thai go by character. Where the audio is silent, or far too
 * short for the text, every word gets the time of its end.
 */
export function alignWords(spoken: SpokenText): WordTime[] {
  const { text, samples, sampleRate } = Object(spoken) as SpokenText;
  requireOption(typeof text === "string", "text", "must be a string");
  requireWithin(text.length, MAX_TEXT, "text");
  checkSamples(samples);
  checkRate(sampleRate);
  return atOnce(aligning({ text, samples, sampleRate }));
}

/** The work of `alignWords`, for input that has been checked. */
export function* aligning({ text, samples, sampleRate }: SpokenText): Work<WordTime[]> {
  const aligner = call((wasm) => new wasm.Aligner(unitsOf(text), Math.round(sampleRate)));
  try {
    for (let at = 0; at < samples.length; at += STEP_SAMPLES) {
      yield aligner.hear(samples.subarray(at, at + STEP_SAMPLES));
    }
    while (aligner.step()) yield;
    return wordsOf(aligner.words());
  } finally {
    aligner.free();
  }
}

/** The words of a text, each with the time by which even a very slow voice has said it. */
export const slowestTimes = (text: string): WordTime[] => wordsOf(call((wasm) => wasm.slowestTimes(unitsOf(text))));

const unitsOf = (text: string) => Uint16Array.from(text.split(""), (unit) => unit.charCodeAt(0));

const wordsOf = (flat: Uint32Array): WordTime[] =>
  Array.from({ length: flat.length / 2 }, (_, at) => ({ end: flat[2 * at] ?? 0, atMs: flat[2 * at + 1] ?? 0 }));
