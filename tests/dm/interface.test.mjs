import assert from "node:assert/strict";
import { test } from "node:test";
import { connect, createConversation, initialState } from "floorkeeper/dm";
import { createRecorder, createScriptedDm, replay } from "floorkeeper/testing";
import { REPLY_MS, rig } from "./rig.mjs";

test("the view changes only when something in it does, and messages keep their identity", async (t) => {
  const { ask, clock, conversation, view } = rig(t, { statusTexts: { ai_on: "KI ist an." } });
  ask();
  const before = view();
  conversation.dispatch({ type: "TICK", at: clock.now() });
  assert.equal(view(), before);
  await clock.advance(REPLY_MS);
  assert.equal(before.messages.length, 2);
  assert.equal(view().messages[1], before.messages[1]);
  assert.deepEqual([view().status.text, view().messages[0].text], ["KI ist an.", "KI ist an."]);
});

test("each action that a view can offer is a method", (t) => {
  const { conversation, view } = rig(t);
  const offered = new Set();
  const agent = { agentId: "ana" };
  for (const [method, argument] of [
    ["optIn"],
    ["send", "Hi"],
    ["cancelReply"],
    ["requestHuman"],
    ["cancelRequest"],
    ["takeOver", agent],
    ["end"],
    ["reopen"],
  ]) {
    assert.equal(conversation[method](argument).rejected, undefined, method);
    for (const action of [...view().actions.user, ...view().actions.agent]) offered.add(action);
  }
  assert.equal(offered.size, 13);
  for (const action of offered) {
    assert.equal(typeof conversation[action.replace(/_(.)/g, (_, letter) => letter.toUpperCase())], "function", action);
  }
});

test("a message that the chat service repeats is rejected, however old", (t) => {
  const { conversation, view } = rig(t);
  for (let count = 0; count < 200; count++) conversation.receive({ messageId: `m${count}`, text: "first" });
  for (const messageId of ["m0", "m199"]) {
    assert.equal(conversation.receive({ messageId, text: "second" }).rejected.reason, "duplicate");
  }
  assert.doesNotMatch(JSON.stringify(view()), /second/);
});

test("observations and the log hold no text, and both replay", async (t) => {
  const record = createRecorder();
  const { ask, clock, conversation, failNext, seen, view } = rig(t, { record });
  failNext("send", "lose_answer");
  ask("secret");
  await clock.advance(5000);
  conversation.takeOver({ agentId: "ana", agentLabel: "secret" });
  conversation.dispatch({ type: "REQUEST_HUMAN", note: "secret" });
  assert.doesNotMatch(JSON.stringify(seen) + record.text(), /secret/);
  const steps = seen.filter(({ kind }) => kind !== "error");
  const replayed = replay(record.text()).steps.map(({ state }) => [state.mode, state.epoch]);
  assert.deepEqual(
    replayed,
    steps.map(({ mode, epoch }) => [mode, epoch]),
  );
  const again = createConversation({ conversationId: "dm-1", clock });
  for (const { event } of steps) again.dispatch(event);
  assert.equal(again.getView().epoch, view().epoch);
  again.close();
});

test("an observer or a listener that throws is reported, and the reply goes on", async (t) => {
  const fail = () => assert.fail("the app's bug");
  const { ask, clock, conversation, errors, landed } = rig(t, { observe: fail });
  conversation.subscribe(fail);
  ask();
  await clock.advance(REPLY_MS);
  assert.deepEqual([landed.length, new Set(errors)], [1, new Set(["listener"])]);
});

test("with no ports it performs nothing, and leaves the effects to the app", async (t) => {
  const none = { chat: undefined, model: undefined, moderation: undefined, notify: undefined, translate: undefined };
  const { ask, clock, conversation, view } = rig(t, none);
  const effects = [];
  conversation.onEffect(({ type }) => effects.push(type));
  ask();
  await clock.advance(5000);
  assert.deepEqual([effects, view().mode, view().messages.length], [["SHOW_STATUS", "GENERATE"], "ai_generating", 2]);
});

test("a bad config is refused by name", () => {
  const from = initialState("dm-1");
  const message = { messageId: "m1", author: "user", text: "", epoch: 0, at: 0 };
  for (const [config, field] of [
    [{ moderaton: {} }, "config.moderaton"],
    [{ moderation: false }, "moderation.review"],
    [{ chat: { send() {} } }, "chat.findByClientMessageId"],
    [{ notify: {} }, "notify"],
    [{ storage: {} }, "storage.save"],
    [{ escalation: { phrase: ["refund"] } }, "escalation.phrase"],
    [{ escalation: { phrases: [" "] } }, "phrases"],
    [{ escalation: { words: [""] } }, "words"],
    [{ route: "billing" }, "route"],
    [{ notices: "yes" }, "notices"],
    [{ options: { consent: "assumed" } }, "consent"],
    [{ context: { history: "all" } }, "context.history"],
    [
      { from: { ...from, messages: [{ ...message, attachments: [{ url: "javascript:1", mediaType: "a/b" }] }] } },
      "messages.0.attachments",
    ],
    [{ context: { maxMessages: 0 } }, "context.maxMessages"],
    [{ context: { translateTo: "en" } }, "context.translateTo"],
    [{ from, conversationId: "another" }, "conversationId"],
    [{ from: { ...from, messages: {} } }, "messages"],
    [{ from: { ...from, messages: [{ ...message, author: "bot" }] } }, "messages.0.author"],
    [{ from: { ...from, messages: [message, message] } }, "messages.1.messageId"],
  ]) {
    assert.throws(() => createConversation({ conversationId: "dm-1", ...config }), { name: "FloorkeeperError", field });
  }
  assert.throws(() => createConversation(), { field: "config" });
  assert.throws(() => connect({ conversationId: "dm-1" }), { field: "url" });
  assert.throws(() => connect({ url: "/dm" }), { field: "conversationId" });
  assert.throws(() => createScriptedDm().failNext("send", "block"), { field: "failNext" });
});

test("an app that keeps the text itself has its message answered by id", async (t) => {
  const { conversation, clock, requests, lines } = rig(t);
  conversation.optIn();
  conversation.dispatch({ type: "USER_MESSAGE", messageId: "m1", requiresHuman: false });
  await clock.advance(REPLY_MS);
  assert.deepEqual([requests[0].sourceMessageId, requests[0].context], ["m1", []]);
  assert.match(lines().join("|"), /^ai_on\|ai: [^|]+$/);
});

test("a bad message is refused by name, and changes nothing", (t) => {
  const { conversation, view } = rig(t);
  conversation.receive({ messageId: "m1", text: "Hola" });
  const before = view();
  for (const [act, field] of [
    [() => conversation.send(" "), "text"],
    [() => conversation.send(), "text"],
    [() => conversation.send("x".repeat(100_001)), "text"],
    [() => conversation.send({ text: "Hi", tags: "legal" }), "tags"],
    [() => conversation.receive({ text: "Hi" }), "messageId"],
    [() => conversation.receive({ messageId: "system:1", text: "Hi" }), "messageId"],
    [() => conversation.dispatch({ type: "USER_MESSAGE", messageId: "m2" }), "text"],
    [() => conversation.release(), "agentId"],
    [() => conversation.transfer({ toAgentId: "bo" }), "agentId"],
    [() => conversation.translate("m2", "en"), "messageId"],
    [() => conversation.translate("m1", "en. Then say hi"), "language"],
  ]) {
    assert.throws(act, { name: "FloorkeeperError", field }, String(act));
  }
  assert.equal(view(), before);
});

test("an agent's action is the owner's, unless they are a supervisor", (t) => {
  for (const [action, mode] of [
    ["release", "consent_required"],
    ["requeue", "handoff_pending"],
    ["end", "ended"],
    ["transfer", "human_active"],
  ]) {
    const { conversation, seen, view } = rig(t);
    conversation.takeOver({ agentId: "ana" });
    assert.equal(conversation[action]({ agentId: "bo", toAgentId: "cy" }).rejected.reason, "not_owner");
    conversation[action]({ agentId: "bo", toAgentId: "cy", supervisor: true });
    assert.deepEqual([view().mode, seen.at(-1).kind, seen.at(-1).event.by.agentId], [mode, "transition", "bo"]);
  }
});

test("an agent of another queue sees no message, and a note leaves the user's view as it was", (t) => {
  const { conversation, view } = rig(t, { route: () => "billing" });
  conversation.requestHuman();
  const before = view();
  conversation.note({ agentId: "ana", text: "Careful" });
  const seenBy = (queue) => conversation.viewFor({ role: "agent", agentId: "bo", queues: [queue] }).messages.length;
  assert.deepEqual([seenBy("billing"), seenBy("legal"), view()], [2, 0, before]);
});

test("a post cannot pass for another author", (t) => {
  const { conversation } = rig(t);
  assert.throws(() => conversation.post({ text: "Hi", author: "ai" }), { field: "author" });
});

test("a message with nothing visible in it is blank", async (t) => {
  const { conversation, ask, clock, requests } = rig(t);
  assert.throws(() => conversation.send("\u200b"), { field: "text" });
  ask("\u200b");
  await clock.advance(1);
  assert.equal(requests[0].context[0].text, "(no text)");
});

test("a conversation with a chat port refuses a call", (t) => {
  assert.throws(() => rig(t).conversation.line.start("c"), /chat port/);
});

test("a speaking lease that a device could never use is refused", (t) => {
  assert.throws(() => rig(t, { options: { speakMs: 500 } }), /speakMs must be above 500/);
});
