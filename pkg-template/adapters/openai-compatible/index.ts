export { createDraftingModel, type DraftingConfig } from "./drafting.js";
export type { EndpointConfig } from "./endpoint.js";
export { createModeration } from "./moderation.js";
export { createVoiceModel } from "./voice-model.js";
