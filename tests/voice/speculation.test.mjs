import assert from "node:assert/strict";
import { test } from "node:test";
import { FIRST_WORD_MS, LONG, lines, REPLY, rig } from "./rig.mjs";

const speculation = { stableMs: 260, isConsequential: (text) => text.includes("pay") };
const asked = (script) => script.requests.map(({ messages, signal }) => [lines(messages).at(-1), signal.aborted]);

test("a stable partial starts the model, whose reply is held until the final adopts it", async (t) => {
  const { script, clock, said, played } = rig(t, { speculation, script: { timing: { finalMs: 5000 } } });
  script.speak("any trains", { final: "Any trains?" });
  await clock.advance(5000);
  assert.deepEqual([asked(script), said(), played()], [[["user: any trains", false]], [], ""]);
  await clock.advance(LONG);
  assert.deepEqual([script.requests.length, said()], [1, ["user: Any trains?", `assistant: ${REPLY}`]]);
});

test("a final with other words cancels it", async (t) => {
  const { script, utter } = rig(t, { speculation });
  await utter("any trains", { final: "Any planes?" });
  assert.deepEqual(asked(script), [
    ["user: any trains", true],
    ["user: Any planes?", false],
  ]);
});

test("a newer stable partial replaces it", async (t) => {
  const { script, utter } = rig(t, { speculation: { ...speculation, stableMs: 100 } });
  await utter("any trains");
  assert.deepEqual(asked(script), [
    ["user: any", true],
    ["user: any trains", false],
  ]);
});

test("it is off by default, and for a consequential intent or a predicate that throws", async (t) => {
  for (const config of [{}, { speculation }, { speculation: { isConsequential: () => assert.fail() } }]) {
    const { script, clock } = rig(t, config);
    script.speak("pay now");
    await clock.advance(999);
    assert.deepEqual(script.requests, []);
  }
});

test("a speculation that fails costs the turn nothing", async (t) => {
  const { script, clock, said } = rig(t, { speculation, script: { timing: { firstTextMs: 10 } } });
  script.failNext("model", "throw");
  script.speak("Hi");
  await clock.advance(LONG);
  assert.deepEqual([script.requests.length, said()], [2, ["user: Hi", `assistant: ${REPLY}`]]);
});

test("none starts over a live reply, whose heard words it would lack", async (t) => {
  const { session, script, clock, utter } = rig(t, { speculation, options: { bargeIn: "final" } });
  session.say("Hi");
  await clock.advance(FIRST_WORD_MS);
  await utter("Wait");
  assert.deepEqual(lines(script.requests[1].messages), ["user: Hi", "assistant: The first train…", "user: Wait"]);
});

test("none starts on an utterance that typed text has overtaken", async (t) => {
  const { session, script, clock } = rig(t, { speculation: { ...speculation, stableMs: 100 } });
  script.speak("any trains");
  await clock.advance(550);
  session.say("Never mind");
  await clock.advance(LONG);
  assert.deepEqual(asked(script), [
    ["user: any", true],
    ["user: Never mind", false],
  ]);
});

test("it starts over when an earlier turn changes its context", async (t) => {
  const { session, script, clock } = rig(t, { speculation, script: { timing: { finalMs: 5000 } } });
  script.failNext("speech", "ignore_abort");
  session.say("Hi");
  await clock.advance(FIRST_WORD_MS);
  session.interrupt();
  script.speak("Wait");
  await clock.advance(LONG);
  assert.deepEqual(
    script.requests.slice(1).map(({ messages }) => messages[1].content),
    ["The…", "The first train leaves at nine."],
  );
});
