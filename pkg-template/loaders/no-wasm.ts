// Stands in for `core/instantiate.ts` where there is no WebAssembly. The binary is the wasm, translated by wasm2js.

export function instantiate(binary: (imports: object) => object, imports: object): object {
  return binary(imports);
}
