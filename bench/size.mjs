// All that a page downloads, as esbuild bundles it: no wasm, worklet or model is fetched beside the script.
import { readFileSync } from "node:fs";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { build } from "esbuild";
import { root } from "../scripts/lib/run.mjs";
import { figure } from "./measure.mjs";

/** @param {string} contents */
async function bundled(contents) {
  const options = { bundle: true, minify: true, write: false, format: /** @type {const} */ ("esm") };

  const { outputFiles } = await build({ stdin: { contents, resolveDir: root, loader: "ts" }, ...options });
  return outputFiles?.[0]?.contents ?? new Uint8Array();
}

/** Its text is bundled from the root, because `floorkeeper` does not resolve in its own folder. @param {string} name */
const example = (name) => readFileSync(`${root}/examples/${name}/main.ts`, "utf8");

const gzipKb = (/** @type {Uint8Array} */ bytes) => gzipSync(bytes).length / 1000;

/** Each with its budget in kB, if it has one. @type {[string, string, number?][]} */
const PAGES = [
  ["A chat page: connect", 'export { connect } from "floorkeeper/dm"', 80],
  ["A talking page with its listener: examples/talking-page", example("talking-page"), 160],
  ["A page with a call: examples/support", example("support")],
];

console.log("Whole pages (esbuild, minified, gzip)");
for (const [label, contents, budget] of PAGES) {
  const page = await bundled(contents);
  figure(label, gzipKb(page), "kB", budget);
  figure("  with Brotli", brotliCompressSync(page).length / 1000, "kB");
}

console.log("Every export of one entry point");
for (const entry of ["voice", "dm", "call", "listen", "audio"]) {
  figure(`floorkeeper/${entry}`, gzipKb(await bundled(`export * from "floorkeeper/${entry}"`)), "kB");
}
figure("XState with the bare turn lifecycle", gzipKb(await bundled('export * from "./bench/peer.mjs"')), "kB");
