// The database, the server processes, and a load balancer in front of them.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { startPostgres } from "../../scripts/services/postgres.mjs";

/** @typedef {Awaited<ReturnType<typeof startCluster>>} Cluster */

/**
 * @typedef {object} Setup
 * @property {keyof typeof import("./profiles.mjs").PROFILES} [profile] How the servers are configured.
 * @property {URL} [script] The program of a server process. Default: `server.mjs`.
 * @property {number} [size] How many server processes. Default 2.
 * @property {(url: string) => Promise<{ url: string, stop(): Promise<void> }>} [through] What stands before the database.
 */

/** @param {Setup} setup */
export async function startCluster({
  profile = "fenced",
  script = new URL("server.mjs", import.meta.url),
  size = 2,
  through,
} = {}) {
  const postgres = await startPostgres({ durable: true });
  const front = await through?.(postgres.url);
  const folder = mkdtempSync(join(tmpdir(), "floorkeeper-load-"));
  const chatLog = join(folder, "chat.jsonl");
  writeFileSync(chatLog, "");
  const env = { ...process.env, DATABASE_URL: (front ?? postgres).url, PROFILE: profile, CHAT_LOG: chatLog };
  const pool = new pg.Pool({ connectionString: postgres.url, max: 2 });
  pool.on("error", () => {});
  await pool.query(`create table notified (id text); create table tool_runs (id text, call_id text);
    create table bare (id text primary key, version int, body json)`);

  async function startServer() {
    const child = fork(script, { env });
    const exited = once(child, "exit");
    const next = () =>
      Promise.race([
        once(child, "message").then(([answer]) => answer),
        exited.then(() => Promise.reject(new Error("a server exited"))),
      ]);
    const url = `http://127.0.0.1:${await next()}`;
    return {
      url,
      /** Runs one of the server's `workloads`. @param {string} name @param {unknown[]} args */
      work(name, ...args) {
        child.send([name, ...args]);
        return next();
      },
      /** @param {NodeJS.Signals} signal */
      async kill(signal) {
        child.kill(signal);
        await exited;
      },
    };
  }

  const servers = await Promise.all(Array.from({ length: size }, startServer));
  /** @type {Set<(typeof servers)[number]>} */
  const live = new Set(servers);
  let requestCount = 0;

  /** Each request goes to the next live server. @param {string} path @param {RequestInit} [init] */
  const balanced = (path, init) => fetch(`${[...live][requestCount++ % live.size]?.url}${path}`, init);

  return {
    pool,
    live,
    chatLog,
    fetch: balanced,

    /** Sends one event, and gives the answer. @param {string} who @param {string} conversationId @param {object} event */
    async post(who, conversationId, event, since = 0) {
      const response = await balanced(`/events?protocol=2&conversationId=${conversationId}&since=${since}`, {
        method: "POST",
        headers: { "x-who": who, "content-type": "application/json" },
        body: JSON.stringify({ requestId: `r${requestCount}`, event }),
      });
      if (!response.ok) throw new Error(`${response.status} ${await response.text()}`);
      return response.json();
    },

    /** Ends either server, and starts another in its place. @param {"SIGKILL" | "SIGTERM"} signal */
    async replaceOne(signal) {
      const victim = /** @type {(typeof servers)[number]} */ ([...live][Math.floor(Math.random() * live.size)]);
      live.delete(victim);
      await victim.kill(signal);
      live.add(await startServer());
    },

    async stop() {
      await Promise.allSettled([...live].map((server) => server.kill("SIGKILL")));
      await pool.end();
      await front?.stop();
      await postgres.stop();
      rmSync(folder, { recursive: true });
    },
  };
}
