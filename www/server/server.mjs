// The demo's backend: the page, the DM authority, the drills, and routes to the real services that keep their keys.
import { once } from "node:events";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { csrf } from "hono/csrf";
import { secureHeaders } from "hono/secure-headers";
import pg from "pg";
import { startDms } from "./dm.mjs";
import { createDrills } from "./drills.mjs";
import { modelRoute, realPorts, speechRoutes } from "./model.mjs";
import { buildPage } from "./page.mjs";
import { scriptedPorts } from "./scripted.mjs";

/**
 * A server for both audio routes, and the names of its models.
 * @typedef {import("./model.mjs").Service & { voice: string, recognizer: string }} RealSpeech
 */

/** One database for the live DMs and the drills. The embedded one starts empty each time. @param {string} [url] */
async function openDatabase(url) {
  if (!url) {
    const { PGlite } = await import("@electric-sql/pglite");
    const database = await PGlite.create();
    return { database, label: "embedded PGlite", close: () => database.close() };
  }
  const database = new pg.Pool({ connectionString: url, connectionTimeoutMillis: 30_000 });
  database.on("error", (error) => console.error(`PostgreSQL: ${error.message}`));
  await database.query("select 1").catch((error) => {
    throw new Error(`Cannot use the database at DATABASE_URL: ${error.message || error.code}`);
  });
  return { database, label: "PostgreSQL", close: () => database.end() };
}

/**
 * @param {object} [config]
 * @param {number} [config.port]
 * @param {string} [config.databaseUrl] Without it the database is embedded.
 * @param {import("./model.mjs").Llm} [config.llm] Without it the model is scripted.
 * @param {RealSpeech} [config.speech] Without it the voice page is scripted, or uses the browser's own engines.
 * @param {(word: string) => Promise<unknown>} [config.pace] Is awaited before each word of the scripted DM model's.
 */
export async function startDemo({ port = 0, databaseUrl, llm, speech, pace } = {}) {
  const real = llm && realPorts(llm);
  const files = await buildPage();
  const { database, label, close: closeDatabase } = await openDatabase(databaseUrl);
  const dms = await startDms(database, { ...scriptedPorts(pace), ...real });
  const drills = createDrills(database);
  const setup = {
    database: label,
    model: llm && (llm.model || "the server’s own"),
    moderation: llm?.moderation,
    speech: speech && { voice: speech.voice, recognizer: speech.recognizer },
  };

  const app = new Hono();
  // Another site must not reach the key or the demo's identities, by a form or by a name that it points at loopback.
  app.use(async (c, next) =>
    ["127.0.0.1", "localhost"].includes(new URL(c.req.url).hostname) ? next() : c.text("Use 127.0.0.1", 403),
  );
  const contentSecurityPolicy = {
    defaultSrc: ["'self'"],
    // The listener's audio worklet and the inspector's worker both start from a blob.
    scriptSrc: ["'self'", "'wasm-unsafe-eval'", "blob:"],
    imgSrc: ["'self'", "data:", "blob:"],
  };
  app.use(csrf(), secureHeaders({ contentSecurityPolicy, strictTransportSecurity: false }));
  app.get("/api/setup", (c) => c.json(setup));
  app.route("/api", dms.routes);
  app.post("/api/drills/:name", async (c) => c.json(await drills.run(c.req.param("name"))));
  if (llm) app.route("/api/llm", modelRoute(llm));
  if (speech) app.route("/api/llm", speechRoutes(speech));
  app.get("*", (c) => {
    const file = files.get(c.req.path === "/" ? "/index.html" : c.req.path);
    return file ? c.body(file.bytes, 200, { "content-type": file.type }) : c.notFound();
  });
  app.onError((error, c) => ("getResponse" in error ? error.getResponse() : c.text(error.message, 500)));

  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  async function close() {
    server.close().closeAllConnections();
    await Promise.all([dms.close(), drills.idle()]);
    await closeDatabase();
  }
  await once(server.listen(port, "127.0.0.1"), "listening");
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { url: `http://127.0.0.1:${address.port}`, close };
}
