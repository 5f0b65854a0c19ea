import assert from "node:assert/strict";
import { test } from "node:test";
import { simulate } from "./runner.mjs";

const digits = (fails) => ({
  name: "digits",
  plan: (random) => Array.from({ length: 40 }, () => random.below(10)),
  async play(steps) {
    if (fails(steps)) throw new Error("a 3 came before a 7");
    return { events: steps.length };
  },
});

test("runs seeds until the budget of events is spent", async () => {
  const totals = await simulate(
    digits(() => false),
    { events: 100 },
  );
  assert.deepEqual(totals, { runs: 3, events: 120 });
});

test("a failure names its seed, and only the steps that cause it", async () => {
  const world = digits((steps) => steps.includes(3) && steps.lastIndexOf(7) > steps.indexOf(3));
  const failure = await simulate(world, { seed: 5, events: 1000 }).catch((error) => error);
  assert.deepEqual(failure.steps, [3, 7]);
  assert.match(failure.message, new RegExp(`seed ${failure.seed}: a 3 came before a 7\nShrunk trace:\n  3\n  7\n`));
});
