import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { build } from "esbuild";
import { entryPoints } from "../../scripts/build/flavours.mjs";
import { root } from "../../scripts/lib/run.mjs";

const { peerDependencies } = JSON.parse(readFileSync(`${root}/package.json`, "utf8"));

/** The trees of `pkg` that a bundle draws on, if the app both imports and requires every entry point. */
async function treesBundled(prefix, conditions) {
  const contents = entryPoints()
    .map(
      (entry, index) =>
        `export * as a${index} from "${prefix}/${entry}"; export const b${index} = require("${prefix}/${entry}");`,
    )
    .join("\n");
  const { metafile } = await build({
    stdin: { contents, resolveDir: root },
    absWorkingDir: root,
    bundle: true,
    write: false,
    metafile: true,
    format: "esm",
    platform: "node",
    loader: { ".wasm": "binary" },
    external: Object.keys(peerDependencies),
    conditions,
  });
  return [...new Set(Object.keys(metafile.inputs).flatMap((path) => /^pkg\/([^/]+)/.exec(path)?.[1] ?? []))];
}

for (const [prefix, conditions, tree] of [
  ["floorkeeper", ["module"], "esm"],
  ["floorkeeper", ["module", "browser"], "esm"],
  ["floorkeeper", ["react-native"], "no-wasm-cjs"],
  ["floorkeeper", ["workerd", "worker", "browser"], "workerd"],
  ["floorkeeper", ["edge-light", "module"], "no-wasm-esm"],
  ["floorkeeper/no-wasm", ["module"], "no-wasm-esm"],
  ["floorkeeper/no-wasm", ["react-native"], "no-wasm-cjs"],
]) {
  test(`${prefix}/* under ${conditions} comes from ${tree} alone`, async () => {
    assert.deepEqual(await treesBundled(prefix, conditions), [tree]);
  });
}

test("under browser without module, as in Jest's jsdom, imports and requires get a tree with our codec", async () => {
  assert.deepEqual((await treesBundled("floorkeeper", ["browser"])).sort(), ["cjs", "esm-with-codec"]);
});

test("the entry points are the documented ones, so a stray index.ts cannot become public", () => {
  const documented = readFileSync(`${root}/docs/installing.md`, "utf8").match(/(?<=^\| `floorkeeper\/)[^`]+/gm);
  assert.deepEqual(entryPoints(), documented.sort());
});

test("a mistyped or internal path cannot be imported", async () => {
  for (const path of [
    "floorkeeper/voices",
    "floorkeeper/core",
    "floorkeeper/core/store.js",
    "floorkeeper/no-wasm/voices",
  ]) {
    await assert.rejects(import(path), { code: "ERR_MODULE_NOT_FOUND" });
  }
});

test("Node gives import and require one copy", { skip: !process.features.require_module }, () => {
  const program = 'import("floorkeeper/dm").then((dm) => console.log(dm.step === require("floorkeeper/dm").step))';
  assert.equal(execFileSync(process.execPath, ["-e", program], { cwd: root, encoding: "utf8" }), "true\n");
});
