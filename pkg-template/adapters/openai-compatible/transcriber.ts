import type { Transcribe, TranscriptScores } from "../../listen/types.js";
import { serverError } from "../shared/model-error.js";
import { encodeWav } from "../shared/wav.js";
import { createEndpoint, type EndpointConfig, parseAnswer } from "./endpoint.js";

/** Where the transcription service is. Other fields, such as `prompt`, go in `body`. */
export interface TranscriberConfig extends EndpointConfig {
  /** An ISO 639-1 code, such as `en`. Without it the server guesses, and a short utterance gives it little to go on. */
  language?: string;
}

/** Turns speech into text with `/audio/transcriptions`, for a listener. It passes on Whisper's scores. */
export function createTranscriber(config: TranscriberConfig): Transcribe {
  const post = createEndpoint(config, "audio/transcriptions", { language: "string?" });
  const { language } = config;
  let asksForScores = config.body?.response_format === undefined;

  /** Only `verbose_json` has the scores. Models other than Whisper, such as gpt-4o-transcribe, refuse it. */
  async function send(fields: object, signal: AbortSignal): Promise<Response> {
    if (!asksForScores) return post(fields, signal);
    try {
      return await post({ ...fields, response_format: "verbose_json" }, signal);
    } catch (error) {
      if (![400, 422].includes(Object(error).status)) throw error;
      const response = await post(fields, signal);
      asksForScores = false;
      return response;
    }
  }

  return async ({ samples, sampleRate, signal, onScores }) => {
    // A server refuses a file with no audio.
    if (samples.length === 0) return "";
    // OpenAI tells the format by the file's name.
    const file = new File([encodeWav(samples, sampleRate)], "utterance.wav", { type: "audio/wav" });
    const response = await send({ file, ...(language && { language }) }, signal);
    const { text, segments } = parseAnswer<{ text?: unknown; segments?: unknown }>(await response.text());
    if (typeof text !== "string") throw serverError("gave no transcript");
    if (Array.isArray(segments)) onScores?.(bestScores(segments));
    return text.trim();
  };
}

/** One segment of real speech is enough to make the transcript real. */
function bestScores(segments: unknown[]): TranscriptScores {
  const all = (name: string) => segments.map((segment) => Object(segment)[name]).filter(Number.isFinite);
  const [noSpeech, logProb] = [all("no_speech_prob"), all("avg_logprob")];
  return {
    ...(noSpeech.length > 0 && { noSpeech: Math.min(...noSpeech) }),
    ...(logProb.length > 0 && { logProb: Math.max(...logProb) }),
  };
}
