// A recognizer with early finals: the model and the voice work during the user's pause, and nothing gets out until it ends.
import assert from "node:assert/strict";
import { test } from "node:test";
import { emptySession, reduce, restore } from "floorkeeper/voice";
import { booking, LONG, lines, REPLY, rig } from "./rig.mjs";

const EARLY = { recognizer: "early", timing: { finalMs: 350, modelWordMs: 10 } };

const listening = (t, script, config) => rig(t, { script: { ...EARLY, ...script }, ...config });

test("the first audio starts as the pause ends, from one request and with no piece prepared twice", async (t) => {
  const { script, clock, prepared, said } = listening(t);
  script.speak("Any trains");
  await clock.advance(500 + 1199);
  assert.deepEqual([script.played, prepared.length, said()], [[], 2, []]);
  await clock.advance(1);
  assert.equal(script.played.length, 1);
  await clock.advance(LONG);
  assert.deepEqual([said(), script.requests.length], [["user: Any trains", `assistant: ${REPLY}`], 1]);
  const [first, second, third] = REPLY.split(/(?<=\. )/);
  assert.deepEqual(
    prepared.map(({ previousText, text }) => [previousText, text]),
    [
      ["", first],
      [first, second],
      [first + second, third],
    ],
  );
});

test("a user who goes on gets one reply to one message, and the first leaves no trace", async (t) => {
  const reply = ({ messages }) => (messages.at(-1).content.includes("York") ? "At nine." : "Where to? Tell me.");
  const { script, session, clock, prepared, said, played, status } = listening(t, { reply });
  script.speak(["A ticket to", 1100, "York"]);
  await clock.advance(LONG);
  assert.deepEqual(
    script.requests.map(({ messages }) => lines(messages)),
    [["user: A ticket to"], ["user: A ticket to York"]],
  );
  assert.deepEqual(
    [said(), played(), status()],
    [["user: A ticket to York", "assistant: At nine."], "At nine.", "idle"],
  );
  assert.deepEqual(
    prepared.map(({ signal }) => signal.aborted),
    [true, true, false],
  );
  assert.doesNotMatch(JSON.stringify(session.snapshot()), /Where/);
});

test("closing the session aborts the audio that was prepared for a held reply", async (t) => {
  const { script, session, clock, prepared } = listening(t);
  script.speak("Any trains");
  await clock.advance(1600);
  session.close();
  assert.deepEqual(
    prepared.map(({ signal }) => signal.aborted),
    [true, true],
  );
});

for (const [answer, runs] of [
  [["yes"], 1],
  [["yes", 900, "but not Friday"], 0],
]) {
  test(`"${answer.join(" ")}" books ${runs} times`, async (t) => {
    let count = 0;
    const { script, session, clock, said, status } = listening(
      t,
      { reply: booking },
      {
        tools: { reserve: { run: () => ++count } },
        confirmBySpeech: (text) => (text === "yes" ? "confirm" : undefined),
      },
    );
    session.say("book it");
    await clock.advance(1000);
    script.speak(answer);
    await clock.advance(LONG);
    const words = answer.filter((part) => typeof part === "string").join(" ");
    assert.deepEqual([count, said()[1], status()], [runs, `user: ${words}`, "idle"]);
  });
}

test("a silent microphone is named while its run goes on, and start() opens it afresh", (t) => {
  const runs = [];
  const { session, status } = rig(t, { recognition: { start: (run) => void runs.push(run) } });
  runs[0].emit({ type: "RECOGNITION_FAILED", reason: "microphone_silent" });
  assert.equal(status(), "microphone_silent");
  session.start();
  assert.deepEqual([status(), runs.map(({ signal }) => signal.aborted)], ["idle", [true, false]]);
});

test("a provider's own reply, begun while the user adds to their turn, leaves a state that restores", () => {
  const state = [
    { type: "USER_FINAL", text: "Any trains", segmentId: "s1" },
    { type: "USER_SPEECH_STARTED" },
    { type: "MODEL_STARTED", requestId: "r1", early: true },
  ].reduce((before, event) => reduce(before, { ...event, turnId: "t1" }), emptySession());
  assert.equal(restore(state).turns.t1.requestId, "r1");
});
