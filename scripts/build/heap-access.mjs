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

/** The text to put in place of a range. @typedef {[start: number, end: number, text: string]} Edit */

/** @param {string} script @param {Edit[]} edits Their ranges do not overlap. */
function withEdits(script, edits) {
  let [edited, copied] = ["", 0];
  for (const [start, end, text] of edits.sort(([a], [b]) => a - b)) {
    edited += script.slice(copied, start) + text;
    copied = end;
  }
  return edited + script.slice(copied);
}

/**
 * Each use of a view of memory: where it starts, its two brackets, and for a store the end of the value.
 * @param {string} script
 */
function accessesOf(script) {
  return Array.from(script.matchAll(/\bHEAP\w+(?=\[)/g), ({ 0: view, index: start }) => {
    const open = start + view.length;
    const close = endOf(script, open + 1);
    const valueEnd = script.startsWith("] = ", close) ? endOf(script, close + 4) : undefined;
    return { view, start, open, close, valueEnd };
  });
}

/**
 * wasm2js writes a load as `HEAP32[address]`, and JavaScript reads `HEAP32` first. If the address comes from a call
 * that grows memory, that is the view of the old buffer. So such loads go through a function, whose argument is worked
 * out first.
 * @param {string} script
 */
export function loadAfterCalls(script) {
  /** @type {Edit[]} */
  const edits = [];
  const views = new Set();
  for (const { view, start, open, close, valueEnd } of accessesOf(script)) {
    if (!CALL.test(script.slice(open + 1, valueEnd ?? close))) continue;
    // wasm2js orders these by itself.
    if (valueEnd) fail(`wasm2js wrote a store that could go to a stale view: ${script.slice(start, start + 200)}`);
    edits.push([open, open + 1, "_at("], [close, close + 1, ")"]);
    views.add(view);
  }
  const loads = [...views].map((view) => `function ${view}_at(index) { return ${view}[index]; }`);
  return { script: withEdits(script, edits), loads: loads.join("\n") };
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
  /** @type {Edit[]} */
  const edits = [];
  for (const { view, start, open, close, valueEnd } of accessesOf(script)) {
    if (view !== "HEAPF64") continue;
    if (valueEnd)
      edits.push([start, open + 1, "wasm2js_store_f64("], [close, close + 4, ", "], [valueEnd, valueEnd, ")"]);
    else edits.push([start, open + 1, "wasm2js_load_f64("], [close, close + 1, ")"]);
  }
  return {
    script: withEdits(script, edits)
      // These reinterpret an f64 as two words, and back. A plus sign would make a number of a kept NaN.
      .replaceAll("wasm2js_scratch_store_f64(+", "wasm2js_write(f64ScratchView, i32ScratchView, 0, ")
      .replaceAll("+wasm2js_scratch_load_f64()", "wasm2js_read(f64ScratchView, i32ScratchView, 0)"),
    helpers: F64_ACCESS,
  };
}
