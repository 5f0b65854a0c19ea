import * as dm from "floorkeeper/dm";
import * as voice from "floorkeeper/voice";
import { runScenario } from "../scenario.mjs";

export default { fetch: async () => new Response(await runScenario(voice, dm)) };
