// Replays recorded people to the listener: `node --expose-gc bench/listen.mjs FOLDER [PART...]`.
import { createEndOfTurn } from "floorkeeper/adapters/smart-turn";
import { ensureSmartTurn } from "../scripts/services/smart-turn.mjs";
import { listenForMinutes } from "../tests/listen/long-run.mjs";
import { RATE, readRecordings, textOf } from "../tests/real-audio/recordings.mjs";
import { watchWasmMemory } from "../tests/support/wasm-memory.mjs";
import { followedBy, inNoise, join, quieter, toSamples, withPause } from "./listen/conditions.mjs";
import { DELAYS, PLAIN_WAIT_MS, replay } from "./listen/replay.mjs";
import { openWhisper } from "./listen/whisper.mjs";
import { wordErrors } from "./listen/word-errors.mjs";
import { figure, percentile } from "./measure.mjs";

/** @typedef {import("../tests/real-audio/recordings.mjs").Turn} Turn */
/** @typedef {Omit<Parameters<typeof replay>[1], "transcribe">} Setup */

const [folder = process.env.FLOORKEEPER_RECORDINGS, ...named] = process.argv.slice(2);
if (!folder) {
  console.log("Skipped: it needs a folder of recordings, as its argument or in FLOORKEEPER_RECORDINGS.");
  process.exit();
}
const wasmBytes = watchWasmMemory();
const { turns, noises } = readRecordings(folder);
/** The detector's thresholds were chosen on every other speaker, in alphabetical order. */
const speakers = [...new Set(turns.map(({ speaker }) => speaker))].sort();
const isHeldOut = (/** @type {{ speaker: string }} */ { speaker }) => speakers.indexOf(speaker) % 2 === 1;
const rain = noises.filter(({ kind }) => kind === "rain");
const paused = turns.map((turn) => withPause(turn, 900));

/** @type {[name: string, turns: Turn[], slowness?: number][]} */
const CONDITIONS = [
  ["As recorded", turns],
  ["20 dB quieter", turns.map((turn) => quieter(turn, 20))],
  [
    "In rain, 10 dB below the speech",
    turns.map((turn, at) => inNoise(turn, rain[at % rain.length]?.samples ?? Float32Array.of(1), 10)),
  ],
  ["A pause of 900 ms in each turn", paused],
  ["Providers twice as slow", turns, 2],
];

/** The recognizer is scripted here: it gives the labelled words that lie in the audio. @param {Turn} turn @param {Setup} setup */
async function timeTurn(turn, setup) {
  const { soundedAt, requests } = await replay(turn.samples, {
    ...setup,
    transcribe({ samples }, nowMs) {
      const fromMs = nowMs - (samples.length * 1000) / RATE;
      return textOf({ words: turn.words.filter(([, start, end]) => end > fromMs && start < nowMs) });
    },
  });
  const answeredAt = soundedAt.find((at) => at >= turn.end_ms);
  const isWrong = soundedAt.some((at) => at < turn.end_ms);
  return { ...turn, requests, isWrong, waitMs: answeredAt === undefined ? undefined : answeredAt - turn.end_ms };
}

/** Prints one row of the table. @param {string} label @param {Awaited<ReturnType<typeof timeTurn>>[]} results */
function row(label, results) {
  const waits = results.flatMap(({ waitMs }) => waitMs ?? []);
  const [median, p90] = [percentile(waits, 0.5), percentile(waits, 0.9)];
  const wrong = results.filter(({ isWrong }) => isWrong).length;
  const unheard = results.filter(({ waitMs, isWrong }) => waitMs === undefined && !isWrong).length;
  const requests = results.reduce((sum, result) => sum + result.requests, 0) / results.length;
  console.log(`| ${[label, results.length, median, p90, wrong, unheard, requests.toFixed(2)].join(" | ")} |`);
  return { median, p90, wrong, unheard };
}

/** Times a rule under every condition. @param {string} rule @param {Setup} setup */
async function timeRule(rule, setup) {
  console.log(`\n${rule}\n\n| Condition | Turns | Median | p90 | Wrong starts | Unheard | Requests a turn |`);
  console.log("| --- | --- | --- | --- | --- | --- | --- |");
  const rows = [];
  for (const [name, clips, slowness] of CONDITIONS) {
    const results = [];
    for (const turn of clips) results.push(await timeTurn(turn, { ...setup, slowness }));
    rows.push(row(name, results));
    row("  the speakers not tuned on", results.filter(isHeldOut));
  }
  return /** @type {ReturnType<typeof row>} */ (rows[0]);
}

/** @param {ReturnType<typeof row>} recorded @param {number} median @param {number} p90 */
function judge(recorded, median, p90) {
  figure("First audio as recorded, median", recorded.median, "ms", median);
  figure("  90th percentile", recorded.p90, "ms", p90);
  figure("  wrong starts", recorded.wrong, "", 2);
  figure("  turns unheard", recorded.unheard, "", 0);
}

/** @param {string} name @param {Turn[]} clips @param {ReturnType<typeof openWhisper>} whisper */
async function compareTranscripts(name, clips, { transcribe }) {
  const { signal } = new AbortController();
  /** @type {(Turn & Awaited<ReturnType<typeof replay>> & { heardWhole: string; length: number })[]} */
  const results = [];
  for (const turn of clips) {
    const whole = turn.samples.subarray(toSamples(100), toSamples(turn.end_ms + PLAIN_WAIT_MS));
    const heardWhole = await transcribe({ samples: whole, sampleRate: RATE, signal });
    results.push({ ...turn, heardWhole, length: whole.length, ...(await replay(turn.samples, { transcribe })) });
  }
  /** @param {typeof results} some */
  function rates(some) {
    const whole = wordErrors(some.map((result) => [textOf(result), result.heardWhole]));
    return { whole, more: wordErrors(some.map((result) => [textOf(result), result.said.join(" ")])) - whole };
  }
  const sum = (/** @type {"length" | "sentSamples"} */ key) => results.reduce((total, each) => total + each[key], 0);
  console.log(`${name}: ${clips.length} turns`);
  figure("Word errors when each turn is transcribed whole", rates(results).whole, "%");
  figure("  points more through the listener and the session", rates(results).more, "", 2);
  figure("  the same, for the speakers not tuned on", rates(results.filter(isHeldOut)).more, "");
  figure("Audio sent, over the turns' length", sum("sentSamples") / sum("length"), "×");
  figure("Turns that became several messages", results.filter(({ said }) => said.length > 1).length, "");
  const unanswered = results.filter(({ soundedAt }) => soundedAt.length === 0);
  figure("Turns with no answer", unanswered.length, "", 0);
  return results;
}

/** @type {Record<string, () => Promise<void>>} */
const parts = {
  async timing() {
    await timeRule(`The same detector, but wait ${PLAIN_WAIT_MS} ms and then do everything in turn`, { isPlain: true });
    judge(await timeRule("The defaults", {}), 1280, 1380);
  },

  async "smart-turn"() {
    const { runtime, model } = ensureSmartTurn();
    const rule = `With Smart Turn's real model, which is taken to answer in ${DELAYS.endOfTurnMs} ms`;
    judge(await timeRule(rule, { endOfTurn: createEndOfTurn({ runtime, model }) }), 1000, 1200);
  },

  async memory() {
    console.log("\nThe listener alone, over an hour of made-up speech and silence");
    /** @type {number[]} */
    const sizes = [];
    await listenForMinutes(60, () => {
      globalThis.gc?.();
      const { heapUsed, arrayBuffers } = process.memoryUsage();
      sizes.push(wasmBytes() + heapUsed + arrayBuffers);
    });
    const [first = 0, last = 0] = [sizes[0], sizes.at(-1)];
    figure(
      "Memory after the hour, beyond that after the first minute (needs --expose-gc)",
      (last - first) / 1000,
      "kB",
    );
  },

  async whisper() {
    const whisper = openWhisper();
    console.log("\nWith real Whisper");
    const heard = [];
    const silence = new Float32Array(toSamples(1500));
    for (const { samples } of noises) heard.push(await replay(join(silence, samples, silence), whisper));
    figure(`Of ${noises.length} noises, pass the detector`, heard.filter((each) => each.sentSamples > 0).length, "");
    figure("  reach the model", heard.filter(({ requests }) => requests > 0).length, "", 4);
    figure("  become a turn", heard.filter(({ said }) => said.length > 0).length, "");

    const oneWord = (await compareTranscripts("As recorded", turns, whisper)).filter(({ words }) => words.length === 1);
    const lost = oneWord.filter(({ requests }) => requests === 0);
    figure(`  of ${oneWord.length} one-word answers, do not reach the model`, lost.length, "", 0);
    const orders = turns.filter(({ kind }) => kind === "order");
    const long = orders.flatMap((_, at) => (at % 5 === 0 ? orders.slice(at, at + 5).reduce(followedBy) : []));
    await compareTranscripts("Five orders in one turn, which fills several fragments", long, whisper);
    await whisper.stop();
  },
};

console.log(`From the end of the user's last word to first audio, in ms on the virtual clock. The recognizer takes \
${DELAYS.recognizerMs}, the model ${DELAYS.modelMs} and the voice ${DELAYS.voiceMs}. A wrong start is audio before that end.`);
for (const [name, part] of Object.entries(parts)) if (named.length === 0 || named.includes(name)) await part();
