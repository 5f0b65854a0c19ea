export { createDraftingModel, createVoiceModel, type DraftingConfig } from "./chat.js";
export type { EndpointConfig } from "./endpoint.js";
export { createModeration } from "./moderation.js";
export { createSynthesizer, type SynthesizerConfig } from "./synthesizer.js";
export { createTranscriber, type TranscriberConfig } from "./transcriber.js";
