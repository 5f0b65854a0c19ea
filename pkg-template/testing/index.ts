export type { Recorder } from "../core/record.js";
export { createVirtualClock, type VirtualClock } from "./clock.js";
export { createScriptedDm } from "./dm/scripted.js";
export type { DmFaults, DmTiming, ScriptedDm, ScriptedDmOptions } from "./dm/types.js";
export { createRecorder, type RecorderOptions } from "./log/recorder.js";
export { type Replay, type ReplayStep, replay } from "./log/replay.js";
export { createScriptedVoice } from "./voice/scripted.js";
export type * from "./voice/types.js";
