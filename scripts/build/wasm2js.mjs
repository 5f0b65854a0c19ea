// Translates a wasm module into JavaScript, for Hermes and for pages that may not compile wasm.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { progress, root } from "../lib/run.mjs";
import { patch } from "./glue.mjs";
import { keepNanBits, loadAfterCalls } from "./heap-access.mjs";
import { wasmPath } from "./wasm.mjs";

const binaryen = join(root, "node_modules/binaryen");
const FLAGS = ["-O", "--emscripten", "--enable-bulk-memory", "--enable-bulk-memory-opt", "--enable-mutable-globals"];

/** It takes seconds, so the result is kept until its inputs change. @param {string} name */
async function wasm2js(name) {
  const [script, stampPath] = [`${wasmPath(name)}.js`, `${wasmPath(name)}.js.sha256`];
  const stamp = createHash("sha256")
    .update(readFileSync(wasmPath(name)))
    .update(readFileSync(join(binaryen, "package.json")))
    .update(FLAGS.join())
    .digest("hex");
  if (!existsSync(stampPath) || readFileSync(stampPath, "utf8") !== stamp) {
    progress(`Translating the ${name} module into JavaScript`);
    await promisify(execFile)(process.execPath, [
      join(binaryen, "bin/wasm2js"),
      wasmPath(name),
      ...FLAGS,
      "-o",
      script,
    ]);
    writeFileSync(stampPath, stamp);
  }
  return readFileSync(script, "utf8");
}

/** A module whose `binary` takes the wasm's imports and gives its exports. @param {string} name */
export async function translate(name) {
  const { script: exact, helpers } = keepNanBits(await wasm2js(name));
  const { script, loads } = loadAfterCalls(exact);
  return patch(script, [
    [/\/\/ EMSCRIPTEN_END_FUNCS/, loads + helpers],
    [/^function instantiate\(/, "export function binary("],
    // Each growth copies the memory, so growing a page at a time would be quadratic. Reserve double.
    [
      /function __wasm_memory_size\(\) {[^}]*}/,
      "var usedPages = buffer.byteLength >> 16; function __wasm_memory_size() { return usedPages; }",
    ],
    [
      /if \(\(oldPages < newPages\).*\n\s*var newBuffer = new ArrayBuffer\(newPages << 16\);/,
      `if (newPages * 65536 > buffer.byteLength) {
        var newBuffer = new ArrayBuffer(Math.max(newPages, oldPages * 2) * 65536);`,
    ],
    [/return oldPages;/, "usedPages = newPages; return oldPages;"],
  ]);
}
