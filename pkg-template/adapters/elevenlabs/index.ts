export type { EndpointConfig } from "../shared/http.js";
export { createSynthesizer, type SpeechChunk, type SynthesizerConfig } from "./synthesizer.js";
