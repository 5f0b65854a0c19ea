// Edits to what wasm-bindgen and tsify generate. Each names its cause, and stops the build if it no longer applies.
import { fail } from "../lib/run.mjs";

/** @typedef {[RegExp, string]} Edit */

/** @param {string} source @param {Edit[]} edits */
export function patch(source, edits) {
  return edits.reduce((text, [pattern, replacement]) => {
    if (text.search(pattern) < 0) fail(`The generated code changed: ${pattern} no longer matches`);
    return text.replace(pattern, () => replacement);
  }, source);
}

/** @param {string} source */
const hasClasses = (source) => /^export class /m.test(source);

/**
 * wasm-bindgen asks the engine for the memory's buffer up to three times on each use of its DataView, which is slow.
 * This checks it as wasm-bindgen checks its typed arrays.
 * @type {Edit}
 */
const CHEAP_DATA_VIEW = [
  /^function getDataViewMemory0\([\s\S]*?^}/m,
  `let cachedWitnessArrayMemory0 = null;
  function getDataViewMemory0() {
    if (cachedWitnessArrayMemory0 === null || cachedWitnessArrayMemory0.byteLength === 0) {
      cachedWitnessArrayMemory0 = new Uint8Array(wasm.memory.buffer);
      cachedDataViewMemory0 = new DataView(wasm.memory.buffer);
    }
    return cachedDataViewMemory0;
  }`,
];

/**
 * wasm-bindgen gives each class a `Symbol.dispose` in a top-level statement, which keeps bundlers from dropping an
 * unused class. Its type also needs a newer `lib` than many apps have. The classes are internal, so it goes.
 * @type {Edit}
 */
const NO_DISPOSE = [/^(if \(| *\[)Symbol\.dispose.*\n/gm, ""];

/** @param {string} glue */
export const patchGlue = (glue) => patch(glue, hasClasses(glue) ? [CHEAP_DATA_VIEW, NO_DISPOSE] : [CHEAP_DATA_VIEW]);

/**
 * wasm-bindgen learns that memory grew from its old buffer being detached, and wasm2js never detaches one.
 * @param {string} glue The result of `patchGlue`.
 */
export function patchStaleView(glue) {
  const patched = patch(glue, [[/(?<=cached\w+ArrayMemory0)\.byteLength === 0/g, ".buffer !== wasm.memory.buffer"]]);
  if (/byteLength === 0|\.detached/.test(patched)) fail("The glue has a new view of memory that could go stale");
  return patched;
}

/** @param {string} types */
export function patchTypes(types) {
  return patch(types, [
    NO_DISPOSE,
    // wasm-bindgen turns the linters off in a header, which the API reference would show.
    [/^\/\* [te]slint.*\n/gm, ""],
    // wasm-bindgen types a JsValue as `any`, which would switch off an app's checks.
    [/: any\b/g, ": unknown"],
    // tsify gives each type that a namespace uses a second name, which would show in editors.
    [/^type __E.*\n/gm, ""],
    [/\b__(Event|Effect)/g, ""],
  ]);
}
