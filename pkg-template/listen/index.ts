export type { Transcribe, TranscriptionRequest, TranscriptScores } from "../adapters/shared/transcribe.js";
export { createListener } from "./listener.js";
export type {
  AudioSource,
  EndOfTurn,
  EndOfTurnRequest,
  Listener,
  ListenerConfig,
  ListeningConfig,
  Recognize,
  SourceRequest,
  StreamingRequest,
} from "./types.js";
