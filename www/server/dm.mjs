// The live DMs: their authority, and the routes that the call page and the desk call.
import { createAuthority } from "floorkeeper/server";
import { Hono } from "hono";
import { pictureRoutes } from "./pictures.mjs";
import { bringCustomers } from "./scripted.mjs";

/** An inbox asks again within three seconds of an answer, so an agent whose inbox has been silent this long is away. */
const AWAY_MS = 5000;

/** @type {Record<string, string>} */
const AGENTS = { "agent-a": "Demo agent A", "agent-b": "Demo agent B" };

/** Believes a header. A real app checks its own session here. @type {import("floorkeeper/server").HandlerConfig["authenticate"]} */
function authenticate(request, { conversationId }) {
  const name = request.headers.get("x-demo-identity") ?? "";
  if (Object.hasOwn(AGENTS, name)) return { role: "agent", agentId: name, agentLabel: AGENTS[name] };
  return name === "user" && conversationId ? { role: "user", conversationId } : null;
}

/**
 * @param {import("pg").Pool | import("@electric-sql/pglite").PGlite} database
 * @param {import("floorkeeper/server").AuthorityConfig} ports
 */
export async function startDms(database, ports) {
  const authority = await createAuthority({
    database,
    schema: "floorkeeper_demo",
    stream: true,
    escalation: { phrases: ["refund"] },
    ...ports,
  });
  const handle = authority.handler({ authenticate });
  /** The agent behind each inbox request that is open, or has only just ended. @type {Map<Request, string | undefined>} */
  const present = new Map();

  const routes = new Hono()
    .use("/dm/inbox", async (c, next) => {
      const request = c.req.raw;
      present.set(request, c.req.header("x-demo-identity"));
      await next();
      setTimeout(() => present.delete(request), AWAY_MS).unref();
    })
    .all("/dm/*", (c) => handle(c.req.raw))
    .get("/agents", (c) => c.json([...new Set(present.values())]))
    .post("/customers", (c) => bringCustomers(authority).then(() => c.body(null, 204)))
    .get("/audit", async (c) => c.json(await authority.audit(c.req.query("dm") ?? "", { limit: 100_000 })))
    .route("/pictures", await pictureRoutes(database, "floorkeeper_demo_files"));
  return { routes, close: authority.close };
}
