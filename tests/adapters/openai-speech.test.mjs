// The server is a scripted stand-in here. tests/real-audio runs these adapters against Piper and Whisper.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { createSynthesizer, createTranscriber } from "floorkeeper/adapters/openai-compatible";

const { signal } = new AbortController();
const SECRET = "what the user said";

/** Makes an adapter whose requests are kept, and answered with `respond()`. */
function connect(create, respond, config) {
  const requests = [];
  async function fetch(url, init) {
    requests.push(new Request(url, init));
    return respond();
  }
  return { call: create({ baseUrl: "https://api.example/v1", fetch, ...config }), requests };
}

const typed = (body, type) => () => new Response(body, { headers: { "content-type": type } });

describe("the synthesizer", () => {
  test("sends the text with the model, the voice and the body's fields, and gives the whole file", async () => {
    const config = { model: "m", voice: "v", body: { speed: 1.2 } };
    const { call, requests } = connect(createSynthesizer, typed(Uint8Array.of(1, 2), "audio/mpeg"), config);
    assert.deepEqual(await call({ text: "Hi.", signal }), Uint8Array.of(1, 2).buffer);
    assert.equal(requests[0].url, "https://api.example/v1/audio/speech");
    assert.deepEqual(await requests[0].json(), { model: "m", speed: 1.2, input: "Hi.", voice: "v" });
  });

  test("keeps a custom voice that is given in the body", async () => {
    const { call, requests } = connect(createSynthesizer, typed("", "audio/wav"), { body: { voice: { id: "own" } } });
    await call({ text: "Hi.", signal });
    assert.deepEqual((await requests[0].json()).voice, { id: "own" });
  });

  for (const [config, rate] of [
    [{}, 24_000],
    [{ sampleRate: 22_050 }, 22_050],
  ]) {
    test(`gives PCM at ${rate} Hz before the response has ended`, async () => {
      const endless = new ReadableStream({ start: (controller) => controller.enqueue(Uint8Array.of(7, 0)) });
      const body = { response_format: "pcm" };
      const { call } = connect(createSynthesizer, typed(endless, "audio/pcm"), { ...config, body });
      const { stream, sampleRate } = await call({ text: "Hi.", signal });
      assert.deepEqual([(await stream.getReader().read()).value, sampleRate], [Uint8Array.of(7, 0), rate]);
    });
  }

  test("plays OpenRouter's PCM at the rate that it names, and Mistral's base64", async () => {
    const pcm = connect(createSynthesizer, typed(Uint8Array.of(7, 0), "audio/pcm;rate=16000;channels=1"));
    const { stream, sampleRate } = await pcm.call({ text: "Hi.", signal });
    assert.deepEqual([(await stream.getReader().read()).value, sampleRate], [Uint8Array.of(7, 0), 16_000]);
    const wrapped = connect(createSynthesizer, () => Response.json({ audio_data: "Af8=" }));
    assert.deepEqual(await wrapped.call({ text: "Hi.", signal }), Uint8Array.of(1, 255));
  });

  test("gives PCM whole where fetch does not stream, as in React Native", async () => {
    const whole = { ok: true, headers: new Headers(), arrayBuffer: async () => Uint8Array.of(7, 0).buffer };
    const { call } = connect(createSynthesizer, () => whole, { body: { response_format: "pcm" } });
    assert.deepEqual(await call({ text: "Hi.", signal }), { samples: Uint8Array.of(7, 0), sampleRate: 24_000 });
  });

  for (const [name, respond, message] of [
    ["stereo samples", typed("", "audio/pcm;channels=2"), /not mono/],
    ["samples in JSON", () => Response.json({ audio_data: "AAAA" }), /audio_data/],
    ["a page", typed("<!doctype html>", "text/html"), /not audio/],
    ["events", typed("data: {}\n\n", "text/event-stream"), /not audio/],
    ["JSON", () => Response.json({ audio: "AAAA" }), /not audio/],
    ["an error", () => Response.json({ error: { code: "no_credit", message: SECRET } }), /error \(no_credit\)$/],
  ]) {
    test(`never plays ${name} that came with status 200`, async () => {
      const { call } = connect(createSynthesizer, respond, { body: { response_format: "pcm" } });
      await assert.rejects(call({ text: "Hi.", signal }), { message });
    });
  }
});

describe("the transcriber", () => {
  const utterance = { samples: Float32Array.of(0, 0.5, -1, 2, Number.NaN), sampleRate: 16_000, signal };

  test("uploads a WAV file with the model, the language and the body's fields", async () => {
    const config = { model: "m", language: "en", body: { temperature: 0 } };
    const { call, requests } = connect(createTranscriber, () => Response.json({ text: " Hello.\n" }), config);
    assert.equal(await call(utterance), "Hello.");
    assert.equal(requests[0].url, "https://api.example/v1/audio/transcriptions");
    const { file, ...fields } = Object.fromEntries(await requests[0].formData());
    assert.deepEqual(
      [fields, file.name],
      [{ model: "m", temperature: "0", response_format: "verbose_json", language: "en" }, "utterance.wav"],
    );

    // Python's `wave` module writes these bytes for the samples, clipped.
    const expected =
      "524946462e00000057415645666d74201000000001000100803e0000007d000002001000646174610a000000000000400180ff7f0000";
    assert.equal(Buffer.from(await file.arrayBuffer()).toString("hex"), expected);
  });

  test("sends nothing for empty audio", async () => {
    const { call, requests } = connect(createTranscriber, assert.fail);
    assert.deepEqual([await call({ ...utterance, samples: new Float32Array() }), requests], ["", []]);
  });

  for (const [name, respond, message] of [
    ["an error", () => Response.json({ error: { code: "busy", message: SECRET } }, { status: 400 }), /400 \(busy\)$/],
    ["plain text", typed(SECRET, "text/plain"), /not JSON$/],
    ["JSON with no text", () => Response.json({ transcript: SECRET }), /no transcript$/],
  ]) {
    test(`fails on ${name}, and does not quote it`, async () => {
      await assert.rejects(connect(createTranscriber, respond).call(utterance), { message });
    });
  }
});

test("an abort reaches the request, and a mistaken option names its field", async () => {
  for (const create of [createSynthesizer, createTranscriber]) {
    const { call, requests } = connect(create, () => Response.json({}));
    await call({ text: "Hi.", samples: Float32Array.of(0), sampleRate: 8000, signal: AbortSignal.abort() }).catch(
      () => {},
    );
    assert.equal(requests[0].signal.aborted, true);
    assert.throws(() => connect(create, assert.fail, { speed: 2 }), { code: "invalid_options", field: "speed" });
  }
});
