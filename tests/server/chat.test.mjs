// Streams, tools, typing, read marks and erasing, as the database and several processes carry them.
import assert from "node:assert/strict";
import { everyRow, handStreamed, inboxOf } from "./chat.mjs";
import { said, shows } from "./network.mjs";
import { HOUR_MS, held, holdStatement, lines, onBothStores, until } from "./rig.mjs";

const takeOver = { type: "HUMAN_CLAIMED", agentId: "ana", takeover: true };
const replies = ({ messages }) =>
  messages.flatMap(({ author, call, text, delivery, cut }) =>
    author === "ai" && !call ? `${text}${delivery ? "…" : ""}${cut ? " (cut)" : ""}` : [],
  );
const reads = (authority, ...expected) =>
  until(async () => String(replies(await authority.view("c1"))) === String(expected));

/** A model that asks for a refund until its context shows one, and the tool, whose runs the test answers. */
function refunding() {
  const { calls: runs, port: run } = held();
  async function draft({ context }) {
    const { call } = context.findLast(({ call }) => call) ?? {};
    return call
      ? { text: `Done: ${call.result}` }
      : { calls: [{ callId: "a", name: "refund", arguments: '{"order":17}' }] };
  }
  const refund = { description: "Refunds an order", parameters: { type: "object" }, run };
  return { runs, config: { model: { draft }, tools: { refund }, options: { confirmMs: HOUR_MS, toolMs: HOUR_MS } } };
}

async function askForRefund(authority) {
  await authority.ask("Refund it");
  const { callId } = await until(async () => (await authority.view("c1")).confirmations[0]);
  return { type: "TOOL_CONFIRMED", callId };
}

const callOf = async ({ view }) =>
  (await view("c1", { role: "agent", agentId: "ana" })).messages.find(({ call }) => call).call;

onBothStores((test) => {
  test("a client is sent each piece once, by any process, and one that joins late gets all so far", async (rig) => {
    const { model, write } = handStreamed();
    const config = { model, stream: true, moderation: "none" };
    const [one, other] = [await rig.open(config), await rig.open(config)];
    await one.ask();
    await write("One. ");
    await reads(one, "One. …");
    const poll = (query = "") => other.call("user:c1", `updates?conversationId=c1${query}`);
    const [first, trail] = [await poll(), await one.audit("c1")];
    for (const [piece, sofar] of [
      ["Two. ", "One. Two. …"],
      ["Three\0. ", "One. Two. Three\0. …"],
    ]) {
      await write(piece);
      await reads(one, sofar);
    }
    const next = await poll(`&since=${first.version}`);
    assert.deepEqual(next.messages, []);
    assert.deepEqual(
      next.pieces.map(({ offset, text }) => [offset, text]),
      [
        [5, "Two. "],
        [10, "Three\0. "],
      ],
    );
    for (const late of [await poll(), await poll("&since=1")]) {
      assert.deepEqual([late.messages.at(-1).message.text, late.pieces], ["One. Two. Three\0. ", undefined]);
    }
    assert.equal((await one.list()).conversations[0].lastMessage.text, "One. Two. Three\0. ");
    assert.deepEqual(await one.audit("c1"), trail);

    await write("Four.", null);
    await reads(other, "One. Two. Three\0. Four.");
    assert.deepEqual(await rig.rowsOf("pieces"), []);
  });

  test("a piece in mid-reply neither reads nor rewrites the text before it", async ({ open, database }) => {
    const { model, write } = handStreamed();
    const traffic = [];
    async function query(sql, values) {
      const result = await database.query(sql, values);
      if (/(load|commit)_conversation/.test(sql)) traffic.push(JSON.stringify([values, result.rows]));
      return result;
    }
    const authority = await open({ database: { query }, model, stream: true, moderation: "none" });
    await authority.ask();
    await write("Opening ");
    await reads(authority, "Opening …");
    traffic.length = 0;
    await write("middle");
    await reads(authority, "Opening middle…");
    assert.match(traffic.join(), /middle/);
    assert.doesNotMatch(traffic.join(), /Opening/);
  });

  test("a piece does not commit if another process takes over between its read and its write", async ({ open }) => {
    const { model, write, requests } = handStreamed();
    const [slow, other] = [await open({ model, stream: true, moderation: "none" }), await open()];
    const user = await other.join("user:c1");
    await slow.ask();
    await write("Shown ");
    await reads(slow, "Shown …");
    const commit = holdStatement(slow.link, "before", /commit_conversation/);
    await write("too late");
    const { answer } = await commit();
    await other.dispatch("c1", takeOver);
    answer();
    await slow.drain();
    await shows(user, "person_joined");
    for (const view of [user.getView(), await other.view("c1")]) {
      assert.deepEqual([replies(view), lines(view).at(-1)], [["Shown  (cut)"], "person_joined"]);
    }
    assert.ok(requests[0].signal.aborted);
  });

  test("if its process dies, a reply keeps what was shown, and is written anew", async ({ open, skip }) => {
    const [first, second] = [handStreamed(), handStreamed()];
    const streaming = ({ model }) => open({ model, stream: true, moderation: "none" });
    const [dying, heir] = [await streaming(first), await streaming(second)];
    await dying.ask();
    for (const [piece, sofar] of [
      ["It ", "It …"],
      ["ships", "It ships…"],
    ]) {
      await first.write(piece);
      await reads(heir, sofar);
    }
    dying.link.isCut = true;
    skip(HOUR_MS / 2);
    await second.write("On Monday.", null);
    await heir.reaches("ai_ready");
    assert.deepEqual(replies(await heir.view("c1")), ["It ships (cut)", "On Monday."]);
  });

  test("a call that is confirmed through several processes at once runs once", async ({ open }) => {
    const { runs, config } = refunding();
    const processes = [await open(config), await open(config)];
    const confirm = await askForRefund(processes[0]);
    assert.equal((await processes[0].post("agent:ana", confirm)).status, 403);
    const forged = { ...confirm, arguments: '{"order":99}' };
    const answers = await Promise.all([...processes, ...processes].map(({ post }) => post("user:c1", forged)));
    assert.equal(answers.filter(({ rejected }) => !rejected).length, 1);
    (await until(() => runs[0])).answer("SECRET-receipt");
    await processes[1].reaches("ai_ready");
    assert.deepEqual(
      runs.map(({ given }) => given[0]),
      [{ order: 17 }],
    );
    assert.equal((await callOf(processes[1])).result, "SECRET-receipt");
    const { messages } = await processes[1].call("user:c1", "updates?conversationId=c1");
    assert.deepEqual(
      messages.filter(({ message }) => message.call),
      [],
    );
  });

  test("a call whose process stalled before its mark is run once, by the heir", async ({ open, skip }) => {
    const { runs, config } = refunding();
    const [stalled, heir] = [await open({ ...config, pollMs: HOUR_MS }), await open(config)];
    const mark = holdStatement(stalled.link, "before", /set begun = true/);
    await stalled.post("user:c1", await askForRefund(stalled));
    const { answer } = await mark();
    skip(HOUR_MS / 2);
    const run = await until(() => runs[0]);
    answer();
    await stalled.drain();
    run.answer("receipt");
    await heir.drain();
    assert.deepEqual([runs.length, replies(await heir.view("c1"))], [1, ["Done: receipt"]]);
  });

  test("a call whose process died in it never runs again, and a person is told", async ({ open, skip, handoffs }) => {
    const { runs, config } = refunding();
    const [dying, heir] = [await open(config), await open(config)];
    await dying.post("user:c1", await askForRefund(dying));
    await until(() => runs[0]);
    dying.link.isCut = true;
    skip(HOUR_MS / 2);
    assert.equal((await until(() => handoffs[0])).reason, "tool_unknown");
    runs[0].answer("lost");
    await heir.drain();
    assert.deepEqual([runs.length, (await callOf(heir)).status], [1, "unknown"]);
  });

  test("a process that closes finishes the call that it began", async ({ open }) => {
    const { runs, config } = refunding();
    const closing = await open(config);
    await closing.post("user:c1", await askForRefund(closing));
    const { answer } = await until(() => runs[0]);
    const closed = closing.close();
    answer("receipt");
    await closed;
    const heir = await open(config);
    await heir.drain();
    assert.deepEqual([runs.length, replies(await heir.view("c1"))], [1, ["Done: receipt"]]);
  });

  test("typing and read marks have rates of their own, and leave no trail", async ({ open, rowsOf }) => {
    const { call, post, audit, list } = await open({}, { requestsPerMinute: 2 });
    await post("user:c1", said("m1"));
    await post("agent:ana", { ...takeOver, epoch: 0 });
    const trail = async () => [await audit("c1"), await rowsOf("requests"), (await list()).conversations[0].updatedAt];
    const before = await trail();
    const signal = (who, event) =>
      call(who, "events?conversationId=c1", { method: "POST", body: JSON.stringify({ event }) });
    assert.equal((await signal("agent:ana", { type: "MARK_READ", messageId: "m1" })).rejected, undefined);
    const statuses = [];
    for (let count = 0; count < 121; count++) statuses.push((await signal("user:c1", { type: "TYPING" })).status);
    assert.deepEqual(statuses, [...Array(120).fill(200), 429]);
    assert.deepEqual(await trail(), before);
    assert.equal((await post("user:c1", said("m2"))).status, 200);
  });

  test("a row counts what others wrote after this agent's mark, without notices and calls", async ({ open }) => {
    const authority = await open(refunding().config);
    const { post, dispatch } = authority;
    const unread = (who) => inboxOf(authority, who).then(({ waiting, mine }) => [...waiting, ...mine][0].unread);
    await askForRefund(authority);
    await dispatch("c1", { type: "REQUEST_HUMAN" });
    await dispatch("c1", said("m2"));
    assert.equal(await unread('agent:a"na'), 2);
    await post('agent:a"na', { type: "MARK_READ", messageId: "m1" });
    assert.deepEqual([await unread('agent:a"na'), await unread("agent:bo")], [1, 2]);
    await post("agent:bo", { type: "NOTE_ADDED", messageId: "n1", text: "A regular" });
    assert.deepEqual([await unread('agent:a"na'), await unread("agent:bo")], [2, 0]);
  });

  test("an erased question leaves no row with its text, its translation or its turn's call", async (rig) => {
    const { runs, config } = refunding();
    const translate = held();
    const authority = await rig.open({ ...config, translate: translate.port });
    await authority.post("user:c1", await askForRefund(authority));
    (await until(() => runs[0])).answer("receipt");
    await authority.reaches("ai_ready");
    await authority.post("agent:ana", { type: "TRANSLATE", messageId: "m1", language: "de" });
    const { given, answer } = await until(() => translate.calls[0]);
    assert.match(await everyRow(rig), /Refund it.*order/s);

    assert.equal((await authority.erase("c1", "m1")).rejected, undefined);
    assert.doesNotMatch(await everyRow(rig), /Refund it|order/);
    assert.ok(given[0].signal.aborted);
    answer({ text: "Erstatten" });
    await authority.drain();
    assert.doesNotMatch(await everyRow(rig), /Erstatten/);
  });

  test("an erased reply that waits for its turn is never sent", async ({ open, ports }) => {
    const send = held();
    const authority = await open({ chat: { ...ports.chat, send: send.port } });
    await authority.dispatch("c1", takeOver);
    for (const text of ["one", "oops", "three"]) {
      await authority.post("agent:ana", { type: "HUMAN_MESSAGE", epoch: 1, messageId: text, text });
    }
    await authority.post("agent:ana", { type: "MESSAGE_ERASED", messageId: "oops" });
    for (const index of [0, 1]) (await until(() => send.calls[index])).answer({ outcome: "delivered" });
    await authority.drain();
    assert.deepEqual(
      send.calls.map(({ given }) => given[0].text),
      ["one", "three"],
    );
  });
});
