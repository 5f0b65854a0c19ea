import * as dm from "floorkeeper/dm";
import * as voice from "floorkeeper/voice";
import { runScenario } from "../../../scenario.mjs";

export const runtime = "edge";

export const GET = async () => new Response(await runScenario(voice, dm));
