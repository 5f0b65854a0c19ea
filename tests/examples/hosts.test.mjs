// The Express and Worker examples, each on a real PostgreSQL. The model and moderation are scripted stand-ins.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { connect, connectInbox } from "floorkeeper/dm";
import { createAuthority } from "floorkeeper/server";
import { SignJWT } from "jose";
import pg from "pg";
import { freePort } from "../../scripts/services/port.mjs";
import { startPostgres } from "../../scripts/services/postgres.mjs";
import { ensureRecentNode } from "../support/app.mjs";
import { startServer } from "../support/programs.mjs";
import { installExample } from "./support.mjs";

const JWT_SECRET = "a secret that only this test knows";
const ANSWER = "It ships on Monday.";
const READY = /(?:Ready on|Listening at) http:\S+:(\d+)\D/;
const timeout = 300_000;

const service = createServer((request, response) => {
  const draft = { choices: [{ message: { content: ANSWER }, finish_reason: "stop" }] };
  const body = request.url.endsWith("/moderations") ? { results: [{ flagged: false }] } : draft;
  // Slow enough that the draft outlasts the request that asked for it.
  setTimeout(500).then(() => response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body)));
});
await once(service.listen(0, "127.0.0.1"), "listening");
after(() => service.close().closeAllConnections());

/** Starts an example and its database. `command` gets the variables and a free port. */
async function startHost(t, name, command) {
  const folder = installExample(name);
  const [postgres, PORT] = await Promise.all([startPostgres(), freePort()]);
  const OPENAI_BASE_URL = `http://127.0.0.1:${service.address().port}/v1`;
  const variables = { DATABASE_URL: postgres.url, JWT_SECRET, OPENAI_BASE_URL, OPENAI_API_KEY: "k", OPENAI_MODEL: "m" };
  const server = await startServer(folder, command(variables, PORT), { env: { ...variables, PORT }, pattern: READY });
  const pool = new pg.Pool({ connectionString: postgres.url });
  // The database stops before the pool's sockets have closed.
  pool.on("error", () => {});
  t.after(() =>
    server
      .stop()
      .then(() => pool.end())
      .then(postgres.stop),
  );
  return { url: server.url, pool };
}

async function signedIn(url, claims) {
  const token = await new SignJWT(claims).setProtectedHeader({ alg: "HS256" }).sign(Buffer.from(JWT_SECRET));
  return { url: `${url}/dm`, headers: { authorization: `Bearer ${token}` } };
}

async function until(t, holds) {
  while (!(await holds())) await setTimeout(50, undefined, { signal: t.signal });
}

async function answerAndHandOff(t, url) {
  const user = connect({ ...(await signedIn(url, { sub: "1" })), conversationId: "support-1" });
  const inbox = connectInbox(await signedIn(url, { sub: "desk", staff: true }));
  const stranger = connect({ url: `${url}/dm`, conversationId: "support-1" });
  t.after(() => [user, inbox, stranger].map(({ close }) => close()));
  const said = () => user.getView().messages.flatMap(({ author, text }) => (author === "system" ? [] : text));

  await user.optIn();
  await user.send("When?");
  await until(t, () => said().includes(ANSWER));
  await user.requestHuman();
  await until(t, () => inbox.getView().waiting.length === 1);
  const chat = inbox.open("support-1");
  assert.deepEqual([await chat.claim(), await chat.reply("Hello.")], [{}, {}]);
  await until(t, () => said().length === 3 && stranger.getView().refusal);
  assert.deepEqual(
    [said(), user.getView().status.text, stranger.getView().refusal.status],
    [["When?", ANSWER, "Hello."], "A person joined the DM.", 401],
  );
}

test("Express", { timeout }, async (t) => {
  const { url } = await startHost(t, "express", () => ["npm", "start"]);
  await t.test("an AI answer, a handoff and a refused stranger", (t) => answerAndHandOff(t, url));
});

test("a Cloudflare Worker in Wrangler's local runtime", { timeout }, async (t) => {
  ensureRecentNode();
  const { url, pool } = await startHost(t, "worker", (variables, port) => [
    ...["npm", "start", "--", "--ip=127.0.0.1", `--port=${port}`, "--inspector-port=0"],
    ...Object.entries(variables).map(([name, value]) => `--var=${name}:${value}`),
  ]);
  const modeOf = async (id) =>
    (await pool.query("select head->'state'->>'mode' as mode from floorkeeper.conversations where id = $1", [id]))
      .rows[0].mode;

  await t.test("an AI answer, a handoff and a refused stranger", (t) => answerAndHandOff(t, url));

  await t.test("the AI's reply is finished with no request open", async (t) => {
    const { headers } = await signedIn(url, { sub: "2" });
    for (const event of [
      { type: "USER_OPTED_IN", epoch: 0 },
      { type: "USER_MESSAGE", messageId: "m1", text: "When?" },
    ]) {
      const response = await fetch(`${url}/dm/events?protocol=2&conversationId=support-2`, {
        method: "POST",
        headers: { ...headers, "content-type": "application/json" },
        body: JSON.stringify({ requestId: event.type, event }),
      });
      assert.equal(response.status, 200, await response.text());
    }
    await until(t, async () => (await modeOf("support-2")) === "ai_ready");
  });

  await t.test("the cron trigger fires a deadline that came due", async (t) => {
    const earlier = await createAuthority({ database: pool, options: { leaseMs: 2000 } });
    await earlier.dispatch("support-3", { type: "HUMAN_CLAIMED", agentId: "gone", takeover: true });
    await earlier.close();
    await until(t, async () => {
      await (await fetch(`${url}/cdn-cgi/local/scheduled`)).text();
      return (await modeOf("support-3")) === "handoff_pending";
    });
  });
});
