// bench/listen.mjs does this for a whole hour, and weighs the JavaScript heap too.
import assert from "node:assert/strict";
import { test } from "node:test";
import { watchWasmMemory } from "../support/wasm-memory.mjs";
import { listenForMinutes } from "./long-run.mjs";

test("five minutes of listening use no more wasm memory than the first", async () => {
  const wasmBytes = watchWasmMemory();
  const sizes = [];
  const transcriptions = await listenForMinutes(5, () => sizes.push(wasmBytes()));
  assert.ok(sizes[0] > 0 && transcriptions > 50);
  assert.deepEqual(sizes, Array(5).fill(sizes[0]));
});
