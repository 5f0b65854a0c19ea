// Seeded runs of streams, tools and calls through the reducer, with events in any order. A failure prints its seed.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as dm from "floorkeeper/dm";
import { dmRuns } from "../support/dm-events.mjs";
import { seeded } from "../support/random.mjs";

const SEEDS = Number(process.env.SEEDS ?? 25);

function chatEvent({ chance, pick, below }, state, serial) {
  const turn = { epoch: state.epoch, turnId: state.turnId ?? "turn:none" };
  const piece = { ...turn, offset: state.writing?.received ?? 0, unmoderated: chance(0.6) };
  const callId = pick(state.calls ?? [{ callId: "none" }]).callId;
  const approval = pick(["read_only", "granted", "user", "user_or_person"]);
  const report = {
    callId: (chance(0.95) && state.call?.callId) || state.speakingLease?.callId || "none",
    number: serial + 1,
    played: state.call?.replies?.map(({ messageId, released }) => ({
      messageId,
      heard: below(2 * released),
      over: chance(0.4),
    })),
    endedTurn: chance(0.6) ? state.spokenTurn : undefined,
  };
  const words =
    chance(0.3) && state.spokenTurn
      ? { ...state.spokenTurn, revision: serial }
      : { messageId: `s${serial}`, revision: 0 };
  const erased = { messageId: pick([state.turnId?.slice(5) ?? "m", "m"]), stored: { position: 0, author: "user" } };
  const drafting = [
    { type: "AI_DELTA", ...piece, text: pick(["It **ships**. ", "On Mon", "day! Ask", ""]) },
    { type: "AI_COMPLETED", ...piece, text: pick(["", "Done."]), silent: chance(0.1) },
    { type: "AI_COMPLETED", ...piece, calls: [{ callId: `t${serial}`, name: "refund", arguments: "{}", approval }] },
    { type: "MODERATION_APPROVED", ...turn, offset: state.writing?.released ?? 0 },
  ];
  const calling = ["TOOL_CONFIRMED", "TOOL_DECLINED", "TOOL_FINISHED", "TOOL_LOST"].map((type) => ({
    type,
    callId,
    result: "",
  }));
  if (state.calls && chance(0.5)) return pick(calling);
  if (state.mode === "ai_generating" && chance(0.6)) return pick(drafting);
  if (!state.call) return { type: "CALL_STARTED", callId: `c${serial}` };
  if (chance(0.5)) return { type: "CALL_REPORTED", report };
  if (chance(0.6)) return { type: "USER_MESSAGE", ...words, requiresHuman: chance(0.05), report };
  return pick([
    { type: "CALL_STARTED", callId: `c${serial}` },
    { type: "CALL_ENDED", report },
    { type: "MESSAGE_ERASED", ...erased },
    { type: "HUMAN_CLAIMED", agentId: "a", takeover: true },
    { type: "HUMAN_CLAIMED", agentId: "b", takeover: true },
  ]);
}

test("any order of events leaves a state that opens, runs no call twice, and comes to rest", () => {
  const accepted = new Set();
  for (let seed = 0; seed < SEEDS; seed++) {
    const random = seeded(seed);
    const ran = new Set();
    let state = dm.initialState("dm", { consent: "implied" });
    let at = 0;
    for (let serial = 0; serial < 150; serial++) {
      at += random.pick([10, 10, 10, 500, 4000]);
      const event = random.chance(0.7) ? chatEvent(random, state, serial) : dmRuns.event(random, state, serial);
      const where = `seed ${seed}, step ${serial}: ${event.type}`;
      const { state: next, effects, rejected } = dm.step(state, { ...event, at });
      if (rejected) continue;
      accepted.add(event.type);
      assert.doesNotThrow(() => dm.redact(next), where);
      assert.ok(effects.filter(({ type }) => type === "GENERATE").length <= 1, where);
      for (const { callId } of effects.filter(({ type }) => type === "RUN_TOOL")) {
        assert.ok(!ran.has(callId) && ran.add(callId), where);
      }
      const isBusy = next.mode === "ai_generating" || next.pendingAgentId;
      assert.ok(!isBusy || dm.view(next).nextDeadline !== undefined, `${where} waits with no deadline`);
      state = next;
    }
  }
  for (const type of ["AI_DELTA", "TOOL_CONFIRMED", "TOOL_LOST", "CALL_REPORTED", "CALL_ENDED", "MESSAGE_ERASED"]) {
    assert.ok(accepted.has(type), type);
  }
});
