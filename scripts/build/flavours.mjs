// The trees of `pkg`. Each holds every entry point, so that all of an app's imports meet in one copy of a reducer.
import { readdirSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { root } from "../lib/run.mjs";

export const template = join(root, "pkg-template");

/**
 * @typedef {object} Flavour
 * @property {string} name
 * @property {"esm" | "cjs"} format
 * @property {"workerd" | "no-wasm"} [loader] The file of `pkg-template/loaders` that replaces the default one.
 * @property {"platform" | "ours"} codec Whose TextEncoder and TextDecoder the glue uses.
 */

/** `exports` in package.json chooses among them. @type {Flavour[]} */
export const FLAVOURS = [
  { name: "esm", format: "esm", codec: "platform" },
  { name: "workerd", format: "esm", codec: "platform", loader: "workerd" },
  // Jest's jsdom has no codec. It asks for `browser` without `module`, which bundlers ask for.
  { name: "esm-with-codec", format: "esm", codec: "ours" },
  { name: "cjs", format: "cjs", codec: "ours" },
  { name: "no-wasm-esm", format: "esm", codec: "ours", loader: "no-wasm" },
  { name: "no-wasm-cjs", format: "cjs", codec: "ours", loader: "no-wasm" },
];

/** What follows `floorkeeper/` in each public import: the folders of `pkg-template` that have an `index.ts`. */
export function entryPoints() {
  return readdirSync(template, { recursive: true, encoding: "utf8" })
    .filter((path) => basename(path) === "index.ts")
    .map((path) => dirname(path).replaceAll(sep, "/"))
    .sort();
}
