// Compiles one wasm module into `pkg-template/generated`.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { output, progress, root, run } from "../lib/run.mjs";
import { WASM_TARGET } from "../lib/tools.mjs";
import { generateBindings } from "./bindgen.mjs";
import { patchGlue, patchTypes } from "./glue.mjs";
import { pack } from "./pack.mjs";

export const REDUCERS = ["voice", "dm"];
/** Each has a cargo feature, and a wasm of its own. */
export const MODULES = [...REDUCERS, "audio", "listen"];
export const generated = join(root, "pkg-template/generated");
const work = join(root, "target/bindgen");

/** The optimised wasm. @param {string} name */
export const wasmPath = (name) => join(work, `${name}.wasm`);

function rustFlags() {
  const cargoHome = process.env.CARGO_HOME ?? join(homedir(), ".cargo");
  const sources = join(cargoHome, "registry/src");
  const registries = (existsSync(sources) ? readdirSync(sources) : []).map((registry) => join(sources, registry));
  return [
    // No more than wasm2js can translate, so that React Native runs the same module.
    "-Ctarget-cpu=mvp",
    "-Ctarget-feature=+bulk-memory,+sign-ext,+mutable-globals",
    // The data follows the stack, and an address below 1 MiB is a byte shorter. Nothing recurses deeply.
    "-Clink-arg=-zstack-size=524288",
    // Panic locations would otherwise name the builder's folders.
    ...[cargoHome, ...registries, output("rustc", ["--print", "sysroot"])].map(
      (folder) => `--remap-path-prefix=${folder}=`,
    ),
  ].join("\x1f");
}

/** A digest of all that a module is made from. */
function sourceDigest() {
  const folders = ["src", "scripts/build"].flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true, encoding: "utf8" }).map((path) => join(folder, path)),
  );
  const files = [
    ...folders.filter((path) => /\.(rs|mjs)$/.test(path)).sort(),
    "Cargo.toml",
    "Cargo.lock",
    "package-lock.json",
  ];
  const hash = createHash("sha256").update(output("rustc", ["--version"]) ?? "");
  for (const file of files) hash.update(file).update(readFileSync(join(root, file)));
  return hash.digest("hex");
}

/**
 * The modules share a target folder, so that their dependencies compile once. Cargo would then compile the crate
 * again for each module's features on every run, so a module whose sources have not changed is skipped.
 * @param {string} name
 */
export async function buildModule(name) {
  const [digest, digestPath] = [sourceDigest(), join(work, `${name}.sources`)];
  const isBuilt = [digestPath, join(generated, `${name}.js`)].every(existsSync);
  if (isBuilt && readFileSync(digestPath, "utf8") === digest) return;
  rmSync(digestPath, { force: true });
  await compile(name);
  writeFileSync(digestPath, digest);
}

/** @param {string} name */
async function compile(name) {
  progress(`Compiling the ${name} module`);
  // The flags name the folder that this unpacks the crates into.
  run("cargo", ["fetch", "--locked", `--target=${WASM_TARGET}`]);
  const target = join(root, "target/modules");
  const cargo = ["rustc", "--locked", "--lib", "--crate-type=cdylib", "--profile=wasm", `--target=${WASM_TARGET}`];
  run("cargo", [...cargo, `--features=wasm-${name}`, `--target-dir=${target}`], {
    env: { ...process.env, CARGO_ENCODED_RUSTFLAGS: rustFlags() },
  });
  const compiled = join(target, WASM_TARGET, "wasm/floorkeeper.wasm");
  generateBindings(compiled, work, name);

  const bound = readFileSync(join(work, `${name}_bg.wasm`));
  // wasm-bindgen ends each import's name with a random hash, which gzip cannot shrink in the wasm or in its glue.
  const imports = WebAssembly.Module.imports(new WebAssembly.Module(bound));
  const importNames = new Map(imports.map((entry, index) => [entry.name, `_${index}`]));
  const recipe = readFileSync(new URL("./optimise.mjs", import.meta.url));
  const stamp = createHash("sha256").update(bound).update(recipe).digest("hex");
  const stampPath = `${wasmPath(name)}.sha256`;
  if (!existsSync(stampPath) || readFileSync(stampPath, "utf8") !== stamp) {
    const { optimise } = await import("./optimise.mjs");
    writeFileSync(wasmPath(name), optimise(bound, importNames));
    writeFileSync(stampPath, stamp);
  }

  mkdirSync(generated, { recursive: true });
  const read = (/** @type {string} */ file) => readFileSync(join(work, file), "utf8");
  // Only the reducers' types reach an app.
  const types = read(`${name}.d.ts`);
  for (const [file, text] of Object.entries({
    [`${name}.js`]: patchGlue(read(`${name}_bg.js`)).replace(/\b__wb\w+/g, (word) => importNames.get(word) ?? word),
    [`${name}.d.ts`]: REDUCERS.includes(name) ? patchTypes(types) : types,
    [`${name}-binary.js`]: `export const binary = "${pack(readFileSync(wasmPath(name)))}";\n`,
    [`${name}-binary.d.ts`]: "export declare const binary: string;\n",
  })) {
    writeFileSync(join(generated, file), text);
  }
}
