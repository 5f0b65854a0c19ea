import { serve } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { createDraftingModel } from "floorkeeper/adapters/openai-compatible";
import { createAuthority } from "floorkeeper/server";
import { Hono } from "hono";
import { proxy } from "hono/proxy";

const { OPENAI_BASE_URL: baseUrl = "http://127.0.0.1:4173/api/llm", OPENAI_API_KEY: apiKey, PORT } = process.env;
const authority = await createAuthority({
  model: createDraftingModel({ baseUrl, apiKey, system: "You answer a shop's customers, briefly." }),
  moderation: "none",
  stream: true,
  tools: { refund: { description: "Refunds the last order", run: () => "Refunded." } },
});

const handler = authority.handler({
  // This believes a header. Check your own session here before you deploy.
  authenticate: ({ headers }) =>
    headers.get("x-role") === "agent" ? { role: "agent", agentId: "desk" } : { role: "user", conversationId: "first" },
});

const app = new Hono().mount("/dm", handler).use(serveStatic({ root: "public" }));
// The key is added here, so it never reaches the page.
app.post("/api/audio/:task{speech|transcriptions}", (c) => {
  const headers = { "content-type": c.req.header("content-type"), authorization: apiKey && `Bearer ${apiKey}` };
  return proxy(`${baseUrl}/audio/${c.req.param("task")}`, { raw: c.req.raw, headers });
});
serve({ fetch: app.fetch, hostname: "127.0.0.1", port: Number(PORT ?? 3000) }, ({ port }) =>
  console.log(`Open http://127.0.0.1:${port}/ and, as an agent, http://127.0.0.1:${port}/?agent`),
);
