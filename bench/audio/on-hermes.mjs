// The part of `bench/hermes.mjs` that measures audio on Hermes. It prints one figure a line.
import { createAudioSpeech } from "floorkeeper/audio";
import { createListener } from "floorkeeper/listen";
import { speakTones } from "../../tests/audio/tones.mjs";
import { babble } from "../../tests/listen/sounds.mjs";

const { print } = /** @type {{ print(line: string): void }} */ (/** @type {unknown} */ (globalThis));
const SENTENCE = "The afternoon ferry leaves from the north pier in under an hour, and bikes go free.";
const TWO_FRAMES_MS = 33;
const ROUNDS = 5;

/** Prints the median. @param {string} name @param {number[]} values @param {string} unit @param {number} [most] */
function report(name, values, unit, most) {
  const value = values.sort((a, b) => a - b)[values.length >> 1];
  print(JSON.stringify({ name, value, unit, most }));
}

/** What it costs to read and align one piece, and the longest time in which no other task ran. @param {number} sampleRate */
async function align(sampleRate) {
  const samples = Int16Array.from(speakTones(SENTENCE, { sampleRate }).samples, (sample) => sample * 32767);
  /** @type {unknown[]} */
  const aligned = [];
  const speech = createAudioSpeech({ synthesize: () => ({ samples, sampleRate }), onAudio: (it) => aligned.push(it) });
  const { signal } = new AbortController();
  const start = Date.now();
  const prepared = speech.prepare({ turnId: "t", requestId: "r", text: SENTENCE, previousText: "", signal });
  let longestMs = 0;
  for (let last = start; aligned.length === 0; last = Date.now()) {
    await new Promise((resolve) => setTimeout(resolve, 0));
    longestMs = Math.max(longestMs, Date.now() - last);
  }
  await prepared;
  return { percent: (Date.now() - start) / (samples.length / sampleRate) / 10, longestMs };
}

/** What it costs to listen to a second of speech, in percent. @param {Float32Array} second */
function listen(second) {
  const controller = new AbortController();
  let percent = Number.NaN;
  const listener = createListener({
    transcribe: async () => "",
    source({ push }) {
      const start = Date.now();
      push(second, second.length);
      percent = (Date.now() - start) / 10;
    },
  });
  listener.start({ emit() {}, newTurnId: () => "t", signal: controller.signal });
  return new Promise((resolve) => setTimeout(() => resolve(percent), 0)).finally(() => controller.abort());
}

async function main() {
  for (const sampleRate of [24_000, 48_000]) {
    const rounds = [];
    while (rounds.length < ROUNDS) rounds.push(await align(sampleRate));
    const [percents, longest] = [rounds.map(({ percent }) => percent), rounds.map(({ longestMs }) => longestMs)];
    if (sampleRate === 24_000) report("The first piece's longest block, with loading", longest.slice(0, 1), "ms");
    report(`Reading and aligning at ${sampleRate / 1000} kHz, beside the audio's duration`, percents, "%");
    report("  the longest block", longest, "ms", TWO_FRAMES_MS);
  }
  for (const sampleRate of [16_000, 48_000]) {
    const second = babble(1000, sampleRate);
    const percents = [];
    while (percents.length < 3) percents.push(await listen(second));
    report(`Listening at ${sampleRate / 1000} kHz, beside real time`, percents, "%");
  }
}

main().catch((error) => print(error.stack));
