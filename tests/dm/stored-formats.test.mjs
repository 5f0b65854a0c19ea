// Each fixture was written by the release that introduced its format. Never rewrite one: add another.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import * as dm from "floorkeeper/dm";
import { createVirtualClock, replay } from "floorkeeper/testing";
import { lines, rig } from "./rig.mjs";

const fixture = (name) => readFileSync(new URL(`../fixtures/${name}`, import.meta.url), "utf8");
const rejections = ({ steps }) => steps.flatMap(({ rejected }) => rejected?.reason ?? []);

/** The stored state in today's format. The options that it had must stay, and `added` must be among the others. */
function assertOpened(opened, stored, added) {
  assert.deepEqual(opened, { ...stored, format: 2, options: { ...opened.options, ...added, ...stored.options } });
}

test("a DM state of format 1 opens whole in each of the nine modes, with the defaults of its day", () => {
  const states = JSON.parse(fixture("dm-states-1.json"));
  assert.equal(new Set(states.map(({ mode }) => mode)).size, 9);
  for (const state of [...states, JSON.parse(fixture("dm-desk-1.json"))]) {
    assertOpened(dm.restore(JSON.stringify(state)), state, { reopenOnMessage: false, maxReplies: false });
  }
});

test("a DM conversation of format 2 opens whole", () => {
  for (const snapshot of JSON.parse(fixture("dm-conversations-2.json")))
    assert.deepEqual(dm.restore(snapshot), snapshot);
});

test("a DM conversation of format 1 opens whole with today's defaults, and its agent can go on", (t) => {
  const json = fixture("dm-conversation-1.json");
  const conversation = dm.createConversation({ from: json, clock: createVirtualClock(1_700_000_001_000) });
  t.after(conversation.close);
  assertOpened(conversation.snapshot(), JSON.parse(json), { reopenOnMessage: true, maxReplies: 40 });
  assert.equal(conversation.getView().status.text, "A person joined the DM.");
  assert.equal(conversation.reply({ agentId: "a", messageId: "h1", text: "Again." }).rejected.reason, "duplicate");
  assert.equal(conversation.reply({ agentId: "a", text: "Found it." }).rejected, undefined);
});

test("a DM log of format 1 replays", () => {
  const written = replay(fixture("dm-log-1.jsonl"));
  assert.deepEqual([written.steps.at(-1).state.agentId, rejections(written)], ["a", ["already_claimed"]]);
});

for (const [index, name, expected] of [
  [0, "a streamed reply stays as cut, and starts over", ["ai: It ships (cut)", "ai: You wrote: Where is it?"]],
  [
    1,
    "a confirmed call does not run again, and goes to a person",
    ["call: refund unknown", "tool_confirmed", "person_requested"],
  ],
  [2, "a spoken reply keeps its heard words", ["ai: It ships (cut)"]],
]) {
  test(`after a restart, ${name}`, async (t) => {
    const from = JSON.parse(fixture("dm-conversations-2.json"))[index];
    const tools = { refund: { run: () => assert.fail("it ran again") } };
    const { conversation, clock, errors } = rig(t, { from, chat: undefined, stream: true, tools });
    await clock.advance(5000);
    assert.deepEqual([lines(conversation.viewFor({ role: "agent", agentId: "a" })).slice(2), errors], [expected, []]);
  });
}
