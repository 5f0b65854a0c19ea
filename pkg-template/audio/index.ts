export { alignWords, type SpokenText } from "./align.js";
export type { AudioContextLike, AudioOutput, AudioOutputConfig } from "./output.js";
export type { SynthesizedPiece } from "./piece.js";
export { createRealtimePlayer } from "./realtime-player.js";
export { type AudioSpeech, type AudioSpeechConfig, createAudioSpeech } from "./speech.js";
export type {
  AudioFile,
  Pcm,
  PcmStream,
  ProviderTime,
  Synthesis,
  SynthesisRequest,
  Synthesize,
  WordTime,
} from "./types.js";
