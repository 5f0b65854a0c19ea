// Each function makes one tool available, or stops with what to install.
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { attempt, fail, output, progress, putOnPath, root, run, toolCache, which } from "./run.mjs";

export const WASM_TARGET = "wasm32-unknown-unknown";
const CONDA_RUST = "1.96.0";
const WASM_PACK = "0.14.0";

/** Installs the npm packages of `folder` unless they are as new as its lock file. */
export function ensurePackages(folder = root) {
  const installed = statSync(join(folder, "node_modules/.package-lock.json"), { throwIfNoEntry: false });
  const locked = statSync(join(folder, "package-lock.json"), { throwIfNoEntry: false });
  // `postprepare` runs inside an install that has brought the packages already.
  const isInstalling = folder === root && process.env.npm_lifecycle_event === "postprepare";
  if (!installed || (!isInstalling && locked && installed.mtimeMs < locked.mtimeMs)) {
    progress("Installing npm packages");
    run("npm", [locked ? "ci" : "install", "--ignore-scripts", "--include=dev"], { cwd: folder });
  }
  putOnPath(join(folder, "node_modules/.bin"));
}

/** Installs the providers' official packages, which are too heavy for the root install, and gives their folder. */
export function ensureProviders() {
  const folder = join(root, "tests/adapters/providers");
  ensurePackages(folder);
  return folder;
}

function hasWasmTarget() {
  const libraries = output("rustc", ["--print", "target-libdir", "--target", WASM_TARGET]);
  return libraries !== undefined && existsSync(libraries);
}

export function ensureRust() {
  if (hasWasmTarget()) return;
  const prefix = join(toolCache, `rust-${CONDA_RUST}`);
  if (!existsSync(join(prefix, "bin/rustc"))) {
    progress(`Adding Rust's ${WASM_TARGET} target`);
    // Quietly, because conda-forge may still have it.
    if (attempt("rustup", ["target", "add", WASM_TARGET], { stdio: "ignore" }) && hasWasmTarget()) return;
    installFromConda(prefix, [`rust=${CONDA_RUST}`, `rust-std-${WASM_TARGET}=${CONDA_RUST}`]);
  }
  putOnPath(join(prefix, "bin"));
  if (!hasWasmTarget()) fail(`Install Rust from https://rustup.rs, then run: rustup target add ${WASM_TARGET}`);
}

/** Says whether it worked. @param {string} prefix @param {string[]} packages */
export function installFromConda(prefix, packages) {
  const conda = which("micromamba", "mamba", "conda");
  if (!conda) return false;
  progress(`Installing ${packages.join(", ")} from conda-forge`);
  return attempt(conda, ["create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", ...packages]);
}

/** Builds a crate's programs into the tool cache. @param {string} crate @param {string} version */
export function ensureCrate(crate, version) {
  const prefix = join(toolCache, `${crate}-${version}`);
  if (!existsSync(join(prefix, "bin"))) {
    progress(`Building ${crate} ${version}. This takes a few minutes, once.`);
    // These tools run briefly, so optimising them would take more time than it saves.
    const unoptimised = ["--debug", "--config=profile.dev.debug=false", "--config=profile.dev.incremental=false"];
    const install = ["install", crate, "--version", version, "--root", prefix, ...unoptimised];
    // The newest dependencies may need a newer Rust, so they are only for a registry that lacks a locked one.
    if (!attempt("cargo", [...install, "--locked"], { stdio: "ignore" })) {
      progress(`Building ${crate} again, without its lock file`);
      run("cargo", install);
    }
  }
  putOnPath(join(prefix, "bin"));
}

/** `wasm-pack test` needs its test runner, which must match the crate's version exactly. */
export function ensureWasmBindgen() {
  const version = /name = "wasm-bindgen"\r?\nversion = "(.+)"/.exec(
    readFileSync(join(root, "Cargo.lock"), "utf8"),
  )?.[1];
  if (!version) fail("Cargo.lock does not name wasm-bindgen");
  if (output("wasm-bindgen", ["--version"]) === `wasm-bindgen ${version}`) return;
  ensureCrate("wasm-bindgen-cli", version);
}

export function ensureWasmPack() {
  if (which("wasm-pack")) return;
  const prefix = join(toolCache, `wasm-pack-${WASM_PACK}`);
  // A ready-made program saves minutes of compiling.
  if (!existsSync(join(prefix, "bin"))) installFromConda(prefix, [`wasm-pack=${WASM_PACK}`]);
  ensureCrate("wasm-pack", WASM_PACK);
}

export function ensureRustLinters() {
  const arePresent = () => output("cargo", ["clippy", "--version"]) && output("cargo", ["fmt", "--version"]);
  if (!arePresent()) attempt("rustup", ["component", "add", "clippy", "rustfmt"]);
  if (!arePresent()) fail("Install clippy and rustfmt: rustup component add clippy rustfmt");
}

/**
 * Gives what `find` finds. As root on Debian it installs `packages` first if it must.
 * @param {() => string | undefined} find @param {string[]} packages @param {string} advice
 */
export function ensureSystemProgram(find, packages, advice) {
  if (!find() && process.getuid?.() === 0 && which("apt-get")) {
    progress(`Installing ${packages.join(", ")}`);
    const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
    attempt("apt-get", ["update", "-qq"]);
    attempt("apt-get", ["install", "-qq", "--yes", "--no-install-recommends", ...packages], { env });
  }
  return find() ?? fail(`${advice} On Debian: sudo apt-get install ${packages.join(" ")}`);
}

export function ensureChromium() {
  const find = () => process.env.CHROMIUM ?? which("chromium", "chromium-browser", "google-chrome");
  return ensureSystemProgram(find, ["chromium"], "Install Chromium or Chrome, or set CHROMIUM to its path.");
}

export function ensureChromedriver() {
  const find = () => process.env.CHROMEDRIVER ?? which("chromedriver");
  return ensureSystemProgram(find, ["chromium-driver"], "Install ChromeDriver, or set CHROMEDRIVER to its path.");
}
