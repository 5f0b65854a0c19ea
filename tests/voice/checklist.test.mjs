// The release checklist of the voice article, a test for each line. Its last line is docs/guarantees.md.
import assert from "node:assert/strict";
import { test } from "node:test";
import { booking, FIRST_WORD_MS, LONG, lines, REPLY, rig } from "./rig.mjs";

test("a partial never reaches the next request", async (t) => {
  const { script, clock, utter } = rig(t);
  script.failNext("recognition", "hang");
  await utter("cancel my account");
  await clock.advance(LONG);
  await utter("any trans", { final: "Any trains?" });
  assert.deepEqual(
    script.requests.map(({ messages }) => lines(messages)),
    [["user: Any trains?"]],
  );
});

test("a final appears once, however often it is delivered", async (t) => {
  const { script, clock, utter, said, rejections } = rig(t);
  script.failNext("recognition", "double_final");
  await utter("Any trains?");
  await clock.advance(LONG);
  assert.deepEqual(said(), ["user: Any trains?", `assistant: ${REPLY}`]);
  assert.equal(script.requests.length, 1);
  assert.deepEqual(rejections(), ["USER_FINAL duplicate"]);
});

test("an interrupted draft leaves only its heard words in the next request", async (t) => {
  const { session, script, clock, played } = rig(t);
  session.say("Any trains?");
  await clock.advance(FIRST_WORD_MS + 2 * 300);
  assert.equal(session.getView().draft.text, REPLY);
  session.say("And buses?");
  assert.equal(played(), "The first train ");
  assert.deepEqual(lines(script.requests[1].messages), [
    "user: Any trains?",
    "assistant: The first train…",
    "user: And buses?",
  ]);
});

test("a late reply cannot reopen an aborted turn", async (t) => {
  for (const stream of [true, false]) {
    const { session, script, clock, said, played, rejections } = rig(t, { script: { stream } });
    script.failNext("model", "ignore_abort");
    session.say("Any trains?");
    session.interrupt();
    await clock.advance(LONG);
    assert.equal(session.getView().transcript[0].phase, "aborted");
    assert.deepEqual([said(), played()], [["user: Any trains?"], ""]);
    assert.deepEqual(rejections(), [`${stream ? "MODEL_DELTA" : "MODEL_COMPLETED"} wrong_phase`]);
  }
});

test("a mismatched request id is rejected and observed", async (t) => {
  const { session, observed } = rig(t, { sessionId: "s1" });
  session.say("Any trains?");
  const { turnId } = session.getView();
  session.dispatch({ type: "MODEL_COMPLETED", turnId, requestId: "other", text: "Wrong." });
  assert.deepEqual(observed.at(-1), {
    sessionId: "s1",
    at: 0,
    kind: "rejection",
    reason: "stale_request",
    eventType: "MODEL_COMPLETED",
    turnId,
    requestId: "other",
    phase: "thinking",
  });
});

test("a model timeout, a speech failure and a disconnection each have their own way back", async (t) => {
  const { session, script, clock, utter, status, actions, said } = rig(t);
  const offered = () => actions().filter((action) => !["mute", "leave"].includes(action));

  script.failNext("model", "hang");
  await utter("One");
  await clock.advance(20_000);
  assert.deepEqual([status(), offered()], ["model_timeout", ["retry_model"]]);
  assert.ok(script.requests[0].signal.aborted);

  script.failNext("speech", "throw_midway");
  session.retryModel();
  await clock.advance(LONG);
  assert.deepEqual([status(), offered()], ["speech_error", ["retry_speech", "show_text"]]);
  session.retrySpeech();
  await clock.advance(LONG);

  script.failNext("recognition", "disconnect");
  await utter("Two");
  assert.deepEqual([status(), offered()], ["disconnected", []]);
  session.start();
  assert.equal(status(), "reconnected");
  await utter("Three");
  assert.deepEqual(said(), ["user: One", `assistant: ${REPLY}`, "user: Three"]);
});

test("observations hold phases and ids, and no text", async (t) => {
  const secret = "Zanzibar";
  const { session, script, clock, utter, observed } = rig(t, {
    script: {
      reply: (request) => booking(request, [secret, { callId: "c1", name: "reserve", arguments: `"${secret}"` }]),
    },
    tools: { reserve: { run: () => Promise.reject(new Error(secret)) } },
  });
  script.failNext("recognition", "late_partial");
  await utter(`book ${secret}`);
  await clock.advance(5000);
  session.confirmTool("c1");
  await clock.advance(LONG);
  assert.deepEqual([...new Set(observed.map(({ kind }) => kind))].sort(), [
    "error",
    "latency",
    "rejection",
    "transition",
  ]);
  assert.ok(!JSON.stringify(observed).includes(secret));
  assert.ok(observed.every(({ sessionId, turnId }) => sessionId && turnId));
});

test("a tool runs only on a confirmation, which speech alone is not", async (t) => {
  const runs = [];
  const { session, clock, utter } = rig(t, {
    script: { reply: booking },
    tools: { reserve: { run: (args) => runs.push(args) } },
  });
  await utter("book it");
  await clock.advance(1000);
  await utter("yes");
  assert.ok(session.confirmTool("c1").rejected);
  await utter("book it");
  await clock.advance(1000);
  assert.deepEqual(runs, []);
  const [{ callId }] = session.getView().confirmations;
  session.confirmTool(callId);
  session.confirmTool(callId);
  assert.deepEqual(runs, [{ seats: 2 }]);
});

test("the user can mute, interrupt, stop and leave", async (t) => {
  const { session, script, clock, status, played } = rig(t);
  const state = () => [status(), script.isListening()];
  session.mute();
  assert.deepEqual(state(), ["muted", false]);
  session.unmute();
  assert.deepEqual(state(), ["idle", true]);

  for (const [control, expected] of [
    ["interrupt", ["idle", true]],
    ["stop", ["idle", false]],
    ["leave", ["left", false]],
  ]) {
    session.start();
    session.say("Any trains?");
    await clock.advance(FIRST_WORD_MS);
    session[control]();
    await clock.advance(LONG);
    assert.deepEqual(state(), expected, control);
  }
  assert.equal(played(), "The The The ");
  assert.equal(session.say("Hello?").rejected.reason, "left");
});
