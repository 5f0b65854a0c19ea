import assert from "node:assert/strict";
import { test } from "node:test";
import { FIRST_WORD_MS, LONG, REPLY, rig } from "./rig.mjs";

const NOTICE = "This call is recorded. You may ask for a person.";

test("lines are said in order with no model, after the reply that has the floor", async (t) => {
  const { session, script, clock, said, status } = rig(t);
  session.say("Hi");
  await clock.advance(FIRST_WORD_MS);
  assert.deepEqual([session.speak(NOTICE).rejected, session.speak("Thanks.").rejected], [undefined, undefined]);
  await clock.advance(LONG);
  assert.deepEqual(said(), ["user: Hi", `assistant: ${REPLY}`, `assistant: ${NOTICE}`, "assistant: Thanks."]);
  assert.deepEqual([script.requests.length, status()], [1, "idle"]);
});

test("speech cuts a line, unless it is uninterruptible, and is answered either way", async (t) => {
  for (const [interruptible, heard] of [
    [true, "This call…"],
    [false, NOTICE],
  ]) {
    const { session, script, clock, said } = rig(t);
    session.speak(NOTICE, { interruptible });
    await clock.advance(600);
    script.speak("A refund");
    await clock.advance(LONG);
    assert.deepEqual(said(), [`assistant: ${heard}`, "user: A refund", `assistant: ${REPLY}`]);
  }
});

test("stop() silences a line, drops those that wait, and answers nothing", async (t) => {
  const { session, clock, utter, played, status } = rig(t);
  session.speak(NOTICE, { interruptible: false });
  session.speak("Thanks.");
  await utter("Hello");
  session.stop();
  const heard = played();
  await clock.advance(LONG);
  assert.deepEqual([played(), status()], [heard, "idle"]);
});

test("a blank line is rejected, and a misspelt option is refused", (t) => {
  const { session } = rig(t);
  assert.equal(session.speak(" ").rejected.reason, "blank");
  assert.throws(() => session.speak("Hi", { interuptible: false }), { field: "interuptible" });
});
