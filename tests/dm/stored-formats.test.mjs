// Each fixture was written by the release that introduced its format. Never rewrite one: add another.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as dm from "floorkeeper/dm";
import { createVirtualClock, replay } from "floorkeeper/testing";

const fixture = (name) => readFileSync(new URL(`../fixtures/${name}`, import.meta.url), "utf8");
const rejections = ({ steps }) => steps.flatMap(({ rejected }) => rejected?.reason ?? []);

test("a DM state of format 1 opens whole in each of the nine modes", () => {
  const states = JSON.parse(fixture("dm-states-1.json"));
  assert.equal(new Set(states.map(({ mode }) => mode)).size, 9);
  for (const state of states) assert.deepEqual(dm.restore(JSON.stringify(state)), state);
});

test("a DM conversation of format 1 opens whole, and its agent can go on", (t) => {
  const json = fixture("dm-conversation-1.json");
  const conversation = dm.createConversation({ from: json, clock: createVirtualClock(1_700_000_001_000) });
  t.after(conversation.close);
  assert.deepEqual(conversation.snapshot(), JSON.parse(json));
  assert.equal(conversation.getView().status.text, "A person joined the DM.");
  assert.equal(conversation.reply({ agentId: "a", messageId: "h1", text: "Again." }).rejected.reason, "duplicate");
  assert.equal(conversation.reply({ agentId: "a", text: "Found it." }).rejected, undefined);
});

test("a DM log of format 1 replays", () => {
  const written = replay(fixture("dm-log-1.jsonl"));
  assert.deepEqual([written.steps.at(-1).state.agentId, rejections(written)], ["a", ["already_claimed"]]);
});
