// What a session does when the app sets no option.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createScriptedVoice, createVirtualClock } from "floorkeeper/testing";
import { booking, byHand, FIRST_WORD_MS, LONG, REPLY, rig } from "./rig.mjs";

async function replying(t, config) {
  const world = rig(t, config);
  world.session.say("Hi");
  await world.clock.advance(FIRST_WORD_MS + 1);
  return world;
}

test("a reply falls silent as the user begins to talk", async (t) => {
  const { script, clock, played } = await replying(t, { script: { recognizer: "batch" } });
  script.speak("No I meant the other station");
  await clock.advance(1500);
  assert.equal(played(), "The first ");
});

test("with a port that cannot pause, it plays on until the final", async (t) => {
  const clock = createVirtualClock();
  const voice = createScriptedVoice({ clock });
  const { play, prepare } = voice.ports.speech;
  const { script, said } = await replying(t, { clock, speech: { play, prepare } });
  script.speak("No wait");
  await clock.advance(1000);
  assert.deepEqual(said().slice(1), ["assistant: The first train leaves…", "user: No wait"]);
});

test("a sound of listening lets the reply go on, and yes or no does not", async (t) => {
  for (const text of ["Mm-hm.", "Okay", "Ach so", "うん", "Yes", "Ja", "Uh-uh", "No"]) {
    const { script, clock, said } = await replying(t);
    script.speak(text);
    await clock.advance(LONG);
    assert.equal(said()[1] === `assistant: ${REPLY}`, !/Yes|Ja|Uh-uh|No/.test(text), text);
  }
});

test("marks and thoughts are not spoken, and the first piece ends at a clause", async (t) => {
  const reply = () => "<think>Hm.</think>If you leave **before** nine, you will be in York by noon.";
  const { script, clock } = await replying(t, { script: { reply } });
  await clock.advance(LONG);
  assert.deepEqual(
    script.played.map(({ text }) => text),
    ["If you leave before nine, ", "you will be in York by noon."],
  );
});

test("a reply that a provider plays by itself is neither filtered, paused nor spared a backchannel", (t) => {
  const { session } = rig(t, { model: undefined, speech: undefined });
  const effects = (type, turnId, more) => session.dispatch({ type, turnId, requestId: "r1", ...more }).effects;
  effects("TURN_OPENED", "t1");
  effects("MODEL_STARTED", "t1", { early: true });
  const text = "If you leave **before** nine, you will be there by noon.";
  assert.equal(effects("MODEL_COMPLETED", "t1", { text })[0].text, text);
  assert.deepEqual(effects("USER_SPEECH_STARTED", "t2"), []);
  assert.equal(effects("USER_FINAL", "t2", { text: "Mm-hm" })[0].type, "CANCEL_SPEECH");
});

test("a booking that ends after the user moved on is told", async (t) => {
  const { calls, call } = byHand();
  const { session, script, clock } = rig(t, {
    script: { reply: booking },
    tools: { reserve: { readOnly: true, run: call } },
  });
  for (const text of ["book it", "Hello?"]) {
    session.say(text);
    await clock.advance(5000);
  }
  calls[0].resolve("seat 12");
  await clock.advance(LONG);
  assert.match(script.requests[2].messages.at(-1).content, /earlier tool call/);
});

test("the context stops growing at 100,000 units, unless maxChars is false", (t) => {
  const { session } = rig(t, { model: undefined });
  for (let turn = 0; turn < 12; turn++) session.say("x".repeat(10_000));
  assert.equal(session.context().length, 10);
  assert.equal(session.context({ system: false, maxChars: false }).length, 12);
});

test("the app's text for a failure outlasts its status", async (t) => {
  const { session, script, clock } = rig(t, { statusTexts: { model_error: "Das hat nicht geklappt." } });
  script.failNext("model", "throw");
  session.say("Hallo");
  await clock.advance(LONG);
  session.mute();
  assert.equal(session.getView().failure.text, "Das hat nicht geklappt.");
});
