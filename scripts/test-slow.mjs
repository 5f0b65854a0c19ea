// Runs every slow check, or only the steps named on the command line: `npm run test:slow -- consumers`.
import { nodeTests, runSteps } from "./lib/steps.mjs";
import { ensureSynapse } from "./lib/synapse.mjs";
import { ensureProviders } from "./lib/tools.mjs";

/** @type {Record<string, () => unknown>} */
const steps = {
  synapse() {
    ensureProviders();
    ensureSynapse();
    nodeTests("synapse");
  },
};

await runSteps(steps);
