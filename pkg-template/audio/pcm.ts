// Checks and converts audio that comes from outside.
import { requireOption } from "../core/config.js";
import { requireWithin } from "../core/error.js";
import type { Pcm } from "./types.js";

/** Eleven minutes at 48 kHz. The aligner's tables grow with it, and wasm memory never shrinks. */
const MAX_SAMPLES = 32e6;

export const checkLength = (count: number): void => requireWithin(count, MAX_SAMPLES, "samples", "items");

/** From a telephone's rate to the fastest sound card's, at which a context then runs. */
export function checkRate(sampleRate: number): void {
  const isUsable = typeof sampleRate === "number" && sampleRate >= 8000 && sampleRate <= 768_000;
  requireOption(isUsable, "sampleRate", "must be a number from 8000 to 768000");
}

/** `instanceof` would refuse an array from another realm, as Jest makes them. */
export const isArrayOf = (type: string, value: unknown): boolean =>
  Object(value)[Symbol.toStringTag] === `${type}Array`;

export function checkSamples(samples: Float32Array): void {
  requireOption(isArrayOf("Float32", samples), "samples", "must be a Float32Array");
  checkLength(samples.length);
  let sum = 0;
  for (let at = 0; at < samples.length; at++) sum += samples[at] ?? 0;
  requireOption(Number.isFinite(sum), "samples", "must be finite numbers");
}

export function concat(parts: Float32Array[]): Float32Array {
  const samples = new Float32Array(parts.reduce((length, part) => length + part.length, 0));
  let at = 0;
  for (const part of parts) {
    samples.set(part, at);
    at += part.length;
  }
  return samples;
}

/** Makes a function that turns each piece of one recording into floats. It keeps a byte that ends a piece in mid-sample. */
export function createPcmReader(): (pcm: Pcm) => Float32Array {
  let lowByte: number | undefined;
  return (pcm) => {
    if (isArrayOf("Int16", pcm)) {
      const samples = new Float32Array(pcm.length);
      for (let at = 0; at < samples.length; at++) samples[at] = (pcm[at] ?? 0) / 32768;
      return samples;
    }
    if (!isArrayOf("Uint8", pcm)) {
      checkSamples(pcm as Float32Array);
      return pcm.slice() as Float32Array;
    }
    const samples = new Float32Array((pcm.length + (lowByte === undefined ? 0 : 1)) >> 1);
    let count = 0;
    for (let at = 0; at < pcm.length; at++) {
      const byte = pcm[at] ?? 0;
      if (lowByte === undefined) lowByte = byte;
      else {
        samples[count++] = (((byte << 24) >> 16) | lowByte) / 32768;
        lowByte = undefined;
      }
    }
    return samples;
  };
}
