// Reads a folder of recorded people and noises. docs/contributing.md gives its layout. The recordings are not in the project.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ensureSpeechPython } from "../../scripts/services/speech.mjs";

export const RATE = 16_000;

/** Writes each file as its number of samples and then the samples, all as 32-bit floats. */
const DECODE = `
import sys, numpy, soundfile, soxr
for path in sys.argv[1:]:
    channels, rate = soundfile.read(path, dtype="float32", always_2d=True)
    samples = soxr.resample(channels.mean(axis=1), rate, ${RATE})
    sys.stdout.buffer.write(numpy.float32(len(samples)).tobytes() + samples.tobytes())`;

/**
 * @typedef {[word: string, startMs: number, endMs: number]} Word
 * @typedef {{ file: string, kind: string, samples: Float32Array }} Clip
 * @typedef {Clip & { speaker: string, words: Word[], end_ms: number }} Turn
 */

/** @param {string} folder @returns {{ turns: Turn[], noises: Clip[] }} */
export function readRecordings(folder) {
  const { turns, noises } = JSON.parse(readFileSync(join(folder, "labels.json"), "utf8"));
  const clips = [...turns, ...noises];
  const paths = clips.map(({ file }) => join(folder, file));
  const bytes = execFileSync(ensureSpeechPython(), ["-c", DECODE, ...paths], { maxBuffer: 2 ** 30 });
  let rest = new Float32Array(new Uint8Array(bytes).buffer);
  for (const clip of clips) {
    clip.samples = rest.subarray(1, 1 + (rest[0] ?? 0));
    rest = rest.subarray(1 + clip.samples.length);
  }
  return { turns, noises };
}

/** @param {Pick<Turn, "words">} turn */
export const textOf = ({ words }) => words.map(([word]) => word).join(" ");
