// What the model adapters share: retries, the order of messages, and a context that is too long. The servers are
// scripted stand-ins, which the AI SDK reaches through its own OpenAI-compatible provider.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import * as compatible from "floorkeeper/adapters/openai-compatible";
import { createOpenAICompatible, loadAiSdk } from "./providers/ai-sdk.mjs";
import { chunk, completion, sse } from "./support/chat-server.mjs";
import { ask, openConversation } from "./support/dm.mjs";
import { hurry } from "./support/time.mjs";
import { converse, openSession, piecesOf } from "./support/voice.mjs";

const { adapter: sdk } = await loadAiSdk(7);
const { signal } = new AbortController();
const SPEECH = { play: async () => {} };
const baseUrl = "http://127.0.0.1:1/v1";
const modelOn = (fetch) => createOpenAICompatible({ name: "scripted", baseURL: baseUrl, fetch })("small");

const ADAPTERS = {
  "openai-compatible": {
    voice: (fetch) => compatible.createVoiceModel({ baseUrl, fetch }),
    drafting: (fetch) => compatible.createDraftingModel({ baseUrl, fetch }),
  },
  "ai-sdk": {
    voice: (fetch) => sdk.createVoiceModel({ model: modelOn(fetch) }),
    drafting: (fetch) => sdk.createDraftingModel({ model: modelOn(fetch) }),
  },
};

const says = ({ stream }, content = "Monday.") =>
  stream ? new Response(sse(chunk({ content }, "stop"), "[DONE]")) : Response.json(completion({ content }));
const refuses = (status, error, headers) =>
  Response.json({ error: { message: "SECRET", ...error } }, { status, headers });

/** A `fetch` that keeps each request's body and time. Where `answer` gives nothing, the model replies. */
function scripted(answer) {
  const requests = [];
  async function fetch(_, init) {
    const body = typeof init.body === "string" ? JSON.parse(init.body) : {};
    requests.push({ ...body, at: Date.now() });
    return answer(body, requests.length) ?? says(body);
  }
  return Object.assign(fetch, { requests, waits: () => requests.slice(1).map(({ at }, n) => at - requests[n].at) });
}

const textOf = ({ content }) => (Array.isArray(content) ? content.map(({ text }) => text).join("") : (content ?? ""));
const user = (content) => ({ role: "user", content });
const assistant = (content, more) => ({ role: "assistant", content, ...more });

/** The rules of Bedrock, Mistral and Gemma's template together. */
function beStrict({ messages }) {
  const order = messages.map(({ role, tool_calls }) => (tool_calls ? "c" : role[0])).join("");
  if (!/^s?u((ct+)*au)*(ct+)*$/.test(order)) return refuses(400, { message: `Roles must alternate: ${order}` });
}

for (const [name, { voice, drafting }] of Object.entries(ADAPTERS)) {
  describe(`${name}: retries`, () => {
    const passing = {
      "a 429": () => refuses(429),
      "a 503": () => refuses(503),
      "a proxy's page": () => new Response("<html>", { status: 502 }),
      "a connection that fails": () => Promise.reject(new TypeError("fetch failed", { cause: new Error("reset") })),
      "an error ahead of the text": () => new Response(sse({ error: { type: "server_error", message: "SECRET" } })),
    };
    for (const [failure, answer] of Object.entries(passing)) {
      test(`${failure} is tried again`, async (t) => {
        const fetch = scripted((_, count) => (count < 3 ? answer() : undefined));
        assert.deepEqual(await hurry(t, () => piecesOf(voice(fetch))), ["Monday."]);
        assert.ok(fetch.waits().every((ms) => ms >= 250));
      });
    }

    for (const [header, value, ms] of [
      ["retry-after", "3", 3000],
      ["retry-after-ms", "1500", 1500],
      ["retry-after", new Date(5000).toUTCString(), 5000],
    ]) {
      test(`waits as long as "${header}: ${value}" asks`, async (t) => {
        const fetch = scripted((_, count) => (count === 1 ? refuses(429, {}, { [header]: value }) : undefined));
        await hurry(t, () => piecesOf(voice(fetch)));
        assert.ok(fetch.waits()[0] >= ms && fetch.waits()[0] < ms + 2500, `${fetch.waits()}`);
      });
    }

    for (const [failure, answer, attempts, message] of [
      ["a server that stays down", () => refuses(503), 3, /503/],
      ["a wait past the deadline", () => refuses(429, {}, { "retry-after": "60" }), 1, /429/],
      ["an account with no credit", () => refuses(429, { code: "insufficient_quota" }), 1, /insufficient_quota/],
      ["a wrong key", () => refuses(401), 1, /401.*Check the key/],
      ["a bad request", () => refuses(400), 1, /400/],
      [
        "an error after some text",
        () => new Response(sse(chunk({ content: "Half" }), { error: { type: "server_error", message: "SECRET" } })),
        1,
        /server_error/,
      ],
    ]) {
      test(`gives up on ${failure}`, async (t) => {
        const fetch = scripted(answer);
        const error = await hurry(t, () => piecesOf(voice(fetch)).then(assert.fail, (thrown) => thrown));
        assert.match(error.message, message);
        assert.doesNotMatch(JSON.stringify([error.stack, error]), /SECRET/);
        assert.equal(fetch.requests.length, attempts);
      });
    }

    test("an abort during the wait ends the call, and nothing more is sent", async () => {
      const controller = new AbortController();
      const fetch = scripted(() => {
        setTimeout(() => controller.abort(), 20);
        return refuses(429, {}, { "retry-after": "14" });
      });
      await assert.rejects(piecesOf(voice(fetch), { signal: controller.signal }));
      assert.equal(fetch.requests.length, 1);
    });

    test("one 429 does not hand a conversation to a person", async (t) => {
      const fetch = scripted((_, count) => (count === 1 ? refuses(429, {}, { "retry-after": "0" }) : undefined));
      assert.equal((await ask(openConversation(t, { conversationId: "c", model: drafting(fetch) }))).mode, "ai_ready");
    });
  });

  describe(`${name}: strict providers`, () => {
    const calling = (id) => assistant(null, { tool_calls: [{ id, function: { name: "find", arguments: "{}" } }] });
    const result = (tool_call_id, content) => ({ role: "tool", tool_call_id, content });

    test("take every order of a session's messages, with none of their words lost", async () => {
      const kinds = [
        (word) => [user(word)],
        (word) => [assistant(word)],
        (word) => [calling(word), result(word, word)],
        (word) => [{ role: "system", content: word }],
      ];
      const fetch = scripted(beStrict);
      const model = voice(fetch);
      for (let order = 0; order < kinds.length ** 3; order++) {
        const words = ["first", "second", "third"];
        const messages = words.flatMap((word, at) =>
          kinds[Math.floor(order / kinds.length ** at) % kinds.length](word),
        );
        await piecesOf(model, { messages });
        const sent = fetch.requests.at(-1).messages.map(textOf).join();
        for (const word of words) assert.ok(sent.includes(word), `${word} in ${sent}`);
      }
    });

    test("take a DM past its window of messages, and two questions in a row", async (t) => {
      const conversation = openConversation(t, { conversationId: "c", model: drafting(scripted(beStrict)) });
      conversation.receive({ messageId: "hello", text: "Hello" });
      for (let count = 0; count < 12; count++) assert.equal((await ask(conversation, `m${count}`)).mode, "ai_ready");
    });
  });

  describe(`${name}: a context that is too long`, () => {
    const windowOf = (units, status, error) =>
      scripted(({ messages }) => (messages.map(textOf).join("").length > units ? refuses(status, error) : undefined));
    const turns = Array.from({ length: 40 }, (_, at) => [user(`Question ${at}?`), assistant("x".repeat(90))]).flat();
    const messages = [{ role: "system", content: "Be brief." }, ...turns, user("Last?")];

    for (const [provider, status, error] of [
      ["OpenAI", 400, { code: "context_length_exceeded" }],
      ["Anthropic", 400, { message: "prompt is too long: 213462 tokens > 200000 maximum" }],
      ["Gemini", 400, { message: "The input token count (1196265) exceeds the maximum number of tokens allowed" }],
      ["llama.cpp", 400, { type: "exceed_context_size_error" }],
      ["a proxy", 413, {}],
    ]) {
      test(`in the words of ${provider}, is asked again with the newest turns`, async () => {
        const fetch = windowOf(1000, status, error);
        const model = voice(fetch);
        assert.deepEqual(await piecesOf(model, { messages }), ["Monday."]);
        assert.match(fetch.requests.at(-1).messages.map(textOf).join(), /^Be brief\.,Question \d+\?.*39\?,x+,Last\?$/);
        const before = fetch.requests.length;
        await piecesOf(model, { messages });
        assert.equal(fetch.requests.length, before + 1);
      });
    }

    test("one message that is too long says so, and the next turn works", async (t) => {
      const errors = [];
      const model = voice(windowOf(1000, 400, { code: "context_length_exceeded" }));
      const { session } = openSession(t, { model, speech: SPEECH, onError: (error) => errors.push(error.message) });
      assert.equal(await converse(session, "word ".repeat(4000)), "model_error");
      assert.match(errors[0], /too long for this model/);
      assert.equal(await converse(session, "Hello?"), "idle");
    });
  });
}

test("the AI SDK does the retrying if the app sets maxRetries", async () => {
  const fetch = scripted(() => refuses(503, {}, { "retry-after-ms": "1" }));
  for (const [maxRetries, total] of [
    [0, 1],
    [1, 3],
  ]) {
    await assert.rejects(piecesOf(sdk.createVoiceModel({ model: modelOn(fetch), maxRetries })), /503/);
    assert.equal(fetch.requests.length, total);
  }
});

test("speech, transcription and moderation are tried again too", async (t) => {
  const broken = () => new Response(new ReadableStream({ pull: (source) => source.error(new TypeError("reset")) }));
  const after = (failure, answer) => ({ baseUrl, fetch: scripted((_, count) => (count === 1 ? failure() : answer)) });
  const busy = () => refuses(503);
  const samples = Float32Array.of(0);
  const [audio, whole, text, verdict] = await hurry(t, () =>
    Promise.all([
      compatible.createSynthesizer(after(busy, new Response("RIFF")))({ text: "Hi.", signal }),
      compatible.createSynthesizer(after(broken, new Response("RIFF")))({ text: "Hi.", signal }),
      compatible.createTranscriber(after(busy, Response.json({ text: "Hi" })))({ samples, sampleRate: 8000, signal }),
      compatible.createModeration(after(busy, Response.json({ results: [{ flagged: false }] }))).review("", { signal }),
    ]),
  );
  assert.deepEqual([audio.byteLength, whole.byteLength, text, verdict], [4, 4, "Hi", { decision: "approved" }]);
});

test("a keep-alive renews the wait for two minutes after the model last showed any work", async (t) => {
  t.mock.timers.enable({ apis: ["Date"] });
  const script = [": ping\n\n", sse(chunk({})), ": ping\n\n", sse(chunk({ reasoning_text: "Hm" })), ": ping\n\n"];
  const signs = [];
  async function* body() {
    for (const text of script) {
      t.mock.timers.tick(50_000);
      yield Buffer.from(text);
      await new Promise(setImmediate);
    }
    yield Buffer.from(sse(chunk({ content: "Hi" }, "stop")));
  }
  const model = compatible.createVoiceModel({ baseUrl, fetch: async () => new Response(ReadableStream.from(body())) });
  await piecesOf(model, { onActivity: () => signs.push(Date.now() / 1000) });
  assert.deepEqual(signs, [50, 100, 200, 250]);
});
