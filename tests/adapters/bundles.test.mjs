import assert from "node:assert/strict";
import { test } from "node:test";
import { build } from "esbuild";
import { root } from "../../scripts/lib/run.mjs";

test("a provider's adapter brings no reducer and no package with it", async () => {
  for (const name of ["matrix", "openai-realtime", "tencent-chat", "tencent-rtc"]) {
    const stdin = { contents: `export * from "floorkeeper/adapters/${name}"`, resolveDir: root };
    const { metafile } = await build({ stdin, absWorkingDir: root, bundle: true, write: false, metafile: true });
    const foreign = Object.keys(metafile.inputs).filter((path) => !/^<stdin>|^pkg\/esm\/(adapters|core)\//.test(path));
    assert.deepEqual(foreign, [], name);
  }
});
