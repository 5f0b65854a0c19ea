import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { describe, test } from "node:test";
import { createDraftingModel, createModeration, createVoiceModel } from "floorkeeper/adapters/openai-compatible";
import { launchChromium } from "../support/browser.mjs";
import { serveBundle } from "../support/bundled-page.mjs";
import { chunk, completion, serve, sse } from "./support/chat-server.mjs";
import { hurry } from "./support/time.mjs";
import { converse, openSession, piecesOf } from "./support/voice.mjs";

const { signal } = new AbortController();
const SPEECH = { play: async () => {} };
const call = (fields) => chunk({ tool_calls: [fields] });
const CALLED = [
  { role: "assistant", content: null, tool_calls: [{ id: "a", function: { name: "find", arguments: "{}" } }] },
  { role: "tool", tool_call_id: "a", content: "here" },
];

async function streamed(t, ...events) {
  const { baseUrl } = await serve(t, sse(...events));
  return piecesOf(createVoiceModel({ baseUrl }));
}

/** DeepSeek's rule for a request with tools. */
function wantReasoning({ tools, messages }) {
  const lacksIt = messages.some(
    ({ role, reasoning_content }) => role === "assistant" && reasoning_content === undefined,
  );
  return tools && lacksIt && "The reasoning_content in the thinking mode must be passed back to the API.";
}

describe("the voice model", () => {
  test("sends the context, the key, the request id and the app's own fields", async (t) => {
    const { baseUrl, requests } = await serve(t, sse(chunk({ content: "Hi" }, "stop"), "[DONE]"));
    const model = createVoiceModel({
      baseUrl: `${baseUrl}/?api-version=1`,
      model: "small",
      apiKey: "key\r\n",
      headers: async () => ({ "X-App": "1" }),
      body: { temperature: 0, stream: false },
    });
    const messages = [{ role: "user", content: "Hello" }];
    assert.deepEqual(await piecesOf(model, { messages }), ["Hi"]);
    const [{ url, headers, body }] = requests;
    assert.equal(url, "/v1/chat/completions?api-version=1");
    assert.deepEqual(
      [headers.authorization, headers["x-client-request-id"], headers["x-app"]],
      ["Bearer key", "r1", "1"],
    );
    assert.deepEqual(body, { model: "small", temperature: 0, messages, stream: true });
  });

  test("gives a piece before the stream ends, and an abort closes the connection", async (t) => {
    let closed;
    const { baseUrl } = await serve(t, (response) => {
      closed = once(response, "close");
      response.write(sse(chunk({ content: "One" })));
    });
    const controller = new AbortController();
    const stream = createVoiceModel({ baseUrl }).complete({ messages: [], tools: [], signal: controller.signal });
    assert.equal((await stream.next()).value, "One");
    controller.abort();
    await assert.rejects(stream.next(), { name: "AbortError" });
    await closed;
  });

  test("skips chunks with no choices, and ends on an empty delta", async (t) => {
    const azure = { choices: [], prompt_filter_results: [] };
    const usage = { choices: [], usage: { total_tokens: 3 } };
    const role = chunk({ role: "assistant", content: "" });
    assert.deepEqual(await streamed(t, azure, role, chunk({ content: "Hi" }), chunk({}, "stop"), usage), ["Hi"]);
  });

  test("reads a stream cut at every byte, with a BOM, CRLF and comments", async () => {
    const text = `\uFEFF${sse(chunk({ content: "né 😀" }))}: ping\n\n${sse(chunk({}, "stop"), "[DONE]")}`;
    const bytes = [...Buffer.from(text.replaceAll("\n", "\r\n"))].map((byte) => Uint8Array.of(byte));
    const fetch = async () => new Response(ReadableStream.from(bytes));
    assert.deepEqual(await piecesOf(createVoiceModel({ baseUrl: "/v1", fetch })), ["né 😀"]);
  });

  test("works where fetch does not stream and there is no TextDecoder, as in React Native", async (t) => {
    t.mock.method(globalThis, "TextDecoder", () => assert.fail("Hermes has none"));
    const whole = sse(chunk({ content: "A" }), chunk({ content: "B" }, "stop"), "[DONE]");
    const fetch = async () => ({ ok: true, status: 200, text: async () => whole });
    assert.deepEqual(await piecesOf(createVoiceModel({ baseUrl: "/v1", fetch })), ["A", "B"]);
  });

  test("speaks a refusal, and a reply that reached the token limit", async (t) => {
    assert.deepEqual(await streamed(t, chunk({ refusal: "No." }, "stop")), ["No."]);
    assert.deepEqual(await streamed(t, chunk({ content: "So" }, "length")), ["So"]);
  });

  const a = { callId: "a", name: "find", arguments: '{"n":1}' };
  const b = { callId: "b", name: "book", arguments: "{}" };
  const head = ({ callId, name }, index) => call({ index, id: callId, function: { name } });
  const rest = (text, index) => call({ index, function: { arguments: text } });
  const callStreams = {
    "interleaved by index": [head(a, 0), head(b, 1), rest('{"n"', 0), rest("{}", 1), rest(":1}", 0)],
    "with no index": [head(a), rest('{"n"'), rest(":1}"), head(b)],
    "that all have index 0": [head(a, 0), rest('{"n":1}', 0), head(b, 0), rest("{}", 0)],
    "that repeat their id and name": [head(a, 0), head(a, 0), rest('{"n":1}', 0), head(b, 1)],
  };
  for (const [name, events] of Object.entries(callStreams)) {
    test(`joins tool calls ${name}, also when they finish with "stop"`, async (t) => {
      for (const finish of ["tool_calls", "stop"]) {
        assert.deepEqual(await streamed(t, ...events, chunk({}, finish)), [a, b]);
      }
    });
  }

  test("names tool calls that have no id", async (t) => {
    const nameless = call({ id: "", function: { name: "find", arguments: "{}" } });
    const pieces = await streamed(t, nameless, nameless, chunk({}, "stop"));
    // Mistral takes no other form.
    for (const { callId } of pieces) assert.match(callId, /^[a-z\d]{9}$/);
    assert.notEqual(pieces[0].callId, pieces[1].callId);
  });

  test("sends a tool call's unknown fields back within its turn, also when the server reuses its id", async (t) => {
    const signed = (signature) => ({ extra_content: { google: { thought_signature: signature } } });
    const round = (signature) => [
      sse(head(a), call(signed(signature)), chunk({}, "stop")),
      sse(chunk({ content: "Found." }, "stop")),
    ];
    const { baseUrl, requests } = await serve(t, ...round("first"), ...round("second"));
    const finding = { find: { description: "Finds", readOnly: true, run: () => "here" } };
    const { session } = openSession(t, { model: createVoiceModel({ baseUrl }), speech: SPEECH, tools: finding });
    for (const text of ["Find it", "And again"]) await converse(session, text);
    const { tools, messages } = requests[3].body;
    assert.deepEqual(tools, [{ type: "function", function: { name: "find", description: "Finds" } }]);
    const signatures = messages.flatMap(({ tool_calls = [] }) => tool_calls).map((sent) => sent.extra_content);
    assert.deepEqual(signatures, [undefined, signed("second").extra_content]);
  });

  test("gives Gemini its stand-in for a signature that was lost, once it asks", async (t) => {
    const server = await serve(t, sse(chunk({ content: "Found." }, "stop")));
    server.refuse = ({ messages }) =>
      !messages[1].tool_calls[0].extra_content && "Function call is missing a thought_signature in functionCall parts.";
    assert.deepEqual(await piecesOf(createVoiceModel({ baseUrl: server.baseUrl }), { messages: CALLED }), ["Found."]);
  });

  test("asks again without signed reasoning that the server no longer takes", async (t) => {
    const signed = chunk({ reasoning_details: [{ type: "reasoning.text", text: "Hm", signature: "signed" }] });
    const server = await serve(t, sse(signed, head(a), chunk({}, "stop")), sse(chunk({ content: "Found." }, "stop")));
    server.refuse = ({ messages }) => messages[1]?.reasoning_details && "Invalid `signature` in `thinking` block.";
    const model = createVoiceModel({ baseUrl: server.baseUrl });
    await piecesOf(model);
    assert.deepEqual([await piecesOf(model, { messages: CALLED }), server.requests.length], [["Found."], 3]);
  });

  test("holds a stream back once a reply has begun inside its reasoning, until one does not", async (t) => {
    const replies = [
      ["Hm", "</think>", "One"],
      ["secret", "</think>", "Two"],
      ["Thr", "ee"],
      ["Fo", "ur"],
    ];
    const streams = replies.map((pieces) => sse(...pieces.map((content) => chunk({ content })), chunk({}, "stop")));
    const model = createVoiceModel({ baseUrl: (await serve(t, ...streams)).baseUrl });
    await piecesOf(model);
    for (const pieces of [["Two"], ["Three"], ["Fo", "ur"]]) assert.deepEqual(await piecesOf(model), pieces);
  });

  test("takes a whole reply from a proxy that does not stream", async () => {
    const fetch = async () => Response.json(completion({ content: "Hi" }));
    assert.deepEqual(await piecesOf(createVoiceModel({ baseUrl: "/v1", fetch })), ["Hi"]);
  });

  test("sends the reasoning back with its call, and fills it in once a server asks for it on every reply", async (t) => {
    const thought = (reasoning_content) => chunk({ content: null, reasoning_content });
    const found = sse(chunk({ content: "Found." }, "stop"));
    const calling = sse(thought("I need "), thought("the tool."), head(a, 0), chunk({}, "tool_calls"));
    const server = Object.assign(await serve(t, calling, found, found, found, found), { refuse: wantReasoning });
    const open = (config) => {
      const tools = { find: { readOnly: true, run: () => "here" } };
      return openSession(t, { model: createVoiceModel({ baseUrl: server.baseUrl }), speech: SPEECH, tools, ...config });
    };
    const { session } = open();
    for (const text of ["Find it", "Hello?", "Still there?"]) assert.equal(await converse(session, text), "idle");
    const sent = server.requests.map(({ body }) => body.messages.filter(({ role }) => role === "assistant"));
    assert.deepEqual(
      sent.map((replies) => replies.map(({ reasoning_content }) => reasoning_content)),
      [[], ["I need the tool."], [undefined, undefined], [" ", " "], [" ", " ", " "]],
    );
    const reloaded = open({ from: session.snapshot() });
    assert.equal(await converse(reloaded.session, "And now?"), "idle");
  });

  test("joins OpenRouter's reasoning blocks, whose signature comes last", async (t) => {
    const text = { type: "reasoning.text", index: 0 };
    const encrypted = { type: "reasoning.encrypted", index: 1, data: "opaque" };
    const blocks = [
      { ...text, text: "I need " },
      { ...text, text: "it." },
      { ...text, signature: "signed" },
      encrypted,
    ];
    const events = blocks.map((block) => chunk({ reasoning_details: [block] }));
    const { baseUrl, requests } = await serve(t, sse(...events, head(a, 0), chunk({}, "stop")), sse(chunk({}, "stop")));
    const model = createVoiceModel({ baseUrl });
    await piecesOf(model);
    await piecesOf(model, { messages: CALLED });
    assert.deepEqual(requests[1].body.messages[1].reasoning_details, [
      { ...text, text: "I need it.", signature: "signed" },
      encrypted,
    ]);
  });

  test("reasoning in any form and a call's arguments are signs of life", async (t) => {
    const deltas = [
      { content: "", reasoning: "secret" },
      { reasoning_content: "secret" },
      { reasoning_text: "secret" },
      { content: [{ type: "thinking", thinking: [{ type: "text", text: "secret" }] }] },
      { content: "<think>secret</think>" },
      { tool_calls: [{ id: "a", function: { name: "find", arguments: { n: 1 } } }] },
    ];
    const events = [...deltas, { content: [{ type: "text", text: "Four." }] }].map((delta) => chunk(delta));
    const { baseUrl } = await serve(t, sse(...events, chunk({ content: "" }, "stop")));
    let signs = 0;
    assert.deepEqual(await piecesOf(createVoiceModel({ baseUrl }), { onActivity: () => signs++ }), ["Four.", a]);
    // The last chunk counts too.
    assert.equal(signs, deltas.length + 1);
  });

  test("drops what stands between think tags, wherever the stream is cut", async () => {
    const whole = "<think>\nA secret < b </t\n</think>\n\nIf a <t or <b>, <thought>secret</thought>say so <";
    for (let size = 1; size <= whole.length; size++) {
      const events = whole.match(new RegExp(`[^]{1,${size}}`, "g")).map((content) => chunk({ content }));
      const fetch = async () => new Response(sse(...events, chunk({}, "stop")));
      assert.equal((await piecesOf(createVoiceModel({ baseUrl: "/v1", fetch }))).join(""), "If a <t or <b>, say so <");
    }
  });

  test("knows other servers' words for a whole reply", async (t) => {
    for (const reason of ["eos", "eos_token", "stop_sequence", "end_turn", "STOP"]) {
      assert.deepEqual(await streamed(t, chunk({ content: "Hi" }, reason)), ["Hi"]);
    }
  });

  test("gives a greeting a message to answer", async (t) => {
    const { baseUrl, requests } = await serve(t, sse(chunk({ content: "Hi" }, "stop")));
    await piecesOf(createVoiceModel({ baseUrl }), { messages: [{ role: "system", content: "Greet them." }] });
    assert.deepEqual(
      requests[0].body.messages.map(({ role }) => role),
      ["system", "user"],
    );
  });

  test("sends the app's own tools too, and no setting for tools without any", async (t) => {
    const { baseUrl, requests } = await serve(t, ...Array(2).fill(sse(chunk({ content: "Hi" }, "stop"))));
    const [search, find] = [{ type: "browser_search" }, { type: "function", function: { name: "find" } }];
    await piecesOf(createVoiceModel({ baseUrl, body: { tools: [search, find] } }), { tools: [find.function] });
    await piecesOf(createVoiceModel({ baseUrl, body: { tool_choice: "auto", parallel_tool_calls: false } }));
    assert.deepEqual(
      [requests[0].body.tools, Object.keys(requests[1].body)],
      [
        [search, find],
        ["messages", "stream"],
      ],
    );
  });

  test("a page in Chromium reaches a server whose CORS list lacks the request id's header", async (t) => {
    const url = await serveBundle(t, new URL("openai-compatible.page.mjs", import.meta.url));
    const browser = await launchChromium();
    t.after(() => browser.close());
    const page = await browser.newPage();
    await page.goto(url);
    const OLLAMA = "Authorization, Content-Type";
    for (const [allowed, ids] of [
      [OLLAMA, [undefined, undefined]],
      [`${OLLAMA}, X-Client-Request-Id`, ["r1", "r2"]],
    ]) {
      const seen = [];
      const server = createServer(({ method, headers }, response) => {
        if (method === "POST") seen.push(headers["x-client-request-id"]);
        response.writeHead(200, { "access-control-allow-origin": "*", "access-control-allow-headers": allowed });
        response.end(sse(chunk({ content: "Hi" }, "stop")));
      });
      await once(server.listen(0, "127.0.0.1"), "listening");
      t.after(() => server.close().closeAllConnections());
      const replies = await page.evaluate((base) => askTwice(base), `http://127.0.0.1:${server.address().port}/v1`);
      assert.deepEqual([replies, seen], [["Hi", "Hi"], ids]);
    }
  });

  const secret = chunk({ content: "secret" });
  const failures = {
    "ends with no finish reason": [[secret, "[DONE]"], /no finish reason/],
    "breaks off": [[secret], /no finish reason/],
    "holds an error": [
      [secret, { error: { message: "secret", type: "server_error" } }],
      /reported an error \(server_error\)/,
    ],
    "holds broken JSON": [['{"secret'], /not JSON/],
    "is filtered": [[secret, chunk({}, "content_filter")], /content_filter/],
    "runs out of DeepSeek's capacity": [[secret, chunk({}, "insufficient_system_resource")], /insufficient_system/],
    "vLLM aborts": [[head(a, 0), chunk({}, "abort")], /abort/],
    "holds OpenRouter's error": [[secret, { choices: [{ error: { code: 502, message: "secret" } }] }], /\(502\)/],
    "runs out of tokens while it reasons": [[chunk({ reasoning: "secret" }, "length")], /length/],
    "never closes its think tag": [[chunk({ content: "<think>secret" }, "stop")], /inside the reasoning/],
    "cuts a tool call short": [[head(a, 0), rest('{"secret', 0), chunk({}, "length")], /length/],
  };
  for (const [name, [events, message]] of Object.entries(failures)) {
    test(`fails, quoting no text, on a stream that ${name}`, async (t) => {
      await assert.rejects(
        streamed(t, ...events),
        (error) => message.test(error.message) && !/secret/.test(error.stack),
      );
    });
  }

  test("names an HTTP error by its status and code", async (t) => {
    const error = { message: "secret", code: "no_such_tool" };
    const { baseUrl } = await serve(t, (response) => response.writeHead(400).end(JSON.stringify({ error })));
    await assert.rejects(piecesOf(createVoiceModel({ baseUrl })), {
      message: "The model server answered chat/completions with 400 (no_such_tool)",
    });
  });
});

describe("drafting", () => {
  async function draft(t, answer, config, context = []) {
    const { baseUrl, requests } = await serve(t, answer);
    const result = await createDraftingModel({ baseUrl, ...config }).draft({ context, signal });
    return { result, body: requests[0].body };
  }

  test("gives each author a role, and labels a translation", async (t) => {
    const context = [
      { author: "user", text: "Hello", translatedTo: "en" },
      { author: "ai", text: "Hi" },
      { author: "user", text: "Open?" },
    ];
    const { result, body } = await draft(t, completion({ content: "Yes" }), { system: "Be brief" }, context);
    assert.deepEqual(result, { text: "Yes" });
    assert.deepEqual(body.messages, [
      { role: "system", content: "Be brief" },
      { role: "user", content: "[Machine translation into en]\nHello" },
      { role: "assistant", content: "Hi" },
      { role: "user", content: "Open?" },
    ]);
  });

  test("recommends a person when the model calls the tool or refuses", async (t) => {
    const calling = completion({ content: "One moment", tool_calls: [{ function: { name: "hand_off_to_person" } }] });
    const { result, body } = await draft(t, calling, { handOffWhen: "For refunds" });
    assert.deepEqual(result, { recommendHuman: true });
    const { name, description } = body.tools[0].function;
    assert.deepEqual([name, description], ["hand_off_to_person", "For refunds"]);
    assert.deepEqual((await draft(t, completion({ content: null, refusal: "No" }))).result, { recommendHuman: true });
  });

  test("hands off with the model's last line, summary and queue, but not to a queue that it made up", async (t) => {
    const words = { say: "I'll get a colleague.", summary: "Wants a refund" };
    for (const [written, result] of [
      [
        JSON.stringify({ ...words, queue: "billing" }),
        { recommendHuman: true, handOff: { ...words, queue: "billing" } },
      ],
      [JSON.stringify({ ...words, queue: "managers" }), { recommendHuman: true, handOff: words }],
      ['{"say":" ","summary":7}', { recommendHuman: true }],
      ['{"say":"I will', { recommendHuman: true }],
    ]) {
      const answer = completion({ tool_calls: [{ function: { name: "hand_off_to_person", arguments: written } }] });
      assert.deepEqual((await draft(t, answer, { queues: ["billing"] })).result, result);
    }
  });

  test("describes attachments and metadata, and shows the model the user's pictures", async (t) => {
    const picture = { url: "https://files.example/box.png", mediaType: "image/png" };
    const others = [{ url: "mxc://example/1", mediaType: "image/png", name: "a\nb" }];
    const context = [
      { author: "human", text: "Like this?", attachments: [picture] },
      { author: "user", text: "No", attachments: [picture, ...others], metadata: { order: 7 } },
    ];
    const line = (attachment) => `\n[Attachment: ${JSON.stringify(attachment)}]`;
    const text = `No${line(picture)}${line(others[0])}\n[Metadata: {"order":7}]`;
    const answer = completion({ content: "I see" });
    assert.deepEqual((await draft(t, answer, {}, context)).body.messages.slice(1), [
      { role: "assistant", content: `[Written by a person on our team]\nLike this?${line(picture)}` },
      {
        role: "user",
        content: [
          { type: "text", text },
          { type: "image_url", image_url: { url: picture.url } },
        ],
      },
    ]);
    assert.equal((await draft(t, answer, { pictures: false }, context)).body.messages[2].content, text);
  });

  test("sends none of the model's reasoning", async (t) => {
    const parts = [
      { type: "thinking", thinking: [{ type: "text", text: "secret" }] },
      { type: "text", text: "Yes" },
    ];
    for (const content of ["<think>secret</think>\n\nYes", "secret\n</think>\nYes", parts]) {
      assert.deepEqual((await draft(t, completion({ content }))).result, { text: "Yes" });
    }
  });

  test("drafts a second reply on a server that wants the first one's reasoning", async (t) => {
    const { baseUrl } = Object.assign(await serve(t, completion({ content: "Yes" })), { refuse: wantReasoning });
    const context = ["user", "ai", "user"].map((author) => ({ author, text: "Hello" }));
    assert.deepEqual(await createDraftingModel({ baseUrl }).draft({ context, signal }), { text: "Yes" });
  });

  test("sends the app's own tools, and passes on a call without the words ahead of it", async (t) => {
    const config = { body: { tools: [{ type: "function", function: { name: "track" } }] } };
    const { body } = await draft(t, completion({ content: "Yes" }), config);
    assert.deepEqual(
      body.tools.map((tool) => tool.function.name),
      ["track", "hand_off_to_person"],
    );
    const calling = completion({ content: "Let me check.", tool_calls: config.body.tools }, "tool_calls");
    const { text, calls } = (await draft(t, calling, config)).result;
    assert.deepEqual([text, calls[0].name], [undefined, "track"]);
  });

  test("offers no tool with handOffWhen: false", async (t) => {
    assert.equal((await draft(t, completion({ content: "Yes" }), { handOffWhen: false })).body.tools, undefined);
  });

  test("fails on a draft that is cut short or missing", async (t) => {
    await assert.rejects(draft(t, completion({ content: "You may" }, "length")), /cut the draft short \(length\)/);
    await assert.rejects(draft(t, completion({ content: "" }, "content_filter")), /content_filter/);
    for (const reason of ["error", "insufficient_system_resource", "abort"]) {
      await assert.rejects(draft(t, completion({ content: "You may" }, reason)), new RegExp(reason));
    }
    await assert.rejects(draft(t, { choices: [] }), /gave no draft/);
  });
});

describe("moderation", () => {
  test("blocks what is flagged and approves what is not", async (t) => {
    const { baseUrl, requests } = await serve(t, { results: [{ flagged: true }] }, { results: [{ flagged: false }] });
    const moderation = createModeration({ baseUrl });
    assert.deepEqual(await moderation.review("one", { signal }), { decision: "blocked" });
    assert.deepEqual(await moderation.review("two", { signal }), { decision: "approved" });
    assert.deepEqual([requests[0].url, requests[0].body], ["/v1/moderations", { input: "one" }]);
  });

  test("reviews all of a draft, with each picture in a request of its own", async () => {
    const attachments = ["a", "b"].map((name) => ({
      url: `https://files.example/${name}`,
      mediaType: "image/png",
      name,
    }));
    for (const [offending, decision] of [
      [/nothing/, "approved"],
      [/image_url.*example\/b/, "blocked"],
      [/rude/, "blocked"],
    ]) {
      async function fetch(_, { body }) {
        if (body.match(/"type":"image_url"/g)?.length > 1) return Response.json({}, { status: 400 });
        return Response.json({ results: [{ flagged: offending.test(body) }] });
      }
      const draft = { signal, attachments, metadata: { button: "rude" } };
      assert.deepEqual(await createModeration({ baseUrl: "/v1", fetch }).review("", draft), { decision });
    }
  });

  test("never approves on an error, a timeout or a malformed body", async (t) => {
    const answers = [
      () => new Response('{"results":[{"flagged":false}]}', { status: 500 }),
      () => Promise.reject(new TypeError("fetch failed")),
      ...["<html>", "null", '{"results":[]}', '{"results":[{"flagged":"false"}]}'].map(
        (body) => () => new Response(body),
      ),
    ];
    for (const fetch of answers) {
      await assert.rejects(hurry(t, () => createModeration({ baseUrl: "/v1", fetch }).review("text", { signal })));
    }
    const moderation = createModeration({ baseUrl: (await serve(t, () => {})).baseUrl });
    await assert.rejects(moderation.review("text", { signal: AbortSignal.timeout(20) }), { name: "TimeoutError" });
  });
});

test("a bad config is refused at once, by its field", () => {
  const bad = [
    [undefined, "baseUrl"],
    [{ baseUrl: "localhost/v1" }, "baseUrl"],
    [{ baseURL: "/v1" }, "baseURL"],
    [{ baseUrl: "/v1", model: 4 }, "model"],
    [{ baseUrl: "/v1", apiKey: "two\nlines" }, "apiKey"],
  ];
  for (const create of [createVoiceModel, createDraftingModel, createModeration]) {
    for (const [config, field] of bad) assert.throws(() => create(config), { code: "invalid_options", field });
  }
});
