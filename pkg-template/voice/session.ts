import { type Clock, systemClock } from "../core/clock.js";
import type { Recorder } from "../core/record.js";
import type { StatusTexts } from "../core/status.js";
import { createStore, reportToConsole, type Store } from "../core/store.js";
import type { Effect, Options, Rejection, Session, StatusCode } from "../generated/voice.js";
import { openStore, type SessionView, voiceEngine } from "./engine.js";
import type { Event } from "./types.js";
import { call } from "./wasm.js";

export interface VoiceSessionConfig {
  /** The reducer's options. With `from`, they replace the stored ones. */
  options?: Options;
  /** A stored session to go on from, as JSON text or parsed. */
  from?: Session | string;
  /** The source of time. Default: the system's. */
  clock?: Clock;
  /** The app's own text for any status code. */
  statusTexts?: StatusTexts<StatusCode>;
  /** Logs every event for `replay`. Both are in `floorkeeper/testing`. */
  record?: Recorder;
}

export type VoiceSession = Store<Event, Effect, Rejection, SessionView, Session>;

/** A session that keeps its state in wasm and fires its own deadlines. Call `close` when it is over. */
export function createVoiceSession(config: VoiceSessionConfig = {}): VoiceSession {
  const engine = voiceEngine(openStore(config.from, config.options), false, config.statusTexts);
  config.record?.attach("voice", engine, call);
  return createStore(engine, { clock: config.clock ?? systemClock, report: reportToConsole });
}
