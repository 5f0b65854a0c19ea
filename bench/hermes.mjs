// What React Native's flavour costs, in time on a Hermes VM and in size as Metro bundles it.
import { readFileSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { REDUCERS } from "../scripts/build/wasm.mjs";
import { output } from "../scripts/lib/run.mjs";
import { bundle, ensureExample, hermesVm, runOnHermes, work } from "../tests/support/hermes.mjs";
import { FRAME_SIXTEENTH_US, figure, percentile } from "./measure.mjs";
import { exchangeEvents, turns } from "./workload.mjs";

const ROUNDS = 15;

/** @param {string} name @param {string} source */
function bundleSource(name, source) {
  writeFileSync(join(work, `${name}.mjs`), source);
  return bundle(join(work, `${name}.mjs`));
}

ensureExample();
// Metro finds only the example's packages, and the peer is one of ours.
buildSync({
  entryPoints: [join(import.meta.dirname, "peer.mjs")],
  outfile: join(work, "peer.mjs"),
  bundle: true,
  format: "esm",
});
const timed = bundleSource(
  "bench",
  `require("../../tests/react-native/vm/globals.mjs");
  globalThis.PEER = require("./peer.mjs");
  require("../../bench/on-hermes.mjs");`,
);
const exchanges = Array.from({ length: 50 }, (_, index) => exchangeEvents(index)).flat();
const printed = runOnHermes(timed, { history: turns(100), batch: turns(30), exchanges, rounds: ROUNDS });
const median = (/** @type {string} */ name) =>
  percentile(
    printed.map((line) => JSON.parse(line)[name]),
    0.5,
  );
const audio = runOnHermes(
  bundleSource(
    "audio",
    `require("../../tests/react-native/vm/globals.mjs"); require("../../bench/audio/on-hermes.mjs");`,
  ),
).map((line) => JSON.parse(line));
const sizes = REDUCERS.map((reducer) => {
  const script = readFileSync(bundleSource(reducer, `export * from "floorkeeper/${reducer}";`));
  return { reducer, kb: gzipSync(script).length / 1000 };
});

const version = /release version: (\S+)/.exec(output(hermesVm, ["--version"]) ?? "")?.[1];
console.log(
  `\nHermes ${version} on ${cpus()[0]?.model}, not a phone. Times are the median of ${ROUNDS} batches' means,`,
);
console.log("with UUID ids; voice starts from 100 turns. Sizes are of Metro's minified release bundle.\n");
figure("XState, bare turn lifecycle, per event", median("peer"), "µs");
figure("Voice `dispatch`", median("voice"), "µs", FRAME_SIXTEENTH_US);
figure("Voice `dispatch` and `getView`", median("voiceShown"), "µs", FRAME_SIXTEENTH_US);
figure("Voice pure `reduce`", median("pure"), "µs");
figure("DM `dispatch`", median("dm"), "µs", FRAME_SIXTEENTH_US);
figure("DM `dispatch` and `getView`", median("dmShown"), "µs", FRAME_SIXTEENTH_US);
figure("The first voice session, with loading (one sample)", median("firstUse") / 1000, "ms");
for (const { name, value, unit, most } of audio) figure(name, value, unit, most);
for (const { reducer, kb } of sizes) figure(`\`floorkeeper/${reducer}\`, gzip`, kb, "kB", 120);
