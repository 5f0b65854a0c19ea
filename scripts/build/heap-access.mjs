// Mends two ways in which the JavaScript of wasm2js reads and writes memory differently from wasm.
import { fail } from "../lib/run.mjs";

/** A call that may allocate: any but those of wasm2js's own arithmetic. */
const CALL = /\]\(|__wasm_memory_grow\(|(?<![\w$])(?!Math_|wasm2js_|__wasm_)[\w$]+\(/;

/** Where the expression that starts at `at` ends. @param {string} script @param {number} at */
function endOf(script, at) {
  for (let depth = 0; ; at++) {
    const symbol = script.charAt(at);
    if (depth === 0 && ")],;\n".includes(symbol)) return at;
    if ("([".includes(symbol)) depth++;
    else if (")]".includes(symbol)) depth--;
  }
}

/**
 * wasm2js writes a load as `HEAP32[address]`, and JavaScript reads `HEAP32` first. If the address comes from a call
 * that grows memory, that is the view of the old buffer. So such loads go through a function, whose argument is worked
 * out first.
 * @param {string} script
 */
export function loadAfterCalls(script) {
  /** @type {Map<number, string>} */
  const replacements = new Map();
  const views = new Set();
  for (const { 0: opening, index } of script.matchAll(/\bHEAP\w+\[/g)) {
    const [view, start] = [opening.slice(0, -1), index + opening.length];
    const end = endOf(script, start);
    const isStore = script.startsWith("] = ", end);
    if (!CALL.test(script.slice(start, isStore ? endOf(script, end + 1) : end))) continue;
    // wasm2js orders these by itself.
    if (isStore) fail(`wasm2js wrote a store that could go to a stale view: ${script.slice(index, index + 200)}`);
    replacements.set(start - 1, "_at(").set(end, ")");
    views.add(view);
  }
  const loads = [...views].map((view) => `function ${view}_at(index) { return ${view}[index]; }`);
  return {
    script: script.replace(/[[\]]/g, (bracket, at) => replacements.get(at) ?? bracket),
    loads: loads.join("\n"),
  };
}

/** Its `valueOf` makes a kept NaN act as any other in arithmetic. The usual NaN stays a number, so that it differs from itself. */
const F64_ACCESS = `
function wasm2js_KeptNan(low, high) { this.low = low; this.high = high; }
wasm2js_KeptNan.prototype.valueOf = function () { return NaN; };
function wasm2js_read(floats, words, index) {
  var value = floats[index];
  if (value === value) return value;
  var low = words[2 * index], high = words[2 * index + 1];
  return low === 0 && (high & 0x7fffffff) === 0x7ff80000 ? NaN : new wasm2js_KeptNan(low, high);
}
function wasm2js_write(floats, words, index, value) {
  if (typeof value !== "object") floats[index] = value;
  else { words[2 * index] = value.low; words[2 * index + 1] = value.high; }
}
function wasm2js_load_f64(index) { return wasm2js_read(HEAPF64, HEAP32, index); }
function wasm2js_store_f64(index, value) { wasm2js_write(HEAPF64, HEAP32, index, value); }`;

/**
 * Rust copies an enum's bytes as an f64 where any of its variants has one. If those bytes spell a NaN, Hermes and other
 * engines replace them with their one NaN, and so lose the pointer or the length that they held. This carries such
 * bytes in an object.
 * @param {string} script
 */
export function keepNanBits(script) {
  /** The text to put in place of each range, by its start. @type {Map<number, [end: number, text: string]>} */
  const edits = new Map();
  for (const { 0: opening, index } of script.matchAll(/\bHEAPF64\[/g)) {
    const end = endOf(script, index + opening.length);
    const isStore = script.startsWith("] = ", end);
    edits.set(index, [index + opening.length, isStore ? "wasm2js_store_f64(" : "wasm2js_load_f64("]);
    edits.set(end, isStore ? [end + 4, ", "] : [end + 1, ")"]);
    const valueEnd = isStore && endOf(script, end + 4);
    if (valueEnd) edits.set(valueEnd, [valueEnd, ")"]);
  }
  let [edited, copied] = ["", 0];
  for (const [start, [end, text]] of [...edits].sort(([a], [b]) => a - b)) {
    edited += script.slice(copied, start) + text;
    copied = end;
  }
  return {
    script: (edited + script.slice(copied))
      // These reinterpret an f64 as two words, and back. A plus sign would make a number of a kept NaN.
      .replaceAll("wasm2js_scratch_store_f64(+", "wasm2js_write(f64ScratchView, i32ScratchView, 0, ")
      .replaceAll("+wasm2js_scratch_load_f64()", "wasm2js_read(f64ScratchView, i32ScratchView, 0)"),
    helpers: F64_ACCESS,
  };
}
