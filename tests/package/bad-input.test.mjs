import assert from "node:assert/strict";
import { test } from "node:test";
import * as dm from "floorkeeper/dm";
import * as voice from "floorkeeper/voice";
import { randomRun } from "../support/events.mjs";
import { seeded } from "../support/random.mjs";
import { watchWasmMemory } from "../support/wasm-memory.mjs";

const wasmBytes = watchWasmMemory();
const SECRET = "my door code is 4711";
const said = voice.reduce(voice.emptySession(), { type: "USER_FINAL", turnId: "t1", text: SECRET });
const fresh = dm.initialState("dm");

const cyclic = { SECRET };
cyclic.self = cyclic;
const revoked = Proxy.revocable({}, {});
revoked.revoke();
const throwingAt = (key, rest) =>
  Object.defineProperty({ ...rest }, key, {
    enumerable: true,
    get() {
      throw new Error(SECRET);
    },
  });

const voiceEvent = (event) => () => voice.step(said, event);
const dmEvent = (event) => () => dm.step(fresh, event);
const final = (fields) => voiceEvent({ type: "USER_FINAL", turnId: "t2", text: "Hello", ...fields });
const withTurn = (fields) => ({ ...said, turns: { t1: { ...said.turns.t1, ...fields } } });
const storedDm = (fields) => () => dm.restore({ ...fresh, ...fields });

const REFUSED = {
  invalid_event: [
    ["event", voiceEvent(null)],
    ["event", voiceEvent(SECRET)],
    ["event", voiceEvent([])],
    ["event", voiceEvent(revoked.proxy)],
    ["type", voiceEvent({ type: SECRET })],
    ["type", dmEvent({})],
    ["text", final({ text: cyclic })],
    ["text", final({ text: undefined })],
    ["text", voiceEvent(throwingAt("text", { type: "USER_FINAL", turnId: "t2" }))],
    ["turnId", final({ turnId: "" })],
    ["turnId", final({ turnId: "a\udc00" })],
    ["segmentId", final({ segmentId: null })],
    ["at", final({ at: Number.NaN })],
    ["at", final({ at: SECRET })],
    ["at", voiceEvent({ type: "TICK" })],
    ["heard", voiceEvent({ type: "SPEECH_PROGRESS", turnId: "t1", requestId: "r1", heard: -1 })],
    ["epoch", dmEvent({ type: "END", epoch: 1.5 })],
    ["epoch", dmEvent({ type: "END", epoch: 2 ** 32 })],
    ["epoch", dmEvent({ type: "END", epoch: null })],
    ["delivered", dmEvent({ type: "DELIVERY_RECONCILED", epoch: 0, turnId: "turn:m" })],
    ["tags.0", () => dm.requiresHuman({ text: SECRET, tags: [7] }, {})],
    ["messages.0", () => dm.compileAiContext([SECRET], 1)],
  ],
  invalid_options: [
    ["options", () => voice.emptySession(SECRET)],
    ["bargein", () => voice.emptySession({ bargein: "pause" })],
    ["modelMs", () => voice.emptySession({ modelMs: 0 })],
    ["modelMs", () => dm.initialState("dm", { modelMs: true })],
    ["history.0.role", () => voice.emptySession({ history: [{ role: "system", content: SECRET }] })],
    ["maxTurns", () => voice.compileContext(said, { maxTurns: -1 })],
    ["conversationId", () => dm.initialState("")],
    ["phrases", () => dm.requiresHuman({ text: SECRET }, { phrases: [" "] })],
    ...[-1, 1.5, undefined].map((limit) => ["maximumMessages", () => dm.compileAiContext([], limit)]),
  ],
  invalid_state: [
    ["session", () => voice.restore(`{"text": ${SECRET}`)],
    ["format", () => voice.restore({ format: 3, turns: SECRET })],
    ["format", () => voice.step({ order: [], turns: {} }, { type: "MUTED" })],
    ["turns.t1", () => voice.restore({ ...said, turns: {} })],
    ["turns.t1", () => voice.view({ ...said, turns: throwingAt("t1") })],
    ["session", () => voice.step({ ...said, turns: throwingAt("t0", said.turns) }, { type: "LEFT" })],
    ["turns", () => voice.restore({ ...said, turns: { ...said.turns, extra: cyclic } })],
    ["turns.t1.partialText", () => voice.step(withTurn({ partialText: SECRET }), { type: "LEFT" })],
    ["turns.t1.deliveredAssistantText", () => voice.compileContext(withTurn({ deliveredAssistantText: SECRET }))],
    ["format", storedDm({ format: 3 })],
    ["agentId", storedDm({ mode: "human_active" })],
    ["agentId", storedDm({ mode: "ai_ready", agentId: "a" })],
    ["draft", storedDm({ draft: { turnId: "turn:m", text: SECRET } })],
  ],
  limit_exceeded: [
    ["turnId", final({ turnId: "x".repeat(257) })],
    ["text", final({ text: "x".repeat(100_001) })],
    ["backchannels", () => voice.emptySession({ backchannels: new Array(2 ** 32 - 1) })],
  ],
};

for (const [code, cases] of Object.entries(REFUSED)) {
  test(`${code} names the field and quotes no text`, () => {
    for (const [field, call] of cases) {
      assert.throws(call, { name: "FloorkeeperError", code, field });
      assert.throws(call, (error) => error instanceof voice.FloorkeeperError && !/4711|door/.test(error.stack));
    }
  });
}

test("a newer format is refused with the remedy", () => {
  assert.throws(storedDm({ format: 3 }), /format is newer than this release reads; upgrade/);
});

test("input at a limit is accepted", () => {
  const [turnId, text] = ["🚂".repeat(128), "\ufffd🚂語".repeat(25_000)];
  assert.equal(final({ turnId, text })().state.turns[turnId].userText, text);
});

test("a streamed reply is refused past the limit, and what came before is kept", () => {
  const ids = { turnId: "t1", requestId: "r1" };
  const delta = { type: "MODEL_DELTA", ...ids, text: "x".repeat(60_000) };
  const store = voice.createVoiceSession({ from: voice.reduce(said, { type: "MODEL_STARTED", ...ids }) });
  store.dispatch(delta);
  assert.throws(() => store.dispatch(delta), { code: "limit_exceeded", field: "text" });
  assert.equal(store.getView().draft.text.length, 60_000);
  store.close();
});

test("unknown fields of an event are never read, and undefined is absent", () => {
  const event = throwingAt("provider", { type: "USER_FINAL", turnId: "t2", text: "Hi", segmentId: undefined, cyclic });
  assert.equal(voice.step(said, event).state.turns.t2.userText, "Hi");
  assert.deepEqual(voice.emptySession({ modelMs: undefined }), voice.emptySession());
});

test("a stored file reads the same with a BOM, CRLF and blank lines", () => {
  const saved = `\ufeff\r\n${JSON.stringify(said, null, 2).replaceAll("\n", "\r\n\r\n")}\r\n`;
  assert.deepEqual(voice.restore(saved), said);
});

test("a getter may dispatch to, or close, the store that reads it", () => {
  const store = voice.createVoiceSession();
  const meddling = (meddle) => ({
    get type() {
      meddle();
      return "MUTED";
    },
  });
  const endless = meddling(() => store.dispatch(endless));
  assert.throws(() => store.dispatch(endless), { code: "invalid_event", field: "type" });
  store.dispatch(meddling(() => store.dispatch({ type: "DISCONNECTED" })));
  assert.deepEqual(store.snapshot().floor, { muted: true, disconnected: true });
  store.dispatch(meddling(store.close));
  assert.throws(store.snapshot, /is closed/);
});

test("after 100,000 bad calls memory has not grown, and a good call works", () => {
  const calls = Object.values(REFUSED).flatMap((cases) => cases.map(([, call]) => call));
  const failOnce = (index) => assert.throws(calls[index % calls.length], voice.FloorkeeperError);
  for (let index = 0; index < calls.length; index++) failOnce(index);
  const before = wasmBytes();
  for (let index = 0; index < 100_000; index++) failOnce(index);
  assert.ok(before > 0);
  assert.equal(wasmBytes(), before);
  assert.equal(final()().state.turns.t2.phase, "thinking");
  assert.equal(dmEvent({ type: "REQUEST_HUMAN" })().state.mode, "handoff_pending");
});

const ODD_VALUES = [
  undefined,
  null,
  true,
  false,
  0,
  1,
  3,
  -1,
  0.5,
  2 ** 32 - 1,
  Number.NaN,
  1n,
  Symbol("odd"),
  "",
  " ",
  "\ud83d",
  "__proto__",
  "speaking",
  "listening",
  "failed",
  "running",
  "bot_sending",
  [],
  {},
  cyclic,
  revoked.proxy,
];

/** A copy with one field, at any depth, replaced by an odd value or by a neighbour's. */
function corrupted(value, random) {
  const copy = structuredClone(value);
  const places = [];
  (function collect(parent) {
    for (const [key, child] of Object.entries(parent)) {
      places.push([parent, key]);
      if (typeof child === "object" && child !== null && key !== "options") collect(child);
    }
  })(copy);
  const [[parent, key], [donor, donorKey]] = [random.pick(places), random.pick(places)];
  parent[key] = random.chance(0.7) ? random.pick(ODD_VALUES) : donor[donorKey];
  return copy;
}

for (const [reducer, api] of Object.entries({ voice, dm })) {
  test(`${reducer}: a corrupted state or event is applied or refused, and never traps`, () => {
    const tally = { applied: 0, refused: 0 };
    for (let seed = 0; seed < Number(process.env.FUZZ_SEEDS ?? 40); seed++) {
      const random = seeded(seed);
      for (const { before, event } of randomRun(reducer, api, seed, { length: 40 }).steps) {
        const state = corrupted(before, random);
        for (const call of [
          () => api.view(api.step(state, event).state),
          () => api.step(before, corrupted(event, random)),
          () => (api.compileContext ?? api.redact)(state),
        ]) {
          try {
            call();
            tally.applied++;
          } catch (error) {
            assert.ok(error instanceof api.FloorkeeperError, `seed ${seed}: ${error.stack}`);
            tally.refused++;
          }
        }
      }
    }
    assert.ok(tally.applied > 100 && tally.refused > 100);
  });
}
