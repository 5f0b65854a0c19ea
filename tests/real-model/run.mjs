// Runs the demo and the first-audio benchmark against a real small model. It is optional, and outside `npm test`.
import { nodeTests, runSteps } from "../../scripts/lib/steps.mjs";

await runSteps({
  // Each file may install the model, and it needs a core.
  conversation: () => nodeTests("real-model", { alone: true }),
  // It runs alone, because the command that it tests builds the package again.
  spoken: () => nodeTests("real-model/spoken"),
  "first-audio": () => import("../../bench/first-audio/real-model.mjs"),
});
