// The model adapters against llama.cpp's server. The AI SDK reaches it through `@ai-sdk/openai-compatible`.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import * as compatible from "floorkeeper/adapters/openai-compatible";
import { createVoiceSession } from "floorkeeper/voice";
import { ensureProviders } from "../../scripts/lib/tools.mjs";
import { startModelServer } from "../../scripts/services/llama.mjs";
import { ask, openConversation, until } from "../adapters/support/dm.mjs";
import { converse } from "../adapters/support/voice.mjs";

ensureProviders();
const { createOpenAICompatible, loadAiSdk } = await import("../adapters/providers/ai-sdk.mjs");
const { createDraftingModel, createVoiceModel } = (await loadAiSdk(7)).adapter;
const server = await startModelServer();
after(server.stop);

const modelWith = (settings) =>
  createOpenAICompatible({ name: "llama", baseURL: server.baseUrl, apiKey: server.apiKey, ...settings })("local");

function openSession(t, settings, config) {
  const model = createVoiceModel({ model: modelWith(), temperature: 0, ...settings });
  const session = createVoiceSession({ model, options: { modelMs: 120_000 }, ...config });
  t.after(session.close);
  return session;
}

test("after an interruption, the next prompt holds only the words that were heard", async (t) => {
  let heard;
  async function play({ text, onProgress }) {
    if (heard) return;
    heard = /^\S+ \S+ \S+/.exec(text)[0];
    onProgress(heard.length);
    session.interrupt();
  }
  const session = openSession(t, { maxOutputTokens: 80 }, { speech: { play } });
  await converse(session, "What should I see in Lisbon?");
  assert.equal(await converse(session, "And what should I eat there?"), "idle");
  const prompt = await server.lastPrompt();
  t.diagnostic(`heard: ${heard}\nthe server's prompt: ${JSON.stringify(prompt)}`);
  assert.ok(prompt.includes(`assistant\n${heard}…<|im_end|>`));
});

test("a wrong key fails the turn by its status", async (t) => {
  const errors = [];
  const session = openSession(t, { model: modelWith({ apiKey: "wrong" }) }, { onError: (error) => errors.push(error) });
  assert.equal(await converse(session, "Hello"), "model_error");
  assert.match(errors[0].message, /401/);
});

test("a DM gets a whole draft, and one that the token limit cut is never sent", async (t) => {
  for (const [maxOutputTokens, outcome, replies] of [
    [400, "ai_ready", 1],
    [3, "model_failed", 0],
  ]) {
    const settings = { temperature: 0, maxOutputTokens, instructions: "Answer in one sentence.", handOffWhen: false };
    const model = createDraftingModel({ model: modelWith(), ...settings });
    const config = { conversationId: "ada", model, options: { modelMs: 120_000 }, onError() {} };
    const { mode, handoffReason, messages } = await ask(openConversation(t, config));
    const sent = messages.filter(({ author }) => author === "ai");
    t.diagnostic(`sent: ${JSON.stringify(sent.map(({ text }) => text))}`);
    assert.deepEqual([handoffReason ?? mode, sent.length], [outcome, replies]);
  }
});

const DRAFTING = {
  "the AI SDK": () => createDraftingModel({ model: modelWith(), handOffWhen: false }),
  "the OpenAI-compatible adapter": () =>
    compatible.createDraftingModel({ baseUrl: server.baseUrl, apiKey: server.apiKey, handOffWhen: false }),
};

for (const [name, createModel] of Object.entries(DRAFTING)) {
  test(`through ${name}, a DM's reply grows, and after a cut the model reads only what was shown`, async (t) => {
    const config = { model: createModel(), moderation: "none", stream: true, options: { modelMs: 120_000 } };
    const conversation = openConversation(t, { conversationId: "ada", onError() {}, ...config });
    const reply = () => conversation.getView().messages.find(({ author }) => author === "ai");
    const shown = new Set();
    conversation.send("What should I see in Lisbon?");
    await until(conversation, () => reply()?.delivery === "writing" && shown.add(reply().text).size >= 3);
    conversation.cancelReply();
    const { text, cut } = reply();
    assert.ok(cut && [...shown].every((part) => text.startsWith(part)));

    conversation.send("And what should I eat there?");
    await until(conversation, ({ messages }) => messages.filter(({ author }) => author === "ai").length === 2);
    const prompt = await server.lastPrompt();
    conversation.cancelReply();
    t.diagnostic(`shown: ${JSON.stringify([...shown])}\nthe server's prompt: ${JSON.stringify(prompt)}`);
    assert.ok(prompt.includes(`assistant\n${text}\n[This reply was cut off`));
  });
}
