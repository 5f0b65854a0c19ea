// One server with one scripted model behind three routes: floorkeeper without moderation, floorkeeper with a scripted
// moderator, and the AI SDK's own `streamText`. A question is the number of words to answer with.
import { setTimeout as sleep } from "node:timers/promises";
import { streamText } from "ai";
import { createDraftingModel } from "floorkeeper/adapters/ai-sdk";
import { createAuthority } from "floorkeeper/server";
import pg from "pg";
import { ROUTES, serve } from "../load/serve.mjs";
import { FIRST_WORD_MS, machineMs, REVIEW_MS, WORD_MS, wordsOf } from "./script.mjs";

/** Keeps to its timetable, so that a busy server gets the words that it has missed at once. @param {number} count */
async function* parts(count) {
  const start = performance.now() + FIRST_WORD_MS;
  yield { type: "text-start", id: "text" };
  for (const [index, delta] of wordsOf(count).entries()) {
    const waitMs = start + index * WORD_MS - performance.now();
    if (waitMs > 0) await sleep(waitMs);
    yield { type: "text-delta", id: "text", delta };
  }
  yield { type: "text-end", id: "text" };
  yield { type: "finish", finishReason: { unified: "stop" }, usage: { inputTokens: {}, outputTokens: {} } };
}

/** @type {any} */
const model = {
  specificationVersion: "v3",
  provider: "scripted",
  modelId: "scripted",
  supportedUrls: {},
  doGenerate: () => Promise.reject(new Error("this model only streams")),
  async doStream(/** @type {any} */ { prompt }) {
    return { stream: Object(ReadableStream).from(parts(Number(prompt.at(-1).content.at(-1).text))) };
  },
};

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL }).on("error", () => {});
const traffic = { statements: 0, bytes: 0 };
let isCounting = false;

/** @type {import("floorkeeper/server").Database} */
const database = {
  async query(text, values) {
    const result = await pool.query(text, values);
    traffic.statements++;
    if (isCounting) traffic.bytes += text.length + JSON.stringify([values, result.rows]).length;
    return result;
  },
};

/** The time of the first approval since it was last asked for. @type {number | undefined} */
let approvedAt;

/** @type {import("floorkeeper/dm").ModerationPort} */
const moderator = {
  async review() {
    await sleep(REVIEW_MS);
    approvedAt ??= machineMs();
    return { decision: "approved" };
  },
};

/** @param {string} schema @param {typeof moderator | "none"} moderation */
async function route(schema, moderation) {
  const drafting = { model: createDraftingModel({ model }), moderation, stream: true, concurrency: 10_000 };
  return (await createAuthority({ database, schema, ...drafting, options: { consent: "implied" } })).handler(ROUTES);
}

/** @type {Record<string, (request: Request) => Promise<Response>>} */
const routes = {
  plain: await route("plain", "none"),
  moderated: await route("moderated", moderator),
  peer: async (request) => streamText({ model, prompt: await request.text() }).toUIMessageStreamResponse(),
};

serve((request) => routes[new URL(request.url).pathname.split("/")[1] ?? ""]?.(request) ?? Response.error(), {
  async firstApproval() {
    const at = approvedAt ?? Number.NaN;
    approvedAt = undefined;
    return at;
  },
  /** Bytes are counted only on request, because counting them takes time. */
  async usage(countsBytes) {
    isCounting = countsBytes;
    const { user, system } = process.cpuUsage();
    return { ...traffic, cpuMs: (user + system) / 1000 };
  },
});
