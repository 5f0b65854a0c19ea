import * as dm from "floorkeeper/dm";
import * as voice from "floorkeeper/voice";
import { runScenario } from "../scenario.mjs";

console.log(await runScenario(voice, dm));
