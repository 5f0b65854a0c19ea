/** When a word has been said. */
export interface WordTime {
  /** The UTF-16 offset in the text where the word ends. */
  end: number;
  /** When its sound ends, in milliseconds from the start of the audio. */
  atMs: number;
}

/**
 * A time from the provider, for a word or a character. It is placed by its end offset in the text or, where the
 * provider gives no offsets, by the word itself.
 */
export type ProviderTime = WordTime | { word: string; atMs: number };

/** Mono audio. Floats run from -1 to 1. Bytes are 16-bit little-endian, and a stream may cut them inside a sample. */
export type Pcm = Float32Array | Int16Array | Uint8Array;

/** A whole file in a format that the context decodes, such as WAV, MP3 or Opus. */
export type AudioFile = ArrayBuffer | Uint8Array | Blob;

/** Audio as it arrives, with any times in between. A `fetch` response's body is one. */
export type PcmStream = AsyncIterable<Pcm | ProviderTime[]> | ReadableStream<Pcm | ProviderTime[]>;

/** The audio of one piece of text. `times` are in order. Without them, the words are found in the audio. */
export type Synthesis =
  | AudioFile
  | { file: AudioFile; times?: ProviderTime[] | undefined }
  | { samples: Pcm; sampleRate: number; times?: ProviderTime[] | undefined }
  | { stream: PcmStream; sampleRate: number; times?: ProviderTime[] | undefined };

/** What to say. */
export interface SynthesisRequest {
  /** About a sentence, with any white space that follows it. */
  text: string;
  /** All of this reply that comes before `text`, for a voice that carries its intonation on. It is not to be spoken. */
  previousText: string;
  /** Aborts when the audio is no longer wanted. */
  signal: AbortSignal;
}

/** Turns text into audio. To throw, also in mid-stream, is a `speech_error`. */
export type Synthesize = (request: SynthesisRequest) => Synthesis | Promise<Synthesis>;

/** Plays the audio that arrives over a WebSocket. `floorkeeper/audio` has one for a page. */
export interface RealtimePlayer {
  /** Queues a piece of a response's audio: base64, in the session's output `format`, such as `audio/pcm`. */
  play(responseId: string, audio: string, format?: string): void;
  /** Resolves once all that was queued for the response has been played. */
  drained(responseId: string): Promise<unknown>;
  /** Silences the response and drops its queue. Gives how many milliseconds of it were played. */
  stop(responseId: string): number;
  /** How many milliseconds of the response have been played so far. Default: the time since its first piece. */
  playedMsOf?(responseId: string): number;
}
