import assert from "node:assert/strict";
import { test } from "node:test";
import { z } from "zod";
import { booking, byHand, LONG, rig } from "./rig.mjs";

const call = (callId, args = "{}", name = "reserve") => ({ callId, name, arguments: args });
const yesOrNo = (text) => ({ yes: "confirm", no: "decline" })[text];

/** A session whose model has just made `calls`. */
async function asked(t, { calls, run = () => "booked", readOnly, ...config } = {}) {
  const runs = [];
  const reserve = {
    description: "Books seats",
    readOnly,
    run(args, context) {
      runs.push(context.callId);
      return run(args, context);
    },
  };
  const world = rig(t, { script: { reply: (request) => booking(request, calls) }, tools: { reserve }, ...config });
  world.session.say("book it");
  await world.clock.advance(500);
  return { ...world, runs, results: () => world.said().filter((line) => line.startsWith("tool")) };
}

test("a confirmed call runs, and the model answers with its result", async (t) => {
  const { session, script, clock, said } = await asked(t, { run: ({ seats }) => ({ seats }) });
  assert.deepEqual(JSON.parse(JSON.stringify(script.requests[0].tools)), [
    { name: "reserve", description: "Books seats" },
  ]);
  session.confirmTool(session.getView().confirmations[0].callId);
  await clock.advance(LONG);
  assert.deepEqual(said().slice(2), ['tool: {"seats":2}', 'assistant: Result: {"seats":2}']);
});

test("a declined call never runs", async (t) => {
  const { session, runs, results } = await asked(t);
  session.declineTool("c1");
  assert.deepEqual(runs, []);
  assert.match(results()[0], /declined/);
});

test("a read-only tool needs no confirmation, and a stored session cannot make one so", async (t) => {
  const first = await asked(t, { readOnly: true, options: { toolMs: 5 } });
  assert.deepEqual(first.runs, ["c1"]);
  const second = await asked(t, { from: first.session.snapshot() });
  assert.deepEqual([second.runs, second.session.snapshot().options.toolMs], [[], 5]);
});

test("a call that finishes after an interruption is history", async (t) => {
  const { calls, call: run } = byHand();
  const { session, clock, results } = await asked(t, { readOnly: true, run: (_, context) => run(context) });
  session.interrupt();
  assert.equal(calls[0].signal.aborted, false);
  calls[0].resolve("booked late");
  await clock.advance(0);
  assert.deepEqual(results(), ["tool: booked late"]);
  session.say("book another");
  await clock.advance(500);
  session.close();
  assert.deepEqual(
    calls.map(({ signal }) => signal.aborted),
    [false, true],
  );
});

test("the model is told truly of each way in which a call goes wrong", async (t) => {
  for (const [config, expected] of [
    [{ calls: [call("c1", "{seats")] }, /did not run/],
    [{ run: () => Promise.reject(new Error("secret")) }, /^tool: The call failed, and may or may not/],
    [{ run: () => 1n }, /ran, but/],
    [{ run: () => "x".repeat(100_001) }, /ran, but/],
    [{ calls: [call("c1", "")], run: () => {} }, /no output/],
    [{ run: () => new Promise(() => {}) }, /unknown/],
  ]) {
    const { results } = await asked(t, { readOnly: true, ...config });
    assert.match(results()[0], expected);
  }
});

test("an unknown tool or broken arguments go back to the model, and nobody is asked", async (t) => {
  for (const [broken, expected] of [
    [call("c1", "{}", "refund"), /no such tool/],
    [call("c1", "{}", "constructor"), /no such tool/],
    [call("c1", '{"seats":'), /not valid JSON/],
  ]) {
    const { session, clock, runs, results, status } = await asked(t, { calls: [broken] });
    assert.deepEqual(session.getView().confirmations, []);
    await clock.advance(LONG);
    assert.match(results()[0], expected);
    assert.deepEqual([runs, status(), session.context()[1].tool_calls[0].function.arguments], [[], "idle", "{}"]);
  }
});

test("after maxToolRounds the model is asked with no tools, and the turn fails if it still calls one", async (t) => {
  for (const [givesUp, expected] of [
    [true, "idle"],
    [false, "tool_limit"],
  ]) {
    const offered = [];
    const complete = ({ tools }) => (offered.push(tools.length) && givesUp && !tools[0] ? "No luck." : [call("c")]);
    const world = await asked(t, { model: { complete }, readOnly: true, options: { maxToolRounds: 3 } });
    await world.clock.advance(LONG);
    assert.deepEqual([offered, world.runs, world.status()], [[1, 1, 1, 0], ["c", "c_2", "c_3"], expected]);
    assert.equal(world.actions().includes("retry_model"), !givesUp);
  }
});

test("confirming a call that was shown never runs a later one under the same id", async (t) => {
  const paid = [];
  const pay = ({ messages }) => (messages.at(-1).role === "tool" ? "Paid." : [call("call_0", messages.at(-1).content)]);
  const config = { model: { complete: pay }, tools: { reserve: { run: (amount) => paid.push(amount) } } };
  const first = rig(t, config);
  first.session.say("5");
  await first.clock.advance(0);
  const [shown] = first.session.getView().confirmations;
  assert.equal(shown.callId, "call_0");
  for (const { session, clock } of [first, rig(t, { ...config, from: first.session.snapshot() })]) {
    session.say("5000");
    await clock.advance(0);
    assert.equal(session.confirmTool(shown.callId).rejected.reason, "unknown_call");
  }
  assert.deepEqual(paid, []);
  first.session.confirmTool(first.session.getView().confirmations[0].callId);
  assert.deepEqual(paid, [5000]);
});

test("one response may reuse an id, and a call that it delivers twice runs once", async (t) => {
  const calls = [
    call("c", "1"),
    call("c", "1"),
    call("c_2", "2"),
    call("c", "3"),
    call("x".repeat(256)),
    call("x".repeat(256), "4"),
  ];
  const { clock, runs } = await asked(t, { calls, readOnly: true });
  await clock.advance(LONG);
  assert.deepEqual(runs, ["c", "c_2", "c_3", "x".repeat(256), `${"x".repeat(240)}_2`]);
});

/** A session whose first turn was superseded, and whose tool still runs. */
async function superseded(t, options) {
  const { calls, call: run } = byHand();
  const reply = ({ messages }) => {
    if (messages.length === 1) return [call("c1")];
    return messages.some(({ content }) => content === "21:00") ? "It leaves at nine." : "Still looking.";
  };
  const world = await asked(t, { readOnly: true, run: (_, context) => run(context), script: { reply }, options });
  world.session.say("Hello?");
  return { ...world, finish: () => calls[0].resolve("21:00") };
}

test("a late result is told once the floor is free, with tellLateResults alone", async (t) => {
  for (const [tellLateResults, expected] of [
    [true, "Still looking.It leaves at nine."],
    [false, "Still looking."],
  ]) {
    const { script, clock, finish, played, said } = await superseded(t, { tellLateResults });
    await clock.advance(700);
    finish();
    await clock.advance(LONG);
    assert.equal(played(), expected);
    assert.equal(/given its result/.test(script.requests.at(-1).messages.at(-1).content), tellLateResults);
    assert.equal(said().filter((line) => line.startsWith("user")).length, 2);
  }
});

test("a late result is not told again if a reply has read it, nor after stop or forget", async (t) => {
  for (const next of [
    ({ session }) => session.say("Well?"),
    ({ session }) => session.stop(),
    ({ session }) => session.forget(session.getView().transcript[0].id),
  ]) {
    const world = await superseded(t, { tellLateResults: true });
    world.finish();
    await world.clock.advance(0);
    next(world);
    await world.clock.advance(LONG);
    assert.ok(!world.script.requests.some(({ messages }) => /given its result/.test(messages.at(-1).content)));
  }
});

test("confirmBySpeech turns an answer into a confirmation or a refusal, which the model reads", async (t) => {
  const { utter, runs, said } = await asked(t, { calls: [call("c1"), call("c2")], confirmBySpeech: yesOrNo });
  await utter("no");
  await utter("yes");
  assert.deepEqual(runs, ["c2"]);
  assert.deepEqual(
    said().filter((line) => line.startsWith("user")),
    ["user: book it", "user: no", "user: yes"],
  );
});

test("one spoken yes confirms one call, even if it is delivered twice", async (t) => {
  const { script, utter, runs } = await asked(t, { calls: [call("c1"), call("c2")], confirmBySpeech: yesOrNo });
  script.failNext("recognition", "double_final");
  await utter("yes");
  assert.deepEqual(runs, ["c1"]);
});

test("a yes that began before the question confirms nothing", async (t) => {
  const { session, utter, runs } = await asked(t, { confirmBySpeech: yesOrNo });
  session.say("book again");
  await utter("yes");
  assert.deepEqual(runs, []);
});

test("other words, or a policy that throws, make an ordinary turn", async (t) => {
  for (const confirmBySpeech of [yesOrNo, () => true, async () => "confirm", () => assert.fail()]) {
    const { utter, runs, said } = await asked(t, { confirmBySpeech });
    await utter("maybe");
    assert.deepEqual([runs, said()], [[], ["user: book it", "user: maybe"]]);
  }
});

test("a goodbye is heard whole before the confirmed tool that hangs up", async (t) => {
  const reply = () => ["Have a good trip. Goodbye.", call("c1", "{}", "hang_up")];
  const { session, clock, played, status } = rig(t, {
    script: { reply },
    tools: { hang_up: { run: () => session.leave() } },
  });
  session.onEffect(({ type, callId }) => type === "CONFIRM_TOOL" && session.confirmTool(callId));
  session.say("That is all");
  await clock.advance(LONG);
  assert.deepEqual([played(), status()], ["Have a good trip. Goodbye.", "left"]);
});

test("a schema's complaint goes back to the model, and its output to the tool", async (t) => {
  const seats = [];
  const parameters = z.object({ seats: z.number().max(4).default(1) });
  const { session, script, clock, said } = rig(t, {
    script: { reply: (request) => booking(request, [call("c1", '{"seats":9}'), call("c2")]) },
    tools: { reserve: { readOnly: true, parameters, run: (args) => seats.push(args.seats) } },
  });
  session.say("book it");
  await clock.advance(LONG);
  assert.equal(script.requests[0].tools[0].parameters.properties.seats.maximum, 4);
  assert.match(said()[2], /^tool: The call did not run.*seats: /);
  assert.deepEqual(seats, [1]);
});
