// Harder versions of the recorded turns.
import { RATE } from "../../tests/real-audio/recordings.mjs";

/** @typedef {import("../../tests/real-audio/recordings.mjs").Turn} Turn */
/** @typedef {import("../../tests/real-audio/recordings.mjs").Word} Word */

export const toSamples = (/** @type {number} */ ms) => Math.round((ms * RATE) / 1000);
const gain = (/** @type {number} */ decibels) => 10 ** (decibels / 20);
const rms = (/** @type {Float32Array} */ samples) =>
  Math.sqrt(samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length);

/** @param {Float32Array[]} parts */
export function join(...parts) {
  const whole = new Float32Array(parts.reduce((length, part) => length + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

/** @param {Word[]} words @param {number} ms @returns {Word[]} */
const later = (words, ms) => words.map(([word, start, end]) => [word, start + ms, end + ms]);

/** @param {Turn} turn @param {number} decibels */
export const quieter = (turn, decibels) => ({ ...turn, samples: turn.samples.map((each) => each * gain(-decibels)) });

/** Adds a noise that is `decibels` below the speech. @param {Turn} turn @param {Float32Array} noise @param {number} decibels */
export function inNoise(turn, noise, decibels) {
  const speech = turn.samples.subarray(toSamples(turn.words[0]?.[1] ?? 0), toSamples(turn.end_ms));
  const level = (rms(speech) * gain(-decibels)) / rms(noise);
  return { ...turn, samples: turn.samples.map((sample, at) => sample + (noise[at % noise.length] ?? 0) * level) };
}

/** Widens the gap before the middle word to `ms`, with the clip's own closing silence. @param {Turn} turn @param {number} ms */
export function withPause(turn, ms) {
  const middle = Math.floor(turn.words.length / 2);
  const [before, after] = [turn.words[middle - 1], turn.words[middle]];
  if (!before || !after) return turn;
  const addedMs = Math.max(0, ms - (after[1] - before[2]));
  const { samples, words } = turn;
  const cut = toSamples((before[2] + after[1]) / 2);
  return {
    ...turn,
    samples: join(
      samples.subarray(0, cut),
      samples.subarray(samples.length - toSamples(addedMs)),
      samples.subarray(cut),
    ),
    words: [...words.slice(0, middle), ...later(words.slice(middle), addedMs)],
    end_ms: turn.end_ms + addedMs,
  };
}

/** One long turn, in which `second` begins with its own opening silence where `first` ends. @param {Turn} first @param {Turn} second */
export const followedBy = (first, second) => ({
  ...first,
  samples: join(first.samples.subarray(0, toSamples(first.end_ms + 100)), second.samples),
  words: [...first.words, ...later(second.words, first.end_ms + 100)],
  end_ms: first.end_ms + 100 + second.end_ms,
});
