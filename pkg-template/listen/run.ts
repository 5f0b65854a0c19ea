// One run of a listener, from a start or an unmute until it is stopped or fails.
import { bind } from "../core/binding.js";
import { shielded } from "../core/report.js";
import * as glue from "../generated/listen.js";
import { binary } from "../generated/listen-binary.js";
import type { RecognitionRequest } from "../voice/ports.js";

const call = /* @__PURE__ */ bind(glue, binary, "./listen_bg.js");

export const SAMPLE_RATE = 16_000;
/** Wasm memory never shrinks, so a long recording goes in a slice at a time. */
const SLICE = 16_384;

export interface Run {
  /** The session's request, with a signal that also aborts when the run fails. */
  request: RecognitionRequest;
  /** It is freed once the run has ended. */
  listener: glue.Listener;
  /** Ends the run. Only the first failure is reported. */
  fail(error: unknown): void;
  /** Gives audio to the listener, and calls `read` to take it out. Bad audio fails the run. */
  push(samples: Float32Array, sampleRate: number, read: () => void): void;
  /** Says whether the browser has stopped the audio. The run goes on, since it may come back. */
  setStalled(isStalled: boolean): void;
}

/** Called once the run has ended. Resolves when the last words have been delivered. */
type Finish = () => unknown;

/** Listens until the session's signal aborts or the run fails. `begin` connects the audio. */
export async function runListener(
  session: RecognitionRequest,
  pushToTalk: boolean,
  begin: (run: Run) => Finish,
): Promise<void> {
  if (session.signal.aborted) return;
  const listener = call((wasm) => new wasm.Listener(pushToTalk));
  const controller = new AbortController();
  const { signal } = controller;
  const ended = new Promise((resolve) => signal.addEventListener("abort", resolve));
  session.signal.addEventListener("abort", () => controller.abort());
  let failure: { error: unknown } | undefined;
  let isStalled = false;
  let wasSilent = false;

  function fail(error: unknown): void {
    if (!signal.aborted) failure = { error };
    controller.abort();
  }

  function reportSilence(): void {
    if (signal.aborted || wasSilent === (isStalled || listener.isSilent())) return;
    wasSilent = !wasSilent;
    session.emit(
      wasSilent ? { type: "RECOGNITION_FAILED", reason: "microphone_silent" } : { type: "RECOGNITION_RESTARTED" },
    );
  }

  function push(samples: Float32Array, sampleRate: number, read: () => void): void {
    // `instanceof` would refuse an array from another realm, as Jest makes them.
    if (Object(samples)[Symbol.toStringTag] !== "Float32Array") throw new TypeError("samples must be a Float32Array");
    if (typeof sampleRate !== "number") throw new TypeError("sampleRate must be a number");
    for (let at = 0; at < samples.length && !signal.aborted; at += SLICE) {
      const refusal = listener.push(samples.subarray(at, at + SLICE), sampleRate);
      if (refusal) throw new RangeError(refusal);
      reportSilence();
      read();
    }
  }

  const finish = begin({
    request: { ...session, signal },
    listener,
    fail,
    push: (...audio) => shielded(() => push(...audio), fail),
    setStalled(value) {
      isStalled = value;
      reportSilence();
    },
  });
  await ended;
  try {
    // A failure ends every turn that still listens, so what was said before it is delivered first.
    await finish();
  } finally {
    listener.free();
  }
  if (failure) throw failure.error;
}
