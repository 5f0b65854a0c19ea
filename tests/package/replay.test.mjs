import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as dm from "floorkeeper/dm";
import { createRecorder, createVirtualClock, replay } from "floorkeeper/testing";
import * as voice from "floorkeeper/voice";
import { DmStore } from "../../pkg/esm/generated/dm.js";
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
    store.dispatch({ ...event, ...text, unknownField: "trains" });
  }
  store.close();
  return { steps, log: record.text() };
}

for (const [name, { api, places }] of Object.entries(reducers)) {
  test(`${name}: a verbatim log replays to the same outcomes`, () => {
    for (let seed = 0; seed < SEEDS / 3; seed++) {
      const { steps, log } = recorded(name, seed, false);
      // Only a coordinator knows where a message stands, which a read mark needs.
      const outcome = ({ state: { userRead, agentsRead, ...state }, effects, rejected }) => [state, effects, rejected];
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

const STREAMED = [
  "Dr. Lee has **two seats** on Monday, at 9.50 euros each [1]. See [the map](https://example.com/m)! Trains leave at nine",
  "九時です。月曜日 🚂 はどうですか？ Am 3. März geht es, z. B. mit Lee.\n\n- One seat\n- nine litres…",
  "<think>Lee wants trains.</think>Yeah, there are trains on Monday, and one seat is free. it costs nine euros.",
];

/** The events of a reply that streams in random pieces, typed or in a call, as the reducer's own state invites them. */
function streamedRun(seed) {
  const random = seeded(seed);
  const [isCall, unmoderated] = [seed % 2 === 0, random.chance(0.3)];
  const steps = [];
  let state = dm.initialState("dm:1");
  function send(event) {
    const { state: next, effects, rejected } = dm.step(state, { ...event, at: 1000 });
    steps.push({ before: state, event: { ...event, at: 1000 }, state: next, effects, rejected });
    state = next;
  }
  const report = (number, fields) => ({ callId: "call", number, note: "Lee", ...fields });
  send({ type: "USER_OPTED_IN" });
  if (isCall) send({ type: "CALL_STARTED", callId: "call" });
  send({ type: "USER_MESSAGE", messageId: "m1", requiresHuman: false, ...(isCall && { report: report(1) }) });
  const turn = { epoch: state.epoch, turnId: state.turnId };
  const approve = () => send({ type: "MODERATION_APPROVED", ...turn, offset: state.writing?.released ?? 0 });
  let offset = 0;
  for (const letters = [...random.pick(STREAMED)]; letters.length > 0; ) {
    const text = letters.splice(0, random.below(12)).join("");
    if (random.chance(0.1)) send({ type: "AI_DELTA", ...turn, offset: offset + 1, text });
    send({ type: "AI_DELTA", ...turn, offset, text, unmoderated });
    offset += text.length;
    if (random.chance(0.3)) approve();
  }
  const call = { callId: "c1", name: "book", arguments: '{"who":"Lee"}', approval: "user", note: "Lee" };
  if (seed % 3 === 0) send({ type: "AI_HANDED_OFF", ...turn, say: "Lee is coming.", summary: "Trains" });
  else send({ type: "AI_COMPLETED", ...turn, offset, text: " Monday?", calls: seed % 3 === 1 ? [call] : [] });
  approve();
  approve();
  const played = [{ messageId: `ai:${turn.epoch}`, heard: 1000, over: true }];
  if (isCall) send({ type: "CALL_REPORTED", report: report(2, { played }) });
  send({ type: "TOOL_CONFIRMED", callId: "c1", by: { role: "user", name: "Lee" } });
  send({ type: "TOOL_FINISHED", callId: "c1", result: "A seat for Lee" });
  return steps;
}

test("dm: a redacted log of a streamed or spoken reply holds no text, and releases the same lengths", () => {
  const outline = ({ state, effects, rejected }) => ({
    mode: state.mode,
    released: [state.writing?.released, state.writing?.review?.text.length, state.call?.replies],
    effects: effects.map(({ type, offset }) => [type, offset]),
    rejected,
  });
  for (let seed = 0; seed < SEEDS; seed++) {
    const steps = streamedRun(seed).slice(seed % 5 ? 0 : 9);
    // The recorder is given the reducer alone, since a coordinator would recover a reply that it finds half written.
    const store = DmStore.restore(steps[0].before, undefined);
    const [record, engine] = [
      createRecorder(),
      { dispatch: store.dispatch.bind(store), snapshot: () => store.snapshot() },
    ];
    record.attach("dm", engine);
    for (const { event } of steps) engine.dispatch(event, 0);
    store.free();
    assert.doesNotMatch(record.text(), SPOKEN, `seed ${seed}`);
    for (const [index, step] of replay(record.text()).steps.entries()) {
      assert.deepEqual(outline(step), outline(steps[index]), `seed ${seed}, line ${index + 2}`);
    }
  }
});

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
