export type { CallAction, CallStatusCode } from "../generated/voice.js";
export type * from "./api.js";
export { createCall } from "./call.js";
