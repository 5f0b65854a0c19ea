// Runs every slow check, or only the steps named on the command line: `npm run test:slow -- consumers`.
import { runSteps } from "./lib/steps.mjs";

/** @type {Record<string, () => unknown>} */
const steps = {};

await runSteps(steps);
