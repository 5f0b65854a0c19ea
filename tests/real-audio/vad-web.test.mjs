// The real @ricky0123/vad-web in Chromium, with real Whisper. The model and the voice are scripted.
import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { createTranscriber } from "floorkeeper/adapters/openai-compatible";
import { root } from "../../scripts/lib/run.mjs";
import { startSpeechServer } from "../../scripts/services/speech.mjs";
import { ensureVad } from "../../scripts/services/vad-web.mjs";
import { serve } from "../support/browser.mjs";
import { temporaryFolder } from "../support/programs.mjs";
import { assertHeard } from "./judge.mjs";
import { launchWithMicrophone } from "./microphone.mjs";

const PAGE = `
  import { createRecognition } from "floorkeeper/adapters/vad-web";
  import { createVoiceSession } from "floorkeeper/voice";
  globalThis.session = createVoiceSession({
    recognition: createRecognition({ assets: "/", transcribe: ({ samples }) => transcribe([...samples]) }),
    model: { complete: () => "Very well." },
    speech: { play: async () => {} },
  });
  session.start();`;

test("a question with a hesitation is transcribed at each pause, and is one message", async (t) => {
  const [{ modules, files }, folder] = [ensureVad(), temporaryFolder()];
  for (const file of files) copyFileSync(file, join(folder, basename(file)));
  const stdin = { contents: PAGE, resolveDir: root };
  await build({ stdin, bundle: true, format: "esm", nodePaths: [modules], outfile: join(folder, "page.js") });

  const speech = await startSpeechServer();
  t.after(speech.stop);
  const { browser, record } = await launchWithMicrophone(speech);
  t.after(() => browser.close());
  const halves = ["I would like to book a table", "for four people tomorrow evening."];
  // The library takes seconds to load.
  await record([12, halves[0], 0.5, halves[1], 120]);

  const page = await (await browser.newContext({ permissions: ["microphone"] })).newPage();
  const transcribe = t.mock.fn(createTranscriber({ baseUrl: speech.baseUrl, apiKey: speech.apiKey }));
  await page.exposeFunction("transcribe", (samples) =>
    transcribe({ samples: Float32Array.from(samples), sampleRate: 16_000, signal: t.signal }),
  );
  await page.goto(
    await serve(t, folder, { "/": () => '<!doctype html><script type="module" src="/page.js"></script>' }),
  );
  const history = () => globalThis.session.context({ system: false });
  await page.waitForFunction(`(${history})().length > 1`, undefined, { timeout: 120_000 });
  const [question, ...rest] = (await page.evaluate(history)).map(({ content }) => content);
  for (const half of halves) assertHeard(question, half);
  assert.deepEqual(rest, ["Very well."]);
  assert.ok(transcribe.mock.callCount() > 1);
});
