// The runtime is a scripted stand-in here. tests/smart-turn runs the real model.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createEndOfTurn } from "floorkeeper/adapters/smart-turn";

const pause = (signal = new AbortController().signal) => ({
  samples: new Float32Array(160),
  sampleRate: 16_000,
  signal,
});

/** Its first `failures` loads fail, and each run gives the next of `probabilities`. */
function runtimeThat(probabilities, failures = 0) {
  async function create() {
    if (failures-- > 0) throw new Error("404");
    return { run: async () => ({ logits: { data: [probabilities.shift()] } }) };
  }
  return { InferenceSession: { create }, Tensor: class {} };
}

test("each verdict gives its own hold, and a question that is void is not put to the model", async () => {
  const endOfTurn = createEndOfTurn({ runtime: runtimeThat([0.9, 0.2]), model: "m", unfinishedMs: 3000 });
  await assert.rejects(endOfTurn(pause(AbortSignal.abort())));
  assert.deepEqual([await endOfTurn(pause()), await endOfTurn(pause())], [{ holdMs: 800 }, { holdMs: 3000 }]);
  await assert.rejects(endOfTurn(pause()), /Is it Smart Turn 3/);
});

test("a model that did not load is named, and tried again at the next pause", async () => {
  const endOfTurn = createEndOfTurn({ runtime: runtimeThat([0.9], 2), model: "m" });
  await assert.rejects(endOfTurn(pause()), /did not load/);
  assert.deepEqual(await endOfTurn(pause()), { holdMs: 800 });
});

test("a mistaken config names its field", () => {
  const runtime = runtimeThat([]);
  for (const [config, field] of [
    [{ model: "m" }, "runtime"],
    [{ runtime: { default: runtime }, model: "m" }, "runtime.InferenceSession.create"],
    [{ runtime }, "model"],
    [{ runtime, model: "m", finishedMs: -1 }, "finishedMs"],
  ]) {
    assert.throws(() => createEndOfTurn(config), { code: "invalid_options", field });
  }
});
