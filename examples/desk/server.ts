import { mkdir, writeFile } from "node:fs/promises";
import { serve } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import type { Identity, ModelPort } from "floorkeeper/dm";
import { createAuthority } from "floorkeeper/server";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { secureHeaders } from "hono/secure-headers";

const QUEUES = ["billing", "shipping"];
const PHOTO_TYPES = ["image/png", "image/jpeg"];

/** A scripted stand-in for your model. */
const draft: ModelPort["draft"] = async ({ context }) => {
  const question = context.at(-1)?.text ?? "";
  if (!/charge|invoice|refund/i.test(question)) return { text: "Orders ship within two days." };
  return { handOff: { say: "I'll get a colleague.", summary: `A billing question: ${question}`, queue: "billing" } };
};

const authority = await createAuthority({
  database: process.env.DATABASE_URL,
  model: { draft },
  moderation: "none",
  options: { consent: "implied" },
  route: ({ queue }) => queue ?? "shipping",
});

/** This believes a header. Check your own session here before you deploy. */
function authenticate({ headers }: Request): Identity | undefined {
  const [role, name = ""] = headers.get("x-identity")?.split(":") ?? [];
  if (role === "customer") return { role: "user", conversationId: name };
  if (QUEUES.includes(name)) return { role: "agent", agentId: name, agentLabel: `The ${name} desk`, queues: [name] };
}

const app = new Hono().use(secureHeaders());
app.mount("/dm", authority.handler({ authenticate }));
// floorkeeper stores an attachment's URL. The file is the app's to keep.
app.put("/photos/:file{[0-9a-f-]{36}\\.(?:png|jpg)}", bodyLimit({ maxSize: 10_000_000 }), async (c) => {
  if (!authenticate(c.req.raw)) return c.text("Sign in first.", 401);
  if (!PHOTO_TYPES.includes(c.req.header("content-type") ?? "")) return c.text("A photo must be a PNG or a JPEG.", 415);
  const photo = Buffer.from(await c.req.arrayBuffer());
  await mkdir("public/photos", { recursive: true });
  // An upload may be repeated, and must never replace a photo.
  await writeFile(`public/photos/${c.req.param("file")}`, photo, { flag: "wx" }).catch((error) => {
    if (error.code !== "EEXIST") throw error;
  });
  return c.body(null, 204);
});
app.use(serveStatic({ root: "public" }));

const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: Number(process.env.PORT ?? 3000) }, ({ port }) =>
  console.log(`Open http://127.0.0.1:${port}/?as=customer:one and http://127.0.0.1:${port}/?as=agent:billing`),
);
process.once("SIGTERM", async () => {
  server.close();
  await authority.close();
  process.exit();
});
