import * as dm from "floorkeeper/dm";
import * as voice from "floorkeeper/voice";
import { runScenario } from "../../scenario.mjs";
import { Client } from "./client.js";

export const dynamic = "force-dynamic";

export default async function Page() {
  return (
    <>
      <output id="server">{await runScenario(voice, dm)}</output>
      <Client />
    </>
  );
}
