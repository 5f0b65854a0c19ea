import * as dm from "floorkeeper/dm";
import * as voice from "floorkeeper/voice";
import { runScenario } from "../../scenario.mjs";

document.querySelector("output").textContent = await runScenario(voice, dm);
