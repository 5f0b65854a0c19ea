// The real model, on the real ONNX Runtime, against what its makers' own code gives for the same audio.
// With FLOORKEEPER_RECORDINGS the speakers are people. Otherwise Piper speaks.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { root } from "../../scripts/lib/run.mjs";
import { ensureSmartTurn } from "../../scripts/services/smart-turn.mjs";
import { startSpeechServer } from "../../scripts/services/speech.mjs";
import { RATE, readRecordings } from "../real-audio/recordings.mjs";
import { launchChromium, serve } from "../support/browser.mjs";
import { exec, temporaryFolder } from "../support/programs.mjs";
import { askAbout } from "./ask.mjs";

const { python, modules, model, runtime } = ensureSmartTurn();

async function wholeTurns() {
  const recordings = process.env.FLOORKEEPER_RECORDINGS;
  if (recordings) {
    const turns = readRecordings(recordings).turns.filter((_, at) => at % 32 === 10);
    return turns.map(({ samples, end_ms }) => samples.slice(0, (end_ms + 200) * (RATE / 1000)));
  }
  const speech = await startSpeechServer();
  const long = "We would like to start in the mountains, and then follow the river down to the sea. ".repeat(2);
  const texts = ["Yes, please.", "Is the museum still open this evening?", "I would like a large coffee.", long];
  const spoken = await Promise.all(texts.map((text) => speech.speak(text))).finally(speech.stop);
  // From 24 kHz. Both sides get the same samples, so how they were resampled does not matter.
  return spoken.map(({ samples }) => samples.filter((_, at) => at % 3 !== 2));
}

// Each turn whole and broken off, and then a moment of silence.
const clips = [
  ...(await wholeTurns()).flatMap((turn) => [turn, turn.slice(0, turn.length / 2)]),
  new Float32Array(160),
];
const folder = temporaryFolder();
const paths = clips.map((_, index) => join(folder, `${index}.f32`));
for (const [index, path] of paths.entries()) writeFileSync(path, clips[index]);
const expected = JSON.parse(exec(root, python, join(root, "tests/smart-turn/reference.py"), ...paths));

/** The model is 8-bit, so one different rounding moves an answer that it is unsure of. Most are not moved. */
function assertAgrees(t, answers) {
  const gaps = answers.map(({ probability }, index) => Math.abs(probability - expected[index]));
  const [mean, most] = [gaps.reduce((sum, gap) => sum + gap) / gaps.length, Math.max(...gaps)];
  t.diagnostic(`On ${clips.length} clips, the probability is ${mean} off the makers' on average, and at most ${most}`);
  assert.ok(mean < 0.06 && most < 0.3, `${answers.map(({ probability }) => probability)} against ${expected}`);
  for (const [index, { holdMs, probability }] of answers.entries()) {
    assert.equal(holdMs, probability > 0.5 ? 800 : 1500, `clip ${index}`);
  }
  assert.equal(new Set(answers.map(({ holdMs }) => holdMs)).size, 2, "Both answers occur");
}

test("in Node, the features and the probabilities are the makers'", async (t) => {
  const answers = await askAbout(clips, runtime, model);
  for (const [index, { features }] of answers.entries()) {
    const theirs = new Float32Array(new Uint8Array(readFileSync(`${paths[index]}.features`)).buffer);
    const gap = theirs.reduce((most, value, at) => Math.max(most, Math.abs(value - features[at])), 0);
    assert.ok(features.length === theirs.length && gap < 1e-4, `The features of clip ${index} are ${gap} off`);
  }
  assertAgrees(t, answers);
});

test("in Chromium, the probabilities are the makers'", async (t) => {
  const contents = `
    import * as runtime from "onnxruntime-web/wasm";
    import { askAbout } from "./ask.mjs";
    const read = async (path) => new Float32Array(await (await fetch(path)).arrayBuffer());
    globalThis.ask = async (paths) => askAbout(await Promise.all(paths.map(read)), runtime, "/smart-turn.onnx");`;
  const stdin = { contents, resolveDir: join(root, "tests/smart-turn") };
  await build({ stdin, bundle: true, format: "esm", nodePaths: [modules], outfile: join(folder, "page.js") });
  const origin = await serve(t, folder, {
    "/": () => '<!doctype html><script type="module" src="/page.js"></script>',
    "/smart-turn.onnx": () => readFileSync(model),
    "/ort-wasm-simd-threaded.wasm": () =>
      readFileSync(join(modules, "onnxruntime-web/dist/ort-wasm-simd-threaded.wasm")),
  });
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(origin);
  const answers = await page.evaluate(
    async (names) => (await globalThis.ask(names)).map(({ holdMs, probability }) => ({ holdMs, probability })),
    clips.map((_, index) => `/${index}.f32`),
  );
  assertAgrees(t, answers);
});
