export type { Clock } from "../core/clock.js";
export { type ErrorCode, FloorkeeperError } from "../core/error.js";
export type {
  Action,
  Call,
  CallProblem,
  Confirmation,
  ContextOptions,
  Effect,
  Evidence,
  HistoryMessage,
  Latencies,
  Message,
  Options,
  Phase,
  Reason,
  Rejection,
  Session,
  Status,
  StatusCode,
  TranscriptTurn,
  Turn,
  View,
} from "../generated/voice.js";
export type * from "./api.js";
export type { SessionView } from "./engine.js";
export type * from "./ports.js";
export { compileContext, emptySession, reduce, restore, step, view } from "./pure.js";
export { createVoiceSession } from "./session.js";
export type { Event, Outcome } from "./types.js";
export { setDebug } from "./wasm.js";
