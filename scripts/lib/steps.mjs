// What the commands with named steps share.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, openSync, readdirSync, readFileSync } from "node:fs";
import { availableParallelism, constants, setPriority } from "node:os";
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

/**
 * Starts a script at the lowest priority, so that it takes only the time in which other steps wait for a timer or a
 * browser. Gives the step that waits for its end, and shows its output.
 * @param {string[]} args
 */
export function startInBackground(args) {
  mkdirSync(join(root, "target"), { recursive: true });
  const log = join(root, "target/background.log");
  const output = openSync(log, "w");
  const child = spawn(process.execPath, args, { cwd: root, stdio: ["ignore", output, output] });
  if (child.pid) setPriority(child.pid, constants.priority.PRIORITY_LOW);
  process.on("exit", () => child.kill());
  const exited = once(child, "exit");
  return async () => {
    const [code] = await exited;
    // A step that fails ends the process, which would cut off a write that is still under way.
    await new Promise((resolve) => process.stderr.write(readFileSync(log), resolve));
    process.exitCode = code === 0 ? 0 : 1;
  };
}

/** Builds the package, unless `build` is off. Then runs the named steps, or all. @param {Record<string, () => unknown>} steps */
export async function runSteps(steps, names = process.argv.slice(2), { build = true } = {}) {
  const chosen = names.length > 0 ? names : Object.keys(steps);
  const unknown = chosen.find((name) => !Object.hasOwn(steps, name));
  if (unknown) fail(`There is no step "${unknown}". The steps are: ${Object.keys(steps).join(", ")}`);

  const passed = build ? [await timed("build", () => import("../build.mjs"))] : [];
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
