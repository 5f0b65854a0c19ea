import assert from "node:assert/strict";
import { test } from "node:test";
import { byHand, FIRST_WORD_MS, LONG, REPLY, rig } from "./rig.mjs";

async function speaking(t, config) {
  const world = rig(t, config);
  world.session.say("Hi");
  await world.clock.advance(FIRST_WORD_MS + 1);
  return world;
}

test("each policy stops the reply at its own moment", async (t) => {
  for (const [bargeIn, heard] of [
    ["interrupt", "The"],
    ["pause", "The"],
    ["final", "The first train leaves"],
  ]) {
    const { utter, said, played } = await speaking(t, { options: { bargeIn } });
    await utter("wait please");
    assert.deepEqual([said()[1], played().trim()], [`assistant: ${heard}…`, heard], bargeIn);
  }
});

test("a noise pauses the reply, which goes on after two seconds", async (t) => {
  const { session, clock, said, played } = await speaking(t, { options: { bargeIn: "pause" } });
  session.dispatch({ type: "TURN_OPENED", turnId: "cough" });
  await clock.advance(1999);
  assert.equal(played(), "The first ");
  await clock.advance(LONG);
  assert.deepEqual([said(), played()], [["user: Hi", `assistant: ${REPLY}`], REPLY]);
});

test("a backchannel lets the reply go on, and commits nothing", async (t) => {
  const { utter, clock, said } = await speaking(t, { options: { bargeIn: "pause", backchannels: ["mm-hm"] } });
  await utter("mm-hm");
  await clock.advance(LONG);
  assert.deepEqual(said(), ["user: Hi", `assistant: ${REPLY}`]);
});

test("typed words are never a backchannel", async (t) => {
  const { session, said } = await speaking(t, { options: { bargeIn: "pause", backchannels: ["ok"] } });
  session.say("ok");
  assert.deepEqual(said(), ["user: Hi", "assistant: The…", "user: ok"]);
});

test("no sentence starts during a pause, and every pause is resumed", async (t) => {
  const endings = {
    "the user gives way": ({ session }) => session.dispatch({ type: "INTERRUPTED", turnId: "cough" }),
    "the reply is cut": ({ session }) => session.interrupt(),
    "the session closes": ({ session }) => session.close(),
  };
  for (const [name, end] of Object.entries(endings)) {
    const { calls, call } = byHand();
    const log = [];
    const speech = { play: call, pause: () => log.push("pause"), resume: () => log.push("resume") };
    const world = await speaking(t, { speech, options: { bargeIn: "pause" } });
    world.session.dispatch({ type: "TURN_OPENED", turnId: "cough" });
    calls[0].resolve();
    await world.clock.advance(0);
    assert.equal(calls.length, 1);
    end(world);
    await world.clock.advance(0);
    assert.deepEqual([log, calls.length], [["pause", "resume"], name === "the user gives way" ? 2 : 1], name);
  }
});

test("a reply that ends just as it is paused leaves the port resumed", async (t) => {
  const { calls, call } = byHand();
  const log = [];
  const speech = { play: call, pause: () => log.push("pause"), resume: () => log.push("resume") };
  const { session, clock } = await speaking(t, {
    speech,
    model: { complete: () => "Yes." },
    options: { bargeIn: "pause" },
  });
  session.dispatch({ type: "TURN_OPENED", turnId: "cough" });
  calls[0].resolve();
  await clock.advance(0);
  assert.deepEqual([log, session.getView().transcript[0].phase], [["pause", "resume"], "complete"]);
});
