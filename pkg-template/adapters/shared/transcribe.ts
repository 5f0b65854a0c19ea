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
