export type { Transcribe, TranscriptionRequest } from "../../listen/types.js";
export type { DetectorOptions } from "./detector.js";
export { createRecognition, type RecognitionConfig } from "./recognition.js";
