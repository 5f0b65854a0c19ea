export type { RealtimePlayer } from "../../audio/types.js";
export type { AdapterReport, ReportingConfig } from "../shared/report.js";
export type { RealtimeCommand, RealtimeEvent } from "./events.js";
export { connectOpenAiRealtime, type RealtimeConfig, type RealtimeLink } from "./link.js";
