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

/**
 * wasm-bindgen gives each class a `Symbol.dispose` in a top-level statement, which keeps bundlers from dropping an
 * unused class. Its type also needs a newer `lib` than many apps have. The classes are internal, so it goes.
 * @type {Edit}
 */
const NO_DISPOSE = [/^(if \(| *\[)Symbol\.dispose.*\n/gm, ""];

/** @param {string} glue */
export const patchGlue = (glue) => patch(glue, [NO_DISPOSE]);

/**
 * wasm-bindgen learns that memory grew from its old buffer being detached, and wasm2js never detaches one.
 * @param {string} glue The result of `patchGlue`.
 */
export function patchStaleView(glue) {
  const isStale = ".buffer !== wasm.memory.buffer";
  const patched = patch(glue, [
    [/(?<=cached\w+ArrayMemory0)\.byteLength === 0/g, isStale],
    [/(?<=cachedDataViewMemory0)\.buffer\.detached === true .*?wasm\.memory\.buffer\)/, isStale],
  ]);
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
