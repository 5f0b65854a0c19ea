// Running programs from the scripts. It imports no package, because it also installs them.
import { spawnSync } from "node:child_process";
import { accessSync, constants } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** Tools live outside the checkout, so that every clone shares them. */
export const toolCache =
  process.env.FLOORKEEPER_TOOLS ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "floorkeeper");

/** @param {string} message */
export function progress(message) {
  console.error(`\n▸ ${message}`);
}

/** @param {string} message @returns {never} */
export function fail(message) {
  console.error(`\n✗ ${message}`);
  process.exit(1);
}

/** @typedef {import("node:child_process").SpawnSyncOptions} Options */

/** Runs a program and says whether it succeeded. @param {string} program @param {string[]} args @param {Options} [options] */
export function attempt(program, args, options) {
  // Output goes to stderr, because `npm pack` runs the build and its callers parse stdout.
  return spawnSync(program, args, { cwd: root, stdio: ["ignore", 2, 2], ...options }).status === 0;
}

/** Runs a program, and stops if it fails. @param {string} program @param {string[]} args @param {Options} [options] */
export function run(program, args, options) {
  if (!attempt(program, args, options)) fail(`${program} ${args.join(" ")} failed`);
}

/** A program's output, or nothing if it fails. @param {string} program @param {string[]} args */
export function output(program, args) {
  const { status, stdout } = spawnSync(program, args, { cwd: root, encoding: "utf8" });
  return status === 0 ? stdout.trim() : undefined;
}

/** The first of these programs that is on the PATH. @param {string[]} names */
export function which(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(isExecutable);
}

/** @param {string} path */
function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** @param {string} folder */
export function putOnPath(folder) {
  process.env.PATH = folder + delimiter + process.env.PATH;
}
