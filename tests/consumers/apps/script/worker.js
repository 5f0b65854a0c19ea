import * as dm from "../node_modules/floorkeeper/pkg/esm/dm/index.js";
import * as voice from "../node_modules/floorkeeper/pkg/esm/voice/index.js";
import { runScenario } from "../scenario.mjs";

postMessage(await runScenario(voice, dm));
