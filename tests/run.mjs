// `npm test` and `npm run test:slow`. Each runs all of its steps, or only those named: `npm test -- rust package`.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "../scripts/lib/run.mjs";
import { nodeTests, runSteps, startInBackground } from "../scripts/lib/steps.mjs";
import {
  ensureChromedriver,
  ensureChromium,
  ensureProviders,
  ensureRust,
  ensureRustLinters,
  ensureWasmBindgen,
  ensureWasmPack,
  WASM_TARGET,
} from "../scripts/lib/tools.mjs";
import { ensureSynapse } from "../scripts/services/synapse.mjs";
import { ensureExample } from "./support/hermes.mjs";
import { writeWebdriverConfig } from "./support/webdriver.mjs";

const clippy = (...args) => run("cargo", ["clippy", "--locked", ...args, "--", "-Dwarnings"]);

/** These need only the crate, and spend their time compiling. */
const rust = {
  clippy() {
    ensureRustLinters();
    clippy("--workspace", "--all-targets", "--features=listen");
    clippy("--all-targets", "--all-features", `--target=${WASM_TARGET}`);
    // With the model checker's own profile, its macros are compiled once.
    clippy("--manifest-path=verify/Cargo.toml", "--release");
  },

  rust() {
    run("cargo", ["test", "--locked", "--features=listen"], { stdio: "inherit" });
  },

  model() {
    run(process.execPath, ["scripts/model-check.mjs", "quick"], { stdio: "inherit" });
  },

  wasm() {
    ensureWasmPack();
    ensureWasmBindgen();
    const env = {
      ...process.env,
      WASM_BINDGEN_TEST_WEBDRIVER_JSON: writeWebdriverConfig(ensureChromium()),
      // In seconds. The defaults, 20 for all the tests and 5 for the driver's start, are too short for a small machine.
      WASM_BINDGEN_TEST_TIMEOUT: "300",
      WASM_BINDGEN_TEST_DRIVER_TIMEOUT: "60",
    };
    const browser = ["--headless", "--chrome", "--mode=no-install", `--chromedriver=${ensureChromedriver()}`];
    run("wasm-pack", ["test", ...browser, "--", "--locked", "--all-features", "--test=reducers"], {
      env,
      stdio: "inherit",
    });
  },
};

const quick = {
  lint() {
    ensureRustLinters();
    run("cargo", ["fmt", "--check", "--all"]);
    run("cargo", ["fmt", "--check", "--all", "--manifest-path=verify/Cargo.toml"]);
    run("biome", ["ci", "--error-on-warnings"]);
  },

  types() {
    for (const project of ["scripts", "tests/types", "www", "examples"]) run("tsc", ["--project", project]);
  },

  adapters() {
    run("tsc", ["--project", ensureProviders()]);
    nodeTests("adapters");
  },

  docs() {
    ensureProviders();
    nodeTests("docs");
  },
};

const slow = {
  consumers() {
    nodeTests("consumers", { alone: true });
  },

  "react-native"() {
    ensureExample();
    nodeTests("react-native");
  },

  identical() {
    ensureExample();
    nodeTests("identical");
  },

  "real-audio"() {
    // Real time leaves no core to share.
    nodeTests("real-audio", { alone: true });
  },

  "call-audio"() {
    nodeTests("call-audio");
  },

  "smart-turn"() {
    nodeTests("smart-turn");
  },

  examples() {
    nodeTests("examples");
  },

  webkit() {
    nodeTests("webkit", { alone: true });
  },

  synapse() {
    ensureProviders();
    ensureSynapse();
    nodeTests("synapse");
  },
};

// Any other folder of tests is a quick step, so that a new one cannot be left out. `real-model` has a command of its own.
for (const folder of readdirSync(join(root, "tests")).filter((name) => !name.includes("."))) {
  const hasTests = readdirSync(join(root, "tests", folder)).some((file) => file.endsWith(".test.mjs"));
  if (hasTests && !(folder in slow) && folder !== "real-model") quick[folder] ??= () => nodeTests(folder);
}

const [kind, ...names] = process.argv.slice(2);
ensureRust();
if (kind === "slow") {
  await runSteps(slow, names);
} else if (names.length > 0) {
  await runSteps({ ...rust, ...quick }, names, { build: !names.every((name) => name in rust) });
} else {
  // Both halves need these, and two installs at once would collide.
  ensureRustLinters();
  ensureChromium();
  ensureChromedriver();
  const background = startInBackground(["tests/run.mjs", "quick", ...Object.keys(rust)]);
  await runSteps({ ...quick, background }, []);
}
