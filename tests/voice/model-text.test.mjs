import assert from "node:assert/strict";
import { test } from "node:test";
import { createVirtualClock } from "floorkeeper/testing";
import { byHand, LONG, rig } from "./rig.mjs";

/** A session that has been asked, and whose model takes each step in turn: a number waits, and a function is called. */
function streaming(t, steps, config) {
  const clock = createVirtualClock();
  async function* complete(request) {
    for (const step of request.messages.length === 1 ? steps : ["Done."]) {
      if (typeof step === "number") await new Promise((resolve) => clock.setTimer(resolve, step));
      else if (typeof step === "function") step(request);
      else yield step;
    }
  }
  const world = rig(t, { clock, model: { complete }, ...config });
  const pieces = [];
  world.session.onEffect(({ type, text }) => type === "SPEAK" && pieces.push([clock.now(), text]));
  world.session.say("Hi");
  return { ...world, pieces };
}

test("a finished sentence goes out after 300 ms of silence, and a price does not", async (t) => {
  const { clock, pieces } = streaming(t, ["One moment.", 2000, " It is $24.", 2000, "50 now."]);
  await clock.advance(LONG);
  assert.deepEqual(pieces, [
    [300, "One moment."],
    [4000, " It is $24.50 now."],
  ]);
});

test("a reply whose last sentence was played before the model completed is delivered", async (t) => {
  for (const tail of [[], ["\n"]]) {
    const { clock, said, status } = streaming(t, ["That is all.", 5000, ...tail]);
    await clock.advance(4999);
    assert.equal(status(), "speaking");
    await clock.advance(1);
    assert.deepEqual([said()[1].trim(), status()], ["assistant: That is all.", "idle"]);
  }
});

test("a lead-in goes out with its tool call, and the next round follows the result", async (t) => {
  const steps = ["Let me check.", { callId: "c", name: "look", arguments: "{}" }, 5000];
  const { clock, pieces } = streaming(t, steps, { tools: { look: { readOnly: true, run: () => "ok" } } });
  await clock.advance(LONG);
  assert.deepEqual(pieces, [
    [0, "Let me check."],
    [5000, "Done."],
  ]);
});

test("reasoning keeps the model alive, and white space does not", async (t) => {
  for (const [sign, expected] of [
    [({ onActivity }) => onActivity(), "idle"],
    [" ", "model_timeout"],
  ]) {
    const { clock, status } = streaming(t, [15_000, sign, 15_000, "Yes."]);
    await clock.advance(LONG);
    assert.equal(status(), expected);
  }
});

test("with speakable, history holds what was said, and the app gets the model's own text", async (t) => {
  const written = ["<think>Hide the discount.</think>**Ni", "ne** is [direct](https://example.com). ", "Ten is", LONG];
  const rich = [];
  const config = { options: { speakable: true }, onModelText: ({ text }) => rich.push(text) };
  const { session, clock, said } = streaming(t, written, config);
  await clock.advance(200 + 2 * 300);
  session.interrupt();
  assert.deepEqual([said()[1], rich], ["assistant: Nine is…", written.slice(0, -1)]);
  assert.doesNotMatch(JSON.stringify(session.snapshot()), /discount|example/);
});

test("a reply with nothing to say aloud is an empty reply", async (t) => {
  const { clock, status, pieces } = streaming(t, ["```\nbook(9)\n```"], { options: { speakable: true } });
  await clock.advance(LONG);
  assert.deepEqual([status(), pieces], ["empty_reply", []]);
});

test("a speech port's suggested options apply, and the app's own win", (t) => {
  const speech = { play: async () => {}, suggestedOptions: { speakable: true, earlyClause: true, modelMs: 5 } };
  const { session } = rig(t, { speech, options: { earlyClause: false, speakable: undefined } });
  const { speakable, earlyClause, modelMs } = session.snapshot().options;
  assert.deepEqual([speakable, earlyClause, modelMs], [true, false, 5]);
});

test("the speech port is unlocked inside the control that starts the session or asks for speech", (t) => {
  let unlocks = 0;
  const { session } = rig(t, { speech: { play: async () => {}, unlock: () => unlocks++ } });
  assert.equal(unlocks, 1);
  session.say("Hi");
  session.interrupt();
  assert.equal(unlocks, 2);
});

test("an estimate from inside the abort reaches the very next request, with commitEstimated alone", async (t) => {
  for (const commitEstimated of [true, false]) {
    const { calls, call } = byHand();
    const { session, script, clock } = rig(t, { speech: { play: call }, options: { commitEstimated } });
    session.say("Hi");
    await clock.advance(2000);
    calls[0].signal.addEventListener("abort", () => calls[0].onProgress(9, { estimated: true }));
    session.say("Wait");
    assert.equal(script.requests[1].messages[1].content, commitEstimated ? "The first…" : "Wait");
  }
});
