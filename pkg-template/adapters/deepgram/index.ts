export { createRecognizer, type RecognizerConfig } from "./recognizer.js";
export type { FluxMessage } from "./turns.js";
