import type { Clock } from "../../core/clock.js";
import type { ModelPort, ModelRequest, RecognitionPort, SpeechPort, ToolRequest } from "../../voice/ports.js";

/** The delays of the scripted providers, in milliseconds. */
export interface VoiceTiming {
  /** The user says one word, and a partial follows. Default 250. */
  userWordMs: number;
  /** From the end of the user's speech to the final. Default 500. */
  finalMs: number;
  /** From a request to its first word. Default 400. */
  firstTextMs: number;
  /** The model writes each further word. Default 40. */
  modelWordMs: number;
  /** One sentence is synthesized. Default 200. */
  synthesisMs: number;
  /** One word is played. Default 300. */
  spokenWordMs: number;
}

/** What each scripted port can get wrong. */
export interface VoiceFaults {
  /** The first four come in place of the final. The others send it twice, or a partial after it. */
  recognition: "throw" | "hang" | "disconnect" | "fail_transcription" | "double_final" | "late_partial";
  /** `throw_midway` and `hang_midway` come after half of the reply. */
  model: "throw" | "throw_midway" | "hang" | "hang_midway" | "empty" | "ignore_abort";
  /** `resolve_on_abort` passes a cancellation off as the end. `late_progress` claims the whole sentence after it settled. */
  speech: "throw" | "throw_midway" | "hang" | "hang_midway" | "ignore_abort" | "resolve_on_abort" | "late_progress";
}

/** How the scripted providers behave. */
export interface ScriptedVoiceOptions {
  /** Default: the system's. */
  clock?: Clock;
  /** The model's answer, as text or as text and tool calls. Default: two sentences that repeat the user's words. */
  reply?(request: ModelRequest): string | readonly (string | ToolRequest)[];
  /** Replaces any of the delays. */
  timing?: Partial<VoiceTiming>;
  /**
   * A `"streaming"` recognizer (the default) sends a partial after each word. A `"batch"` one only says when speech
   * starts and ends, and then sends its final, like a voice detector in front of Whisper. An `"early"` one does the same
   * with `early` finals, as the built-in listener does, so a turn goes on until the user is silent for `turnPauseMs`.
   */
  recognizer?: "streaming" | "batch" | "early";
  /** Whether the model streams word by word, or gives its reply whole. Default `true`. */
  stream?: boolean;
  /** Whether the speech port has `prepare`. Default `true`. */
  prepare?: boolean;
  /** What the speech port reports after each word. Default `"exact"`. */
  progress?: "exact" | "estimated" | "none";
}

/** Stand-ins for a recognizer, a model and a speech output, and a record of what they really did. */
export interface ScriptedVoice {
  /** Spread them into `createVoiceSession`. */
  readonly ports: { recognition: RecognitionPort; model: ModelPort; speech: SpeechPort };
  /**
   * The user says `text`, a word at a time, and the recognizer then settles on `final`. Resolves when that is over.
   * While the recognizer is off, nothing is heard.
   *
   * To hesitate, give words with milliseconds of silence between them: `["A ticket to", 900, "York"]`. A silence of
   * `finalMs` or more ends an utterance, and `final` is then that of the last one.
   */
  speak(text: string | readonly (string | number)[], options?: { final?: string }): Promise<void>;
  /** The user makes a noise as long as a word, and the recognizer's final is blank. */
  cough(): Promise<void>;
  /** Whether the user is making a sound into an open microphone. */
  isUserTalking(): boolean;
  /** Spoils one utterance, request or sentence: the next that has no fault waiting for it. */
  failNext<Port extends keyof VoiceFaults>(port: Port, fault: VoiceFaults[Port]): void;
  /** Whether the microphone is open. */
  isListening(): boolean;
  /** Every request that the model received. */
  readonly requests: readonly ModelRequest[];
  /** Every sentence whose audio began, with as much of its text as was really played. */
  readonly played: readonly { turnId: string; requestId: string; text: string }[];
}
