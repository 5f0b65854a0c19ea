// `floorkeeper/audio` on a real Hermes VM, with the classes of `react-native-audio-api` over a stand-in for its native side.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { bundle, runOnHermes } from "../support/hermes.mjs";

const script = bundle(join(import.meta.dirname, "vm/audio.mjs"));
/** Each word is 60 ms of tone a letter, and 80 ms of silence. The seventh ends 2,010 ms after the start. */
const reply = "The ferry is late. It will leave after nine tonight.";

function play(input) {
  const { errors, bursts, ...outcome } = JSON.parse(runOnHermes(script, { reply, ...input }).pop());
  assert.deepEqual(errors, []);
  return { ...outcome, bursts, letters: bursts.map(([from, to]) => Math.round((to - from) / 60)) };
}

for (const form of ["file", "samples", "stream"]) {
  test(`a reply that comes as ${form} plays at its own speed, and a cut keeps the words that sounded`, () => {
    const { said, letters, hasBlob, leakedNodes } = play({ form, cutMs: 2040 });
    assert.deepEqual(
      { said, letters, hasBlob, leakedNodes },
      { said: "The ferry is late. It will leave…", letters: [3, 5, 2, 4, 2, 4, 5], hasBlob: false, leakedNodes: 0 },
    );
  });
}

test("other tasks run while the words of a long piece are being found", () => {
  const { otherTasks } = play({ form: "samples", reply: "word ".repeat(30).trim(), cutMs: 0 });
  assert.ok(otherTasks > 10, `${otherTasks}`);
});

test("the sound stops when its time has run out", () => {
  const { said, bursts } = play({ form: "samples", silenceMs: 750, cutMs: 2000 });
  assert.deepEqual([said, bursts.at(-1)[1] <= 750], ["The ferry…", true]);
});
