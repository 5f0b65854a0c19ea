import assert from "node:assert/strict";
import { test } from "node:test";
import { keepNanBits, loadAfterCalls } from "../../scripts/build/heap-access.mjs";

test("a load sees the memory that a call in its address grew", () => {
  const source = `
    var HEAP32 = [];
    function $1(index) { HEAP32 = HEAP32.concat(HEAP32.length + 1); return index; }
    var TABLE = [$1];
    return HEAP32[TABLE[0](HEAP32[$1(0) | 0]) | 0];`;
  const { script, loads } = loadAfterCalls(source);
  assert.equal(new Function(source)(), undefined);
  assert.equal(new Function(loads + script)(), 2);
});

test("other accesses stay as they are", () => {
  const source = "HEAP8[$1 + 4 | 0] = Math_imul(HEAP32[($2 + 8) >> 2], 3);\n$3(HEAP8[0]);";
  assert.deepEqual(loadAfterCalls(source), { script: source, loads: "" });
});

test("bytes that spell a NaN survive being copied as an f64, on an engine that has only one NaN", () => {
  const source = `
    HEAPF64[1] = HEAPF64[0];
    var kept = HEAPF64[0];
    HEAPF64[HEAP32[0]] = kept;
    wasm2js_scratch_store_f64(+kept);
    HEAPF64[3] = +wasm2js_scratch_load_f64();
    HEAPF64[4] = kept < 1 || kept >= 1 ? 1 : 0.5;`;
  const { script, helpers } = keepNanBits(source);
  const viewsOf = (words) => {
    const floats = new Float64Array(words.buffer);
    const oneNan = { get: (_, at) => (Number.isNaN(floats[at]) ? Number.NaN : floats[at]) };
    return [new Proxy(floats, { ...oneNan, set: (_, at, value) => Reflect.set(floats, at, value) }), words];
  };
  const heap = viewsOf(Int32Array.of(2, 0x7ff80000, 0, 0, 0, 0, 0, 0, 0, 0));
  const run = new Function("HEAPF64", "HEAP32", "f64ScratchView", "i32ScratchView", helpers + script);
  run(...heap, ...viewsOf(new Int32Array(2)));
  assert.deepEqual([[...heap[1].slice(0, 8)], heap[0][4]], [Array(4).fill([2, 0x7ff80000]).flat(), 0.5]);
});
