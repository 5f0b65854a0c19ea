// Plays seeded plans against a world, and shrinks the first plan that fails.
//
// A world is `{ name, plan(random), play(steps) }`. `plan` gives a list of JSON steps that holds every choice, faults
// and configuration included. `play` must accept any part of such a list. It throws if its oracle objects, and otherwise
// gives counts of what happened, of which `events` is the number of events that reached the reducer.
import { seeded } from "../support/random.mjs";

export class SimulationFailure extends Error {
  constructor(world, seed, steps, cause) {
    const trace = steps.map((step) => `  ${JSON.stringify(step)}`).join("\n");
    super(
      `The ${world.name} world fails at seed ${seed}: ${cause.message}\nShrunk trace:\n${trace}\n` +
        `Again: npm run simulate -- ${world.name} --seed ${seed} --events 1`,
      { cause },
    );
    this.seed = seed;
    this.steps = steps;
  }
}

/** Plays one seed after another until `events` have reached the reducer. Gives the sum of each count. */
export async function simulate(world, { seed = 1, events }) {
  const totals = { runs: 0, events: 0 };
  for (; Math.max(totals.events, totals.runs) < events; seed++) {
    const steps = world.plan(seeded(seed));
    const { counts, error } = await attempt(world, steps);
    if (error) throw new SimulationFailure(world, seed, ...(await shrink(world, steps, error)));
    totals.runs++;
    for (const [name, count] of Object.entries(counts)) totals[name] = (totals[name] ?? 0) + count;
  }
  return totals;
}

async function attempt(world, steps) {
  try {
    return { counts: await world.play(steps) };
  } catch (error) {
    return { error };
  }
}

/** Drops ever smaller runs of steps while the plan still fails, until no single step can go. */
async function shrink(world, steps, error) {
  for (let size = Math.ceil(steps.length / 2); size > 0; ) {
    const before = steps.length;
    for (let from = 0; from < steps.length; ) {
      const shorter = steps.toSpliced(from, size);
      const outcome = await attempt(world, shorter);
      if (outcome.error) [steps, error] = [shorter, outcome.error];
      else from += size;
    }
    if (size > 1 || steps.length === before) size = Math.floor(size / 2);
  }
  return [steps, error];
}
