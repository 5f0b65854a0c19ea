// Runs every benchmark, or only those named: `npm run bench -- speed`. It fails if a target is missed.
import { cpus } from "node:os";
import { run } from "../scripts/lib/run.mjs";
import { runSteps } from "../scripts/lib/steps.mjs";

/** A process each, so that none inherits another's memory. @param {string} name */
function bench(name) {
  run(process.execPath, ["--expose-gc", `bench/${name}.mjs`], { stdio: "inherit" });
}

console.log(`Node ${process.versions.node}, ${cpus().length} × ${cpus()[0]?.model}`);
const names = [
  "speed",
  "size",
  "memory",
  "conversation",
  "first-audio",
  "text",
  "audio",
  "lists",
  "inbox",
  "stream",
  "stream-calls",
  "call",
  "listen",
  "hermes",
];
await runSteps(Object.fromEntries(names.map((name) => [name, () => bench(name)])));
