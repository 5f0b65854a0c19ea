// Seeded event sequences. Most events fit the state that they meet, and the rest are late, doubled or foreign.
import { dmRuns } from "./dm-events.mjs";
import { seeded } from "./random.mjs";
import { voiceRuns } from "./voice-events.mjs";

const REDUCERS = { voice: voiceRuns, dm: dmRuns };

/**
 * A seeded run of `reducer` ("voice" or "dm"), whose entry point is `api`: its options, its first state, and each
 * step as `{ before, event, state, effects, rejected }`. With `timed`, every event has an `at`. With
 * `wellFormed`, no text is half of a surrogate pair, which serde_json refuses to read.
 */
export function randomRun(reducer, api, seed, { length = 100, timed = false, wellFormed = false } = {}) {
  const random = seeded(seed);
  const options = REDUCERS[reducer].options(random);
  const start = REDUCERS[reducer].start(api, options);
  const steps = [];
  let before = start;
  let now = 1_700_000_000_000;
  for (let serial = 0; serial < length; serial++) {
    const event = REDUCERS[reducer].event(random, before, serial);
    if (wellFormed && event.text) event.text = event.text.toWellFormed();
    // The clock sometimes steps back.
    now += random.below(1000) - 50 + 0.25;
    if (event.type === "TICK" && random.chance(0.8)) now = api.view(before).nextDeadline ?? now;
    if (timed || event.type === "TICK" || random.chance(0.9)) event.at = now;
    const { state, effects, rejected } = api.step(before, event);
    steps.push({ before, event, state, effects, rejected });
    before = state;
  }
  return { options, start, steps };
}
