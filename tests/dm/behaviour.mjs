// What must hold on every host of the commit step. It runs in memory here, and in tests/server on both databases.
import assert from "node:assert/strict";
import { defineCall } from "./call-behaviour.mjs";
import { defineChat } from "./chat-behaviour.mjs";
import { held, lines } from "./rig.mjs";

const ANA = { role: "agent", agentId: "ana" };
const PHOTO = { url: "https://files.example/1.png", mediaType: "image/png", name: "parcel.png" };
const HAND_OFF = { say: "A colleague will help.", summary: "Wants money back.", queue: "billing" };
const DELIVERED = { outcome: "delivered", serverMessageId: "s" };

const answering = (draft) => ({ draft: async () => draft });
const texts = (messages) => messages.map(({ text }) => text);

/** The user's and the agents' moves, on a host's `dispatch` and `view`. */
function deskOn({ dispatch, view }, until) {
  let count = 0;
  const act = async (type, fields) => dispatch({ type, epoch: (await view())?.epoch ?? 0, ...fields });
  const write = (type, text, fields) => act(type, { messageId: `m${++count}`, text, ...fields });
  const reaches = (mode) => until(async () => (await view())?.mode === mode);
  return {
    act,
    write,
    view,
    reaches,
    say: (text, fields) => write("USER_MESSAGE", text, fields),
    reply: (text, fields) => write("HUMAN_MESSAGE", text, { agentId: "ana", ...fields }),
    takeOver: () => act("HUMAN_CLAIMED", { agentId: "ana", takeover: true }),
    lines: async (party) => lines(await view(party)),
    shows: (line) => until(async () => lines(await view()).includes(line)),
    async ask(text, fields) {
      await write("USER_MESSAGE", text, fields);
      await reaches("ai_ready");
    },
  };
}

/**
 * `define(name, run)` calls `run` with scripted services, `until`, `errors`, `skip(ms)`, `longMs` (past any deadline of a
 * reply) and `open(config)`, which gives one conversation's `dispatch` and `view`. There is no chat port unless given.
 */
export function defineBehaviour(define) {
  const test = (name, run) =>
    define(name, (host) => run({ ...host, open: async (config) => deskOn(await host.open(config), host.until) }));
  defineChat(test);
  defineCall(test);

  test("with no chat service a reply commits with its approval", async ({ open }) => {
    const desk = await open();
    await desk.act("USER_OPTED_IN");
    await desk.ask("Where is it?");
    assert.deepEqual(await desk.lines(), ["ai_on", "user: Where is it?", "ai: You wrote: Where is it?"]);
  });

  test("a message id is taken for good, by any author", async ({ open }) => {
    const desk = await open();
    await desk.takeOver();
    await desk.say("first", { messageId: "x" });
    for (const type of ["USER_MESSAGE", "HUMAN_MESSAGE", "NOTE_ADDED", "NOTICE_POSTED"]) {
      const { rejected } = await desk.write(type, "second", { messageId: "x", agentId: "ana" });
      assert.deepEqual([rejected.reason, rejected.eventType, rejected.messageId], ["duplicate", type, "x"]);
    }
    assert.deepEqual(await desk.lines(ANA), ["person_joined", "user: first"]);
  });

  test("the last line lands before the notice of its handoff, and only agents get the summary", async (host) => {
    const { open, ports, landed, handoffs, until } = host;
    const statusTexts = { person_requested: "Un instant." };
    const desk = await open({ chat: ports.chat, model: answering({ handOff: HAND_OFF }), notices: true, statusTexts });
    await desk.act("USER_OPTED_IN");
    await desk.say("Cancel it");
    await until(() => handoffs.length === 1 && landed.length === 3);
    assert.deepEqual(texts(landed), ["AI assistance is on.", HAND_OFF.say, "Un instant."]);
    assert.deepEqual((await desk.lines()).slice(2), [`ai: ${HAND_OFF.say}`, "person_requested"]);
    const [{ reason, queue, summary, reminder }] = handoffs;
    assert.deepEqual([reason, queue, summary, reminder], ["model_recommended", "billing", HAND_OFF.summary, false]);
    assert.equal((await desk.view(ANA)).summary, HAND_OFF.summary);
    assert.doesNotMatch(JSON.stringify([landed, await desk.view(), await desk.view({ role: "user" })]), /money/);
  });

  test("a blocked last line is never shown, and the handoff still happens", async ({ open, failNext }) => {
    const desk = await open({ model: answering({ handOff: HAND_OFF }), options: { consent: "implied" } });
    failNext("moderation", "block");
    await desk.say("Cancel it");
    await desk.reaches("handoff_pending");
    assert.deepEqual(await desk.lines(ANA), ["user: Cancel it", "person_requested"]);
    assert.equal((await desk.view(ANA)).summary, HAND_OFF.summary);
  });

  test("route's queue commits with the handoff, but an agent's own choice stands", async ({ open }) => {
    const asked = [];
    function route({ reason, queue, messages }) {
      asked.push([reason, queue, texts(messages)[0]]);
      return messages[0].metadata.tier;
    }
    const desk = await open({ route });
    await desk.say("Help", { metadata: { tier: "vip" } });
    await desk.act("REQUEST_HUMAN");
    const queues = [(await desk.view()).queue];
    for (const queue of ["legal", undefined]) {
      await desk.takeOver();
      await desk.act("HUMAN_REQUEUED", { agentId: "ana", queue });
      queues.push((await desk.view()).queue);
    }
    assert.deepEqual(queues, ["vip", "legal", "vip"]);
    assert.deepEqual(asked, [
      ["user_requested", undefined, "Help"],
      ["requeued", "legal", "Help"],
    ]);
  });

  test("a route that fails is reported, and the handoff keeps the model's queue", async ({ open, errors }) => {
    const config = { model: answering({ handOff: { queue: "billing" } }), options: { consent: "implied" } };
    const desk = await open({ ...config, route: async () => "too late" });
    await desk.say("Cancel it");
    await desk.reaches("handoff_pending");
    assert.deepEqual([(await desk.view()).queue, errors], ["billing", ["listener"]]);
  });

  test("a notification keeps its id when it is repeated, and a reminder has another", async (host) => {
    const told = [];
    const desk = await host.open({
      notify: ({ id, reminder }) => assert.notEqual(told.push([id, reminder]), 1, "the pager is down"),
      options: { waitMs: host.longMs },
    });
    await desk.act("REQUEST_HUMAN");
    await host.until(() => told.length === 2);
    host.skip(host.longMs);
    await desk.act("TICK");
    await host.until(() => told.some(([, reminder]) => reminder));
    assert.deepEqual(told[0], told[1]);
    assert.notEqual(told.at(-1)[0], told[0][0]);
  });

  test("attachments and metadata reach the model, moderation, the chat service and the transcript", async (host) => {
    const { open, ports, landed } = host;
    const [read, reviewed] = [[], []];
    const content = { attachments: [PHOTO], metadata: { buttons: ["Yes", "No"] } };
    const desk = await open({
      chat: ports.chat,
      options: { consent: "implied" },
      model: { draft: async ({ context }) => read.push(...context) && content },
      moderation: { review: async (_, call) => reviewed.push(call) && { decision: "approved" } },
    });
    await desk.ask(undefined, content);
    await desk.takeOver();
    await desk.reply("", content);
    await host.until(() => landed.length === 2);
    const stored = (await desk.view()).messages.filter(({ code }) => !code);
    const all = [...read, ...reviewed, ...landed, ...stored];
    assert.deepEqual(
      all.map(({ attachments, metadata }) => ({ attachments, metadata })),
      Array(7).fill(content),
    );
    assert.deepEqual([texts(read), texts(stored)], [["(attachment: image/png)"], ["", "", ""]]);
  });

  test("a draft that is voided leaves its attachments to no other", async ({ open, until }) => {
    const { calls, port } = held();
    const drafts = [{ text: "first", attachments: [PHOTO] }, { text: "second" }];
    const model = { draft: async () => drafts.shift() };
    const desk = await open({ model, moderation: { review: port }, options: { consent: "implied" } });
    await desk.say("a");
    await until(() => calls.length === 1);
    await desk.say("b");
    (await until(() => calls[1])).answer({ decision: "approved" });
    await desk.shows("ai: second");
    assert.doesNotMatch(JSON.stringify(await desk.view(ANA)), /files\.example/);
  });

  test("a note reaches agents, and neither the user, the chat service, the model nor notify", async (host) => {
    const { open, ports, sends, requests, handoffs, until } = host;
    const desk = await open({ chat: ports.chat, options: { consent: "implied" }, context: { history: "with_agents" } });
    const note = () => desk.write("NOTE_ADDED", "secret", { agentId: "bo" });
    await note();
    await desk.act("REQUEST_HUMAN");
    await until(() => handoffs.length === 1);
    await desk.takeOver();
    await note();
    await desk.act("HUMAN_RELEASED");
    await desk.ask("Hello");
    const others = [sends, requests, handoffs, await desk.view(), await desk.view({ role: "user" })];
    assert.doesNotMatch(JSON.stringify(others), /secret/);
    assert.deepEqual((await desk.lines(ANA)).slice(0, 4), [
      "note: secret",
      "person_requested",
      "person_joined",
      "note: secret",
    ]);
  });

  test("a post goes to the user in any mode, and never to the model", async ({ open, ports, landed, requests }) => {
    const desk = await open({ chat: ports.chat, options: { consent: "implied" } });
    await desk.write("NOTICE_POSTED", "We open at nine.");
    await desk.ask("Hello");
    await desk.act("END");
    await desk.write("NOTICE_POSTED", "How did we do?");
    await desk.shows("system: How did we do?");
    assert.deepEqual(texts(landed), ["We open at nine.", "You wrote: Hello", "How did we do?"]);
    assert.deepEqual(texts(requests[0].context), ["Hello"]);
  });

  test("the context ends on its question, although that was queued before the last reply", async ({ open, until }) => {
    const { calls, port } = held();
    const desk = await open({ model: { draft: port }, options: { consent: "implied", maxRestarts: 0 } });
    await desk.say("a");
    await until(() => calls.length === 1);
    await desk.say("b");
    await desk.say("c");
    calls[0].answer({ text: "to a" });
    await until(() => calls.length === 2);
    assert.deepEqual(texts(calls[1].given[0].context), ["a", "to a", "b", "c"]);
  });

  for (const [history, read] of [
    [undefined, ["last"]],
    ["conversation", ["first", "ok", "last"]],
    ["with_agents", ["first", "ok", "to the agent", "from the agent", "last"]],
  ]) {
    test(`with the history ${history ?? "off"}, the model reads ${read.join(", ")}`, async ({ open }) => {
      const contexts = [];
      const model = { draft: async ({ context }) => contexts.push(context) && { text: "ok" } };
      const desk = await open({ model, context: { history } });
      await desk.say("before any consent");
      await desk.say("first", { messageId: "q" });
      await desk.act("USER_OPTED_IN", { messageId: "q" });
      await desk.reaches("ai_ready");
      await desk.takeOver();
      await desk.say("to the agent");
      await desk.reply("from the agent");
      await desk.act("USER_OPTED_OUT");
      await desk.say("under the opt-out");
      await desk.reply("also under it");
      await desk.act("HUMAN_RELEASED");
      await desk.act("USER_OPTED_IN");
      await desk.ask("last");
      assert.deepEqual(texts(contexts.at(-1)), read);
      const { messages } = await desk.view();
      assert.deepEqual(texts(messages.filter(({ consentedForAi }) => consentedForAi)), [...read, "ok"]);
    });
  }

  test("sends leave one at a time, in order, and a retry keeps its place", async ({ open, ports, until }) => {
    const { calls, port } = held();
    const desk = await open({ chat: { ...ports.chat, send: port } });
    await desk.takeOver();
    for (const text of "123") await desk.reply(text);
    for (const [at, result] of [{ outcome: "failed", retryable: true }, DELIVERED, DELIVERED, DELIVERED].entries()) {
      await until(() => calls.length > at);
      assert.equal(calls.length, at + 1);
      calls[at].answer(result);
    }
    await desk.shows("human: 3");
    assert.deepEqual(texts(calls.map(({ given }) => given[0])), ["1", "1", "2", "3"]);
  });

  test("a send that was given up holds back none", async ({ open, ports, failNext, sends }) => {
    const desk = await open({ chat: ports.chat });
    failNext("send", "throw");
    for (let count = 0; count < 3; count++) failNext("lookUp", "cannot_tell");
    await desk.takeOver();
    await desk.reply("1");
    await desk.reply("2");
    await desk.shows("human: 2");
    assert.deepEqual([(await desk.lines())[1], texts(sends)], ["human: 1 (unknown)", ["1", "2"]]);
  });

  test("a reply that lands after it was given up appears in the transcript", async (host) => {
    const { calls, port } = held();
    const desk = await host.open({ chat: { ...host.ports.chat, send: port }, options: { consent: "implied" } });
    await desk.say("Hello");
    await host.until(() => calls.length === 1);
    host.skip(host.longMs);
    await desk.act("TICK");
    await desk.reaches("handoff_pending");
    calls[0].answer(DELIVERED);
    await desk.shows("ai: You wrote: Hello");
    assert.deepEqual([(await desk.view()).handoffReason, calls.length], ["delivery_failed", 1]);
  });

  test("every text is stored well-formed", async ({ open, until }) => {
    const half = "😀".slice(0, 1);
    const model = answering({ handOff: { say: half, summary: half } });
    const desk = await open({ model, options: { consent: "implied" } });
    await desk.say(half, { tags: [half], attachments: [{ ...PHOTO, name: half }], metadata: { [half]: [half] } });
    const view = await until(async () => (await desk.view(ANA)).summary && desk.view(ANA));
    assert.equal(JSON.stringify(view).match(/\ufffd/g).length, 7);
  });
}
