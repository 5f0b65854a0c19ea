import assert from "node:assert/strict";
import { test } from "node:test";
import { createScriptedVoice, createVirtualClock } from "floorkeeper/testing";
import { LONG, rig } from "./rig.mjs";

/** What the recognizer reports of `act`, as "time turn type text". */
async function reported(recognizer, act) {
  const clock = createVirtualClock(0);
  const script = createScriptedVoice({ clock, recognizer });
  const lines = [];
  let turns = 0;
  script.ports.recognition.start({
    emit: ({ turnId, type, text }) => lines.push([clock.now(), turnId, type, JSON.stringify(text)].join(" ").trim()),
    newTurnId: () => `t${++turns}`,
    signal: new AbortController().signal,
  });
  act(script);
  assert.equal(script.isUserTalking(), true);
  await clock.advance(10_000);
  assert.equal(script.isUserTalking(), false);
  return lines;
}

test("a short hesitation stays in its utterance, and a long one ends it", async () => {
  assert.deepEqual(await reported("batch", ({ speak }) => speak(["To", 100, "York", 700, "please"])), [
    "0 t1 USER_SPEECH_STARTED",
    "250 t1 USER_SPEECH_ENDED",
    "350 t1 USER_SPEECH_STARTED",
    "600 t1 USER_SPEECH_ENDED",
    '1100 t1 USER_FINAL "To York"',
    "1300 t2 USER_SPEECH_STARTED",
    "1550 t2 USER_SPEECH_ENDED",
    '2050 t2 USER_FINAL "please"',
  ]);
});

test("a cough gives no partial, and a blank final", async () => {
  assert.deepEqual(await reported("streaming", ({ cough }) => cough()), [
    "0 t1 TURN_OPENED",
    "250 t1 USER_SPEECH_ENDED",
    '750 t1 USER_FINAL ""',
  ]);
});

test("an unknown recognizer, or a silence that is no time, is refused", () => {
  assert.throws(() => createScriptedVoice({ recognizer: "whisper" }), { field: "recognizer" });
  assert.throws(() => createScriptedVoice().speak(["To", -1, "York"]), { field: "text" });
});

test("an utterance is kept if the user mutes between its last word and its final", async (t) => {
  for (const recognizer of ["streaming", "batch", "early"]) {
    const { script, session, clock, said } = rig(t, { script: { recognizer } });
    script.speak("Any trains");
    await clock.advance(600);
    session.mute();
    await clock.advance(LONG);
    assert.equal(said()[0], "user: Any trains");
  }
});
