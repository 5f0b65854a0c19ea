// What the commands with named steps share.
import { readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { fail, progress, root, run } from "./run.mjs";

/** Runs the `*.test.mjs` files of one folder of `tests`, a file on each core unless `alone`. @param {string} folder */
export function nodeTests(folder, { alone = false } = {}) {
  const path = join(root, "tests", folder);
  const files = readdirSync(path).filter((file) => file.endsWith(".test.mjs"));
  // Node's default leaves a core idle, which is half of a small machine.
  const flags = ["--test", "--test-reporter=spec", `--test-concurrency=${alone ? 1 : availableParallelism()}`];
  run(process.execPath, [...flags, ...files.map((file) => join(path, file))], { stdio: "inherit" });
}

/** Builds, then runs the steps named on the command line, or all of them. @param {Record<string, () => unknown>} steps */
export async function runSteps(steps, names = process.argv.slice(2)) {
  const chosen = names.length > 0 ? names : Object.keys(steps);
  const unknown = chosen.find((name) => !Object.hasOwn(steps, name));
  if (unknown) fail(`There is no step "${unknown}". The steps are: ${Object.keys(steps).join(", ")}`);

  const passed = [await timed("build", () => import("../build.mjs"))];
  for (const name of chosen) passed.push(await timed(name, () => steps[name]?.()));
  progress(`Passed: ${passed.join(", ")}`);
}

/** Runs a step, and gives its name with the time that it took. @param {string} name @param {() => unknown} step */
async function timed(name, step) {
  progress(`Step: ${name}`);
  const start = performance.now();
  await step();
  if (process.exitCode) fail(`The step "${name}" failed`);
  return `${name} (${Math.round((performance.now() - start) / 1000)} s)`;
}
