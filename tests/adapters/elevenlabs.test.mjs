import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { createSynthesizer } from "floorkeeper/adapters/elevenlabs";
import { launchChromium } from "../support/browser.mjs";
import { serveBundle } from "../support/bundled-page.mjs";
import { speechLines } from "./providers/elevenlabs-server.mjs";
import { serve } from "./support/chat-server.mjs";

const { signal } = new AbortController();
const HELLO = speechLines("Hello.").join("");

const refusal =
  (code, status, message = "SECRET") =>
  (response) =>
    response.writeHead(code, { "retry-after": "0" }).end(JSON.stringify({ detail: { status, message } }));

/** The count of audio bytes, and the time at which each character ends, by its end offset. */
async function say(config, text = "Hello.", previousText = "") {
  const synthesize = config.synthesize ?? createSynthesizer({ voice: "ada", ...config });
  const { stream, sampleRate } = await synthesize({ text, previousText, signal });
  const said = { sampleRate, bytes: 0, times: {} };
  for await (const part of stream) {
    if (!Array.isArray(part)) said.bytes += part.length;
    else for (const { end, atMs } of part) said.times[end] = Math.round(atMs);
  }
  return said;
}

test("asks for PCM in that voice, with the key, the app's fields and the end of the text before", async (t) => {
  const { baseUrl, requests } = await serve(t, HELLO);
  const config = { baseUrl, apiKey: "key", model: "flash", voice: "a/b", sampleRate: 16_000, body: { seed: 1 } };
  const { sampleRate } = await say(config, "Hello.", `${"😀".repeat(600)} `);
  const [{ url, headers, body }] = requests;
  assert.equal(url, "/v1/text-to-speech/a%2Fb/stream/with-timestamps?output_format=pcm_16000");
  assert.deepEqual([sampleRate, headers["xi-api-key"]], [16_000, "key"]);
  assert.deepEqual(body, { model_id: "flash", seed: 1, text: "Hello.", previous_text: "😀".repeat(500) });
});

test("places times in the text though the service adds spaces, wherever the answer is cut", async () => {
  const answer = new TextEncoder().encode(
    `${speechLines(" 😀 H", "é. ").join("\r\n")}{"audio_base64":"AAA=","alignment":null}`,
  );
  for (const size of [7, answer.length]) {
    const pieces = Array.from({ length: Math.ceil(answer.length / size) }, (_, at) =>
      answer.slice(at * size, (at + 1) * size),
    );
    const said = await say({ baseUrl: "/v1", fetch: async () => new Response(ReadableStream.from(pieces)) }, "😀 Hé.");
    assert.deepEqual(said, { sampleRate: 24_000, bytes: 7 * 2400 + 2, times: { 2: 100, 4: 200, 5: 250, 6: 300 } });
  }
});

test("gives audio before the answer ends, and a reader that stops closes the connection", async (t) => {
  let closed;
  const { baseUrl } = await serve(t, (response) => {
    closed = once(response, "close");
    response.write(HELLO);
  });
  const { stream } = await createSynthesizer({ baseUrl, voice: "ada" })({ text: "Hello. More.", signal });
  for await (const part of stream) if (part instanceof Uint8Array) break;
  await closed;
});

test("leaves out the text before, once a model has refused it", async (t) => {
  const refused = refusal(400, "unsupported_model", "Providing previous_text is not supported with this model");
  const { baseUrl, requests } = await serve(t, refused, HELLO, HELLO);
  const synthesize = createSynthesizer({ baseUrl, voice: "ada" });
  for (const before of ["One.", "Two."]) await say({ synthesize }, "Hello.", before);
  assert.deepEqual(
    requests.map(({ body }) => body.previous_text),
    ["One.", undefined, undefined],
  );
});

test("repeats a request that met the limit on concurrency, but never one whose audio has begun", async (t) => {
  const breaking = (response) => response.write(HELLO, () => response.destroy());
  const { baseUrl, requests } = await serve(t, refusal(429, "too_many_concurrent_requests"), HELLO, breaking);
  assert.equal((await say({ baseUrl })).bytes, 6 * 2400);
  await assert.rejects(say({ baseUrl }), /dropped the connection/);
  assert.equal(requests.length, 3);
});

test("an error names its code and quotes no text", async (t) => {
  const { baseUrl } = await serve(t, refusal(401, "quota_exceeded"), "<html>SECRET</html>");
  for (const message of [/401 \(quota_exceeded\)/, /not ElevenLabs' audio/]) {
    await assert.rejects(say({ baseUrl }), (error) => message.test(error.message) && !/SECRET/.test(error.stack));
  }
});

test("a bad config is refused by its field", () => {
  for (const [config, field] of [
    [{ baseUrl: "/v1" }, "voice"],
    [{ baseUrl: "/v1", voice: "ada", sampleRate: 12_000 }, "sampleRate"],
    [{ baseUrl: "/v1", voice: "ada", voiceId: "ada" }, "voiceId"],
  ]) {
    assert.throws(() => createSynthesizer(config), { code: "invalid_options", field });
  }
});

test("in Chromium, a cut reply keeps the words that the service's times show as heard", async (t) => {
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage();
  const { baseUrl } = await serve(
    t,
    ...[[], speechLines("One lea", "ves at nin")].map((lines) => (response) => {
      response.writeHead(200, { "access-control-allow-origin": "*", "access-control-allow-headers": "*" });
      // The first is the browser's preflight. The second stalls inside a word.
      if (lines.length === 0) response.end();
      else response.write(lines.join(""));
    }),
  );
  await page.goto(await serveBundle(t, new URL("./elevenlabs.page.mjs", import.meta.url), "<button>Start</button>"));
  await page.click("button");
  const kept = await page.evaluate((url) => cutAfter(url, "One leaves at nine tonight.", " at"), baseUrl);
  assert.equal(kept, "One leaves at…");
});
