import { serve } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { createAuthority } from "floorkeeper/server";
import { Hono } from "hono";
import { model } from "./model.js";

const authority = await createAuthority({
  model,
  moderation: "none",
  stream: true,
  tools: {
    refund: {
      description: "Refunds an order",
      parameters: { type: "object", properties: { order: { type: "string" } }, required: ["order"] },
      run: () => "The money is on its way.",
    },
  },
});

const handler = authority.handler({
  // This believes a header. Check your own session here before you deploy.
  authenticate: ({ headers }) =>
    headers.get("x-role") === "agent"
      ? { role: "agent", agentId: "support", agentLabel: "Support" }
      : { role: "user", conversationId: "first" },
});

const app = new Hono().mount("/dm", handler).use(serveStatic({ root: "public" }));
serve({ fetch: app.fetch, hostname: "127.0.0.1", port: Number(process.env.PORT ?? 3000) }, ({ port }) => {
  console.log(`Open http://127.0.0.1:${port} and, as an agent, http://127.0.0.1:${port}/?agent`);
});
