import type { RecognitionPort, RecognitionRequest } from "../voice/ports.js";

/** How likely the provider thinks it that a transcript is made up. */
export interface TranscriptScores {
  /** From 0 to 1: Whisper's `no_speech_prob`. */
  noSpeech?: number;
  /** Zero or less: Whisper's `avg_logprob`. */
  logProb?: number;
}

/** Some of the user's speech. */
export interface TranscriptionRequest {
  /** Mono audio, from -1 to 1. */
  samples: Float32Array;
  /** Samples a second. */
  sampleRate: number;
  /** Aborts when the text is no longer wanted. */
  signal: AbortSignal;
  /** Takes the provider's scores, before the text is given. They help the session to tell a noise from words. */
  onScores?(scores: TranscriptScores): void;
}

/** Turns speech into text, which is blank if it holds no words. To throw is a `transcription_failed`. */
export type Transcribe = (request: TranscriptionRequest) => string | Promise<string>;

/** One run of a source of audio. */
export interface SourceRequest {
  /** Takes mono audio from -1 to 1, of any length, at 8,000 to 384,000 samples a second. The array may be reused. */
  push(samples: Float32Array, sampleRate: number): void;
  /** Aborts when the audio is no longer wanted: stop recording. */
  signal: AbortSignal;
}

/**
 * Audio from elsewhere than the browser's microphone. It is called at each start and unmute. To throw or reject, however
 * late, ends the run: with the reason of a `RecognitionFailure`, or else with `recognition_error`.
 */
export type AudioSource = (request: SourceRequest) => unknown;

/** A pause in the user's speech. */
export interface EndOfTurnRequest {
  /** The latest speech of this turn, up to the pause: mono, from -1 to 1. */
  samples: Float32Array;
  sampleRate: number;
  /** Aborts when the user goes on, or the turn is over. */
  signal: AbortSignal;
}

/** Says how long the user must stay silent, counted from the start of this pause, for the turn to be over. */
export type EndOfTurn = (request: EndOfTurnRequest) => { holdMs: number } | Promise<{ holdMs: number }>;

/** One run of a streaming recognizer. Its `signal` also aborts when the microphone is lost. */
export interface StreamingRequest extends RecognitionRequest {
  /** The rate of the audio, which is 16,000. */
  sampleRate: number;
  /** Sets the function that gets the audio: mono, from -1 to 1. Call it before the first `await`. */
  onAudio(listener: (samples: Float32Array) => void): void;
}

/**
 * A recognizer that finds the turns itself, and emits their events. To throw or reject ends the run. Once the signal has
 * aborted, emit the last words and resolve: a lost microphone is reported only after that.
 */
export type Recognize = (request: StreamingRequest) => unknown;

/** What every detector takes. */
export interface ListeningConfig {
  /** Turns speech into text, at each pause. */
  transcribe: Transcribe;
  /** Asked at each pause. Its answer replaces the session's `turnPauseMs`, unless it is late or throws. */
  endOfTurn?: EndOfTurn;
  /** Constraints such as `deviceId`. Echo cancellation, noise suppression and gain control are on unless set here. */
  microphone?: MediaTrackConstraints;
  /** Called after each start or unmute, once it listens. What is said before that is not heard. */
  onReady?(): void;
}

/** How to listen. Give `transcribe` or `recognize`. */
export interface ListenerConfig extends Partial<ListeningConfig> {
  /** A streaming recognizer, in place of the built-in detector, `transcribe`, `endOfTurn` and `pushToTalk`. */
  recognize?: Recognize;
  /** Default: the browser's microphone. */
  source?: AudioSource;
  /** A turn lasts from `press()` to `release()`, and is answered at once. Default `false`. */
  pushToTalk?: boolean;
}

/** A session's `recognition`. */
export interface Listener extends RecognitionPort {
  /** With `pushToTalk`, begins a turn: now, or as soon as the session listens. */
  press(): void;
  /** With `pushToTalk`, ends the turn. */
  release(): void;
}
