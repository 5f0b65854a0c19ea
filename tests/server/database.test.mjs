// The database as production has it: strict isolation, a pooler, silent connections, and PGlite's folder.
import assert from "node:assert/strict";
import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { createAuthority } from "floorkeeper/server";
import pg from "pg";
import { root } from "../../scripts/lib/run.mjs";
import { startDatabaseProxy } from "../../scripts/services/database-proxy.mjs";
import { startPgBouncer } from "../../scripts/services/pgbouncer.mjs";
import { startPostgres } from "../../scripts/services/postgres.mjs";
import { temporaryFolder } from "../support/programs.mjs";
import { startChild } from "./child.mjs";
import { authenticate, HOUR_MS, held, lines, until } from "./rig.mjs";

const postgres = await startPostgres();
const admin = new pg.Pool({ connectionString: postgres.url }).on("error", () => {});
after(() => admin.end().then(postgres.stop));

const PATIENT = { takeoverMs: HOUR_MS, options: { modelMs: HOUR_MS, moderationMs: HOUR_MS, sendMs: HOUR_MS } };
const OPT_IN = { type: "USER_OPTED_IN" };
const QUESTION = { type: "USER_MESSAGE", messageId: "m1", text: "Hi" };

async function newDatabase(name, isolation = "read committed") {
  await admin.query(`create database ${name}`);
  await admin.query(`alter database ${name} set default_transaction_isolation = '${isolation}'`);
  return postgres.url.replace(/postgres$/, name);
}

async function open(t, config) {
  const authority = await createAuthority({ ...PATIENT, pollMs: 20, moderation: "none", ...config });
  t.after(authority.close);
  return authority;
}

/** Gives an agent's poll that waits for the next change. */
async function holdPoll(authority, id) {
  const handler = authority.handler({ authenticate });
  const init = { headers: { "x-who": "agent:watcher" } };
  const poll = async (query) =>
    (await handler(new Request(`http://app.test/updates?protocol=2&conversationId=${id}&${query}`, init))).json();
  const { version, instance } = await poll("since=0");
  return { woken: poll(`since=${version}&instance=${instance}&waitMs=25000`) };
}

/** Four processes start together, race for claims, send replies and hear of each other's changes. */
async function race(t, database) {
  const [errors, sent] = [[], []];
  const chat = {
    send: async ({ text }) => sent.push(text) && { outcome: "delivered", serverMessageId: "s" },
    findByClientMessageId: async () => ({ delivered: null }),
  };
  const onError = (error) => errors.push(error);
  const processes = await Promise.all([1, 2, 3, 4].map(() => open(t, { database, chat, onError })));
  const inAll = (id, eventOf) => Promise.all(processes.map(({ dispatch }, index) => dispatch(id, eventOf(index))));
  const ids = Array.from({ length: 10 }, (_, index) => `c${index}`);
  await Promise.all(
    ids.map(async (id) => {
      await inAll(id, () => ({ type: "REQUEST_HUMAN" }));
      const { woken } = await holdPoll(processes[0], id);
      const claims = await inAll(id, (index) => ({ type: "HUMAN_CLAIMED", agentId: `a${index}` }));
      const { agentId, epoch } = (await woken).state;
      assert.deepEqual(
        claims.flatMap(({ rejected }) => rejected?.owner ?? []),
        Array(3).fill(agentId),
      );
      await inAll(id, (n) => ({ type: "HUMAN_MESSAGE", agentId, epoch, messageId: `h${n}`, text: `${id} ${n}` }));
    }),
  );
  await until(() => sent.length >= 40);
  await Promise.all(processes.map(({ drain }) => drain()));
  for (const id of ids) {
    const replies = sent.flatMap((text) => (text.startsWith(`${id} `) ? `human: ${text}` : []));
    assert.deepEqual(lines(await processes[0].view(id)).slice(2), replies);
  }
  assert.deepEqual(await Promise.all(ids.map(processes[1].delete)), Array(10).fill(true));
  assert.deepEqual(errors, []);
}

for (const isolation of ["repeatable read", "serializable"]) {
  test(`processes race without an error when the default isolation is ${isolation}`, async (t) => {
    await race(t, await newDatabase(isolation.replace(" ", "_"), isolation));
  });
}

test("processes race without an error behind PgBouncer in transaction mode", async (t) => {
  const pooler = await startPgBouncer(await newDatabase("pooled"));
  await t.test("through it", (inner) => race(inner, pooler.url));
  await pooler.stop();
});

test("a change whose transaction began before a look, and ended after it, still wakes a held request", async (t) => {
  const database = await newDatabase("overtaken");
  const authority = await open(t, { database });
  const client = new pg.Client(database);
  await client.connect();
  const slow = await createAuthority({ database: client, pollMs: HOUR_MS });
  await slow.dispatch("c1", OPT_IN);
  await authority.dispatch("other", OPT_IN);
  const [first, second] = [await holdPoll(authority, "c1"), await holdPoll(authority, "other")];
  await client.query("begin");
  await slow.dispatch("c1", { type: "USER_OPTED_OUT" });
  await (await open(t, { database })).dispatch("other", { type: "USER_OPTED_OUT" });
  await second.woken;
  await client.query("commit");
  assert.equal((await first.woken).state.mode, "consent_required");
  await slow.close();
  await client.end();
});

test("an event reads few pages of tables that have grown since its plans were made", async (t) => {
  const connection = new pg.Pool({ connectionString: await newDatabase("grown"), max: 1 }).on("error", () => {});
  const authority = await createAuthority({ database: connection, pollMs: HOUR_MS, ...PATIENT });
  t.after(() => authority.close().then(() => connection.end()));
  const pagesSoFar = `select sum(pg_stat_get_xact_blocks_fetched(oid))::integer as pages from pg_class
    where relnamespace = 'floorkeeper'::regnamespace`;
  async function pagesRead(messageId) {
    await connection.query("begin");
    const before = await connection.query(pagesSoFar);
    await authority.dispatch("c1", { ...QUESTION, messageId }, { requestId: messageId });
    const after = await connection.query(pagesSoFar);
    await connection.query("commit");
    return after.rows[0].pages - before.rows[0].pages;
  }
  // PostgreSQL keeps a plan from a statement's sixth run on.
  for (let count = 0; count < 10; count++) await pagesRead(`early-${count}`);
  await connection.query(`
    insert into floorkeeper.conversations (id, version, head, mode, created_at, updated_at, changed_by)
      select 'other-' || n, 1, head, mode, n, n, 0 from floorkeeper.conversations, generate_series(1, 40000) n;
    insert into floorkeeper.messages select 1, 'old-' || n, -n, 0, 'user', '{}' from generate_series(1, 40000) n;
    insert into floorkeeper.requests select 1, 'old-' || n, '{}' from generate_series(1, 40000) n`);
  const pages = await pagesRead("late");
  assert.ok(pages > 0 && pages < 100, `${pages} pages`);
});

test("a heartbeat does not wait behind statements that fill the pool", async (t) => {
  const database = await newDatabase("crowded");
  const model = held();
  const authority = await open(t, { database, takeoverMs: 400, model: { draft: model.port }, onError() {} });
  await authority.dispatch("c1", OPT_IN);
  await authority.dispatch("c1", QUESTION);
  await until(() => model.calls[0]);
  const client = new pg.Client(database);
  await client.connect();
  await client.query("begin; lock table floorkeeper.audit");
  const crowd = Array.from({ length: 30 }, () => authority.audit("c1"));
  const heldUntil = async () => (await client.query("select holder_until from floorkeeper.jobs")).rows[0].holder_until;
  const blocked = "select from pg_stat_activity where datname = 'crowded' and wait_event_type = 'Lock'";
  await until(async () => (await admin.query(blocked)).rowCount === 10);
  const before = await heldUntil();
  await until(async () => (await heldUntil()) > before + 400);
  await client.end();
  await Promise.all(crowd);
});

test("a database that is not UTF-8, or is read-only, is refused with the remedy", async (t) => {
  const withEncoding = async (name) => {
    await admin.query(`create database ${name} encoding '${name}' template template0`);
    return postgres.url.replace(/postgres$/, name);
  };
  await assert.rejects(open(t, { database: await withEncoding("latin1") }), /encoding LATIN1.*ENCODING 'UTF8'/);
  const plain = await open(t, { database: await withEncoding("sql_ascii") });
  await plain.dispatch("🚂", { ...QUESTION, text: "Thanks 👍\0" });
  assert.deepEqual(lines(await plain.view("🚂")), ["user: Thanks 👍\0"]);

  const database = await newDatabase("replica");
  await admin.query("alter database replica set default_transaction_read_only = on");
  await assert.rejects(open(t, { database }), /read-only. Connect to the primary/);
});

test("a query cache is refused at the start, and one that is turned on later fails each write", async (t) => {
  const pool = new pg.Pool({ connectionString: await newDatabase("cached") }).on("error", () => {});
  let cache = new Map();
  function query(sql, values) {
    const key = JSON.stringify([sql, values]);
    const answer = cache?.get(key) ?? pool.query(sql, values);
    if (/^select/.test(sql)) cache?.set(key, answer);
    return answer;
  }
  await assert.rejects(open(t, { database: { query } }), /stale answers.*query caching off/);
  cache = undefined;
  const authority = await open(t, { database: { query }, onError() {} });
  t.after(() => pool.end());
  cache = new Map();
  await authority.dispatch("c1", OPT_IN);
  await assert.rejects(authority.dispatch("c1", { type: "REQUEST_HUMAN" }), /stale answers/);
});

test("an idle connection that breaks is reported without its credentials", async (t) => {
  const errors = [];
  const database = await newDatabase("broken");
  await open(t, { database, pollMs: HOUR_MS, onError: (error) => errors.push(error) });
  await admin.query("select pg_terminate_backend(pid) from pg_stat_activity where datname = 'broken'");
  await until(() => errors[0]);
  assert.doesNotMatch(inspect(errors), /secretKey|connectionParameters/);
});

test("a connection that breaks after close is not reported", async (t) => {
  const errors = [];
  const database = await newDatabase("leaving");
  const authority = await open(t, { database, pollMs: HOUR_MS, onError: (error) => errors.push(error) });
  await authority.drain();
  const backends = () =>
    admin.query("select pid from pg_stat_activity where datname = 'leaving' and backend_type = 'client backend'");
  const { rows } = await backends();
  // The backends are told to end before they can read the authority's goodbye, as in a shutdown of both.
  for (const { pid } of rows) process.kill(pid, "SIGSTOP");
  await authority.close();
  for (const signal of ["SIGTERM", "SIGCONT"]) for (const { pid } of rows) process.kill(pid, signal);
  await until(async () => (await backends()).rowCount === 0);
  await sleep(50);
  assert.deepEqual(errors, []);
});

// Each of these waits for seconds, on a real time limit or on PGlite's start, so they wait together.
describe("slow ones", { concurrency: true }, () => {
  test("a connection that goes silent costs one statement, and is replaced", async (t) => {
    const proxy = await startDatabaseProxy(await newDatabase("silent"));
    const authority = await open(t, { database: proxy.url, pollMs: HOUR_MS, onError() {} });
    t.after(proxy.stop);
    await authority.dispatch("c1", OPT_IN);
    proxy.silence();
    await assert.rejects(authority.dispatch("c1", { type: "REQUEST_HUMAN" }), /timeout/);
    const { state } = await until(() => authority.dispatch("c1", { type: "REQUEST_HUMAN" }).catch(() => undefined));
    assert.equal(state.mode, "handoff_pending");
  });

  test("close ends although the app's pool and the chat service never answer", async (t) => {
    const pool = new pg.Pool({ connectionString: await newDatabase("hung") }).on("error", () => {});
    const [send, never] = [held(), held()];
    const database = { query: (...given) => (send.calls[0] ? never.port() : pool.query(...given)) };
    const authority = await open(t, { database, chat: { send: send.port, findByClientMessageId: never.port } });
    await authority.post("c1", "Hello");
    await until(() => send.calls[0]);
    authority.dispatch("c1", OPT_IN);
    await authority.close();
    assert.ok(send.calls[0].given[1].signal.aborted);
    await pool.end();
  });

  test("a PGlite folder is made, refuses a second process, and opens after a crash as the default", async (t) => {
    const database = join(temporaryFolder(), "data", "a-long-name-".repeat(12));
    const first = await startChild(t, { database });
    await first.call("dispatch", "c1", { type: "REQUEST_HUMAN" });
    await assert.rejects(createAuthority({ database }), /another authority has open. Use a postgres:\/\/ URL/);
    await first.kill();
    const app = temporaryFolder();
    symlinkSync(database, join(app, ".floorkeeper"), "junction");
    process.chdir(app);
    const second = await open(t, {}).finally(() => process.chdir(root));
    await assert.rejects(createAuthority({ database: `${database}/.` }), { field: "database" });
    assert.equal((await second.view("c1")).mode, "handoff_pending");
    await second.close();
    assert.deepEqual(
      readdirSync(database).filter((name) => name.includes("lock")),
      [],
    );
  });
});

test("a burst of requests does not hold up a reply that is under way", async (t) => {
  const pool = new pg.Pool({ connectionString: await newDatabase("bursting"), max: 1 }).on("error", () => {});
  const [model, order] = [held(), []];
  const observe = ({ conversationId, event }) => order.push(`${conversationId} ${event?.type}`);
  const authority = await open(t, { database: pool, model: { draft: model.port }, observe });
  t.after(() => pool.end());
  await authority.dispatch("c1", OPT_IN);
  await authority.dispatch("c1", QUESTION);
  const { answer } = await until(() => model.calls[0]);
  const burst = Array.from({ length: 100 }, (_, index) => authority.dispatch(`burst-${index}`, OPT_IN));
  answer({ text: "Hello." });
  await Promise.all(burst);
  await authority.drain();
  assert.ok(order.indexOf("c1 BOT_DELIVERED") < order.indexOf("burst-20 USER_OPTED_IN"));
});
