import type { Clock } from "../core/clock.js";
import type { Recorder } from "../core/record.js";
import type { StatusTexts } from "../core/status.js";
import type { Store } from "../core/store.js";
import type {
  Confirmation,
  ContextOptions,
  Effect,
  Latency,
  Message,
  Options,
  Phase,
  Rejection,
  Session,
  StatusCode,
} from "../generated/voice.js";
import type { SessionView } from "./engine.js";
import type { ActionResult, ModelPort, RecognitionPort, SpeechPort, StoragePort, Tool } from "./ports.js";
import type { Event } from "./types.js";

/** An accepted event, once for each turn that it touched. One that touched none, such as `MUTED`, has no turn. */
export interface Transition {
  eventType: Event["type"];
  turnId?: string;
  requestId?: string;
  callId?: string;
  /** Absent if the event opened the turn. */
  from?: Phase;
  to?: Phase;
  /** Why the turn failed. */
  failureReason?: string;
}

/** Where something threw. `listener` is any other function of the app's. */
export interface Fault {
  source: "recognition" | "model" | "speech" | "tool" | "storage" | "listener";
  turnId?: string;
  requestId?: string;
  callId?: string;
}

/** Something that happened in a session. It holds no text, so it is safe to log. Later releases may add kinds. */
export type Observation = { sessionId: string; at: number } & (
  | ({ kind: "transition" } & Transition)
  | ({ kind: "rejection" } & Rejection)
  | ({ kind: "latency" } & Latency)
  | ({ kind: "error" } & Fault)
);

/** When to ask the model before the user's final. */
export interface Speculation {
  /** How long a partial must stand unchanged. Default 300. */
  stableMs?: number;
  /** Whether the words touch an account, a booking or a payment. Such a partial never reaches the model. */
  isConsequential(partial: string): boolean;
}

/** A session's ports and rules. An effect that has no port is left to `onEffect`. */
export interface VoiceSessionConfig<Prepared = unknown> {
  /** Hears the user, from `start()` on. */
  recognition?: RecognitionPort;
  /** Writes the replies. */
  model?: ModelPort;
  /** Speaks them. */
  speech?: SpeechPort<Prepared>;
  /** What the model may ask for, by name. */
  tools?: Record<string, Tool>;
  /** Restores the session, and saves each change. Without it nothing is stored. */
  storage?: StoragePort;
  /** The system message and the bounds of what the model reads. */
  context?: ContextOptions;
  /** Starts the model on a stable partial. Off by default. */
  speculation?: Speculation;
  /** Sees an utterance that began while `call` awaited confirmation. Any other answer makes it an ordinary turn. */
  confirmBySpeech?(text: string, call: Confirmation): "confirm" | "decline" | undefined;
  /** Receives each piece of text as the model wrote it, before `speakable`, for an app that shows rich text. */
  onModelText?(piece: { turnId: string; requestId: string; text: string }): void;
  /** Receives every transition, rejection, latency and fault. */
  observe?(observation: Observation): void;
  /** Receives what a port or a listener threw, which may quote text. Default: `console.error`. */
  onError?(error: unknown, fault: Fault): void;
  /** Names the session in observations. Default: a random id. */
  sessionId?: string;
  /** The reducer's options. They replace those of a stored session. */
  options?: Options;
  /** A stored session to go on from, as JSON text or parsed, unless `storage` holds one. */
  from?: Session | string;
  /** The source of time. Default: the device's. */
  clock?: Clock;
  /** The app's own text for any status code. */
  statusTexts?: StatusTexts<StatusCode>;
  /** Logs every event for `replay`. Both are in `floorkeeper/testing`. */
  record?: Recorder;
}

/** What the user can do. Each action of the view is the method of the same name. */
export interface VoiceControls {
  /** Starts the recognizer, and starts it again after it failed or was disconnected. */
  start(): void;
  /** Stops the recognizer and ends every open turn, until the next `start`. */
  stop(): void;
  /** Commits typed text as the user's turn, also while muted. */
  say(text: string): ActionResult;
  /** Has the assistant speak first. */
  greet(): ActionResult;
  /**
   * Says a fixed line with no model, such as a greeting or a legal notice, and commits what was heard of it. While a
   * turn is open the line waits, until `stop`. With `interruptible: false`, the user's speech is answered after it.
   */
  speak(text: string, options?: { interruptible?: boolean }): ActionResult;
  /** Cuts the reply. What was heard of it stays. */
  interrupt(): ActionResult;
  /** Releases the microphone. A reply plays on. */
  mute(): ActionResult;
  /** Listens again. */
  unmute(): ActionResult;
  /** Ends the session for good. Turns can still be forgotten. */
  leave(): ActionResult;
  /** Lets one of the view's `confirmations` run. */
  confirmTool(callId: string): ActionResult;
  /** Refuses it, and tells the model so. */
  declineTool(callId: string): ActionResult;
  /** Asks the model again after a failure. */
  retryModel(): ActionResult;
  /** Plays a failed reply again, from the first sentence not wholly heard. */
  retrySpeech(): ActionResult;
  /** Asks the model to go on from what was heard, after a failure or a cut that came to nothing. */
  continueReply(): ActionResult;
  /** Puts the whole reply in the transcript, as delivered by text. */
  showText(): ActionResult;
  /** Erases a turn's text and calls, in storage too. */
  forget(turnId: string): ActionResult;
}

/** A running voice conversation. Its methods need no `this`. */
export interface VoiceSession extends Store<Event, Effect, Rejection, SessionView, Session>, VoiceControls {
  /** What the model would read now. `options` replace the config's `context`. */
  context(options?: ContextOptions): Message[];
  /** Resolves once `storage` holds every change so far, and rejects if that save fails. */
  saved(): Promise<void>;
}
