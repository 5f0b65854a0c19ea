import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { test } from "node:test";
import { createVirtualClock } from "floorkeeper/testing";
import { createVoiceSession } from "floorkeeper/voice";
import { byHand, FIRST_WORD_MS, LONG, lines, REPLY, rig } from "./rig.mjs";

const whole = { complete: () => REPLY };
const boom = () => {
  throw new Error("boom");
};

test("with no ports, effects go to onEffect and nothing is performed", (t) => {
  const session = createVoiceSession({ clock: createVirtualClock() });
  t.after(session.close);
  const effects = [];
  session.onEffect(({ type }) => effects.push(type));
  session.say("Hi");
  assert.deepEqual([effects, session.getView().requestId], [["GENERATE"], undefined]);
});

test("the model may answer with text, a promise, a list or a stream", async (t) => {
  async function* stream() {
    yield* ["One. T", "", "wo \ud842", "\udfb7"];
  }
  const text = "One. Two 𠮷";
  for (const complete of [() => text, async () => text, () => ["One. ", "Two 𠮷"], stream, async () => stream()]) {
    const { session, clock, said, played } = rig(t, { model: { complete } });
    session.say("Hi");
    await clock.advance(LONG);
    assert.deepEqual([said(), played()], [["user: Hi", `assistant: ${text}`], text]);
  }
});

test("a model that throws, or answers with rubbish, fails the turn and is reported", async (t) => {
  const answers = [undefined, null, 7, {}, [null], [{ name: "x" }], "x".repeat(100_001)];
  for (const complete of [boom, async () => boom(), ...answers.map((answer) => () => answer)]) {
    const { session, clock, status, errors } = rig(t, { model: { complete } });
    session.say("Hi");
    await clock.advance(0);
    assert.deepEqual([status(), errors.map(({ source }) => source)], ["model_error", ["model"]]);
  }
});

test("a stream of empty pieces still times out, and is closed", async (t) => {
  const clock = createVirtualClock();
  let isClosed = false;
  async function* complete() {
    try {
      for (;;) yield await new Promise((resolve) => clock.setTimer(() => resolve(""), 1000));
    } finally {
      isClosed = true;
    }
  }
  const { session, status } = rig(t, { clock, model: { complete } });
  session.say("Hi");
  await clock.advance(22_000);
  assert.deepEqual([status(), isClosed], ["model_timeout", true]);
});

test("the model is not called for a turn that ended before its request began", (t) => {
  const { session, script } = rig(t);
  const stop = session.subscribe(() => {
    stop();
    session.say("Hi");
    session.interrupt();
  });
  session.unmute();
  assert.equal(script.requests.length, 0);
});

test("an interruption is dispatched before the ports are cancelled", async (t) => {
  const phases = [];
  const hang = ({ signal }) =>
    new Promise(() => signal.addEventListener("abort", () => phases.push(session.getView().transcript[0].phase)));
  async function* complete(request) {
    yield "One. Two";
    await hang(request);
  }
  const { session, clock } = rig(t, { model: { complete }, speech: { play: hang } });
  session.say("Hi");
  await clock.advance(0);
  session.interrupt();
  assert.deepEqual(phases, ["aborted", "aborted"]);
});

test("sentences play one at a time, prepared at most two ahead", async (t) => {
  const { calls, call } = byHand();
  const prepared = [];
  const speech = { play: call, prepare: ({ text }) => `audio ${prepared.push(text)}` };
  const { session, clock } = rig(t, { model: { complete: () => "Aa. Bb. Cc. Dd. Ee." }, speech });
  session.say("Hi");
  await clock.advance(0);
  assert.deepEqual([calls.length, prepared.length], [1, 3]);
  calls[0].resolve();
  await clock.advance(0);
  assert.deepEqual([calls[1].text, calls[1].prepared, prepared.length], ["Bb. ", "audio 2", 4]);
  session.interrupt();
  assert.deepEqual(
    calls.map(({ signal }) => signal.aborted),
    [false, true],
  );
});

test("a reply that a listener cuts just as it is about to play makes no sound, and reports its stop", async (t) => {
  const { calls, call } = byHand();
  const seen = [];
  const observe = ({ eventType }) => seen.push(eventType) && eventType === "SPEECH_PLAYING" && session.interrupt();
  const { session, clock } = rig(t, { model: whole, speech: { play: call }, observe });
  session.say("Hi");
  await clock.advance(0);
  assert.deepEqual([calls, seen.includes("SPEECH_STOPPED")], [[], true]);
});

test("a sentence that cannot be prepared fails only when its turn comes", async (t) => {
  const speech = { play: async () => {}, prepare: ({ text }) => text.includes("York") && boom() };
  const { session, clock, status, said } = rig(t, { model: whole, speech });
  session.say("Hi");
  await clock.advance(0);
  assert.equal(status(), "speech_error");
  assert.equal(said()[1], "assistant: The first train leaves at nine. The second leaves at noon.");
});

test("without exact progress, only whole sentences count as heard", async (t) => {
  for (const [progress, commitEstimated, heard] of [
    ["none", false, ""],
    ["estimated", false, ""],
    ["estimated", true, " The second…"],
  ]) {
    const { session, clock, said } = rig(t, { script: { progress }, options: { commitEstimated } });
    session.say("Hi");
    await clock.advance(FIRST_WORD_MS + 7 * 300);
    session.interrupt();
    await clock.advance(LONG);
    assert.equal(said()[1], `assistant: The first train leaves at nine.${heard}`);
  }
});

test("progress cannot claim more than its own sentence, nor come after it settled", async (t) => {
  const { calls, call } = byHand();
  const { session, clock, errors } = rig(t, { model: whole, speech: { play: call } });
  session.say("Hi");
  await clock.advance(0);
  const heard = () => session.getView().draft.heard;
  for (const rubbish of [Number.NaN, -1, undefined, "x"]) calls[0].onProgress(rubbish);
  calls[0].onProgress(3.7);
  assert.equal(heard(), 3);
  calls[0].onProgress(Infinity);
  assert.equal(heard(), calls[0].text.length);
  calls[0].resolve();
  await clock.advance(0);
  session.interrupt();
  calls[1].resolve();
  await clock.advance(0);
  calls[1].onProgress(10);
  assert.deepEqual([session.getView().transcript[0].assistantText, errors], ["The first train leaves at nine.", []]);
});

test("the place that a port reports as it is aborted reaches the very next request", async (t) => {
  const { calls, call } = byHand();
  const { session, script, clock } = rig(t, { speech: { play: call } });
  session.say("Hi");
  await clock.advance(2000);
  calls[0].signal.addEventListener("abort", () => calls[0].onProgress(9));
  session.say("Wait");
  assert.equal(lines(script.requests[1].messages)[1], "assistant: The first…");
});

test("audio that runs on after an abort counts as far as it is reported, and no further sentence plays", async (t) => {
  const { session, script, clock, said, played, observed } = rig(t);
  script.failNext("speech", "ignore_abort");
  session.say("Hi");
  await clock.advance(FIRST_WORD_MS);
  session.interrupt();
  await clock.advance(LONG);
  assert.equal(played(), "The first train leaves at nine. ");
  assert.equal(said()[1], "assistant: The first train leaves at nine.");
  assert.equal(observed.find(({ name }) => name === "stop").ms, 5 * 300);
});

test("speech that hangs times out, and the reply can be shown as text", async (t) => {
  const { session, script, clock, status } = rig(t);
  script.failNext("speech", "hang_midway");
  session.say("Hi");
  await clock.advance(LONG);
  assert.equal(status(), "speech_timeout");
  session.showText();
  const { assistantText, deliveredVia } = session.getView().transcript[0];
  assert.deepEqual([assistantText, deliveredVia], [REPLY, "text"]);
});

test("a recognizer that fails has a status, is released, and can be started again", async (t) => {
  const { calls, call } = byHand();
  const { session, clock, status, errors } = rig(t, { recognition: { start: call } });
  session.start();
  assert.equal(calls.length, 1);
  calls[0].reject(new Error("not allowed"));
  await clock.advance(0);
  assert.deepEqual([status(), calls[0].signal.aborted, errors[0].source], ["recognition_error", true, "recognition"]);
  session.start();
  assert.equal(calls.length, 2);
});

test("a recognizer with no final times out", async (t) => {
  const { script, clock, utter, status } = rig(t);
  script.failNext("recognition", "hang");
  await utter("Hello");
  await clock.advance(15_000);
  assert.equal(status(), "recognition_timeout");
});

test("a muted recognizer may finish its utterance, and opens no other even after unmuting", (t) => {
  const { calls, call } = byHand();
  const { session, said, errors } = rig(t, { recognition: { start: call } });
  const [{ emit }] = calls;
  emit({ type: "TURN_OPENED", turnId: "a" });
  session.mute();
  emit({ type: "USER_FINAL", turnId: "a", text: "Finished" });
  session.unmute();
  emit({ type: "USER_FINAL", turnId: "b", text: "Overheard" });
  assert.deepEqual(said(), ["user: Finished"]);
  calls[1].emit({ type: "USER_FINAL", turnId: "c" });
  assert.equal(errors[0].error.field, "text");
});

test("typing works while muted, and neither opens the microphone nor shows it open", (t) => {
  const { calls, call } = byHand();
  const { session, said, actions } = rig(t, { recognition: { start: call } });
  session.mute();
  const shown = [];
  session.subscribe(() => shown.push(actions().includes("unmute")));
  session.say("Typed");
  assert.throws(() => session.say(7), { code: "invalid_event" });
  assert.deepEqual([said(), calls.length, [...new Set(shown)]], [["user: Typed"], 1, [true]]);
});

test("a greeting is spoken with no user message", async (t) => {
  const { session, clock, said } = rig(t);
  session.greet();
  await clock.advance(LONG);
  assert.deepEqual(said(), [`assistant: ${REPLY}`]);
});

test("a control that is not on offer is rejected", (t) => {
  const { session } = rig(t);
  for (const control of ["interrupt", "retryModel", "retrySpeech", "showText"]) assert.ok(session[control]().rejected);
});

test("a subscriber, an observer and an error handler that throw change nothing", async (t) => {
  const logged = t.mock.method(console, "error", () => {});
  const { session, clock, said } = rig(t, { observe: async () => boom(), onError: boom });
  session.subscribe(boom);
  session.onEffect(async () => boom());
  session.say("Hi");
  await clock.advance(LONG);
  assert.deepEqual(said(), ["user: Hi", `assistant: ${REPLY}`]);
  assert.ok(logged.mock.callCount() > 0);
});

test("each latency is reported for its turn", async (t) => {
  const { session, clock, utter, observed } = rig(t);
  await utter("Any trains?");
  await clock.advance(LONG);
  const { turnId } = session.getView();
  const latencies = observed.filter((each) => each.kind === "latency" && each.turnId === turnId);
  assert.deepEqual(Object.fromEntries(latencies.map(({ name, ms }) => [name, ms])), {
    recognition: 500,
    modelFirstText: 400,
    model: 400 + 14 * 40,
    synthesis: 200,
    playback: 15 * 300,
  });
});

test("the observer sees each change of phase, with the reason of a failure", async (t) => {
  const { session, script, clock, observed } = rig(t);
  script.failNext("model", "hang_midway");
  session.say("Hi");
  await clock.advance(LONG);
  const moves = observed.filter(({ kind, from, to }) => kind === "transition" && from !== to);
  assert.deepEqual(
    moves.map(({ eventType, to, failureReason }) => [eventType, to, failureReason]),
    [
      ["USER_FINAL", "thinking", undefined],
      ["MODEL_DELTA", "speaking", undefined],
      ["TICK", "failed", "model_timeout"],
    ],
  );
  assert.equal(moves[1].requestId, script.requests[0].requestId);
});

test("closing at any moment leaves no timer, microphone, request or sound", async (t) => {
  for (let ms = 0; ms < 7000; ms += 110) {
    const speculation = { isConsequential: () => false };
    const { session, script, clock, played, errors } = rig(t, { speculation });
    script.speak("Any trains?");
    await clock.advance(ms);
    session.close();
    const before = played();
    assert.deepEqual([clock.pendingTimers(), script.isListening()], [0, false], `at ${ms} ms`);
    await clock.advance(LONG);
    assert.deepEqual([played(), errors], [before, []]);
    for (const { signal } of script.requests) assert.deepEqual(getEventListeners(signal, "abort"), []);
  }
});

test("a listener may close the session during any event", async (t) => {
  for (let last = 1; last < 60; last++) {
    let seen = 0;
    const observe = () => ++seen === last && session.close();
    const { session, script, clock, errors } = rig(t, { observe, speculation: { isConsequential: () => false } });
    script.speak("Any trains?");
    await clock.advance(LONG);
    assert.deepEqual(errors, [], `at observation ${last}`);
  }
});

test("a closed session says so", (t) => {
  const { session } = rig(t);
  session.say("Hi");
  session.close();
  session.stop();
  for (const method of ["start", "context", "mute"]) assert.throws(() => session[method](), /is closed/);
});

test("a bad config is refused by the name of its field", () => {
  const play = () => {};
  for (const [config, field] of [
    [null, "config"],
    [{ modle: whole }, "modle"],
    [{ model: () => "" }, "model"],
    [{ model: {} }, "model.complete"],
    [{ speech: { play, prepare: true } }, "speech.prepare"],
    [{ tools: { book: {} } }, "tools.book.run"],
    [{ tools: [] }, "tools"],
    [{ tools: {}, options: { readOnlyTools: "x" } }, "readOnlyTools"],
    [{ storage: Promise.resolve() }, "storage.load"],
    [{ storage: { load: async () => {}, save: play } }, "storage.load"],
    [{ speculation: {} }, "speculation.isConsequential"],
    [{ speculation: { isConsequential: play, stableMs: -1 } }, "speculation.stableMs"],
    [{ context: { maxTurns: "3" } }, "maxTurns"],
    [{ observe: {} }, "observe"],
  ]) {
    assert.throws(() => createVoiceSession(config), { name: "FloorkeeperError", code: "invalid_options", field });
  }
});

test("a cut reply keeps its last words, though its port settles after the next reply has begun", async (t) => {
  const { calls, call } = byHand();
  const { session, clock, said } = rig(t, { model: { complete: () => "One at nine." }, speech: { play: call } });
  for (const text of ["Trains?", "Wait"]) {
    session.say(text);
    await clock.advance(0);
  }
  calls[0].onProgress(6);
  calls[0].resolve();
  await clock.advance(0);
  assert.deepEqual([calls.length, said()], [2, ["user: Trains?", "assistant: One at…", "user: Wait"]]);
});
