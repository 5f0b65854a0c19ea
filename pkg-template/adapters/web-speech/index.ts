export { createRecognition, type RecognitionConfig } from "./recognition.js";
export { createSpeech, type SpeechConfig } from "./speech.js";
