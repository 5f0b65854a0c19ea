import { unpack } from "./unpack.js";

/** A reducer's code. Here it is the wasm's bytes as text, so that no bundler needs a plugin. */
export type Binary = string;

export function instantiate(binary: Binary, imports: object): object {
  return new WebAssembly.Instance(new WebAssembly.Module(unpack(binary)), imports as WebAssembly.Imports).exports;
}
