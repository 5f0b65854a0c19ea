import binaryen from "binaryen";

const { BulkMemory, BulkMemoryOpt, MutableGlobals, NontrappingFPToInt, SignExt } = binaryen.Features;

/** @param {binaryen.Module} module */
const functionsOf = (module) =>
  Array.from({ length: module.getNumFunctions() }, (_, index) =>
    binaryen.getFunctionInfo(module.getFunctionByIndex(index)),
  );

/** @param {binaryen.Module} module @param {Map<string, string>} names */
function renameImports(module, names) {
  for (const { name, module: from, base, params, results } of functionsOf(module)) {
    if (!from || !base) continue;
    module.removeFunction(name);
    module.addFunctionImport(name, from, names.get(base) ?? base, params, results);
  }
}

/**
 * Shrinks a module, and lowers what wasm2js cannot translate.
 * @param {Uint8Array} bytes
 * @param {Map<string, string>} importNames A new name for each import.
 */
export function optimise(bytes, importNames) {
  const module = binaryen.readBinary(bytes);
  module.setFeatures(BulkMemory | BulkMemoryOpt | MutableGlobals | NontrappingFPToInt | SignExt);
  binaryen.setOptimizeLevel(2);
  binaryen.setShrinkLevel(2);
  // Inlined functions repeat less of each other, which costs gzip more than their calls.
  binaryen.setOneCallerInlineMaxSize(20);
  binaryen.setZeroFilledMemory(true);
  // The first kilobyte is the far end of the stack.
  binaryen.setLowMemoryUnused(true);
  renameImports(module, importNames);
  module.runPasses(["llvm-nontrapping-fptoint-lowering", "signext-lowering", "strip-target-features"]);
  module.optimize();
  // Control flow that is rebuilt from its graph gives the optimiser more to remove.
  module.runPasses(["flatten", "rereloop"]);
  module.optimize();
  module.optimize();
  const optimised = module.emitBinary();
  module.dispose();
  return optimised;
}
