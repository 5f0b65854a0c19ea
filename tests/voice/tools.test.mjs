import assert from "node:assert/strict";
import { test } from "node:test";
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

test("a tool that the app does not have fails the turn, and the user is not asked", async (t) => {
  for (const name of ["refund", "constructor"]) {
    const { session, status } = await asked(t, { calls: [call("c1", "{}", name)] });
    assert.deepEqual([status(), session.getView().confirmations], ["model_error", []]);
  }
});

test("a model that calls tools without end fails the turn at the limit", async (t) => {
  let count = 0;
  const model = { complete: () => [call(`c${++count}`)] };
  const { status } = await asked(t, { model, readOnly: true, context: { maxTurns: 1 } });
  assert.deepEqual([status(), count], ["model_error", 1000]);
});

test("confirmBySpeech turns an answer into a confirmation or a refusal, and no message", async (t) => {
  const { utter, runs, said } = await asked(t, { calls: [call("c1"), call("c2")], confirmBySpeech: yesOrNo });
  await utter("no");
  await utter("yes");
  assert.deepEqual(runs, ["c2"]);
  assert.deepEqual(
    said().filter((line) => line.startsWith("user")),
    ["user: book it"],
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
