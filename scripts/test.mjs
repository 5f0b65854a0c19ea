// Runs every check, or only the steps named on the command line: `npm test -- rust package`.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fail, progress, root, run } from "./lib/run.mjs";
import { ensureChromedriver, ensureChromium, ensureRustLinters, ensureWasmPack, WASM_TARGET } from "./lib/tools.mjs";
import { writeWebdriverConfig } from "./lib/webdriver.mjs";

/** Runs the `*.test.mjs` files of one folder of `tests`. @param {string} folder */
function nodeTests(folder) {
  const path = join(root, "tests", folder);
  const files = readdirSync(path).filter((file) => file.endsWith(".test.mjs"));
  run(process.execPath, ["--test", "--test-reporter=spec", ...files.map((file) => join(path, file))], {
    stdio: "inherit",
  });
}

/** @type {Record<string, () => unknown>} */
const steps = {
  lint() {
    ensureRustLinters();
    run("cargo", ["fmt", "--check"]);
    run("cargo", ["clippy", "--locked", "--all-targets", "--", "-Dwarnings"]);
    run("cargo", [
      "clippy",
      "--locked",
      "--all-targets",
      "--all-features",
      `--target=${WASM_TARGET}`,
      "--",
      "-Dwarnings",
    ]);
    run("biome", ["ci", "--error-on-warnings"]);
  },

  types() {
    for (const project of ["scripts", "tests/types"]) run("tsc", ["--project", project]);
  },

  rust() {
    run("cargo", ["test", "--locked"], { stdio: "inherit" });
  },

  wasm() {
    ensureWasmPack();
    const env = { ...process.env, WASM_BINDGEN_TEST_WEBDRIVER_JSON: writeWebdriverConfig(ensureChromium()) };
    const browser = ["--headless", "--chrome", "--mode=no-install", `--chromedriver=${ensureChromedriver()}`];
    run("wasm-pack", ["test", ...browser, "--", "--locked", "--all-features", "--tests"], { env, stdio: "inherit" });
  },

  package() {
    nodeTests("package");
  },
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(steps);
const unknown = chosen.find((name) => !Object.hasOwn(steps, name));
if (unknown) fail(`There is no step "${unknown}". The steps are: ${Object.keys(steps).join(", ")}`);

await import("./build.mjs");
for (const name of chosen) {
  progress(`Test step: ${name}`);
  await steps[name]?.();
}
progress(`Passed: ${chosen.join(", ")}`);
