import assert from "node:assert/strict";
import { test } from "node:test";
import { build } from "esbuild";
import { alignWords } from "floorkeeper/audio";
import { root } from "../../scripts/lib/run.mjs";
import { seeded } from "../support/random.mjs";
import { GAP_MS, RATE, speakTones, tone } from "./tones.mjs";

const TEXT = "Our afternoon ferry, which is small, will sail in under an hour.";

function assertFound(words, times, toleranceMs = GAP_MS) {
  assert.deepEqual(
    words.map(({ end }) => end),
    times.map(({ end }) => end),
  );
  for (const [at, { atMs }] of words.entries()) {
    assert.ok(Math.abs(atMs - times[at].atMs) <= toleranceMs, `word ${at} is at ${atMs}, not ${times[at].atMs}`);
  }
}

test("each word is found at any rate and volume, under noise and with an offset", () => {
  const random = seeded(1);
  for (const [sampleRate, change] of [
    [8000, (sample) => sample],
    [22_050, (sample) => sample / 300],
    [48_000, (sample) => sample * 32_768],
    [176_400, (sample) => sample],
    [24_000, (sample) => sample + (random.fraction() - 0.5) / 20],
    [24_000, (sample) => sample + 0.3],
  ]) {
    const { samples, times } = speakTones(TEXT, { sampleRate });
    assertFound(alignWords({ text: TEXT, samples: samples.map(change), sampleRate }), times);
  }
});

test("a long silence before, inside or after the speech moves no word out of its place", () => {
  const [first, second] = [speakTones("Hold on."), speakTones("Here it is.")];
  const samples = new Float32Array(20 * RATE);
  samples.set(first.samples, 3 * RATE);
  samples.set(second.samples, 12 * RATE);
  assertFound(alignWords({ text: "Hold on. Here it is.", samples, sampleRate: RATE }), [
    ...first.times.map(({ end, atMs }) => ({ end, atMs: atMs + 3000 })),
    ...second.times.map(({ end, atMs }) => ({ end: end + 9, atMs: atMs + 12_000 })),
  ]);
});

test("the last words of a long text are as well placed as the first", () => {
  const text = `${TEXT} `.repeat(30);
  const spoken = speakTones(text, { sampleRate: 8000 });
  assertFound(alignWords({ text, ...spoken }), spoken.times);
});

test("a voice that hurries through one stretch and dictates another is followed", () => {
  const half = "one, nine, nine, one, ".repeat(7);
  for (const slowness of [
    [1, 2],
    [2, 1],
  ]) {
    const [samples, times] = [[], []];
    for (const [index, factor] of slowness.entries()) {
      // Played at 8 kHz, audio that was made at a higher rate is slower.
      const spoken = speakTones(half, { sampleRate: 8000 * factor });
      const startMs = (samples[0]?.length ?? 0) / 8;
      times.push(
        ...spoken.times.map(({ end, atMs }) => ({ end: end + index * half.length, atMs: startMs + atMs * factor })),
      );
      samples.push([...spoken.samples]);
    }
    const words = alignWords({ text: half + half, samples: Float32Array.from(samples.flat()), sampleRate: 8000 });
    assertFound(words, times);
  }
});

test("words end with their punctuation, Chinese and Japanese go by character, and what is not spoken is no word", () => {
  for (const [text, ...expected] of [
    ["  It's $24.50 — okay?\n", "It's", "$24.50", "— okay?"],
    ["「はい」、𠮷田 OK。", "「は", "い」、", "𠮷", "田", "OK。"],
    ["Привет, мир 🚂 안녕 세상", "Привет,", "мир", "🚂 안녕", "세상"],
    ['Wait<break time="1s"/> 2 < 3', "Wait", '<break time="1s"/> 2', "< 3"],
    ["... \ud83d"],
  ]) {
    const words = alignWords({ text, samples: tone(2000), sampleRate: RATE });
    assert.deepEqual(
      words.map(({ end }, at) => text.slice(words[at - 1]?.end, end).trim()),
      expected,
    );
  }
});

test("audio that is empty, silent or far too short claims no word before its end", () => {
  for (const [samples, atMs] of [
    [new Float32Array(), 0],
    [new Float32Array(RATE), 1000],
    [tone(50), 50],
  ]) {
    const words = alignWords({ text: TEXT, samples, sampleRate: RATE });
    assert.deepEqual(
      words.map((word) => word.atMs),
      Array(12).fill(atMs),
    );
  }
});

test("bad input is refused by name, and the next call works", () => {
  const good = { text: "Hi", samples: tone(200), sampleRate: RATE };
  for (const [change, code = "invalid_options"] of [
    [{ text: 5 }],
    [{ text: "a".repeat(100_001) }, "limit_exceeded"],
    [{ samples: [0.1] }],
    [{ samples: new Int16Array(9) }],
    [{ samples: Float32Array.of(Number.NaN) }],
    [{ samples: Float32Array.of(Infinity, -Infinity) }],
    [{ samples: new Float32Array(32_000_001) }, "limit_exceeded"],
    ...[0, -8000, 24, 1e9, Number.NaN, "24000", undefined].map((sampleRate) => [{ sampleRate }]),
  ]) {
    const [field] = Object.keys(change);
    assert.throws(() => alignWords({ ...good, ...change }), { name: "FloorkeeperError", code, field });
  }
  assert.throws(() => alignWords(), { field: "text" });
  assert.deepEqual(alignWords(good), [{ end: 2, atMs: 200 }]);
});

test("any text and any samples give times that are in order and inside the audio", () => {
  const random = seeded(2);
  const symbols = [..."aeths 7$.,<>/\n九。éA\u0301", "🚂", "𠮷", "\ud842", "\udfb7"];
  for (let round = 0; round < 300; round++) {
    const text = Array.from({ length: random.below(40) }, () => random.pick(symbols)).join("");
    const levels = Array.from({ length: 20 }, () => random.pick([0, 0, 1e-30, 0.01, 1, 1e8, 3e38]));
    const samples = Float32Array.from(
      { length: random.below(16_000) },
      (_, at) => levels[at >> 10] * (random.fraction() - 0.5),
    );
    let before = { end: 0, atMs: 0 };
    for (const word of alignWords({ text, samples, sampleRate: 8000 })) {
      const isInOrder = word.end > before.end && word.atMs >= before.atMs;
      assert.ok(isInOrder && word.end <= text.length && word.atMs <= samples.length / 8, `round ${round}`);
      before = word;
    }
  }
});

test("the build with no WebAssembly gives the same times, also once its memory has grown", async () => {
  const translated = await import("floorkeeper/no-wasm/audio");
  for (const text of ["Hello there", `${TEXT} `.repeat(4)]) {
    const spoken = { text, ...speakTones(text) };
    assert.deepEqual(translated.alignWords(spoken), alignWords(spoken));
  }
});

test("only an app that aligns words carries the audio wasm", async () => {
  async function carriesIt(contents) {
    const { outputFiles } = await build({
      stdin: { contents, resolveDir: root },
      bundle: true,
      write: false,
      format: "esm",
    });
    return outputFiles[0].text.includes("audio-binary");
  }
  assert.equal(await carriesIt('export * from "floorkeeper/voice"'), false);
  assert.equal(await carriesIt('export { createRealtimePlayer } from "floorkeeper/audio"'), false);
  assert.equal(await carriesIt('export { createAudioSpeech } from "floorkeeper/audio"'), true);
});
