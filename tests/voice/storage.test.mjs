import assert from "node:assert/strict";
import { test } from "node:test";
import { createMemoryStorage } from "../support/memory-storage.mjs";
import { byHand, FIRST_WORD_MS, LONG, REPLY, rig } from "./rig.mjs";

test("saving a turn writes that turn alone, and the history only once", async (t) => {
  const storage = createMemoryStorage();
  const { session, clock } = rig(t, { storage, options: { history: [{ role: "user", content: "Earlier" }] } });
  for (const text of ["One", "Two", "Three"]) {
    session.say(text);
    await clock.advance(LONG);
  }
  assert.ok(storage.changes.every(({ turns }) => turns.length === 1));
  assert.equal(storage.changes.filter(({ history }) => history).length, 1);
  assert.deepEqual(storage.load(), session.snapshot());
});

test("a session in which nothing happens saves nothing", async (t) => {
  const storage = createMemoryStorage();
  const { session } = rig(t, { storage });
  await session.saved();
  session.close();
  assert.deepEqual(storage.changes, []);
});

test("partials and speculations are never offered to the storage", async (t) => {
  const storage = createMemoryStorage();
  const speculation = { isConsequential: () => false };
  const { script, clock, session } = rig(t, { storage, speculation, script: { timing: { finalMs: 5000 } } });
  script.speak("my secret");
  await clock.advance(4000);
  assert.match(JSON.stringify(session.snapshot()), /secret.*York/);
  session.close();
  assert.ok(storage.changes.length > 0);
  assert.doesNotMatch(JSON.stringify(storage.changes), /secret|train/);
});

test("a restart aborts the open turn, keeps what was heard, and repeats no work", async (t) => {
  const storage = createMemoryStorage();
  const first = rig(t, { storage });
  first.session.say("Hi");
  await first.clock.advance(FIRST_WORD_MS + 300);
  first.session.close();
  const { session, script, clock, said, status } = rig(t, { storage });
  await clock.advance(LONG);
  assert.deepEqual([said(), status()], [["user: Hi", "assistant: The first…"], "idle"]);
  assert.deepEqual([script.requests, script.played], [[], []]);
  assert.equal(session.say("Again").rejected, undefined);
});

test("a restart stays muted, but not disconnected", (t) => {
  const storage = createMemoryStorage();
  const first = rig(t, { storage });
  first.session.mute();
  first.session.dispatch({ type: "DISCONNECTED" });
  first.session.close();
  const { script, status } = rig(t, { storage });
  assert.deepEqual([status(), script.isListening()], ["muted", false]);
});

test("`from` seeds an empty storage, and never overrules a full one", async (t) => {
  const source = rig(t);
  source.session.say("Secret");
  await source.clock.advance(LONG);
  const [from, storage] = [source.session.snapshot(), createMemoryStorage()];
  const { session } = rig(t, { from, storage });
  await session.saved();
  assert.deepEqual(storage.load(), from);
  session.forget(from.order[0]);
  session.close();
  assert.deepEqual(rig(t, { from, storage }).said(), []);
});

test("a failed save is reported, loses nothing, and is made again unasked", async (t) => {
  const storage = createMemoryStorage();
  const { session, clock, said, errors } = rig(t, { storage });
  storage.isBroken = true;
  session.say("One");
  await clock.advance(LONG);
  await assert.rejects(session.saved(), /full/);
  assert.deepEqual([said(), errors[0].source], [["user: One", `assistant: ${REPLY}`], "storage"]);
  storage.isBroken = false;
  await clock.advance(5000);
  assert.deepEqual(storage.load(), session.snapshot());
});

test("a save that hangs is reported, holds up no reply, and close still offers everything", async (t) => {
  const { calls, call } = byHand();
  const { session, clock, said, errors } = rig(t, { storage: { load() {}, save: call } });
  session.say("One");
  await clock.advance(LONG);
  session.say("Two");
  await clock.advance(LONG);
  assert.deepEqual([said().length, calls.length, errors[0].source], [4, 1, "storage"]);
  assert.match(errors[0].error.message, /storage.save/);
  const saved = session.saved();
  session.close();
  assert.deepEqual(
    calls[1].turns.map(({ phase }) => phase),
    ["complete", "complete"],
  );
  for (const { resolve } of calls) resolve();
  await saved;
});

test("a save that lands after the closing one does not bring back a forgotten turn", async (t) => {
  const stored = createMemoryStorage();
  const { calls, call } = byHand();
  const storage = { load: stored.load, save: (change) => call({}).then(() => stored.save(change)) };
  const { session, clock } = rig(t, { storage });
  session.say("My PIN is 4711");
  await clock.advance(0);
  session.forget(session.getView().turnId);
  session.close();
  for (const index of [1, 0, 2]) {
    calls[index].resolve();
    await clock.advance(0);
  }
  assert.deepEqual([calls.length, rig(t, { storage: stored }).said()], [3, []]);
});
