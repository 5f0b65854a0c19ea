// Real voices (Piper) and a real recognizer (Whisper) behind OpenAI's audio routes, on loopback.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { progress, root, toolCache } from "../lib/run.mjs";
import { freePort } from "./port.mjs";
import { startServer } from "./server-process.mjs";
import { ensurePython } from "./venv.mjs";

/** The first is the default. Each of the others is downloaded when it is first asked for. */
export const VOICES = ["en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high"];
export const RECOGNIZER = "Xenova/whisper-tiny.en";

const PACKAGES = ["piper-tts==1.8.0", "onnx-asr==0.12.0", "onnx", "huggingface_hub", "flask", "soundfile", "soxr"];
const PCM_RATE = 24_000;

/**
 * A word's UTF-16 end offset, when its sound begins, and when it has been said.
 * @typedef {{ end: number, startMs: number, atMs: number }} TrueWord
 */

/** The server's Python, which can also read audio files. */
export const ensureSpeechPython = () => ensurePython("speech", PACKAGES);

/** Starts the server, and installs what it lacks. It answers only to `apiKey`. */
export async function startSpeechServer() {
  const [python, port, apiKey] = [ensureSpeechPython(), await freePort(), randomUUID()];
  const baseUrl = `http://127.0.0.1:${port}/v1`;
  progress("Starting Piper and Whisper (the first start downloads 110 MB)");
  const stop = await startServer({
    program: python,
    args: [join(root, "scripts/services/speech.py"), String(port), join(toolCache, "speech-models")],
    env: { SPEECH_API_KEY: apiKey, OPENBLAS_NUM_THREADS: "1", ORT_DISABLE_TELEMETRY: "1" },
    // It listens only once its models are loaded.
    isReady: () => fetch(baseUrl),
  });

  /**
   * Speaks a text. Piper never gives the same audio twice, so the times fit only these samples.
   * @param {string} input @param {{ voice?: string, speed?: number }} [options]
   */
  async function speak(input, options) {
    const response = await fetch(`${baseUrl}/audio/speech`, {
      method: "POST",
      headers: { authorization: `Bearer ${apiKey}`, "content-type": "application/json" },
      body: JSON.stringify({ input, response_format: "pcm", ...options }),
    });
    if (!response.ok) throw new Error(`The speech server answered ${response.status}`);
    const samples = Float32Array.from(new Int16Array(await response.arrayBuffer()), (sample) => sample / 0x8000);
    /** @type {TrueWord[]} */
    const words = JSON.parse(response.headers.get("x-word-times") ?? "");
    return { samples, sampleRate: PCM_RATE, words };
  }

  return { baseUrl, apiKey, speak, stop };
}
