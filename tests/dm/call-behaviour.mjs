// The DM's half of a call, on every host of the commit step. The tests play the device by hand.
import assert from "node:assert/strict";
import { fedModel, held } from "./rig.mjs";

const USER = { role: "user" };
const ANA = { role: "agent", agentId: "ana" };
const END = undefined;
const REPLY = "It ships on Monday. It costs $24.50 in all.";
const REFUND = { callId: "a", name: "refund", arguments: "{}" };
const TURN_OVER = { endedTurn: { messageId: "q", revision: 0 } };

function deviceOn(desk, callId) {
  let number = 0;
  const report = (fields) => ({ callId, number: ++number, ...fields });
  const act = (type, fields) => desk.act(type, { ...fields, by: USER });
  return {
    act,
    report,
    start: () => act("CALL_STARTED", { callId }),
    say: (messageId, text, revision, fields) =>
      act("USER_MESSAGE", { messageId, text, revision, report: report(fields) }),
    /** Says whether the lease was granted. */
    async tell(fields) {
      const { effects } = await act("CALL_REPORTED", { report: report(fields) });
      return effects.some(({ type }) => type === "GRANT_LEASE");
    },
  };
}

const played = (heard, over, messageId = "ai:2") => ({ played: [{ messageId, heard, over }] });

export function defineCall(define) {
  /** Each test begins with a lease, and the model at work on the open turn `q`, whose reply is `ai:2`. */
  const test = (name, run) =>
    define(`in a call, ${name}`, async (host) => {
      const [model, runs] = [fedModel(), held()];
      const tools = { refund: { run: runs.port }, order: { readOnly: true, run: runs.port } };
      const desk = await host.open({ model, moderation: "none", tools });
      const device = deviceOn(desk, "c1");
      const asked = (count) => host.until(() => model.requests[count - 1]);
      await desk.act("USER_OPTED_IN");
      await device.start();
      await device.say("q", "Where is it?", 0);
      await asked(1);
      assert.ok(await device.tell());
      async function write(...items) {
        model.give(...items, END);
        await host.until(async () => (await desk.view()).call.replies.at(-1)?.whole);
      }
      async function wait(ms) {
        await host.skip(ms);
        await desk.act("TICK", { at: 0 });
      }
      const reply = async (party = ANA) => (await desk.lines(party)).slice(2);
      const status = async () => (await desk.view()).status.code;
      await run({ ...host, desk, device, model, runs: runs.calls, asked, write, wait, reply, status });
    });

  test("the caller gets speakable text, and agents only whole heard words", async ({
    device,
    model,
    write,
    reply,
    status,
  }) => {
    await write("It **ships** on Mon", "day. It costs $24.50 in all.");
    assert.deepEqual([model.requests[0].spoken, model.requests[0].stream, await status()], [true, true, "ai_speaking"]);
    assert.deepEqual([await reply(USER), await reply()], [[`ai: ${REPLY} (writing)`], []]);
    for (const heard of [REPLY.indexOf("4.50"), 2]) {
      await device.tell(played(heard));
      assert.deepEqual(await reply(), ["ai: It ships on Monday. It costs (writing)"]);
    }
    await device.tell(played(999, true));
    assert.deepEqual([await reply(), await status()], [[`ai: ${REPLY}`], "ai_on"]);
  });

  test("a barge-in leaves the heard words, which the model then reads", async ({ desk, device, write, asked }) => {
    await write(REPLY);
    await device.say("q2", "Wait", 0, played(10, true));
    const read = (await asked(2)).context.map(({ text, cut }) => (cut ? `${text}…` : text));
    assert.deepEqual(read, ["Where is it?", "It ships…", "Wait"]);
    assert.doesNotMatch(JSON.stringify(await desk.view(USER)), /Monday/);
  });

  test("further words update the message, and always restart the reply", async ({ desk, device, write, asked }) => {
    for (const revision of [1, 2, 3, 4]) {
      await write(REPLY);
      await device.say("q", `Where is it? ${revision}`, revision);
      assert.deepEqual(
        (await asked(revision + 1)).context.map(({ text }) => text),
        [`Where is it? ${revision}`],
      );
    }
    assert.equal((await device.say("q", "Late", 3)).rejected.reason, "duplicate");
    assert.deepEqual(await desk.lines(USER), ["ai_on", "user: Where is it? 4"]);
  });

  test("a takeover waits for the device's final report", async ({ desk, device, write, reply, status }) => {
    await write(REPLY);
    await desk.takeOver();
    assert.deepEqual([await device.tell(played(2)), await status()], [false, "person_joining"]);
    await device.tell(played(8, true));
    assert.deepEqual(await reply(), ["ai: It ships (cut)", "person_joined"]);
  });

  test("with the link down a takeover waits for the lease, and a late report lands in place", async ({
    desk,
    device,
    write,
    wait,
    reply,
  }) => {
    await write(REPLY);
    await desk.takeOver();
    assert.deepEqual(await reply(), []);
    await wait(3000);
    assert.deepEqual(await reply(), ["person_joined"]);
    await device.tell(played(8, true));
    assert.deepEqual(await reply(), ["ai: It ships (cut)", "person_joined"]);
  });

  test("a takeover does not wait while there is nothing to play", async ({ desk, status }) => {
    await desk.takeOver();
    assert.equal(await status(), "person_joined");
  });

  test("the model's handoff waits for the turn's end, and for its last line", async ({
    device,
    write,
    reply,
    status,
  }) => {
    await write({ handOff: { say: "A colleague will help." } });
    await device.tell(played(99, true));
    assert.equal(await status(), "ai_writing");
    await device.tell(TURN_OVER);
    assert.deepEqual(await reply(), ["ai: A colleague will help.", "person_requested"]);
  });

  test("a device that makes no progress ends the call, and the handoff happens", async ({
    desk,
    device,
    write,
    wait,
    reply,
  }) => {
    await write({ handOff: { say: "A colleague will help." } });
    await device.tell({ ...TURN_OVER, ...played(11) });
    await wait(20_000);
    await device.tell(played(11));
    await wait(11_000);
    assert.deepEqual(
      [await reply(), (await desk.view()).call],
      [["ai: A colleague (cut)", "person_requested"], undefined],
    );
  });

  test("a tool waits for the turn's end, but not for the words ahead of it", async ({
    device,
    runs,
    write,
    until,
    asked,
    reply,
  }) => {
    await write("One moment.", { ...REFUND, name: "order" });
    assert.deepEqual(await reply(), []);
    await device.tell(TURN_OVER);
    (await until(() => runs[0])).answer("shipped");
    assert.equal((await asked(2)).context[1].text, "One moment.");
    await device.tell(played(99, true));
    assert.deepEqual(await reply(), ["ai: One moment.", "call: order finished"]);
  });

  test("a spoken yes counts once the question was heard, and stays in the context", async ({
    desk,
    device,
    runs,
    write,
    until,
    asked,
  }) => {
    await write("Shall I refund it?", REFUND);
    await device.tell(TURN_OVER);
    const { callId } = (await desk.view()).confirmations[0];
    const confirm = (progress) =>
      device.act("TOOL_CONFIRMED", { callId, messageId: "y", text: "Yes", report: device.report(progress) });
    assert.equal((await confirm(played(7))).rejected.reason, "wrong_mode");
    await confirm(played(99, true));
    (await until(() => runs[0])).answer("done");
    const read = (await asked(2)).context.map(({ text, call }) => call?.result ?? text);
    assert.deepEqual(read, ["Where is it?", "Shall I refund it?", "Yes", "done"]);
  });

  test("the newest device gets the lease once the older one's is over", async ({
    desk,
    device,
    write,
    wait,
    reply,
  }) => {
    await write(REPLY);
    await device.tell(played(8));
    const second = deviceOn(desk, "c2");
    await second.start();
    assert.deepEqual(
      [await device.tell(played(99, true)), await second.tell(), await reply()],
      [false, false, ["ai: It ships (cut)"]],
    );
    await wait(3000);
    assert.ok(await second.tell());
  });

  test("another client's message ends it, and a takeover still waits for the old device", async ({
    desk,
    device,
    write,
    asked,
    status,
  }) => {
    await write(REPLY);
    await desk.say("Typed elsewhere");
    assert.deepEqual([(await asked(2)).spoken, (await desk.view()).call], [undefined, undefined]);
    await desk.takeOver();
    assert.equal(await status(), "person_joining");
    await device.act("CALL_ENDED", { report: device.report() });
    assert.equal(await status(), "person_joined");
  });

  test("hanging up keeps the heard words", async ({ device, write, reply, status }) => {
    await write(REPLY);
    await device.act("CALL_ENDED", { report: device.report(played(8, true)) });
    assert.deepEqual([await reply(USER), await status()], [["ai: It ships (cut)"], "ai_on"]);
  });
}
