import assert from "node:assert/strict";
import { test } from "node:test";
import * as dm from "floorkeeper/dm";
import * as voice from "floorkeeper/voice";
import { freeze } from "../support/conformance.mjs";
import { randomRun } from "../support/events.mjs";

const SEEDS = 60;
const stoppedClock = { now: () => 0, setTimer: () => () => {} };
const apis = { voice, dm };
const runs = {};

function forEachRun(reducer, check) {
  runs[reducer] ??= Array.from({ length: SEEDS }, (_, seed) =>
    randomRun(reducer, apis[reducer], seed, { timed: true }),
  );
  runs[reducer].forEach((run, seed) => {
    try {
      check(run);
    } catch (error) {
      throw new Error(`seed ${seed} fails`, { cause: error });
    }
  });
}

const forEachStep = (reducer, check) => forEachRun(reducer, ({ steps }) => steps.forEach(check));

for (const [reducer, api] of Object.entries(apis)) {
  test(`${reducer}: the pure API and the store agree`, () => {
    forEachRun(reducer, ({ start, steps }) => {
      const store = (api.createVoiceSession ?? api.createConversation)({ from: start, clock: stoppedClock });
      for (const { event, state, effects, rejected } of steps) {
        assert.deepEqual(store.dispatch(event), rejected ? { effects, rejected } : { effects });
        assert.deepEqual(store.snapshot(), state);
        const shown = store.getView();
        for (const [key, value] of Object.entries(api.view(state))) assert.deepEqual(shown[key], value);
      }
      store.close();
    });
  });

  test(`${reducer}: every state is plain JSON that restores to itself`, () => {
    forEachStep(reducer, ({ state }) => assert.deepEqual(api.restore(JSON.stringify(state)), state));
  });

  test(`${reducer}: a step changes no input, and a rejection changes nothing`, () => {
    forEachStep(reducer, ({ before, event, state, effects, rejected }) => {
      assert.deepEqual(api.step(freeze(before), freeze(event)).state, state);
      if (rejected) assert.ok(state === before && effects.length === 0);
    });
  });

  test(`${reducer}: a TICK leaves nothing due`, () => {
    forEachStep(reducer, ({ event, state }) => {
      if (event.type === "TICK") assert.ok((api.view(state).nextDeadline ?? Infinity) > event.at);
    });
  });
}

test("voice: an unchanged turn keeps its identity", () => {
  forEachStep("voice", ({ before, state }) => {
    for (const id of before.order) {
      if (before.turns[id] !== state.turns[id]) assert.notDeepEqual(before.turns[id], state.turns[id]);
    }
  });
});

test("voice: at most one reply is live, and what is delivered is a slice of its draft", () => {
  forEachStep("voice", ({ state }) => {
    const turns = Object.values(state.turns);
    assert.ok(turns.filter(({ phase }) => phase === "thinking" || phase === "speaking").length <= 1);
    for (const { deliveredAssistantText: given, assistantDraft } of turns) {
      if (given) assert.ok(assistantDraft.trimStart().startsWith(given.trim()));
    }
  });
});

test("voice: each call in the context has one result under an id of its own", () => {
  forEachStep("voice", ({ state }) => {
    const context = voice.compileContext(state, { mergeSameRole: state.order.length % 2 === 0 });
    const called = context.flatMap((message) => message.tool_calls?.map(({ id }) => id) ?? []);
    assert.deepEqual(
      context.flatMap((message) => message.tool_call_id ?? []),
      called,
    );
    assert.equal(new Set(called).size, called.length);
    for (const { content, tool_calls } of context) assert.ok(content?.trim() || tool_calls);
  });
});

test("dm: the epoch rises by at most one, and only an approved draft is sent", () => {
  forEachStep("dm", ({ before, event, state, effects }) => {
    assert.ok(state.epoch === before.epoch || state.epoch === before.epoch + 1);
    for (const { text, epoch } of effects.filter(({ type }) => type === "SEND_BOT")) {
      assert.ok(event.type === "MODERATION_APPROVED" || before.mode === "bot_sending");
      assert.deepEqual([text, epoch], [before.draft.text, state.epoch]);
    }
  });
});

test("dm: a redacted replica holds no draft and follows the same modes", () => {
  forEachStep("dm", ({ before, event, state }) => {
    const replica = dm.redact(before);
    // The user is shown the arguments of a call that they may confirm.
    const calls = replica.calls?.filter(({ status }) => status !== "unconfirmed");
    assert.doesNotMatch(JSON.stringify({ ...replica, calls }), /Monday/);
    assert.doesNotMatch(JSON.stringify({ ...dm.view(before), confirmations: [] }), /Monday/);
    // A replica has no text in which to find a sentence, and is never given the events of a stream.
    if (/^(AI_DELTA|AI_COMPLETED)$/.test(event.type) || (before.writing && event.type === "MODERATION_APPROVED"))
      return;
    assert.deepEqual(dm.redact(dm.step(replica, event).state), dm.redact(state));
  });
});
