// What the drafting adapters share, through a real conversation and a scripted `/chat/completions`.
import assert from "node:assert/strict";
import { once } from "node:events";
import { describe, test } from "node:test";
import * as compatible from "floorkeeper/adapters/openai-compatible";
import { createOpenAICompatible, loadAiSdk } from "./providers/ai-sdk.mjs";
import { chunk, completion, serve, sse } from "./support/chat-server.mjs";
import { ask, openConversation, until } from "./support/dm.mjs";

const { adapter: sdk } = await loadAiSdk(7);
const ADAPTERS = {
  "openai-compatible": compatible.createDraftingModel,
  "ai-sdk": ({ baseUrl: baseURL, ...config }) =>
    sdk.createDraftingModel({ model: createOpenAICompatible({ name: "scripted", baseURL })("small"), ...config }),
};

const call = (id, name, json = "{}", index = 0) => ({
  index,
  id,
  type: "function",
  function: { name, arguments: json },
});
const streamed = (...deltas) => sse(...deltas.map((delta) => chunk(delta)), chunk({}, "stop"), "[DONE]");
const repliesOf = ({ messages }) => messages.filter(({ author, call }) => author === "ai" && !call);
const rolesOf = ({ body }) =>
  body.messages.map(({ role, tool_calls }) => tool_calls?.map(({ id }) => id).join() ?? role);

for (const [name, createDraftingModel] of Object.entries(ADAPTERS)) {
  async function open(t, answers, config, options) {
    const { baseUrl, requests } = await serve(t, ...answers);
    const model = createDraftingModel({ baseUrl, ...options });
    const conversation = openConversation(t, { conversationId: "ada", model, onError() {}, ...config });
    return { conversation, requests, model };
  }

  describe(name, () => {
    test("shows a sentence before the answer ends, and a cut closes the request and is told to the model", async (t) => {
      let closed;
      function hanging(response) {
        closed = once(response, "close");
        response.write(sse(chunk({ content: "<think>SECRET</think>It left today. It sh" })));
      }
      const { conversation, requests } = await open(t, [hanging, streamed({ content: "Yes." })], { stream: true });
      conversation.send("Where is my parcel?");
      const writing = await until(conversation, (view) => repliesOf(view).length > 0);
      assert.deepEqual([repliesOf(writing)[0].text.trim(), requests[0].body.stream], ["It left today.", true]);
      conversation.cancelReply();
      await closed;
      await ask(conversation, "m2");
      assert.match(requests[1].body.messages[1].content, /^It left today\.\s+\[This reply was cut off/);
    });

    test("a stream that breaks keeps what was shown, is not repeated, and hands off", async (t) => {
      let breakOff;
      function breaking(response) {
        breakOff = () => response.destroy();
        response.write(sse(chunk({ content: "It left today. It sh" })));
      }
      const { conversation, requests } = await open(t, [breaking], { stream: true });
      const asked = ask(conversation);
      await until(conversation, (view) => repliesOf(view).length > 0);
      breakOff();
      const view = await asked;
      const [{ text, cut }] = repliesOf(view);
      assert.deepEqual(
        [view.handoffReason, text.trim(), cut, requests.length],
        ["model_failed", "It left today.", true, 1],
      );
    });

    test("a confirmed tool runs, and the calls go back by rounds, with their reasoning", async (t) => {
      const runs = [];
      const tools = {
        find: { readOnly: true, run: () => "Found" },
        refund: { run: (args) => runs.push(args) && "Done" },
      };
      const answers = [
        streamed({ content: "One moment." }, { tool_calls: [call("a", "find"), call("b", "find", "{}", 1)] }),
        streamed({ reasoning_content: "Hm" }, { tool_calls: [call("c", "refund", '{"order":17}')] }),
        streamed({ content: "Refunded." }),
      ];
      const { conversation, requests } = await open(t, answers, { stream: true, tools });
      const asked = ask(conversation);
      const { confirmations } = await until(conversation, (view) => view.confirmations.length > 0);
      assert.deepEqual(runs, []);
      conversation.confirmTool(confirmations[0].callId);
      const texts = repliesOf(await asked).map(({ text }) => text);
      assert.deepEqual([texts, runs], [["One moment.", "Refunded."], [{ order: 17 }]]);
      const offered = requests[0].body.tools.map((tool) => tool.function.name);
      assert.deepEqual(offered, ["find", "refund", "hand_off_to_person"]);
      assert.deepEqual(rolesOf(requests[2]), ["user", "a,b", "tool", "tool", "c", "tool"]);
      const [called, result] = requests[2].body.messages.slice(-2);
      assert.deepEqual([called.reasoning_content, result.content], ["Hm", "Done"]);
    });

    test("a handoff wins over another call in the same answer", async (t) => {
      const tool_calls = [call("a", "find"), call("b", "hand_off_to_person", '{"say":"A colleague will help."}', 1)];
      let runs = 0;
      const tools = { find: { readOnly: true, run: () => runs++ } };
      const view = await ask((await open(t, [streamed({ tool_calls })], { stream: true, tools })).conversation);
      assert.deepEqual(
        [view.handoffReason, repliesOf(view)[0].text, runs],
        ["model_recommended", "A colleague will help.", 0],
      );
    });

    test("stays silent by its tool, but not by an empty answer", async (t) => {
      const silence = { tool_calls: [call("a", "stay_silent")] };
      for (const [answer, stream, outcome, texts] of [
        [completion(silence), false, "ai_ready", []],
        [streamed(silence), true, "ai_ready", []],
        [completion({ ...silence, content: "Welcome!" }), false, "ai_ready", ["Welcome!"]],
        [streamed({ content: " " }), true, "model_failed", []],
      ]) {
        const { conversation, requests } = await open(t, [answer], { stream }, { silentWhen: "After thanks" });
        const view = await ask(conversation);
        assert.deepEqual([view.handoffReason ?? view.mode, repliesOf(view).map(({ text }) => text)], [outcome, texts]);
        assert.equal(requests[0].body.tools.at(-1).function.description, "After thanks");
      }
    });

    test("says in the one system message that a reply will be read aloud, and gives reasoning as signs of life", async (t) => {
      const answer = streamed({ reasoning_content: "SECRET" }, { content: "Yes." });
      const { model, requests } = await open(t, [answer, answer], {}, { system: "You sell books." });
      for (const spoken of [true, undefined]) {
        const context = [{ author: "user", text: "Open?" }];
        const items = [];
        const request = { context, tools: [], stream: true, spoken, signal: new AbortController().signal };
        for await (const item of model.draft(request)) items.push(item);
        assert.deepEqual([items[0], items.join("")], ["", "Yes."]);
        assert.deepEqual(rolesOf(requests.at(-1)), ["system", "user"]);
      }
      assert.match(requests[0].body.messages[0].content, /^You sell books\.\n.*read aloud/);
      assert.equal(requests[1].body.messages[0].content, "You sell books.");
    });

    test("a busy server is asked again, and the conversation stays with the AI", async (t) => {
      const busy = (response) => response.writeHead(429, { "retry-after": "0" }).end("{}");
      const view = await ask((await open(t, [busy, completion({ content: "Yes." })])).conversation);
      assert.deepEqual([view.mode, repliesOf(view)[0].text], ["ai_ready", "Yes."]);
    });
  });
}
