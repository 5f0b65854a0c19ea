import type { Replay } from "floorkeeper/testing";

export type VoiceStep = Extract<Replay, { reducer: "voice" }>["steps"][number];
export type DmStep = Extract<Replay, { reducer: "dm" }>["steps"][number];
