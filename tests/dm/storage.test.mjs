import assert from "node:assert/strict";
import { test } from "node:test";
import { restore } from "floorkeeper/dm";
import { lines as linesOf, REPLY_MS, rig } from "./rig.mjs";

/** Keeps each save as JSON. While `gate` is set, a save waits for it. */
function memoryStorage() {
  const storage = {
    saves: [],
    rows: new Map(),
    async save(snapshot, changed) {
      const json = JSON.stringify(snapshot);
      await storage.gate?.();
      storage.saves.push(json);
      for (const message of changed) storage.rows.set(message.messageId, message);
    },
  };
  return storage;
}

test("no port is called until the state that asks for it is stored", async (t) => {
  const storage = memoryStorage();
  const { ask, clock, requests, sends } = rig(t, { storage });
  storage.gate = () => new Promise((resolve) => clock.setTimer(resolve, 1000));
  const stored = () => JSON.parse(storage.saves.at(-1) ?? "{}").mode;
  ask();
  const firstCalls = {};
  for (let ms = 0; ms < 5000; ms += 50) {
    await clock.advance(50);
    if (requests.length > 0) firstCalls.model ??= stored();
    if (sends.length > 0) firstCalls.chat ??= stored();
  }
  assert.deepEqual(firstCalls, { model: "ai_generating", chat: "bot_sending" });
});

test("a failed save is reported and made again, with no change lost", async (t) => {
  const storage = memoryStorage();
  const { ask, clock, conversation, errors, requests } = rig(t, { storage });
  storage.gate = () => Promise.reject(new Error("disk full"));
  ask();
  await clock.advance(600);
  assert.deepEqual([errors, requests], [["storage", "storage"], []]);
  storage.gate = undefined;
  await clock.advance(3000);
  await conversation.saved();
  assert.equal(linesOf(conversation.getView()).length, 3);
  assert.deepEqual([...storage.rows.values()], conversation.snapshot().messages);
});

test("a send that outlived its deadline while the storage was slow never leaves", async (t) => {
  const storage = memoryStorage();
  const { ask, clock, sends, view } = rig(t, { storage });
  ask();
  await clock.advance(900);
  storage.gate = () => new Promise((resolve) => clock.setTimer(resolve, 11_000));
  await clock.advance(60_000);
  assert.deepEqual([sends, view().mode], [[], "handoff_pending"]);
});

test("closing saves what is left, and stops every call and timer", async (t) => {
  const storage = memoryStorage();
  const { ask, clock, conversation, requests } = rig(t, { storage });
  ask();
  await clock.advance(100);
  conversation.requestHuman();
  conversation.close();
  await conversation.saved();
  await clock.advance(0);
  assert.equal(JSON.parse(storage.saves.at(-1)).mode, "handoff_pending");
  assert.deepEqual([requests[0].signal.aborted, clock.pendingTimers()], [true, 0]);
  assert.throws(() => conversation.send("more"), { code: "invalid_state" });
});

test("`saved` rejects if the last save fails", async (t) => {
  const { conversation } = rig(t, { storage: { save: () => Promise.reject(new Error("disk full")) } });
  conversation.send("hello");
  conversation.close();
  await assert.rejects(conversation.saved(), /disk full/);
});

test("whenever the process stops, the user gets one reply or a person", async (t) => {
  for (const ms of [0, 500, 900, 1050, 1150]) {
    const storage = memoryStorage();
    const first = rig(t, { storage });
    first.ask();
    await first.clock.advance(ms);
    first.conversation.close();
    const second = rig(t, { ...first.ports, clock: first.clock, from: `\ufeff${storage.saves.at(-1)}\r\n` });
    await first.clock.advance(5 * REPLY_MS);
    assert.deepEqual(second.lines(), ["ai_on", "user: Where is it?", "ai: You wrote: Where is it?"], `at ${ms} ms`);
    assert.equal(first.sends.length, 1);
  }
});

test("a restart finishes translations, and looks an agent's reply up without sending it again", async (t) => {
  const first = rig(t);
  first.conversation.takeOver({ agentId: "ana" });
  first.conversation.reply({ agentId: "ana", messageId: "h1", text: "Hi" });
  first.conversation.translate("h1", "de");
  await first.clock.advance(10);
  const from = restore(JSON.stringify(first.conversation.snapshot()));
  first.conversation.close();
  const second = rig(t, { ...first.ports, clock: first.clock, from });
  await first.clock.advance(5000);
  assert.deepEqual(second.lines(), ["person_joined", "human: Hi"]);
  assert.deepEqual([first.sends.length, second.view().messages[1].translations[0].text], [1, "[de] Hi"]);
});
