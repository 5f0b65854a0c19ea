// Real Whisper behind the package's own transcriber. Its answers are kept, since it always gives the same for a clip.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createTranscriber } from "floorkeeper/adapters/openai-compatible";
import { root, toolCache } from "../../scripts/lib/run.mjs";
import { startSpeechServer } from "../../scripts/services/speech.mjs";

export function openWhisper() {
  const folder = join(toolCache, "transcripts");
  const recipe = readFileSync(join(root, "scripts/services/speech.py"));
  mkdirSync(folder, { recursive: true });
  /** @type {ReturnType<typeof startSpeechServer> | undefined} */
  let starting;

  /** @param {string} path @param {RequestInit} request */
  async function fetchOnce(path, { method, body }) {
    const audio = await /** @type {File} */ (/** @type {FormData} */ (body).get("file")).arrayBuffer();
    const kept = join(folder, createHash("sha256").update(recipe).update(new Uint8Array(audio)).digest("hex"));
    if (!existsSync(kept)) {
      starting ??= startSpeechServer();
      const { baseUrl, apiKey } = await starting;
      const response = await fetch(baseUrl + path, { method, body, headers: { authorization: `Bearer ${apiKey}` } });
      if (!response.ok) return response;
      writeFileSync(kept, await response.text());
    }
    return new Response(readFileSync(kept, "utf8"));
  }

  return {
    transcribe: createTranscriber({ baseUrl: "/", fetch: fetchOnce }),
    stop: async () => (await starting)?.stop(),
  };
}
