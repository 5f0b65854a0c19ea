import * as dm from "floorkeeper/dm";
import * as voice from "floorkeeper/voice";
import "../react-native/vm/globals.mjs";
import { replay } from "./replay.mjs";

for (const run of globalThis.INPUT) globalThis.print(replay(run, { voice, dm }));
