import assert from "node:assert/strict";
import { once } from "node:events";
import { describe, test } from "node:test";
import { inspect } from "node:util";
import { createOpenAI, createOpenAICompatible, loadAiSdk, MAJORS, z } from "./providers/ai-sdk.mjs";
import { chunk, completion, serve, sse } from "./support/chat-server.mjs";
import { ask, openConversation, until } from "./support/dm.mjs";
import { converse, openSession, piecesOf } from "./support/voice.mjs";

const { signal } = new AbortController();
const SPEECH = { play: async () => {} };
const QUESTION = [{ author: "user", text: "Where is my parcel?" }];
const HALF = "You will get a full refund if";

const failsWith = (pattern) => (error) => {
  assert.match(error.message, pattern);
  assert.doesNotMatch(inspect(error, { depth: 9 }), /SECRET/);
  return true;
};

for (const major of MAJORS) {
  const { adapter, ai, languageModel, speechModel, transcriptionModel } = await loadAiSdk(major);

  const usage = major > 5 ? { inputTokens: {}, outputTokens: {} } : {};
  const ending = (unified, raw) => ({ finishReason: major > 5 ? { unified, raw } : unified, usage });
  const finish = (...reasons) => ({ type: "finish", ...ending(...reasons) });
  const block = (kind, deltas, providerMetadata) => [
    { type: `${kind}-start`, id: kind },
    ...deltas.map((delta) => ({ type: `${kind}-delta`, id: kind, delta })),
    { type: `${kind}-end`, id: kind, providerMetadata },
  ];
  const text = (...deltas) => block("text", deltas);
  const call = (toolName, input, more) => ({ type: "tool-call", toolCallId: "call_0", toolName, input, ...more });
  const apiError = () =>
    new ai.APICallError({
      message: "SECRET",
      requestBodyValues: { messages: "SECRET" },
      statusCode: 401,
      data: { error: { code: "invalid_api_key", message: "SECRET" } },
    });

  /** A mock that streams each list of parts in turn. */
  const streaming = (...replies) =>
    languageModel({ doStream: async () => ({ stream: ReadableStream.from(replies.shift()) }) });
  const voice = (model, settings) => adapter.createVoiceModel({ model, ...settings });

  describe(`ai ${major}: the voice model`, () => {
    test("speaks a reply, with the session's context and the app's settings", async (t) => {
      const model = streaming([...text("It is ", "sunny."), finish("stop")]);
      const context = { system: "Be brief." };
      const { session, history } = openSession(t, { model: voice(model, { temperature: 0 }), speech: SPEECH, context });
      assert.equal(await converse(session, "Weather?"), "idle");
      assert.deepEqual(history(), ["user: Weather?", "assistant: It is sunny."]);
      const [{ prompt, temperature }] = model.doStreamCalls;
      assert.deepEqual([prompt[0].content, prompt[1].content[0].text, temperature], ["Be brief.", "Weather?", 0]);
    });

    test("greets, although the context is empty", async (t) => {
      const model = voice(streaming([...text("Hello."), finish("stop")]));
      const { session, history } = openSession(t, { model, speech: SPEECH, context: { system: false } });
      session.greet();
      assert.deepEqual([await converse(session), history()], ["idle", ["assistant: Hello."]]);
    });

    const failures = {
      "holds an error": [
        () => [...text(HALF), { type: "error", error: apiError() }, finish("stop")],
        /401 \(invalid_api/,
      ],
      "ends as an error": [() => [...text(HALF), finish("error")], /\(error\)/],
      "is filtered": [() => [...text(HALF), finish("content-filter")], /content-filter/],
      "ends for an unknown reason": [() => [...text(HALF), finish("other", "abort")], /cut the reply short/],
      "has no ending": [() => text(HALF), /The model server/],
      "runs out of tokens in a call": [() => [...text(HALF), call("pay", "{}"), finish("length")], /length/],
      "runs out of tokens before any text": [() => [...block("reasoning", ["Hm"]), finish("length")], /length/],
      "breaks off": [
        async function* () {
          yield* text(HALF);
          throw new TypeError("SECRET");
        },
        /TypeError/,
      ],
    };
    for (const [name, [parts, message]] of Object.entries(failures)) {
      test(`fails the turn, and logs no text, on a stream that ${name}`, async (t) => {
        const [errors, logged] = [[], t.mock.method(console, "error")];
        const tools = { pay: { run: assert.fail } };
        const config = { model: voice(streaming(parts())), speech: SPEECH, tools, onError: (e) => errors.push(e) };
        const { session, history } = openSession(t, config);
        assert.deepEqual([await converse(session, "Refund?"), history()], ["model_error", ["user: Refund?"]]);
        failsWith(message)(errors[0]);
        assert.equal(logged.mock.callCount(), 0);
      });
    }

    test("fails when the request itself is refused", async () => {
      const model = languageModel({ doStream: () => Promise.reject(apiError()) });
      await assert.rejects(piecesOf(voice(model)), failsWith(/AI_APICallError 401 \(invalid_api_key\)/));
    });

    test("speaks a text that only ran out of tokens", async () => {
      assert.deepEqual(await piecesOf(voice(streaming([...text("So"), finish("length")]))), ["So"]);
    });

    test("gives no reasoning as text, and reports it as a sign of life", async () => {
      const parts = [
        ...block("reasoning", ["Hm", " "]),
        ...text("<think>", "SECRET</th", "ink>\n\nFour."),
        finish("stop"),
      ];
      let signs = 0;
      assert.deepEqual(await piecesOf(voice(streaming(parts)), { onActivity: () => signs++ }), ["Four."]);
      // The reasoning's start, first piece and end, and the two pieces between the tags.
      assert.equal(signs, 5);
    });

    test("an interruption aborts the provider's request", async (t) => {
      const stream = new ReadableStream({ start: (source) => text("One. Two").map((part) => source.enqueue(part)) });
      const model = languageModel({ doStream: async () => ({ stream }) });
      const { session } = openSession(t, { model: voice(model), speech: { play: () => new Promise(() => {}) } });
      session.say("Count");
      while (!session.getView().draft?.text) await new Promise(setImmediate);
      assert.equal(model.doStreamCalls[0].abortSignal.aborted, false);
      session.interrupt();
      assert.equal(model.doStreamCalls[0].abortSignal.aborted, true);
    });

    test("a tool runs only once confirmed, and its call goes back with its signed reasoning", async (t) => {
      const signed = (signature) => ({ provider: { signature } });
      const round = (amount) => [
        [
          ...block("reasoning", ["Pay ", `${amount}`], signed(`thought ${amount}`)),
          call("pay", `{"amount":${amount}}`, { providerMetadata: signed(`call ${amount}`) }),
          finish("tool-calls"),
        ],
        [...text("Paid."), finish("stop")],
      ];
      const [model, runs] = [streaming(...round(5), ...round(5000)), []];
      const tools = { pay: { description: "Pays", run: ({ amount }) => `Receipt ${runs.push(amount)}` } };
      const { session } = openSession(t, { model: voice(model), speech: SPEECH, tools });
      for (const before of [[], [5]]) {
        await converse(session, "Pay");
        assert.deepEqual(runs, before);
        session.confirmTool(session.getView().confirmations[0].callId);
        assert.equal(await converse(session), "idle");
      }
      assert.deepEqual(runs, [5, 5000]);
      const parts = model.doStreamCalls[3].prompt.flatMap(({ content }) => content);
      const sent = (type) => parts.filter((part) => part.type === type);
      const signature = (part) => part.providerOptions?.provider.signature;
      assert.deepEqual(sent("reasoning").map(signature), ["thought 5000"]);
      assert.deepEqual(sent("tool-call").map(signature), [undefined, "call 5000"]);
      assert.deepEqual(
        sent("tool-result").map(({ toolName, output }) => `${toolName}: ${output.value}`),
        ["pay: Receipt 1", "pay: Receipt 2"],
      );
    });

    test("passes on an unknown tool and broken arguments, for the session to answer", async () => {
      const model = streaming([call("fly", "{}"), call("pay", '{"amo', { toolCallId: "b" }), finish("tool-calls")]);
      assert.deepEqual(await piecesOf(voice(model), { tools: [{ name: "pay" }] }), [
        { callId: "call_0", name: "fly", arguments: "{}" },
        { callId: "b", name: "pay", arguments: '{"amo' },
      ]);
      assert.equal(model.doStreamCalls.length, 1);
    });
  });

  const says = (text, reason = "stop") => ({ content: [{ type: "text", text }], ...ending(reason), warnings: [] });
  const calls = (...args) => ({
    content: [...says("One moment.").content, call(...args)],
    ...ending("tool-calls"),
    warnings: [],
  });
  /** A mock that gives each step in turn, and then the last one for ever. */
  const stepping = (steps, fields) =>
    languageModel({ doGenerate: async () => (steps.length > 1 ? steps.shift() : steps[0]), ...fields });
  const tool = (fields) => ({ inputSchema: ai.jsonSchema({ type: "object" }), ...fields });
  const draft = (model, config, request) =>
    adapter.createDraftingModel({ model, ...config }).draft({ context: QUESTION, signal, ...request });

  describe(`ai ${major}: drafting`, () => {
    test("answers a conversation with that conversation's tools", async (t) => {
      const model = stepping([calls("track", "{}"), says("<think>SECRET</think> It left today.")]);
      const tools = ({ conversationId }) => ({ track: tool({ execute: () => `Parcel of ${conversationId}` }) });
      const conversation = openConversation(t, {
        conversationId: "ada",
        model: adapter.createDraftingModel({ model, tools }),
      });
      const { mode, messages } = await ask(conversation);
      assert.deepEqual([mode, messages.at(-1).text], ["ai_ready", "It left today."]);
      assert.equal(model.doGenerateCalls[1].prompt.at(-1).content[0].output.value, "Parcel of ada");
    });

    test("hands off with the model's last line, summary and queue", async () => {
      const handOff = { say: "I'll get a colleague.", summary: "Wants a refund", queue: "billing" };
      const model = stepping([calls("hand_off_to_person", JSON.stringify(handOff))]);
      assert.deepEqual(await draft(model, { queues: ["billing"], handOffWhen: "For refunds" }), {
        recommendHuman: true,
        handOff,
      });
      const [{ description, inputSchema }] = model.doGenerateCalls[0].tools;
      assert.deepEqual([description, inputSchema.properties.queue.enum], ["For refunds", ["billing"]]);
      const broken = stepping([calls("hand_off_to_person", '{"say'), says("Done.")]);
      assert.deepEqual(await draft(broken), { recommendHuman: true });
    });

    /** A conversation whose model calls `refund` once, and then replies. `read` gives the result that the model read. */
    function refunding(t, refund, settings, config) {
      const model = stepping([calls("refund", '{"pounds":"5"}'), says("Refunded.")]);
      const drafting = adapter.createDraftingModel({ model, tools: { refund: tool(refund) }, ...settings });
      const conversation = openConversation(t, { conversationId: "ada", model: drafting, onError() {}, ...config });
      const read = () => model.doGenerateCalls[1].prompt.at(-1).content[0].output.value;
      return { conversation, model, read };
    }
    async function confirmation(conversation) {
      const view = await until(conversation, ({ mode, confirmations }) => confirmations[0] || mode === "ai_ready");
      assert.equal(view.confirmations.length, 1);
      return view.confirmations[0];
    }
    const inPence = z.object({ pounds: z.string() }).transform(({ pounds }) => ({ pence: pounds * 100 }));

    test("a second message does not run a tool again, and the next draft reads its result", async (t) => {
      const finishes = [];
      const execute = () => new Promise((finish) => finishes.push(finish));
      const { conversation, model } = refunding(t, { execute });
      conversation.send("Refund it");
      while (finishes.length === 0) await new Promise(setImmediate);
      const asked = ask(conversation, "thanks");
      finishes[0]("Receipt 1");
      assert.deepEqual([(await asked).mode, finishes.length], ["ai_ready", 1]);
      assert.match(JSON.stringify(model.doGenerateCalls[1].prompt), /Receipt 1/);
    });

    test("a call that needs approval waits for the user, and runs with what its schema gives", async (t) => {
      const runs = [];
      const refund = { inputSchema: inPence, needsApproval: ({ pence }) => pence > 100, execute: (x) => runs.push(x) };
      const { conversation } = refunding(t, refund);
      const asked = ask(conversation);
      const { callId } = await confirmation(conversation);
      assert.deepEqual(runs, []);
      conversation.confirmTool(callId);
      assert.deepEqual([(await asked).mode, runs], ["ai_ready", [{ pence: 500 }]]);
    });

    test("a call that nobody approves, or that has no execute, hands off and does not run", async (t) => {
      let runs = 0;
      for (const [refund, reason] of [
        [{ needsApproval: true, execute: () => ++runs }, "tool_unconfirmed"],
        [{}, "model_recommended"],
      ]) {
        const { conversation } = refunding(t, refund, {}, { options: { confirmMs: 1 } });
        assert.deepEqual([(await ask(conversation)).handoffReason, runs], [reason, 0]);
      }
    });

    test("a call that the schema refuses, or that the settings hide or deny, does not run", async (t) => {
      let runs = 0;
      for (const [refund, settings, result] of [
        [{ inputSchema: z.object({ order: z.number() }) }, {}, /not valid.*order/s],
        [{}, { activeTools: [] }, /no such tool/],
        [{}, { prepareStep: () => ({ activeTools: ["hand_off_to_person"] }) }, /no such tool/],
        [{}, { toolApproval: { refund: () => ({ type: "denied", reason: "Too late" }) } }, /Too late/],
        [{}, { toolApproval: () => "denied" }, /not allowed/],
      ]) {
        const { conversation, model, read } = refunding(t, { ...refund, execute: () => ++runs }, settings);
        assert.deepEqual([(await ask(conversation)).mode, runs], ["ai_ready", 0]);
        assert.match(read(), result);
        assert.equal(model.doGenerateCalls[0].tools.at(-1).name, "hand_off_to_person");
      }
    });

    test("the setting toolApproval can ask for the user", async (t) => {
      const { conversation } = refunding(t, { execute() {} }, { toolApproval: { refund: "user-approval" } });
      conversation.send("Refund it");
      assert.equal((await confirmation(conversation)).name, "refund");
    });

    test("the model reads a result as the SDK would give it", async (t) => {
      const toModelOutput = (given) => ({ type: "text", value: (major > 5 ? given.output : given).receipt });
      async function* progress() {
        yield* ["Working", { done: true }];
      }
      for (const [refund, result] of [
        [{ execute: () => ({ receipt: "R1", card: "SECRET" }), toModelOutput }, "R1"],
        [{ execute: progress }, '{"done":true}'],
        [{ execute: () => Promise.reject(new Error("Closed")) }, "The call failed: Closed"],
        [
          { execute: (_, { experimental_context, messages }) => `${experimental_context} ${messages[0].role}` },
          "shop user",
        ],
      ]) {
        const { conversation, read } = refunding(t, refund, { experimental_context: "shop" });
        await ask(conversation);
        assert.equal(read(), result);
      }
    });

    test("stopWhen ends a model that never stops calling", async (t) => {
      const looping = stepping([calls("track", "{}")]);
      const tools = { track: tool({ execute: () => "Here" }) };
      const model = adapter.createDraftingModel({ model: looping, tools, stopWhen: ai.stepCountIs(2) });
      const { handoffReason } = await ask(openConversation(t, { conversationId: "ada", model, onError() {} }));
      assert.deepEqual([handoffReason, looping.doGenerateCalls.length], ["model_failed", 2]);
    });

    test("fails on a draft that is cut, empty or refused", async () => {
      for (const reason of ["length", "error", "content-filter", "other"]) {
        await assert.rejects(draft(stepping([says("SECRET", reason)])), failsWith(/cut the draft short/));
      }
      await assert.rejects(draft(stepping([says(" ")])), /gave no draft/);
      await assert.rejects(draft(languageModel({ doGenerate: () => Promise.reject(apiError()) })), failsWith(/401/));
    });

    test("a picture goes to the model as its URL, and this process fetches nothing", async (t) => {
      const files = await serve(t);
      const attachments = [
        { url: `${files.baseUrl}/box.png`, mediaType: "image/png" },
        { url: `${files.baseUrl}/bill.pdf`, mediaType: "application/pdf", name: "Bill" },
      ];
      const context = [{ ...QUESTION[0], attachments }];
      const fetching = { "image/*": [/^http:/] };
      for (const [supportedUrls, config, count] of [
        [fetching, {}, 1],
        [{}, {}, 0],
        [fetching, { pictures: false }, 0],
      ]) {
        const model = stepping([says("I see.")], { supportedUrls });
        await draft(model, config, { context });
        const [words, ...pictures] = model.doGenerateCalls[0].prompt[0].content;
        assert.match(words.text, /parcel\?\n.*box\.png.*\n.*bill\.pdf.*"Bill"/);
        assert.deepEqual(
          pictures.map(({ data }) => `${data.url ?? data}`),
          [attachments[0].url].slice(0, count),
        );
      }
      assert.deepEqual(files.requests, []);
    });

    test("nor does it fetch a URL that the app's own step adds", async (t) => {
      const files = await serve(t);
      const file = { type: "file", data: new URL(`${files.baseUrl}/bill.pdf`), mediaType: "application/pdf" };
      const model = stepping([says("I see.")]);
      await draft(model, { prepareStep: () => ({ messages: [{ role: "user", content: [file] }] }) });
      assert.deepEqual([model.doGenerateCalls.length, files.requests], [1, []]);
    });
  });

  describe(`ai ${major}: speech`, () => {
    const answer = { warnings: [], response: { timestamp: new Date(), modelId: "mock" } };
    const utterance = { samples: new Float32Array(160), sampleRate: 16_000, signal };

    test("synthesizes a file, and transcribes a WAV that may hold no words", async (t) => {
      const [asked, audio] = [[], Uint8Array.of(1, 2, 3)];
      const warned = t.mock.method(process, "emitWarning");
      const giving = (fields) => ({ doGenerate: async (options) => asked.push(options) && { ...answer, ...fields } });
      const synthesize = adapter.createSynthesizer({ model: speechModel(giving({ audio })), voice: "ada" });
      assert.deepEqual(await synthesize({ text: "Hello.", signal }), { file: audio });
      for (const text of ["Hello", ""]) {
        const transcribe = adapter.createTranscriber({ model: transcriptionModel(giving({ text, segments: [] })) });
        assert.equal(await transcribe(utterance), text);
      }
      assert.deepEqual([asked[0].text, asked[0].voice, asked[1].mediaType], ["Hello.", "ada", "audio/wav"]);
      assert.equal(warned.mock.callCount(), 0);
    });

    test("errors hold no text", async () => {
      const failing = { doGenerate: () => Promise.reject(apiError()) };
      const synthesize = adapter.createSynthesizer({ model: speechModel(failing) });
      await assert.rejects(synthesize({ text: "SECRET", signal }), failsWith(/401/));
      await assert.rejects(
        adapter.createTranscriber({ model: transcriptionModel(failing) })(utterance),
        failsWith(/401/),
      );
    });

    test("an abort reaches the provider of a draft, a synthesis and a transcription", async () => {
      for (const start of [
        (fields, signal) => draft(languageModel(fields), {}, { signal }),
        (fields, signal) => adapter.createSynthesizer({ model: speechModel(fields) })({ text: "Hello.", signal }),
        (fields, signal) => adapter.createTranscriber({ model: transcriptionModel(fields) })({ ...utterance, signal }),
      ]) {
        const controller = new AbortController();
        let hasReached;
        async function doGenerate({ abortSignal }) {
          controller.abort();
          hasReached = abortSignal.aborted;
          throw new Error("SECRET");
        }
        await assert.rejects(start({ doGenerate }, controller.signal), { name: "AbortError" });
        assert.equal(hasReached, true);
      }
    });
  });

  test(`ai ${major}: a bad config names its field`, () => {
    const model = streaming();
    for (const [create, config, field] of [
      ["createVoiceModel", undefined, "config"],
      ["createVoiceModel", model, "model"],
      ["createVoiceModel", { model, tools: { pay: tool({ execute() {} }) } }, "tools"],
      ["createVoiceModel", { model, streamRetries: 0 }, "streamRetries"],
      ["createVoiceModel", { model, prompt: "Hello" }, "prompt"],
      ["createDraftingModel", { model, experimental_download() {} }, "experimental_download"],
      ["createDraftingModel", { model, queues: [1] }, "queues"],
      ["createSynthesizer", { model: speechModel(), outputFormat: "pcm" }, "outputFormat"],
      ["createTranscriber", {}, "model"],
    ]) {
      assert.throws(() => adapter[create](config), { code: "invalid_options", field });
    }
  });
}

describe("a real provider package, against a scripted server", async () => {
  const { adapter } = await loadAiSdk(7);
  const modelAt = ({ baseUrl }) => ({ model: createOpenAICompatible({ name: "scripted", baseURL: baseUrl })("small") });

  test("a finish reason that the package does not know is judged by its own name", async (t) => {
    const reply = (reason) => sse(chunk({ content: HALF }), chunk({}, reason), "[DONE]");
    const cut = completion({ content: HALF }, "insufficient_system_resource");
    const config = modelAt(await serve(t, reply("eos"), reply("abort"), cut));
    assert.deepEqual(await piecesOf(adapter.createVoiceModel(config)), [HALF]);
    await assert.rejects(piecesOf(adapter.createVoiceModel(config)), /\(abort\)/);
    await assert.rejects(adapter.createDraftingModel(config).draft({ context: QUESTION, signal }), /insufficient/);
  });

  test("a reader that stops, and an error in mid-stream, both close the connection", async (t) => {
    const closings = [];
    const hanging =
      (...events) =>
      (response) => {
        closings.push(once(response, "close"));
        response.write(sse(chunk({ content: "One" }), ...events));
      };
    const server = await serve(t, hanging(), hanging({ error: { message: "SECRET", code: 502 } }));
    const model = adapter.createVoiceModel(modelAt(server));
    for await (const _ of model.complete({ requestId: "r1", messages: [], tools: [], signal })) break;
    await assert.rejects(piecesOf(model), failsWith(/502/));
    await Promise.all(closings);
  });
});

test("the ids of OpenAI's items go back with a call, but not that of a text which was only partly heard", async (t) => {
  const items = [
    { type: "reasoning", id: "rs_1" },
    { type: "message", id: "msg_1" },
    { type: "function_call", id: "fc_1", call_id: "call_1", name: "find", arguments: "{}", status: "completed" },
  ];
  const text = { type: "response.output_text.delta", item_id: "msg_1", delta: "One moment." };
  const events = items.flatMap((item, output_index) => [
    { type: "response.output_item.added", output_index, item },
    ...(item.type === "message" ? [text] : []),
    { type: "response.output_item.done", output_index, item },
  ]);
  const completed = { type: "response.completed", response: { usage: { input_tokens: 1, output_tokens: 1 } } };
  const { baseUrl: baseURL, requests } = await serve(t, sse(...events, completed), sse(completed), sse(completed));
  const { adapter } = await loadAiSdk(6);
  const model = adapter.createVoiceModel({ model: createOpenAI({ baseURL, apiKey: "none" }).responses("gpt-5") });
  const tools = [{ name: "find" }];
  const [, { callId }] = await piecesOf(model, { tools });

  async function sentAfter(content) {
    const called = {
      role: "assistant",
      content,
      tool_calls: [{ id: callId, function: { name: "find", arguments: "{}" } }],
    };
    await piecesOf(model, { tools, messages: [called, { role: "tool", tool_call_id: callId, content: "here" }] });
    return JSON.stringify(requests.at(-1).body.input);
  }
  assert.match(await sentAfter("One moment."), /rs_1.*msg_1.*call_1/);
  assert.doesNotMatch(await sentAfter("One…"), /msg_1|moment/);
});
