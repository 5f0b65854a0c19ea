// Runs every benchmark, or only those named: `npm run bench -- speed`. It fails if a target is missed.
import { cpus } from "node:os";
import "./build.mjs";
import { attempt } from "./lib/run.mjs";

const chosen = process.argv.length > 2 ? process.argv.slice(2) : ["speed", "size", "memory", "first-audio"];

console.log(`\nNode ${process.versions.node}, ${cpus().length} × ${cpus()[0]?.model}\n`);
for (const name of chosen) {
  // A process each, so that none inherits another's memory.
  if (!attempt(process.execPath, ["--expose-gc", `scripts/bench/${name}.mjs`], { stdio: "inherit" }))
    process.exitCode = 1;
}
