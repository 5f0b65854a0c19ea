// Builds `pkg/`. Importing this file runs the build.
import { ensurePackages, ensureRust, ensureWasmBindgen } from "./lib/tools.mjs";
import { buildReducer, REDUCERS } from "./lib/wasm.mjs";

ensurePackages();
ensureRust();
ensureWasmBindgen();
for (const reducer of REDUCERS) await buildReducer(reducer);
// It needs the packages that were just installed.
const { buildPackage } = await import("./lib/package.mjs");
await buildPackage();
