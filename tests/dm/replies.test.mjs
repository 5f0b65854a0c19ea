import assert from "node:assert/strict";
import { test } from "node:test";
import { createVirtualClock } from "floorkeeper/testing";
import { REPLY_MS, rig } from "./rig.mjs";

const texts = ({ context }) => context.map(({ text }) => text);

test("a consented question is drafted, reviewed and sent, and only then shown", async (t) => {
  const { ask, clock, landed, lines, view } = rig(t);
  ask();
  await clock.advance(1050);
  assert.equal(view().mode, "bot_sending");
  assert.doesNotMatch(JSON.stringify(view()), /You wrote/);
  await clock.advance(100);
  assert.deepEqual(lines(), ["ai_on", "user: Where is it?", "ai: You wrote: Where is it?"]);
  const sent = { conversationId: "dm-1", clientMessageId: "ai:dm-1:turn:m1", author: "ai", epoch: 2 };
  assert.deepEqual(landed, [{ ...sent, text: "You wrote: Where is it?", replyToMessageId: "m1" }]);
  assert.equal(clock.pendingTimers(), 0);
});

test("an opt-out in the same turn of the event loop keeps the message from the model", async (t) => {
  const { ask, clock, conversation, requests } = rig(t);
  ask();
  conversation.optOut();
  await clock.advance(REPLY_MS);
  assert.deepEqual(requests, []);
});

test("the model reads only what the latest opt-in covers", async (t) => {
  const { clock, conversation, requests, view } = rig(t);
  conversation.send("before");
  conversation.send("the question");
  conversation.optIn();
  await clock.advance(REPLY_MS);
  assert.deepEqual(texts(requests[0]), ["the question"]);
  const consented = () => view().messages.flatMap(({ text, consentedForAi }) => (consentedForAi ? text : []));
  assert.deepEqual(consented(), ["the question", "You wrote: the question"]);

  conversation.takeOver({ agentId: "ana" });
  conversation.send("my card number");
  conversation.reply({ agentId: "ana", text: "internal wording" });
  conversation.release({ agentId: "ana" });
  assert.deepEqual(consented(), []);
  conversation.optIn();
  conversation.send("again");
  await clock.advance(REPLY_MS);
  assert.deepEqual(requests[1].context, [
    { messageId: requests[1].sourceMessageId, author: "user", text: "again", consentedForAi: true },
  ]);
});

test("the context is bounded", async (t) => {
  const { clock, conversation, requests } = rig(t, { context: { maxMessages: 3 } }, { reply: () => "ok" });
  conversation.optIn();
  for (const text of ["a", "b", "c"]) {
    conversation.send(text);
    await clock.advance(REPLY_MS);
  }
  assert.deepEqual(texts(requests[2]), ["b", "ok", "c"]);
});

const answering = (answer) => async () => answer;
for (const [name, config, fault, reason, errors] of [
  ["a model that throws", {}, ["model", "throw"], "model_failed", ["model"]],
  ["a model that hangs", {}, ["model", "hang"], "model_failed", []],
  ["a blank draft", {}, ["model", "empty"], "model_failed", []],
  ["a draft with no text", { model: { draft: answering({}) } }, [], "model_failed", ["model"]],
  ["too long a draft", { model: { draft: answering({ text: "x".repeat(100_001) }) } }, [], "model_failed", ["model"]],
  ["no model", { model: undefined }, [], "model_failed", ["model"]],
  ["the model's advice", {}, ["model", "recommend_human"], "model_recommended", []],
  ["a blocked draft", {}, ["moderation", "block"], "moderation_blocked", []],
  ["moderation that throws", {}, ["moderation", "throw"], "moderation_unavailable", ["moderation"]],
  ["moderation that hangs", {}, ["moderation", "hang"], "moderation_unavailable", []],
  ["an unknown verdict", { moderation: { review: answering({ decision: true }) } }, [], "moderation_unavailable", []],
]) {
  test(`${name} hands off, and nothing is sent`, async (t) => {
    const rigged = rig(t, config);
    if (fault.length > 0) rigged.failNext(...fault);
    rigged.ask();
    await rigged.clock.advance(31_000);
    assert.deepEqual(rigged.lines(), ["ai_on", "user: Where is it?", "person_requested"]);
    assert.deepEqual([rigged.handoffs.map((handoff) => handoff.reason), rigged.errors], [[reason], errors]);
    assert.deepEqual(rigged.sends, []);
  });
}

test("running without moderation is an explicit choice", async (t) => {
  assert.throws(() => rig(t, { moderation: undefined }), { code: "invalid_options", message: /"none"/ });
  const { ask, clock, landed } = rig(t, { moderation: "none" });
  ask();
  await clock.advance(REPLY_MS);
  assert.equal(landed.length, 1);
});

test("a phrase, a tag, a flag or the app's own rule calls for a person, and the model never sees the message", async (t) => {
  const when = ({ text }) => JSON.parse(text.replace("fine", "false"));
  const escalation = { phrases: ["refund"], tags: ["legal"], when };
  for (const [message, expected] of [
    [{ text: "A  REFUND please" }, "rule"],
    [{ text: "fine", tags: ["Legal"] }, "rule"],
    [{ text: "fine", requiresHuman: true }, "rule"],
    [{ text: "true", requiresHuman: false }, "rule"],
    [{ text: "the rule throws" }, "rule"],
    [{ text: "fine" }, undefined],
  ]) {
    const { clock, conversation, requests, view } = rig(t, { escalation });
    conversation.optIn();
    conversation.dispatch({ type: "USER_MESSAGE", messageId: "m1", ...message });
    await clock.advance(REPLY_MS);
    assert.deepEqual([view().handoffReason, requests.length], [expected, expected ? 0 : 1], message.text);
  }
});

test("a translation stands beside its source, and a failed one can be asked for again", async (t) => {
  const { clock, conversation, failNext, view } = rig(t);
  conversation.receive({ messageId: "m1", text: "Hola" });
  failNext("translate", "hang");
  conversation.translate("m1", "en");
  assert.deepEqual(view().messages[0].translations, [{ language: "en", status: "pending" }]);
  await clock.advance(30_000);
  assert.deepEqual(view().messages[0].translations, [{ language: "en", status: "failed" }]);
  conversation.translate("m1", "en");
  await clock.advance(300);
  assert.deepEqual(view().messages[0].translations, [{ language: "en", status: "done", text: "[en] Hola" }]);
  assert.equal(view().messages[0].text, "Hola");
});

test("the model reads the source, unless it is told to read a labelled translation", async (t) => {
  for (const [context, read, readByAi] of [
    [{}, ["Hola", undefined], undefined],
    [{ translateTo: "en" }, ["[en] Hola", "en"], true],
  ]) {
    const { clock, conversation, requests, view } = rig(t, { context });
    conversation.receive({ messageId: "m1", text: "Hola" });
    conversation.translate("m1", "en");
    conversation.optIn();
    await clock.advance(2000);
    const [{ text, translatedTo }] = requests[0].context;
    assert.deepEqual([text, translatedTo], read);
    assert.equal(view().messages[0].translations[0].readByAi, readByAi);
  }
});

test("if that translation fails, the model does not read the source instead", async (t) => {
  const { ask, clock, failNext, requests, view } = rig(t, { context: { translateTo: "en" } });
  failNext("translate", "throw");
  ask();
  await clock.advance(2000);
  assert.deepEqual([view().handoffReason, requests], ["model_failed", []]);
});

test("a fast stream costs at most ten commits a second, and no observations", async (t) => {
  const text = "A word. ".repeat(500).trim();
  for (const moderation of ["none", undefined]) {
    const config = { chat: undefined, stream: true, ...(moderation && { moderation }) };
    const { conversation, ask, clock, seen, lines } = rig(t, config, {
      reply: () => text,
      timing: { wordMs: 2, moderationMs: 1 },
    });
    ask();
    let commits = 0;
    conversation.subscribe(() => commits++);
    await clock.advance(4000);
    assert.equal(lines().at(-1), `ai: ${text}`);
    assert.ok(commits > 10 && commits <= 25 && seen.length <= 4, `${commits} commits, ${seen.length} observations`);
  }
});

test("with a chat port a reply is sent whole, whatever `stream` says", async (t) => {
  const { ask, clock, sends, requests } = rig(t, { stream: true }, { reply: () => ["It ships. ", "Today."] });
  ask();
  await clock.advance(REPLY_MS);
  assert.deepEqual([sends.map(({ text }) => text), requests[0].stream], [["It ships. Today."], false]);
});

test("a scripted stream that breaks off is cut", async (t) => {
  const { ask, clock, lines, failNext } = rig(t, { chat: undefined, stream: true, moderation: "none" });
  failNext("model", "break_off");
  ask();
  await clock.advance(REPLY_MS);
  assert.deepEqual(lines().slice(2), ["ai: You wrote: (cut)", "person_requested"]);
});

test("a model that is at work keeps its deadline away, but not for ever", async (t) => {
  const clock = createVirtualClock();
  async function* draft() {
    for (;;) yield await new Promise((resolve) => clock.setTimer(() => resolve(""), 1000));
  }
  const { ask, view } = rig(t, { clock, model: { draft } });
  ask();
  await clock.advance(100_000);
  assert.equal(view().mode, "ai_generating");
  await clock.advance(240_000);
  assert.equal(view().handoffReason, "model_failed");
});
