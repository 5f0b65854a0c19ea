import type { Dispatched } from "../core/store.js";
import type { Tool as SharedTool, ToolDefinition, ToolRequest } from "../core/tools.js";
import type { Effect, Header, HistoryMessage, Message, Options, Rejection, Session, Turn } from "../generated/voice.js";
import type { Event } from "./types.js";

export type { ToolDefinition, ToolRequest, ToolSchema } from "../core/tools.js";

/** What an event or a control did. It was turned down if `rejected` is present. */
export type ActionResult = Dispatched<Effect, Rejection>;

/** What a recognizer can report. `INTERRUPTED` ends an utterance that came to nothing. */
export type RecognitionEvent = Extract<
  Event,
  {
    type:
      | "TURN_OPENED"
      | "USER_SPEECH_STARTED"
      | "USER_PARTIAL"
      | "USER_SPEECH_ENDED"
      | "USER_FINAL"
      | "TURN_HOLD"
      | "INTERRUPTED"
      | "FAILED"
      | "RECOGNITION_FAILED"
      | "RECOGNITION_RESTARTED"
      | "DISCONNECTED"
      | "RECONNECTED";
  }
>;

/** One run of a recognizer. */
export interface RecognitionRequest {
  /** Reports an event. Once `signal` has aborted, only those of a turn that is still listening count. */
  emit(event: RecognitionEvent): void;
  /** An id for the next utterance, which no earlier run or page load has used. */
  newTurnId(): string;
  /** Aborts on mute, stop, leave and close: release the microphone, and end the open utterance. */
  signal: AbortSignal;
  /** A signal that aborts once that turn no longer listens, so that its transcription can be dropped. Muting leaves it. */
  turnSignal?(turnId: string): AbortSignal;
  /** Hands the app an error that does not end the run, such as the cause of one failed transcription. */
  onError?(error: unknown): void;
}

/** An error that says why a recognizer cannot go on. Its `reason` becomes the session's status. */
export interface RecognitionFailure extends Error {
  /** The user or the browser refused the microphone, or it is missing, busy or unplugged, or it gives only silence. */
  reason: "microphone_denied" | "microphone_unavailable" | "microphone_silent";
}

/** Turns the user's speech into events. */
export interface RecognitionPort {
  /**
   * Listens until the signal aborts. To throw or reject, however late, ends the run: with the reason of a
   * `RecognitionFailure`, or else with `recognition_error`.
   */
  start(request: RecognitionRequest): unknown;
}

/** What the model is asked to answer. */
export interface ModelRequest {
  turnId: string;
  /** Carry it to the backend, so that logs on both sides agree. */
  requestId: string;
  /** The committed conversation. A speculation's ends with the partial. */
  messages: Message[];
  /** The session's tools. There are none once the turn has used its `maxToolRounds`. */
  tools: ToolDefinition[];
  /** Aborts when the reply is no longer wanted. */
  signal: AbortSignal;
  /** Reports work that gives no text yet, such as reasoning, so that `modelMs` starts over. */
  onActivity?(): void;
}

/** The whole reply, or its pieces: text and tool calls, as a list or as a stream. */
export type ModelReply = string | Iterable<string | ToolRequest> | AsyncIterable<string | ToolRequest>;

/** Writes the replies. */
export interface ModelPort {
  /** To throw, also in mid-stream, fails the turn with `model_error`. */
  complete(request: ModelRequest): ModelReply | Promise<ModelReply>;
}

/** One sentence of a reply. */
export interface Sentence {
  turnId: string;
  requestId: string;
  /** With any white space that follows it. */
  text: string;
  /** The text of this reply that comes before it, with which a synthesizer can keep its intonation. */
  previousText: string;
  /** Aborts when the reply is cut: fall silent. */
  signal: AbortSignal;
}

/** A sentence to play now. */
export interface Playback<Prepared = unknown> extends Sentence {
  /** What `prepare` gave for this sentence. */
  prepared: Prepared;
  /** Reports that its audio began. */
  onStart(): void;
  /**
   * Reports that the first `heard` UTF-16 units of `text` have been played. Mark a guess as `estimated`.
   * A call from the signal's abort listener gives the place where the audio stopped. A port that starts the next
   * sentence by itself gives, as `ahead`, how many units of that one have been played.
   */
  onProgress(heard: number, options?: { estimated?: boolean; ahead?: number }): void;
}

/** Speaks the replies. */
export interface SpeechPort<Prepared = unknown> {
  /**
   * Called for each sentence, in order. Resolves once all of it has been played; to reject is a `speech_error`.
   * After an abort, settle either way once the audio is silent: that proves nothing heard.
   */
  play(playback: Playback<Prepared>): Promise<unknown>;
  /** Synthesizes a sentence, up to two ahead of the one that plays. */
  prepare?(sentence: Sentence): Prepared | Promise<Prepared>;
  /** Holds the audio of a reply that has begun. Without it and `resume`, `bargeIn: "pause"` acts as `"final"`. */
  pause?(): unknown;
  /** Follows each `pause` once, also if the reply was aborted in between. */
  resume?(): unknown;
  /**
   * Allows sound for the next `ms` milliseconds and no longer, even if the page freezes. The audio is then held, as by
   * `pause`, until another call allows more; `resume` does not. `0` holds it at once, and `Infinity` lifts the limit,
   * as before the first call. A call uses it for its speaking lease.
   */
  silenceAfter?(ms: number): unknown;
  /**
   * Called inside each control that can lead to speech, such as `start` and `say`. Browsers allow audio only once
   * it has begun in a user's gesture. It is called often, and not always in a gesture.
   */
  unlock?(): unknown;
  /** The options with which this port works best. The app's own win. */
  suggestedOptions?: Options;
}

/** One run of a tool. */
export interface ToolRun {
  turnId: string;
  callId: string;
  /** Aborts only when the session closes: an action that has begun outlives its turn. */
  signal: AbortSignal;
}

/** Something that the model may ask for. */
export type Tool = SharedTool<ToolRun>;

/** What has changed since the last save that succeeded. Store all of it or none. */
export interface SessionChange {
  /** The part of the session that does not grow. */
  header: Header;
  /** The earlier conversation. Absent if it is stored already. */
  history?: HistoryMessage[];
  /** Each replaces the stored turn with the same `seq`. None holds a partial. */
  turns: Turn[];
}

/** Keeps one session across restarts. `floorkeeper/adapters/indexeddb` has one. */
export interface StoragePort {
  /** The stored session, if there is one. A store that reads asynchronously does so before the session is created. */
  load(): Session | undefined;
  /**
   * Each call waits for the one before, except the last, which `close` makes. If that finishes first, it is made again.
   * One that throws, or gives no answer for five seconds, is reported, and its change is offered again.
   */
  save(change: SessionChange): unknown;
}
