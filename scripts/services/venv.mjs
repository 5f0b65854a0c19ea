import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { output, progress, run, toolCache } from "../lib/run.mjs";
import { ensureSystemProgram } from "../lib/tools.mjs";

/**
 * Gives a Python in the tool cache's `folder` that has `packages`, and `bare` without their dependencies.
 * @param {string} folder @param {string[]} packages @param {string[]} [bare]
 */
export function ensurePython(folder, packages, bare = []) {
  const all = [...packages, ...bare];
  const venv = join(toolCache, folder);
  const [python, record] = [join(venv, "bin/python"), join(venv, "installed.txt")];
  if (existsSync(record) && readFileSync(record, "utf8") === all.join("\n")) return python;

  const findPython = () => output("python3", ["-c", "import ensurepip, sys; print(sys.executable)"]);
  const system = ensureSystemProgram(findPython, ["python3-venv"], "Install Python 3 with its venv module.");
  progress(`Installing ${all.join(", ")} from PyPI`);
  run(system, ["-m", "venv", "--clear", venv]);
  const install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"];
  run(python, [...install, ...packages]);
  if (bare.length > 0) run(python, [...install, "--no-deps", ...bare]);
  // It is written last, so that an install that was cut short is made again.
  writeFileSync(record, all.join("\n"));
  return python;
}
