// Runs every slow check, or only the steps named on the command line: `npm run test:slow -- consumers`.
import { ensureExample } from "./lib/hermes.mjs";
import { nodeTests, runSteps } from "./lib/steps.mjs";
import { ensureSynapse } from "./lib/synapse.mjs";
import { ensureProviders } from "./lib/tools.mjs";

/** @type {Record<string, () => unknown>} */
const steps = {
  consumers() {
    nodeTests("consumers");
  },

  "react-native"() {
    ensureExample();
    nodeTests("react-native");
  },

  identical() {
    ensureExample();
    nodeTests("identical");
  },

  synapse() {
    ensureProviders();
    ensureSynapse();
    nodeTests("synapse");
  },
};

await runSteps(steps);
