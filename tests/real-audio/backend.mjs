// The OpenAI-compatible server behind the page. Its voice and recognizer are real. Its model is scripted, so that a
// reply is long enough to cut, and comes when the test wants it.
import { once } from "node:events";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { encodeWav } from "../../pkg/esm/adapters/shared/wav.js";

export const API_KEY = "key-that-stays-off-the-page";

/** What the backend has seen of one page, and how it answers. A test may replace the three functions. */
function createScript() {
  return {
    /** One for each request to the model: its `messages`, the reply's `text`, and the `clips` that were synthesized. */
    replies: [],
    answer: (_index, _messages) => "Very well.",
    /** A response from either of these replaces the real service's. */
    replaceAudio: (_text) => undefined,
    replaceTranscript: () => undefined,
  };
}

export async function startBackend(speech) {
  let script = createScript();
  // Each text is synthesized once, so that a busy machine does not fall further and further behind the microphone.
  const clips = new Map();
  const app = new Hono();
  app.use((c, next) => (c.req.header("authorization") === `Bearer ${API_KEY}` ? next() : c.json({}, 401)));

  app.post("/v1/chat/completions", async (c) => {
    const { replies, answer } = script;
    const reply = { messages: (await c.req.json()).messages.filter(({ role }) => role !== "system"), clips: [] };
    reply.text = await answer(replies.push(reply) - 1, reply.messages);
    const chunk = { choices: [{ delta: { content: reply.text }, finish_reason: "stop" }] };
    return c.body(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`, 200, { "content-type": "text/event-stream" });
  });

  app.post("/v1/audio/speech", async (c) => {
    const { input } = await c.req.json();
    const replacement = script.replaceAudio(input);
    if (replacement) return replacement;
    const reply = script.replies.findLast(({ text }) => text?.includes(input));
    if (!clips.has(input)) clips.set(input, speech.speak(input));
    const clip = await clips.get(input);
    // The page gets no word times: only the judge does.
    reply?.clips.push({ ...clip, offset: reply.text.indexOf(input) });
    reply?.clips.sort((a, b) => a.offset - b.offset);
    return c.body(encodeWav(clip.samples, clip.sampleRate), 200, { "content-type": "audio/wav" });
  });

  app.post("/v1/audio/transcriptions", async (c) => {
    const replacement = await script.replaceTranscript();
    if (replacement) return replacement;
    const request = {
      method: "POST",
      headers: { authorization: `Bearer ${speech.apiKey}` },
      body: await c.req.formData(),
    };
    return c.json(await (await fetch(`${speech.baseUrl}/audio/transcriptions`, request)).json());
  });

  const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
  await once(server, "listening");
  return {
    baseUrl: `http://127.0.0.1:${server.address().port}/v1`,
    newScript(changes) {
      script = { ...createScript(), ...changes };
      return script;
    },
    stop: () => server.close().closeAllConnections(),
  };
}
