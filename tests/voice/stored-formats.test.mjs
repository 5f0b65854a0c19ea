// Each fixture was written by the release that introduced its format. Never rewrite one: add another.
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
