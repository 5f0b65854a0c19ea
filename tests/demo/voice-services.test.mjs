// The voice page on a server's speech services. A stand-in speaks in tones; `tests/real-audio` has the real voice.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { encodeWav } from "../../pkg/esm/adapters/shared/wav.js";
import { speakTones } from "../audio/tones.mjs";
import { assertAccessible, press, runDemo, type } from "./support.mjs";
import { committed, PLAN } from "./voice-support.mjs";

const { open } = runDemo(async () => {
  const server = createServer(async (request, response) => {
    const { input } = await json(request);
    const { samples, sampleRate } = speakTones(input);
    // A long silence follows the first piece, so that the reply cannot end before the test cuts it.
    const padded = new Float32Array(samples.length + (input.startsWith("Start") ? 30 * sampleRate : 0));
    padded.set(samples);
    response.writeHead(200, { "content-type": "audio/wav" }).end(encodeWav(padded, sampleRate));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const speech = {
    baseUrl: `http://127.0.0.1:${server.address().port}`,
    apiKey: "key",
    voice: "tones",
    recognizer: "none",
  };
  return { speech, stop: () => server.close().closeAllConnections() };
});

test("the waveform shows the words that were heard, the cut and the rest, until the turn is forgotten", async (t) => {
  const page = await open(t, "?page=voice");
  await page.getByText("Voice: tones").waitFor();
  await type(page, PLAN);
  await page.locator(".word.said", { hasText: "with" }).waitFor();
  await page.locator(".word", { hasText: "tram" }).waitFor();
  await press(page, "Interrupt");
  await page.locator(".waveform .cut").waitFor();

  const [heard, unheard] = (await page.locator(".waveform > *").allTextContents()).join(" ").split(" Cut ");
  assert.equal((await committed(page))[1].replace("…", ""), heard);
  assert.match(`${heard} ${unheard}`, /^Start with a custard tart in Belém\. Then ride the old tram/);
  assert.match(await page.locator(".word path").first().getAttribute("d"), /V0\.5/);
  await assertAccessible(page);

  await press(page, "Forget");
  await page.locator(".waveform").waitFor({ state: "detached" });
  assert.doesNotMatch(await page.content(), /custard/);
});

test("unticking Play aloud stops the server's voice in mid-sentence, and the words light up on in silence", async (t) => {
  function countSources() {
    globalThis.sounding = new Set();
    const { start } = AudioBufferSourceNode.prototype;
    AudioBufferSourceNode.prototype.start = function (...when) {
      if (this.buffer?.duration > 0.1) sounding.add(this);
      this.addEventListener("ended", () => sounding.delete(this));
      start.apply(this, when);
    };
  }
  const page = await open(t, "?page=voice", { prepare: (page) => page.addInitScript(countSources) });
  await page.getByText("Voice: tones").waitFor();
  await type(page, PLAN);
  await page.locator(".word.said", { hasText: "with" }).waitFor();
  assert.ok(await page.evaluate(() => sounding.size > 0));
  await page.getByLabel("Play aloud").uncheck();
  await page.locator(".heard", { hasText: "Then" }).waitFor();
  assert.equal(await page.evaluate(() => sounding.size), 0);
});
