import { type ErrorCode, FloorkeeperError } from "./error.js";
import { type Binary, instantiate } from "./instantiate.js";

/** A getter that calls back in without end would overflow the stack inside wasm. */
const MAX_NESTED_CALLS = 16;

/** Calls into a reducer's wasm, which loads on the first call. */
export type WasmCall<Glue> = <Result>(use: (glue: Glue) => Result) => Result;

export function bind<Glue extends object>(glue: Glue, binary: Binary, importedAs: string): WasmCall<Glue> {
  let isLoaded = false;
  let depth = 0;
  return (use) => {
    if (!isLoaded) {
      const { __wbg_set_wasm: connect } = glue as { __wbg_set_wasm(exports: object): void };
      connect(instantiate(binary, { [importedAs]: glue }));
      isLoaded = true;
    }
    if (depth === MAX_NESTED_CALLS) {
      throw new FloorkeeperError("limit_exceeded", "a getter", "calls back into floorkeeper without end");
    }
    depth++;
    try {
      return use(glue);
    } catch (thrown) {
      const { code, field, problem } = Object(thrown) as { code: ErrorCode; field: string; problem?: string };
      throw problem === undefined ? thrown : new FloorkeeperError(code, field, problem);
    } finally {
      depth--;
    }
  };
}

/** Uses a wasm object once, and frees it. */
export function once<Handle extends { free(): void }, Result>(handle: Handle, use: (handle: Handle) => Result): Result {
  try {
    return use(handle);
  } finally {
    handle.free();
  }
}
