import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createRecorder, createScriptedVoice, createVirtualClock, replay } from "floorkeeper/testing";
import { createVoiceSession } from "floorkeeper/voice";
import { root } from "../../scripts/lib/run.mjs";
import { FIRST_WORD_MS, LONG, rig } from "./rig.mjs";

test("the virtual clock fires timers in order, and lets promises settle between them", async () => {
  const clock = createVirtualClock(100);
  const log = [];
  const note = (name) => () => log.push([name, clock.now()]);
  clock.setTimer(note("second"), 20);
  clock.setTimer(note("third"), 20);
  clock.setTimer(note("cancelled"), 5)();
  clock.setTimer(note("too late"), 31);
  clock.setTimer(async () => {
    for (let hop = 0; hop < 1000; hop++) await null;
    clock.setTimer(note("first"), 5);
  }, 10);
  await clock.advance(30);
  assert.deepEqual(log, [
    ["first", 115],
    ["second", 120],
    ["third", 120],
  ]);
  assert.deepEqual([clock.now(), clock.pendingTimers()], [130, 1]);
});

test("the kit refuses a bad time, delay or fault", async () => {
  await assert.rejects(createVirtualClock().advance(), { field: "ms" });
  assert.throws(() => createScriptedVoice({ timing: { finalms: 1 } }), { field: "timing.finalms" });
  assert.throws(() => createScriptedVoice().failNext("model", "explode"), /explode/);
});

test("the scripted ports also run on the system clock", async (t) => {
  const script = createScriptedVoice({
    timing: { userWordMs: 1, finalMs: 1, firstTextMs: 1, modelWordMs: 1, synthesisMs: 1, spokenWordMs: 1 },
  });
  const session = createVoiceSession(script.ports);
  t.after(session.close);
  session.start();
  await script.speak("Hello");
  await new Promise((resolve) => session.subscribe(() => session.getView().floor === "nobody" && resolve()));
  assert.equal(session.context().at(-1).content, "This is a scripted reply. You said: Hello");
});

test("a session with ports records a log that replays to its state", async (t) => {
  const record = createRecorder({ redact: false });
  const { session, clock, utter } = rig(t, { record });
  await utter("Any trains?");
  await clock.advance(FIRST_WORD_MS);
  await utter("And buses?");
  await clock.advance(LONG);
  assert.deepEqual(replay(record.text()).steps.at(-1).state, session.snapshot());
});

test("the sample in docs/testing.md runs, and its checklist names real tests", async () => {
  const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
  const page = read("../../docs/testing.md");
  const [, sample] = /```ts\n(.*?)```/s.exec(page);
  execFileSync(process.execPath, ["--input-type=module", "--eval", sample], { cwd: root });
  const names = Array.from(read("checklist.test.mjs").matchAll(/^test\("(.*?)"/gm), ([, name]) => name);
  assert.deepEqual([names.length, names.filter((name) => !page.includes(name))], [9, []]);
});
