// Smart Turn's real model, from its makers' package, and ONNX Runtime to run it on.
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import { root } from "../lib/run.mjs";
import { ensurePackages } from "../lib/tools.mjs";
import { ensurePython } from "./venv.mjs";

/** The package is a whole voice framework. Its Smart Turn analyzer needs only these for audio at 16 kHz. */
const ANALYZER_NEEDS = ["numpy", "onnxruntime", "loguru", "pydantic", "wait_for2"];

const FIND_MODEL = `
import importlib.util, pathlib
print(next(pathlib.Path(importlib.util.find_spec("pipecat").origin).parent.rglob("smart-turn-v3.2-cpu.onnx")))`;

/** Installs them. `python` has the makers' package, and a bundler finds onnxruntime-web in `modules`. */
export function ensureSmartTurn() {
  // The native builds would report each session to Microsoft. Child processes inherit this.
  process.env.ORT_DISABLE_TELEMETRY = "1";
  const folder = join(root, "scripts/services/smart-turn");
  ensurePackages(folder);
  const python = ensurePython("smart-turn", ANALYZER_NEEDS, ["pipecat-ai==1.19.0"]);
  return {
    python,
    modules: join(folder, "node_modules"),
    model: execFileSync(python, ["-c", FIND_MODEL], { encoding: "utf8" }).trim(),
    /** @type {import("floorkeeper/adapters/smart-turn").OnnxRuntime} */
    runtime: createRequire(join(folder, "package.json"))("onnxruntime-node"),
  };
}
