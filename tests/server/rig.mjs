// Runs tests on both stores. Each test has a schema of its own.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { PGlite } from "@electric-sql/pglite";
import { connect } from "floorkeeper/dm";
import { createAuthority } from "floorkeeper/server";
import { createScriptedDm } from "floorkeeper/testing";
import pg from "pg";
import { startPostgres } from "../../scripts/services/postgres.mjs";

export { lines } from "../dm/rig.mjs";

const STORES = {
  async PostgreSQL() {
    const server = await startPostgres();
    const pool = new pg.Pool({ connectionString: server.url });
    // The pool says that it has ended before its sockets have.
    pool.on("error", () => {});
    return { database: pool, exec: (sql) => pool.query(sql), close: () => pool.end().then(server.stop) };
  },
  async PGlite() {
    const database = await PGlite.create();
    return { database, exec: (sql) => database.exec(sql), close: () => database.close() };
  },
};

export const HOUR_MS = 3_600_000;
const QUICK = { modelMs: 1, moderationMs: 1, sendMs: 1, lookUpMs: 1, notifyMs: 1, translateMs: 1 };
/** A loaded machine must not fire a deadline, so they are far off and tests move the clock. */
const PATIENT = { modelMs: HOUR_MS, moderationMs: HOUR_MS, sendMs: HOUR_MS, leaseMs: HOUR_MS, waitMs: 9 * HOUR_MS };

/** Gives the first truthy value of `look`. */
export async function until(look) {
  for (const giveUp = Date.now() + 60_000; Date.now() < giveUp; await sleep(5)) {
    const value = await look();
    if (value) return value;
  }
  assert.fail(`never came true: ${look}`);
}

/** The test's identities: `user:CONVERSATION`, `agent:ID` or `supervisor:ID` in a header. */
export function authenticate(request) {
  const [role, id] = request.headers.get("x-who")?.split(":") ?? [];
  if (role === "user") return { role, conversationId: id };
  return role && { role: "agent", agentId: id, agentLabel: id.toUpperCase(), supervisor: role === "supervisor" };
}

/** The definitions that `onBothStores` has collected, while `repeatOnPGlite` loads the test files. */
let collected;

export const onPostgres = (define) => onStore("PostgreSQL", [define]);

/** Defines tests on PostgreSQL. PGlite takes seconds to start, so `pglite.test.mjs` repeats them all on one instance. */
export const onBothStores = (define) => (collected ? collected.push(define) : onPostgres(define));

export async function repeatOnPGlite(files) {
  collected = [];
  for (const file of files) await import(file);
  onStore("PGlite", collected);
}

function onStore(name, definitions) {
  describe(name, () => {
    let store;
    let count = 0;
    before(async () => {
      store = await STORES[name]();
    });
    after(() => store.close());
    for (const define of definitions) define((title, run) => test(title, (t) => run(rig(t, store, `test_${++count}`))));
  });
}

function rig(t, { database, exec }, schema) {
  let skipped = 0;
  let requestCount = 0;
  const clock = {
    now: () => Date.now() + skipped,
    setTimer(callback, ms) {
      const timer = setTimeout(callback, ms);
      return () => clearTimeout(timer);
    },
  };
  const services = createScriptedDm({ timing: QUICK });
  const { chat: _, ...ports } = services.ports;
  const [errors, reports, opened] = [[], [], []];
  t.after(async () => {
    for (const { close } of opened.reverse()) await close();
  });

  /** Starts one more authority on the test's schema, as another process would. */
  async function open(config = {}, limits = {}) {
    // `before` and `after` can hold a statement back, as a starved or paused process would.
    const link = { isCut: false, before: undefined, after: undefined, statements: [] };
    async function query(sql, values) {
      await link.before?.(sql, values);
      if (link.isCut) throw new Error("cut off");
      link.statements.push(sql);
      const result = await database.query(sql, values);
      await link.after?.(sql, values);
      return result;
    }
    function onError(error, { source, conversationId }) {
      errors.push(source);
      reports.push(`${conversationId}: ${error.message}`);
    }
    const base = { database: { query }, schema, clock, pollMs: 20, takeoverMs: HOUR_MS / 2, onError, ...ports };
    const authority = await createAuthority({ ...base, ...config, options: { ...PATIENT, ...config.options } });
    opened.push(authority);
    const handler = authority.handler({ authenticate, ...limits });

    async function call(who, path, init = {}) {
      const headers = { ...(who && { "x-who": who }), "content-type": "application/json", ...init.headers };
      const url = `http://app.test/api/dm/${path}${path.includes("?") ? "&" : "?"}protocol=2`;
      const response = await handler(new Request(url, { ...init, headers }));
      return { status: response.status, headers: response.headers, ...(await response.json()) };
    }
    const endpoint = (who) => ({
      url: "http://app.test/api/dm",
      headers: { "x-who": who },
      fetch: (url, init) => handler(new Request(url, init)),
    });

    return {
      ...authority,
      // `post` below is a client's request.
      announce: authority.post,
      link,
      call,
      endpoint,
      post: (who, event, requestId = `r${++requestCount}`) =>
        call(who, "events?conversationId=c1", { method: "POST", body: JSON.stringify({ requestId, event }) }),
      reaches: (mode) => until(async () => (await authority.view("c1"))?.mode === mode),
      async ask(text = "Where is it?") {
        await authority.dispatch("c1", { type: "USER_OPTED_IN" });
        await authority.dispatch("c1", { type: "USER_MESSAGE", messageId: "m1", text });
      },
      async join(who, config = {}) {
        const client = connect({ ...endpoint(who), conversationId: "c1", ...config });
        opened.push(client);
        await until(() => client.getView().connection !== "connecting");
        return client;
      },
    };
  }

  return {
    ...services,
    t,
    open,
    errors,
    reports,
    clock,
    database,
    exec,
    schema,
    skip(ms) {
      skipped += ms;
    },
    rowsOf: async (table) => (await database.query(`select * from ${schema}.${table}`)).rows,
  };
}

/** A port's call that the test answers when it likes. */
export function held() {
  const calls = [];
  return { calls, port: (...given) => new Promise((answer) => calls.push({ given, answer })) };
}

/** Holds back the first statement that `matches`, on the link's `before` or `after`. Gives its call, once it is held. */
export function holdStatement(link, moment, matches) {
  const { calls, port } = held();
  link[moment] = (sql) => (matches.test(sql) && calls.length === 0 ? port() : undefined);
  return () => until(() => calls[0]);
}
