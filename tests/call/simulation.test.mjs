import assert from "node:assert/strict";
import { test } from "node:test";
import { simulateCall } from "./simulation.mjs";

const SEEDS = Array.from({ length: Number(process.env.CALL_SEEDS ?? 25) }, (_, index) => index + 1);

test("the AI is silent before the notice, agents get no unheard word, and every claim completes", async () => {
  const total = { words: 0, takeovers: 0 };
  for (const seed of SEEDS) {
    const { words, takeovers } = await simulateCall(seed).catch((cause) => {
      throw new Error(`seed ${seed} failed`, { cause });
    });
    total.words += words;
    total.takeovers += takeovers;
  }
  assert.ok(total.words > 20 * SEEDS.length && total.takeovers > SEEDS.length, JSON.stringify(total));
});

const WRONG_DEVICES = {
  "grants itself the lease": [
    /audible after the notice/,
    ({ chat: { line } }) => {
      const { report } = line;
      line.report = (sent) => report(sent).then(() => ({ granted: true }));
    },
  ],
  "reports what was released as heard": [
    /unheard word/,
    ({ chat: { line } }) => {
      const { report } = line;
      line.report = (sent) => report({ ...sent, played: sent.played?.map((played) => ({ ...played, heard: 1e6 })) });
    },
  ],
};

for (const [name, [objection, sabotage]] of Object.entries(WRONG_DEVICES)) {
  test(`the oracle catches a device that ${name}`, async () => {
    const runAll = async () => {
      for (let seed = 1; seed <= 100; seed++) await simulateCall(seed, sabotage);
    };
    await assert.rejects(runAll, objection);
  });
}
