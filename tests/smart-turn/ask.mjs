// Runs in Node and in the page.
import { createEndOfTurn } from "floorkeeper/adapters/smart-turn";

/** Asks about all clips at once, and gives each one's hold, with what went into the model and came out. */
export async function askAbout(clips, runtime, model) {
  const runs = [];
  async function create(...args) {
    const session = await runtime.InferenceSession.create(...args);
    return {
      async run(feeds) {
        const outputs = await session.run(feeds);
        runs.push({ features: feeds.input_features.data, probability: Object.values(outputs)[0].data[0] });
        return outputs;
      },
    };
  }
  const endOfTurn = createEndOfTurn({ runtime: { Tensor: runtime.Tensor, InferenceSession: { create } }, model });
  const { signal } = new AbortController();
  const holds = await Promise.all(clips.map((samples) => endOfTurn({ samples, sampleRate: 16_000, signal })));
  return holds.map((hold, index) => ({ ...hold, ...runs[index] }));
}
