import * as ai from "ai";
import type { Synthesize } from "../../audio/types.js";
import { requireOption } from "../../core/config.js";
import { fieldAt } from "../../core/shape.js";
import type { Transcribe } from "../../listen/types.js";
import { withRetries } from "../shared/http.js";
import { encodeWav } from "../shared/wav.js";
import { checkSettings, withoutText } from "./call.js";

type GenerateSpeech = typeof ai.experimental_generateSpeech;
type TranscribeAudio = typeof ai.experimental_transcribe;

/** The settings of the SDK's `generateSpeech`, such as `model` and `voice`. */
export type SynthesizerConfig = Omit<Parameters<GenerateSpeech>[0], "text" | "abortSignal">;

/** The settings of the SDK's `transcribe`, such as `model`. */
export type TranscriberConfig = Omit<Parameters<TranscribeAudio>[0], "audio" | "abortSignal">;

/** Version 7 dropped the prefix, and warns at each call that has it. */
const fromSdk = (name: string) => fieldAt(ai, name) ?? fieldAt(ai, `experimental_${name}`);

/** Gives `createAudioSpeech` its audio from an AI SDK speech model. */
export function createSynthesizer(config: SynthesizerConfig): Synthesize {
  checkSettings(config, "doGenerate", ["text", "abortSignal"]);
  const isRaw = /^(pcm|[ua]law|mulaw)/i.test(config.outputFormat ?? "");
  requireOption(!isRaw, "outputFormat", "must be a file format such as wav or mp3, since the SDK gives no sample rate");
  const generateSpeech = fromSdk("generateSpeech") as GenerateSpeech;
  const settings = { ...config, maxRetries: config.maxRetries ?? 0 };
  return ({ text, signal }) =>
    withRetries(signal, async () => {
      try {
        return { file: (await generateSpeech({ ...settings, text, abortSignal: signal })).audio.uint8Array };
      } catch (error) {
        throw withoutText(error, signal, config);
      }
    });
}

/** Gives a listener its text from an AI SDK transcription model. */
export function createTranscriber(config: TranscriberConfig): Transcribe {
  checkSettings(config, "doGenerate", ["audio", "abortSignal"]);
  const transcribe = fromSdk("transcribe") as TranscribeAudio;
  const settings = { ...config, maxRetries: config.maxRetries ?? 0 };
  return ({ samples, sampleRate, signal }) =>
    withRetries(signal, async () => {
      try {
        return (await transcribe({ ...settings, audio: encodeWav(samples, sampleRate), abortSignal: signal })).text;
      } catch (error) {
        // Before version 7, the SDK throws when the audio holds no words.
        if (fieldAt(error, "name") === "AI_NoTranscriptGeneratedError") return "";
        throw withoutText(error, signal, config);
      }
    });
}
