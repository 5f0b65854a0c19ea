import assert from "node:assert/strict";
import { test } from "node:test";
import { createConversation } from "floorkeeper/dm";
import { chatWorld, world } from "./dm-chat-world.mjs";
import { simulate } from "./runner.mjs";

test("streams and tools satisfy the oracle, through every failure and crash", async () => {
  const totals = await simulate(world, { events: 4000 });
  const expected = ["cut replies", "calls run", "calls finished", "calls declined", "calls dropped", "calls unknown"];
  assert.deepEqual(
    expected.filter((name) => !totals[name]),
    [],
  );
});

const changed = (change) => (config) => createConversation({ ...config, ...change(config) });

/** A page that appends the model's words to the newest reply by itself, as most chat libraries do. */
function appendsLateWords(config) {
  let late = "";
  async function* draft(request) {
    const answer = await config.model.draft({ ...request, signal: new AbortController().signal });
    for await (const item of answer) {
      if (request.signal.aborted && typeof item === "string") late += item;
      else yield item;
    }
  }
  const inner = createConversation({ ...config, model: { draft } });
  const withLate = (message) => (message.cut ? { ...message, text: message.text + late } : message);
  return { ...inner, getView: () => ({ ...inner.getView(), messages: inner.getView().messages.map(withLate) }) };
}

/** Coordinators that are wrong, and the objection that each must meet. */
const WRONG = {
  "streams past its moderation": [changed(() => ({ moderation: "none" })), /unapproved/],
  // With moderation, the same words would be caught first as unapproved.
  "appends late words": [appendsLateWords, /grew after/, { isModerated: false }],
  "takes a refund for read-only": [
    changed(({ tools }) => ({ tools: { refund: { ...tools.refund, readOnly: true } } })),
    /unconfirmed/,
  ],
  "runs a call before it is saved": [
    changed(({ storage }) => ({ storage: { save: (snapshot) => void storage.save(snapshot) } })),
    /twice/,
  ],
};

for (const [sin, [create, objection, fixed]] of Object.entries(WRONG)) {
  test(`the oracle catches a chat that ${sin}`, async () => {
    const failure = await simulate(chatWorld(create, fixed), { events: 50_000 }).catch((error) => error);
    assert.match(failure.cause?.message ?? "no objection", objection);
  });
}
