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
  Transcribe,
  TranscriptionRequest,
  TranscriptScores,
} from "./types.js";
