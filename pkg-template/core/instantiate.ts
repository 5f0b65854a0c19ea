// The default loader. The build swaps in one from `loaders` for the platforms that need another.
import { unpack } from "./unpack.js";

/** A reducer's code. Here it is the wasm's bytes as text, so that no bundler needs a plugin. */
export type Binary = string;

const ADVICE =
  "floorkeeper could not start its WebAssembly. A Content Security Policy must have 'wasm-unsafe-eval' in script-src. " +
  "Or import from floorkeeper/no-wasm/voice, floorkeeper/no-wasm/dm and so on, which need no WebAssembly.";

export function instantiate(binary: Binary, imports: object): object {
  try {
    return new WebAssembly.Instance(new WebAssembly.Module(unpack(binary)), imports as WebAssembly.Imports).exports;
  } catch (cause) {
    throw new Error(ADVICE, { cause });
  }
}
