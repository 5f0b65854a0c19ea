// Real services behind OpenAI-compatible servers. Their keys stay in this process.
import { createDraftingModel, createModeration } from "floorkeeper/adapters/openai-compatible";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";

/** @typedef {{ baseUrl: string, apiKey?: string }} Service */
/** @typedef {Service & { model?: string, moderation?: string, lacksTools?: boolean }} Llm */

const SYSTEM = "You answer a shop's direct messages, in two or three short sentences.";

/** The DM's ports. Moderation stays scripted unless its model is named, as most servers have none. @param {Llm} llm */
export function realPorts({ moderation, model, lacksTools, ...server }) {
  return {
    model: createDraftingModel({ ...server, model: model || undefined, system: SYSTEM }),
    ...(lacksTools && { tools: {} }),
    ...(moderation && { moderation: createModeration({ ...server, model: moderation }) }),
  };
}

/** The route that the voice page streams from. The page chooses only the messages. @param {Llm} llm */
export function modelRoute(llm) {
  return new Hono().post("/chat/completions", bodyLimit({ maxSize: 1_000_000 }), async (c) => {
    const { messages } = await c.req.json();
    const body = JSON.stringify({ model: llm.model || undefined, messages, stream: true });
    return forward(c, llm, "chat/completions", body);
  });
}

/** The routes through which the voice page speaks and transcribes. @param {Service} speech */
export function speechRoutes(speech) {
  return new Hono().post("/audio/:task{speech|transcriptions}", bodyLimit({ maxSize: 25_000_000 }), async (c) =>
    forward(c, speech, `audio/${c.req.param("task")}`, await c.req.arrayBuffer()),
  );
}

/**
 * Posts `body` with the service's key, and streams its answer back.
 * @param {import("hono").Context} c @param {Service} service @param {string} path @param {string | ArrayBuffer} body
 */
async function forward(c, { baseUrl, apiKey }, path, body) {
  const url = new URL(baseUrl);
  url.pathname = url.pathname.replace(/\/?$/, `/${path}`);
  const headers = {
    "content-type": c.req.header("content-type") ?? "",
    "x-client-request-id": c.req.header("x-client-request-id") ?? "",
    ...(apiKey && { authorization: `Bearer ${apiKey.trim()}` }),
  };
  // Once the answer streams, a page that hangs up cancels the stream itself. An abort then would be logged as an error.
  const waiting = new AbortController();
  const hangUp = () => waiting.abort();
  c.req.raw.signal.addEventListener("abort", hangUp);
  const answer = await fetch(url, { method: "POST", headers, body, signal: waiting.signal }).catch(() => undefined);
  c.req.raw.signal.removeEventListener("abort", hangUp);
  if (answer?.ok && answer.body) {
    return c.body(answer.body, 200, { "content-type": answer.headers.get("content-type") ?? "text/event-stream" });
  }
  return answer ? withoutKey(answer, apiKey) : c.json({ error: { code: "upstream_unreachable" } }, 502);
}

/**
 * Passes a refusal on. The page's adapter needs its status and cause, to retry or to ask again with fewer turns.
 * @param {Response} refusal @param {string | undefined} apiKey
 */
async function withoutKey(refusal, apiKey) {
  const { status } = refusal;
  const cause = await refusal.text();
  // A refusal of the key may quote a part of it, which no search would find.
  if (status === 401 || status === 403) return Response.json({ error: { code: "key_refused" } }, { status });
  const headers = [...refusal.headers].filter(([name]) => name.startsWith("retry-after"));
  return new Response(apiKey ? cause.replaceAll(apiKey.trim(), "[key]") : cause, { status, headers });
}
