import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as dm from "floorkeeper/dm";
import { createRecorder, createVirtualClock, replay } from "floorkeeper/testing";
import * as voice from "floorkeeper/voice";
import { randomRun } from "../support/events.mjs";
import { seeded } from "../support/random.mjs";

const SEEDS = Number(process.env.REPLAY_SEEDS ?? 60);
const SPOKEN = /trains|litres|mm-hm|nine|euros|Lee|seat|九時|ΟΔΟΣ|🚂|Monday|月曜日|Support desk|yeah|März|example/i;

const reducers = {
  voice: {
    api: voice,
    open: voice.createVoiceSession,
    // How much was committed shows that whole words are judged alike.
    places: ({ turns }) =>
      Object.values(turns).map((turn) => [turn.phase, turn.deliveredAssistantText?.length, turn.cut]),
  },
  dm: { api: dm, open: dm.createConversation, places: (state) => [state.mode, state.epoch] },
};

/** Records a seeded run from its step `skipped` on, so that the heading holds every kind of state. */
function recorded(name, seed, redact) {
  const { api, open } = reducers[name];
  const steps = randomRun(name, api, seed, { timed: true }).steps.slice(seed % 3 ? seed % 50 : 0);
  const record = createRecorder({ redact });
  const store = open({ from: steps[0].before, clock: createVirtualClock(), record });
  for (const { event } of steps) {
    const text = event.type === "USER_MESSAGE" ? { text: "Monday?" } : {};
    store.dispatch({ ...event, ...text, note: "trains" });
  }
  store.close();
  return { steps, log: record.text() };
}

for (const [name, { api, places }] of Object.entries(reducers)) {
  test(`${name}: a verbatim log replays to the same outcomes`, () => {
    for (let seed = 0; seed < SEEDS / 3; seed++) {
      const { steps, log } = recorded(name, seed, false);
      const outcome = ({ state, effects, rejected }) => ({ state, effects, rejected });
      assert.deepEqual(replay(log).steps.map(outcome), steps.map(outcome), `seed ${seed}`);
    }
  });

  test(`${name}: a redacted log holds no text, and replays to the same phases, effects and rejections`, () => {
    for (let seed = 0; seed < SEEDS; seed++) {
      const { steps, log } = recorded(name, seed);
      const outline = ({ state, effects, rejected }) => ({
        places: places(state),
        status: api.view(state).status.code,
        nextDeadline: api.view(state).nextDeadline,
        effects: effects.map(({ type, start, end }) => [type, start, end]),
        rejected,
      });
      assert.doesNotMatch(log, SPOKEN, `seed ${seed}`);
      const replayed = replay(log).steps;
      for (const [index, step] of steps.entries()) {
        assert.deepEqual(outline(replayed[index]), outline(step), `seed ${seed}, line ${index + 2}`);
      }
    }
  });
}

test("the states of a long log are the same in any order of reading, and one with no event has its first state", () => {
  const { steps, log } = recorded("voice", 3, false);
  const [replayed, random] = [replay(log), seeded(1)];
  assert.ok(steps.length > 32, "there are more steps than checkpoints");
  for (let read = 0; read < 100; read++) {
    const index = random.below(steps.length);
    assert.deepEqual(replayed.steps[index].state, steps[index].state, `step ${index}`);
  }
  assert.deepEqual(replay(log.split("\n")[0]), { reducer: "voice", initialState: steps[0].before, steps: [] });
});

test("a stored log whose masks hide the spaces still commits what was heard of a cut reply", () => {
  const log = replay(readFileSync(new URL("../fixtures/voice-log-1.jsonl", import.meta.url), "utf8"));
  assert.equal(log.steps.at(-1).state.turns.t1.deliveredAssistantText.length, 10);
});

test("a deadline's TICK is logged, and steps can be read in any order", async () => {
  const [clock, lines] = [createVirtualClock(), []];
  const record = createRecorder({ write: (line) => lines.push(line) });
  const session = voice.createVoiceSession({ clock, record });
  session.dispatch({ type: "TURN_OPENED", turnId: "t1" });
  await clock.advance(15_000);
  session.close();
  const [opened, timedOut] = replay(lines.join("")).steps;
  assert.deepEqual(
    [timedOut.event.type, timedOut.state.turns.t1.phase, opened.state.turns.t1.phase, record.text()],
    ["TICK", "failed", "listening", ""],
  );
});

test("a recorder serves one session, and its failing write loses no event", (t) => {
  t.mock.method(console, "error", () => {});
  const record = createRecorder({ write: () => assert.fail("disk full") });
  const session = voice.createVoiceSession({ record });
  t.after(session.close);
  assert.equal(session.dispatch({ type: "USER_FINAL", turnId: "t1", text: "Hi" }).effects[0].type, "GENERATE");
  assert.throws(() => voice.createVoiceSession({ record }), { code: "invalid_options", field: "record" });
});

const lines = recorded("voice", 3).log.trimEnd().split("\n");

test("a byte order mark, CRLF and blank lines change nothing but line numbers", () => {
  const outcomes = (text) => replay(text).steps.map(({ event, effects, rejected }) => ({ event, effects, rejected }));
  const saved = `\ufeff${lines.join("\r\n \r\n")}\r\n\r\n`;
  assert.deepEqual(outcomes(saved), outcomes(lines.join("\n")));
  assert.equal(replay(saved).steps[1].line, 5);
});

test("a bad line is named by its number, and never quoted", () => {
  const heading = JSON.parse(lines[0]);
  const headed = (fields) => JSON.stringify({ ...heading, ...fields });
  for (const [log, message] of [
    [[lines[0], "", '{"type":"USER_FINAL","text":"secret'], /^line 3 is not valid JSON/],
    [[lines[0], '{"type":"USER_FINAL","text":"secret"}'], /^line 2 is refused: turnId is missing/],
    [[lines[0], '"secret"'], /^line 2 is refused: event must be an object/],
    [[lines[0], lines[1], lines[0]], /^line 3 starts another log/],
    [lines.slice(1), /^line 1 is no heading/],
    [[headed({ format: 2 })], /^line 1 has a newer format/],
    [[headed({ reducer: "constructor" })], /^line 1 names a reducer other than/],
    [[headed({ state: { ...heading.state, order: ["gone"] } })], /^line 1 is refused: /],
    [[Buffer.from(lines[0], "utf16le").toString()], /^line 1 is not UTF-8/],
    [["", " "], /^the log is empty/],
  ]) {
    assert.throws(
      () => replay(log.join("\n")),
      (error) =>
        error instanceof voice.FloorkeeperError && message.test(error.message) && !/secret/.test(error.message),
      String(message),
    );
  }
  assert.throws(() => replay(`${lines[0]}\n${"0\n".repeat(1_000_001)}`), { code: "limit_exceeded" });
});
