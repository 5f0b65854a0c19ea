import { requireOption } from "../../core/config.js";
import { checkConfig } from "../../core/shape.js";
import type { EndOfTurn } from "../../listen/types.js";
import { BANDS, FRAMES, logMelFeatures, SAMPLE_RATE } from "./features.js";

/** On an x86 processor without VNNI, the native runtime's quicker 8-bit sums overflow, and that changes verdicts. */
const EXACT_SUMS = { extra: { session: { x64quantprecision: "1" } } };

interface OnnxSession {
  run(feeds: Record<string, unknown>): Promise<Record<string, { data: unknown }>>;
}

/** What the adapter uses of `onnxruntime-web` or `onnxruntime-node`. */
export interface OnnxRuntime {
  InferenceSession: { create(model: string | Uint8Array, options?: object): Promise<OnnxSession> };
  Tensor: new (type: "float32", data: Float32Array, dimensions: number[]) => unknown;
}

/** Where the model is, and what its answer means. */
export interface SmartTurnConfig {
  /** The module: `import * as runtime from "onnxruntime-web/wasm"`. */
  runtime: OnnxRuntime;
  /** A Smart Turn 3 ONNX file: its URL in a page, its path in Node, or its bytes. */
  model: string | Uint8Array;
  /** The silence that ends a turn that sounds finished. Default: 800. */
  finishedMs?: number;
  /** The silence that ends a turn that does not. Default: 1,500. */
  unfinishedMs?: number;
}

/** Gives a listener's `endOfTurn`, which judges by the sound of the last eight seconds whether the user has finished. */
export function createEndOfTurn(config: SmartTurnConfig): EndOfTurn {
  checkConfig(config, {
    runtime: "object",
    "runtime.InferenceSession.create": "function",
    "runtime.Tensor": "function",
    model: "string or object",
    finishedMs: "number?",
    unfinishedMs: "number?",
  });
  const { runtime, model, finishedMs = 800, unfinishedMs = 1500 } = config;
  for (const [name, ms] of Object.entries({ finishedMs, unfinishedMs })) {
    requireOption(Number.isFinite(ms) && ms >= 0, name, "must be zero or more");
  }

  async function load(): Promise<OnnxSession> {
    try {
      return await runtime.InferenceSession.create(model, EXACT_SUMS);
    } catch (cause) {
      throw new Error("Smart Turn did not load. Check the model's address, and ONNX Runtime's own files", { cause });
    }
  }

  // It loads now, so that the first pause does not wait for it. After a failure, each pause tries again.
  let session = load();
  /** A session of onnxruntime-web refuses a second run while one is under way. */
  let queue: Promise<unknown> = session.catch(() => {});

  async function isFinished(samples: Float32Array, signal: AbortSignal): Promise<boolean> {
    if (signal.aborted) throw new Error("The user went on before Smart Turn was asked");
    session = session.catch(load);
    const loaded = await session;
    const features = new runtime.Tensor("float32", logMelFeatures(samples), [1, BANDS, FRAMES]);
    const [output] = Object.values(await loaded.run({ input_features: features }));
    const probability: unknown = Object(output?.data)[0];
    if (typeof probability !== "number") throw new Error("The model gave no probability. Is it Smart Turn 3?");
    return probability > 0.5;
  }

  return async ({ samples, sampleRate, signal }) => {
    requireOption(sampleRate === SAMPLE_RATE, "sampleRate", "must be 16000, as a listener gives it");
    const answer = queue.then(() => isFinished(samples, signal));
    queue = answer.catch(() => {});
    return { holdMs: (await answer) ? finishedMs : unfinishedMs };
  };
}
