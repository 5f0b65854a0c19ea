import * as dm from "floorkeeper/no-wasm/dm";
import * as voice from "floorkeeper/no-wasm/voice";
import { runScenario } from "../scenario.mjs";

document.querySelector("output").textContent = await runScenario(voice, dm);
