// Streaming, tools, typing, read marks and erasing, on every host of the commit step.
import assert from "node:assert/strict";
import { fedModel, held } from "./rig.mjs";

const USER = { role: "user" };
const ANA = { role: "agent", agentId: "ana" };
const END = undefined;
const REFUND = { callId: "call_1", name: "refund", arguments: '{ "order": 17 }' };

export function defineChat(define) {
  /** Each test begins with the model at work on the question `m1`. */
  const test = (name, run, configure = () => ({})) =>
    define(name, async (host) => {
      const [model, reviews, runs] = [fedModel(), held(), held()];
      const tools = { refund: { run: runs.port }, order: { readOnly: true, run: () => ({ state: "shipped" }) } };
      const desk = await host.open({
        model,
        moderation: "none",
        stream: true,
        tools,
        options: { confirmMs: 60_000, toolMs: 30_000 },
        ...configure({ reviews, model, runs }),
      });
      const asked = (count) => host.until(() => model.requests[count - 1]);
      await desk.act("USER_OPTED_IN");
      await desk.say("Where is it?");
      await asked(1);
      async function offerRefund() {
        model.give(REFUND, END);
        return (await host.until(async () => (await desk.view()).confirmations[0])).callId;
      }
      const reply = async (party) => (await desk.lines(party)).slice(2);
      await run({ ...host, desk, model, reviews: reviews.calls, runs: runs.calls, asked, offerRefund, reply });
    });
  const moderated = ({ reviews }) => ({ moderation: { review: reviews.port } });

  test("a streamed reply grows in one message, and ends whole", async ({ desk, model, reply }) => {
    for (const [piece, text] of [
      ["It ", "It "],
      ["ships \ud83d", "It ships "],
      ["\ude9a", "It ships 🚚"],
    ]) {
      model.give(piece);
      await desk.shows(`ai: ${text} (writing)`);
    }
    model.give(" today.", END);
    await desk.reaches("ai_ready");
    assert.deepEqual(await reply(), ["ai: It ships 🚚 today."]);
  });

  test(
    "no text is shown before its approval, and a block cuts the reply there",
    async ({ desk, model, reviews, until, reply }) => {
      model.give("It ships **today**. The code is");
      await until(() => reviews[0]);
      assert.deepEqual(await reply(ANA), []);
      model.give(" secret. And ", "more. So", END);
      reviews[0].answer({ decision: "approved" });
      await until(() => reviews[1]);
      assert.match(reviews[1].given[0], /^It ships \*\*today\*\*\. The code is secret\./);
      reviews[1].answer({ decision: "blocked" });
      await desk.reaches("handoff_pending");
      assert.deepEqual(await reply(), ["ai: It ships **today**.  (cut)", "person_requested"]);
    },
    moderated,
  );

  test(
    "each review gets the 2,000 units that came before it",
    async ({ model, reviews, until }) => {
      let [written, released] = ["", 0];
      for (const [index, word] of ["One", "Two", "Six", "Ten"].entries()) {
        const piece = `${`${word} goes on here. `.repeat(50)}So `;
        written += piece;
        model.give(piece);
        const review = await until(() => reviews[index]);
        assert.equal(review.given[0], written.slice(Math.max(0, released - 2000), -"So ".length));
        released = written.length - "So ".length;
        review.answer({ decision: "approved" });
      }
    },
    moderated,
  );

  test(
    "a sentence that looks finished is reviewed when the model pauses",
    async ({ model, reviews, until }) => {
      model.give("Let me look.");
      assert.equal((await until(() => reviews[0])).given[0], "Let me look.");
    },
    moderated,
  );

  test("a takeover in mid-sentence leaves the shown text ahead of the notice", async ({
    desk,
    model,
    until,
    reply,
  }) => {
    model.give("It ships");
    await desk.shows("ai: It ships (writing)");
    await desk.takeOver();
    model.give(" today.", END);
    await until(() => model.requests[0].signal.aborted);
    assert.deepEqual(await reply(), ["ai: It ships (cut)", "person_joined"]);
  });

  for (const [name, item] of [
    ["breaks", new Error("reset")],
    ["passes the text limit", "x".repeat(100_000)],
    ["yields nonsense", 7],
  ]) {
    test(`a stream that ${name} keeps what was shown, and hands off`, async ({ desk, model, errors, reply }) => {
      model.give("It ships");
      await desk.shows("ai: It ships (writing)");
      model.give(item);
      await desk.reaches("handoff_pending");
      assert.deepEqual([await reply(), errors.splice(0)], [["ai: It ships (cut)", "person_requested"], ["model"]]);
    });
  }

  test("a message during a shown reply is answered next, and the model reads a cut reply as cut", async ({
    desk,
    model,
    asked,
  }) => {
    model.give("It ships");
    await desk.shows("ai: It ships (writing)");
    await desk.say("When?");
    model.give(" soon.", END);
    await asked(2);
    model.give("On Mon");
    await desk.shows("ai: On Mon (writing)");
    await desk.act("USER_CANCELLED_REPLY");
    await desk.say("Never mind");
    const read = (await asked(3)).context.map(({ text, cut }) => (cut ? `${text}…` : text));
    assert.deepEqual(read, ["Where is it?", "It ships soon.", "When?", "On Mon…", "Never mind"]);
  });

  test("a streamed reply may end in a handoff", async ({ desk, model, reply }) => {
    model.give("I cannot see it.");
    await desk.shows("ai: I cannot see it. (writing)");
    model.give({ handOff: { say: "A colleague will help.", summary: "Lost parcel." } });
    await desk.reaches("handoff_pending");
    assert.deepEqual(await reply(), ["ai: I cannot see it.\n\nA colleague will help.", "person_requested"]);
    assert.equal((await desk.view(ANA)).summary, "Lost parcel.");
  });

  test("a silent model sends nothing, and calls nobody", async ({ desk, model, reply }) => {
    model.give({ silent: true }, END);
    await desk.reaches("ai_ready");
    assert.deepEqual(await reply(ANA), []);
  });

  test(
    "without `stream` an iterable is one draft",
    async ({ desk, model, reviews, until, reply }) => {
      model.give("It ships. ", "Today.", END);
      (await until(() => reviews[0])).answer({ decision: "approved" });
      await desk.reaches("ai_ready");
      assert.deepEqual([await reply(), reviews.length, model.requests[0].stream], [["ai: It ships. Today."], 1, false]);
    },
    (ports) => ({ ...moderated(ports), stream: false }),
  );

  test("a read-only call runs at once, and a bad one goes back to the model", async ({ model, asked, reply }) => {
    model.give(
      { callId: "a", name: "order", arguments: "" },
      { ...REFUND, arguments: "{" },
      { ...REFUND, name: "nope" },
      END,
    );
    const calls = (await asked(2)).context.slice(1).map(({ call }) => `${call.callId} ${call.result}`);
    assert.match(calls.join("\n"), /^a {"state":"shipped"}\ncall_1 .*not valid.*\ncall_1 .*no such tool/);
    assert.deepEqual(await reply(), []);
  });

  test("a confirmed call runs once, whatever is clicked or written meanwhile", async ({
    desk,
    runs,
    until,
    asked,
    offerRefund,
    reply,
  }) => {
    const callId = await offerRefund();
    assert.deepEqual((await desk.view()).confirmations, [{ callId, name: "refund", arguments: '{"order":17}' }]);
    const confirm = async (fields) =>
      (await desk.act("TOOL_CONFIRMED", { callId, by: USER, ...fields })).rejected?.reason;
    assert.deepEqual(
      [await confirm({ by: ANA }), await confirm({ callId: "call_1" }), runs.length],
      ["forbidden", "stale", 0],
    );
    assert.deepEqual([await confirm({ arguments: '{"order":99}' }), await confirm()], [undefined, "wrong_mode"]);
    await until(() => runs[0]);
    await desk.say("Thanks");
    runs[0].answer("receipt-1");
    const { context } = await asked(2);
    assert.deepEqual(
      context.map(({ text, call }) => call?.result ?? text),
      ["Where is it?", "receipt-1", "Thanks"],
    );
    assert.deepEqual([runs.length, runs[0].given[0], runs[0].given[1].callId], [1, { order: 17 }, callId]);
    assert.deepEqual(await reply(ANA), ["call: refund finished", "tool_confirmed", "user: Thanks"]);
    assert.doesNotMatch(JSON.stringify(await desk.view(USER)), /receipt/);
  });

  for (const [name, act, status] of [
    ["is declined", (desk, callId) => desk.act("TOOL_DECLINED", { callId }), "declined"],
    ["is followed by a message", (desk) => desk.say("No, wait"), "dropped"],
    ["is followed by a takeover", (desk) => desk.takeOver(), "dropped"],
  ]) {
    test(`a call that ${name} never runs`, async ({ desk, runs, offerRefund, reply }) => {
      const callId = await offerRefund();
      await act(desk, callId);
      assert.ok((await desk.act("TOOL_CONFIRMED", { callId })).rejected);
      assert.deepEqual([(await reply(ANA))[0], runs.length], [`call: refund ${status}`, 0]);
    });
  }

  test("an unanswered confirmation lapses, and the AI is ready again", async ({ desk, skip, offerRefund }) => {
    const callId = await offerRefund();
    await skip(61_000);
    assert.ok((await desk.act("TOOL_CONFIRMED", { callId })).rejected);
    assert.equal((await desk.view()).status.code, "ai_on");
  });

  test(
    "arguments pass moderation before they are shown",
    async ({ desk, model, reviews, until }) => {
      model.give({ ...REFUND, arguments: '{"why":"\\u0072ude"}' }, END);
      assert.equal((await until(() => reviews[0])).given[0], '{"why":"rude"}');
      assert.deepEqual((await desk.view()).confirmations, []);
      reviews[0].answer({ decision: "blocked" });
      await desk.reaches("handoff_pending");
      assert.doesNotMatch(JSON.stringify(await desk.view(ANA)), /rude/);
    },
    moderated,
  );

  test("a call that has begun outlives a takeover", async ({ desk, runs, until, offerRefund, reply }) => {
    await desk.act("TOOL_CONFIRMED", { callId: await offerRefund() });
    await until(() => runs[0]);
    await desk.takeOver();
    runs[0].answer("receipt-1");
    await until(async () => (await reply(ANA))[0] === "call: refund finished");
    assert.equal((await desk.view()).mode, "human_active");
  });

  test("a tool that hangs goes to a person, who still gets its late result", async ({
    desk,
    runs,
    until,
    skip,
    offerRefund,
    reply,
  }) => {
    await desk.act("TOOL_CONFIRMED", { callId: await offerRefund() });
    await until(() => runs[0]);
    await skip(31_000);
    await desk.act("TICK", { at: 0 });
    assert.deepEqual(
      [(await desk.view()).handoffReason, (await reply(ANA))[0]],
      ["tool_unknown", "call: refund unknown"],
    );
    runs[0].answer("receipt-1");
    await until(async () => (await reply(ANA))[0] === "call: refund finished");
  });

  test(
    "a model's own tool runs unasked, unless it needs approval",
    async ({ desk, model, runs, until, skip, asked }) => {
      model.give({ ...REFUND, name: "credit" }, END);
      (await until(() => runs[0])).answer("done");
      await asked(2);
      model.give({ ...REFUND, name: "credit", arguments: '{"order":99}' }, END);
      await until(async () => (await desk.view()).confirmations[0]);
      await skip(61_000);
      await desk.act("TICK", { at: 0 });
      assert.deepEqual([(await desk.view()).handoffReason, runs.length], ["tool_unconfirmed", 1]);
    },
    ({ model, runs }) => ({
      model: {
        draft: model.draft,
        tools: () => ({ credit: { run: runs.port, needsApproval: ({ order }) => order > 50 } }),
      },
    }),
  );

  test("typing shows to the other side for a few seconds, but not for a note", async ({ desk, skip }) => {
    await desk.takeOver();
    const typing = async () => [(await desk.view(USER)).typing, (await desk.view(ANA)).typing];
    await desk.act("TYPING", { by: ANA, note: true });
    await desk.act("TYPING", { by: USER });
    assert.deepEqual(await typing(), [[], [USER]]);
    await skip(3000);
    await desk.act("TYPING", { by: ANA });
    await skip(3000);
    await desk.act("TICK", { at: 0 });
    assert.deepEqual(await typing(), [[ANA], []]);
  });

  test("a read mark only moves forward, and never tells the user of a note", async ({ desk }) => {
    await desk.takeOver();
    const mark = async (messageId, by) => (await desk.act("MARK_READ", { messageId, by })).rejected?.reason;
    await desk.say("Hello?");
    assert.deepEqual(
      [await mark("m2", ANA), await mark("m1", ANA), await mark("none", ANA)],
      [undefined, "duplicate", "unknown_message"],
    );
    await desk.write("NOTE_ADDED", "Angry", { agentId: "ana" });
    assert.deepEqual([(await desk.view(USER)).readUpTo, await mark("m3", USER)], ["m2", "unknown_message"]);
    await desk.reply("Here.");
    await mark("m4", USER);
    assert.deepEqual([(await desk.view(USER)).readUpTo, (await desk.view(ANA)).readUpTo], ["m4", "m4"]);
  });

  test("erasing a message takes its calls with it, and cuts the reply", async ({ desk, model, asked, reply }) => {
    model.give({ callId: "a", name: "order", arguments: '{"quote":"Where is it?"}' }, END);
    await asked(2);
    model.give("It has");
    await desk.shows("ai: It has (writing)");
    const erase = async (by) => (await desk.act("MESSAGE_ERASED", { messageId: "m1", by })).rejected?.reason;
    assert.deepEqual([await erase(ANA), await erase(USER)], ["not_owner", undefined]);
    assert.deepEqual(await reply(ANA), ["call: order finished (erased)", "ai: It has (cut)"]);
    assert.doesNotMatch(JSON.stringify(await desk.view(ANA)), /Where|shipped/);
    await desk.say("Hello");
    assert.deepEqual(
      (await asked(3)).context.map(({ text }) => text),
      ["It has", "Hello"],
    );
  });

  test(
    "a rule that matches during a wait moves the conversation, and tells the agents again",
    async ({ desk, handoffs, until }) => {
      await desk.act("REQUEST_HUMAN");
      await until(() => handoffs[0]);
      await desk.say("My lawyer will hear of this.");
      await until(() => handoffs[1]);
      assert.deepEqual(
        handoffs.map(({ reason, queue }) => `${reason} ${queue}`),
        ["user_requested general", "rule legal"],
      );
      assert.notEqual(handoffs[0].id, handoffs[1].id);
    },
    () => ({ escalation: { phrases: ["lawyer"] }, route: ({ reason }) => (reason === "rule" ? "legal" : "general") }),
  );
}
