// ElevenLabs' streaming speech with timestamps: one request for each piece, answered with a line of JSON for each chunk.
import type { Synthesize, WordTime } from "../../audio/types.js";
import { requireOption } from "../../core/config.js";
import { fieldAt, parseJson } from "../../core/shape.js";
import { checkEndpoint, type EndpointConfig, fromBase64, post, readText, withRetries } from "../shared/http.js";
import { ServerError, serverError } from "../shared/model-error.js";

const SAMPLE_RATES = [8000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000] as const;

/** Where ElevenLabs' API is, and how to speak. Other fields, such as `voice_settings`, go in `body`. */
export interface SynthesizerConfig extends EndpointConfig {
  /** The voice's id. */
  voice: string;
  /** Default: 24,000. The higher rates need a higher plan. */
  sampleRate?: (typeof SAMPLE_RATES)[number];
}

/** The part of a line of the answer that the adapter reads. */
export interface SpeechChunk {
  audio_base64: string;
  /** The characters of the text as it was sent. Their times count from the start of the request's audio. */
  alignment?: { characters: string[]; character_end_times_seconds: number[] } | null;
}

/** A few sentences are enough to carry the intonation on. */
const PREVIOUS_CHARACTERS = 500;

/** Gives `createAudioSpeech` audio that plays as it arrives, with the time at which each word ends. */
export function createSynthesizer(config: SynthesizerConfig): Synthesize {
  checkEndpoint(config, { voice: "string", sampleRate: "number?" });
  const { voice, model, apiKey, body, sampleRate = 24_000 } = config;
  requireOption(SAMPLE_RATES.includes(sampleRate), "sampleRate", `must be one of ${SAMPLE_RATES.join(", ")}`);
  const path = `text-to-speech/${encodeURIComponent(voice)}/stream/with-timestamps?output_format=pcm_${sampleRate}`;
  const headers = { "xi-api-key": apiKey?.trim() };
  let takesPreviousText = true;

  async function request(text: string, previousText: string, signal: AbortSignal): Promise<Response> {
    const previous_text = Array.from(previousText.trim()).slice(-PREVIOUS_CHARACTERS).join("");
    const isSent = takesPreviousText && previous_text !== "";
    const content = JSON.stringify({ model_id: model, ...body, text, ...(isSent && { previous_text }) });
    try {
      return await post(config, { path, content, headers, signal });
    } catch (error) {
      // Some models, such as `eleven_v3`, refuse the field.
      if (!isSent || !(error instanceof ServerError) || error.field !== "previous_text") throw error;
      takesPreviousText = false;
      return request(text, "", signal);
    }
  }

  return ({ text, previousText = "", signal }) =>
    withRetries(signal, async () => {
      const chunks = readChunks(await request(text, previousText, signal), signal);
      // Until the first chunk has come, a failure can still be tried again.
      const first = await chunks.next();
      if (first.done) throw serverError("sent no audio", undefined, { kind: "passing" });
      return { stream: toAudio(text, first.value, chunks), sampleRate };
    });
}

async function* readChunks(response: Response, signal: AbortSignal): AsyncGenerator<SpeechChunk, void> {
  let openLine = "";
  for await (const text of readText(response, signal)) {
    const lines = text.split("\n");
    lines[0] = openLine + lines[0];
    openLine = lines.pop() ?? "";
    for (const line of lines) if (line.trim()) yield parseChunk(line);
  }
  if (openLine.trim()) yield parseChunk(openLine);
}

function parseChunk(line: string): SpeechChunk {
  const chunk = parseJson(line);
  if (typeof fieldAt(chunk, "audio_base64") === "string") return chunk as SpeechChunk;
  throw serverError("sent something that is not ElevenLabs' audio with timestamps", fieldAt(chunk, "detail"));
}

async function* toAudio(text: string, first: SpeechChunk, rest: AsyncGenerator<SpeechChunk, void>) {
  const timesOf = createPlacer(text);
  // The times go first, so that no audio plays whose words are not known yet.
  const partsOf = (chunk: SpeechChunk) => [timesOf(chunk), fromBase64(chunk.audio_base64)];
  try {
    yield* partsOf(first);
    for await (const chunk of rest) yield* partsOf(chunk);
  } finally {
    await rest.return();
  }
}

/** Finds each chunk's characters in the text. They cannot be counted, as the service adds and drops spaces and marks. */
function createPlacer(text: string): (chunk: SpeechChunk) => WordTime[] {
  let end = 0;
  return ({ alignment }) =>
    (alignment?.characters ?? []).flatMap((character, index) => {
      const at = character.trim() ? text.indexOf(character, end) : -1;
      const seconds = alignment?.character_end_times_seconds[index];
      if (at < 0 || seconds === undefined || /[\p{L}\p{N}]/u.test(text.slice(end, at))) return [];
      end = at + character.length;
      return [{ end, atMs: seconds * 1000 }];
    });
}
