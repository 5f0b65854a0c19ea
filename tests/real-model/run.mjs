// Runs the demo and the first-audio benchmark against a real small model. It is optional, and outside `npm test`.
import { nodeTests, runSteps } from "../../scripts/lib/steps.mjs";

await runSteps({
  conversation: () => nodeTests("real-model"),
  // It runs alone, because the command that it tests builds the package again.
  spoken: () => nodeTests("real-model/spoken"),
  "first-audio": () => import("../../bench/first-audio/real-model.mjs"),
});
