// Stands in for `core/instantiate.ts` on workerd, which compiles only the wasm that a worker imports.

export function instantiate(binary: WebAssembly.Module, imports: WebAssembly.Imports): object {
  return new WebAssembly.Instance(binary, imports).exports;
}
