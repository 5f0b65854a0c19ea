import { bind } from "../core/binding.js";
import type { Applied } from "../generated/voice.js";
import * as glue from "../generated/voice.js";
import { binary } from "../generated/voice-binary.js";

export const call = /* @__PURE__ */ bind(glue, binary, "./voice_bg.js");

let debugging = false;

/** Logs each rejection to the console, and marks each latency on the performance timeline. Neither holds text. */
export function setDebug(isOn: boolean): void {
  debugging = isOn;
}

export function isDebugging(): boolean {
  return debugging;
}

export function debug({ rejected, latencies }: Applied): void {
  if (!debugging) return;
  if (rejected) glue.logRejection("floorkeeper/voice rejected", rejected);
  for (const { turnId, name, ms } of latencies ?? []) {
    const mark = `floorkeeper ${name} ${turnId}`;
    glue.markLatency(globalThis.performance, mark, { end: mark, duration: ms });
  }
}
