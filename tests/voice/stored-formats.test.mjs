// Each fixture was written by a release: 8ad18b2, or the one in its name. Never rewrite one: add another.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { replay } from "floorkeeper/testing";
import * as voice from "floorkeeper/voice";

const fixture = (name) => readFileSync(new URL(`../fixtures/${name}`, import.meta.url), "utf8");
const phases = (session) => session.order.map((id) => session.turns[id].phase);
const rejections = ({ steps }) => steps.flatMap(({ rejected }) => rejected?.reason ?? []);
const PHASES = ["aborted", "complete", "aborted", "failed", "speaking", "listening"];

test("a voice session of format 1 opens whole, and recovers to what was heard", () => {
  const json = fixture("voice-session-1.json");
  const session = voice.restore(json);
  const stored = JSON.parse(json);
  assert.deepEqual(session, { ...stored, format: 2, options: { ...session.options, ...stored.options } });
  assert.deepEqual(phases(session), PHASES);
  assert.deepEqual(
    voice.compileContext(voice.reduce(session, { type: "RECOVERED" }), { system: false }).map(({ content }) => content),
    [
      "I live in Graz.",
      "Any trains?",
      "One leaves…",
      "Book it.",
      null,
      "seat held",
      "Booked 🚂",
      "九時ですか",
      "And back?",
      "At six.",
    ],
  );
});

test("a voice log of format 1 replays", () => {
  const spoken = replay(fixture("voice-log-1.jsonl"));
  assert.deepEqual([phases(spoken.steps.at(-1).state), rejections(spoken)], [PHASES, ["wrong_phase"]]);
});

test("a session of 3c96f80 opens whole, with its paused reply, its call and its open utterance", () => {
  const stored = JSON.parse(fixture("voice-session-1-3c96f80.json"));
  const session = voice.restore(stored);
  assert.deepEqual(session, { ...stored, format: 2, options: { ...session.options, ...stored.options } });
  const { effects } = voice.step(session, { type: "USER_SAID_NOTHING", turnId: stored.floor.listening[0] });
  assert.equal(effects[0].type, "RESUME_SPEECH");
});

test("an option that format 1 left out has the default of its day, and in a coordinator today's", () => {
  const from = fixture("voice-session-1.json");
  const session = voice.createVoiceSession({ from });
  const changed = ({ options }) => [options.speakable, options.earlyClause, options.tellLateResults];
  assert.deepEqual(changed(voice.restore(from)), [false, false, false]);
  assert.deepEqual(changed(session.snapshot()), [true, true, true]);
  session.close();
});

test("format 2 writes every option, so that a session keeps its rules when a default changes", () => {
  const { format, options } = voice.emptySession();
  assert.deepEqual([format, options.ignoreEcho, options.maxToolRounds, options.turnPauseMs], [2, false, 8, 1200]);
});
