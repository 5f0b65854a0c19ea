// `npm run simulate -- [voice] [dm] [--seed N] [--events N]`. Each `NAME-world.mjs` here exports a `world`.
import { readdirSync } from "node:fs";
import { parseArgs } from "node:util";
import { fail } from "../../scripts/lib/run.mjs";
import { SimulationFailure, simulate } from "./runner.mjs";

const options = { seed: { type: "string", default: "1" }, events: { type: "string", default: "1000000" } };
const known = readdirSync(new URL(".", import.meta.url)).flatMap((file) => /^(.+)-world\.mjs$/.exec(file)?.[1] ?? []);

function readArguments() {
  try {
    return parseArgs({ options, allowPositionals: true });
  } catch (error) {
    return fail(error.message);
  }
}

const { values, positionals } = readArguments();
for (const [name, value] of Object.entries(values)) {
  if (!/^\d{1,15}$/.test(value)) fail(`--${name} must be a whole number`);
}
const unknown = positionals.find((name) => !known.includes(name));
if (unknown) fail(`There is no world "${unknown}". The worlds are: ${known.join(", ")}`);

const rows = [];
for (const name of positionals.length > 0 ? positionals : known) {
  const { world } = await import(`./${name}-world.mjs`);
  const started = performance.now();
  const budget = { seed: Number(values.seed), events: Number(values.events) };
  const { runs, events, ...reached } = await simulate(world, budget).catch((error) => {
    if (error instanceof SimulationFailure) fail(error.message);
    throw error;
  });
  const seconds = ((performance.now() - started) / 1000).toFixed(0);
  const counts = Object.entries(reached).map(([what, count]) => `${what} ${count}`);
  rows.push(`| ${name} | ${runs} | ${events} | ${seconds} | ${counts.sort().join(", ")} |`);
}
console.log(`\nSeeds from ${values.seed}, on the virtual clock with faulty scripted ports. No oracle objected.\n`);
console.log(["| World | Runs | Events | Seconds | Reached |", "| --- | --- | --- | --- | --- |", ...rows].join("\n"));
