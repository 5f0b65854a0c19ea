import type { Synthesis, Synthesize } from "../../audio/types.js";
import { checkEndpoint, type EndpointConfig, fromBase64, transfer, withRetries } from "../shared/http.js";
import { serverError } from "../shared/model-error.js";
import { parseAnswer, postFields } from "./endpoint.js";

/** Where the speech service is. Other fields, such as `speed` and `response_format`, go in `body`. */
export interface SynthesizerConfig extends EndpointConfig {
  /** Leave it out if the server chooses. */
  voice?: string;
  /** The rate of the server's raw PCM. Default: the one in its `Content-Type`, or else OpenAI's 24,000. */
  sampleRate?: number;
}

/** Turns text into audio with `/audio/speech`, for `createAudioSpeech`. A file plays once it is whole, and PCM as it arrives. */
export function createSynthesizer(config: SynthesizerConfig): Synthesize {
  checkEndpoint(config, { voice: "string?", sampleRate: "number?" });
  const { voice } = config;
  return ({ text, signal }) =>
    withRetries(signal, async () => {
      const response = await postFields(config, "audio/speech", { input: text, ...(voice && { voice }) }, signal);
      return readAudio(response, config, signal);
    });
}

async function readAudio(response: Response, config: SynthesizerConfig, signal: AbortSignal): Promise<Synthesis> {
  const type = response.headers.get("content-type")?.toLowerCase() ?? "";
  // OpenRouter sends PCM unless it is asked for another format.
  const isPcm = config.body?.response_format === "pcm" || type.startsWith("audio/pcm");

  if (type.includes("json")) {
    // Mistral wraps its audio in JSON, which does not say what its raw samples are.
    const { audio_data } = parseAnswer<{ audio_data?: unknown }>(await transfer(signal, () => response.text()));
    if (typeof audio_data !== "string") throw serverError("sent JSON, which is not audio");
    if (isPcm) throw serverError("sent PCM as base64 audio_data. Ask for a file, such as response_format: wav");
    return fromBase64(audio_data);
  }
  // Any bytes are valid PCM, so whatever else came with status 200 would be played as noise.
  const isStereo = isPcm && /channels=(?!1\b)/.test(type);
  if (isStereo || /html|event-stream/.test(type)) {
    await response.body?.cancel();
    if (isStereo) throw serverError("sent PCM that is not mono. Ask for a file, such as response_format: wav");
    throw serverError("sent a page or an event stream, which is not audio. Check baseUrl and body.stream");
  }

  const sampleRate = config.sampleRate ?? Number(/rate=(\d+)/.exec(type)?.[1] ?? 24_000);
  if (isPcm && response.body) return { stream: response.body, sampleRate };
  const bytes = await transfer(signal, () => response.arrayBuffer());
  return isPcm ? { samples: new Uint8Array(bytes), sampleRate } : bytes;
}
