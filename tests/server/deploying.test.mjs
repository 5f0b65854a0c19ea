import assert from "node:assert/strict";
import { once } from "node:events";
import { cpSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, test } from "node:test";
import { getRequestListener } from "@hono/node-server";
import { build } from "esbuild";
import { connect } from "floorkeeper/dm";
import { createAuthority } from "floorkeeper/server";
import { Hono } from "hono";
import pg from "pg";
import { root } from "../../scripts/lib/run.mjs";
import { startPostgres } from "../../scripts/services/postgres.mjs";
import { exec, temporaryFolder } from "../support/programs.mjs";
import { authenticate, lines, until } from "./rig.mjs";

const postgres = await startPostgres();
after(postgres.stop);

const MOUNTS = {
  Node: (handler) => handler,
  Hono: (handler) => new Hono().mount("/api/dm", handler).fetch,
  "a Hono route": (handler) => new Hono().all("/api/dm/*", (context) => handler(context.req.raw)).fetch,
};

test("the handler mounts over HTTP, and a client outlives a restart of its server", async () => {
  for (const [name, mount] of Object.entries(MOUNTS)) {
    async function serve(port) {
      const authority = await createAuthority({ database: postgres.url });
      const server = createServer(getRequestListener(mount(authority.handler({ authenticate, maxBodyBytes: 65_536 }))));
      await once(server.listen(port, "127.0.0.1"), "listening");
      async function stop() {
        server.close().closeAllConnections();
        await authority.close();
      }
      return { port: server.address().port, stop };
    }
    let server = await serve(0);
    const join = (who) =>
      connect({ url: `http://127.0.0.1:${server.port}/api/dm/`, conversationId: name, headers: { "x-who": who } });
    const [user, ana] = [join(`user:${name}`), join("agent:ana")];
    try {
      await user.send("one");
      await assert.rejects(user.send("x".repeat(70_000)), { status: 413 });
      await server.stop();
      const sent = user.send("two");
      server = await serve(server.port);
      await sent;
      await until(() => ana.getView().messages.length === 2);
      assert.deepEqual(lines(ana.getView()), ["user: one", "user: two"], name);
    } finally {
      user.close();
      ana.close();
      await server.stop();
    }
  }
});

function openPool(t) {
  const pool = new pg.Pool({ connectionString: postgres.url }).on("error", () => {});
  t.after(() => pool.end());
  return pool;
}

test("processes that start together on an empty database all come up", async (t) => {
  const database = openPool(t);
  for (let round = 0; round < 30; round++) {
    const started = await Promise.allSettled(
      Array.from({ length: 8 }, () => createAuthority({ database, schema: `round_${round}` })),
    );
    await Promise.all(started.map(({ value }) => value?.close()));
    assert.deepEqual(
      started.flatMap(({ reason }) => reason?.message ?? []),
      [],
    );
  }
});

test("a role that may not create schemas starts in one that was made for it", async (t) => {
  const database = await openPool(t).connect();
  try {
    await database.query("create role app; create schema own authorization app; set role app");
    const authority = await createAuthority({ database, schema: "own" });
    const { state } = await authority.dispatch("c1", { type: "REQUEST_HUMAN" });
    await authority.close();
    assert.equal(state.mode, "handoff_pending");
  } finally {
    database.release();
  }
});

test("a bad config is refused by name before any database is opened", async () => {
  const database = { query: () => assert.fail("it was opened") };
  for (const [config, field] of [
    [{ database: "mysql://user:secret@localhost/app" }, "database"],
    [{ database: "" }, "database"],
    [{ database: {} }, "database"],
    [{ database, schema: 'a"b' }, "schema"],
    [{ database, pollMs: 0 }, "pollMs"],
    [{ database, concurrency: 1.5 }, "concurrency"],
    [{ database, options: { leaseMs: -1 } }, "leaseMs"],
    [{ database, storage: {} }, "config.storage"],
  ]) {
    await assert.rejects(
      createAuthority(config),
      (error) => error.field?.endsWith(field) && !/secret/.test(error.message),
    );
  }
});

test("an app that imports only the client bundles nothing of the server's", async () => {
  const stdin = { contents: 'export * from "floorkeeper/dm"', resolveDir: root };
  const { metafile } = await build({ stdin, bundle: true, write: false, metafile: true, format: "esm" });
  const inputs = Object.keys(metafile.inputs);
  assert.ok(inputs.some((path) => path.endsWith("connect.js")));
  assert.deepEqual(
    inputs.filter((path) => /server|node_modules/.test(path)),
    [],
  );
});

test("a bundled server brings pg with it, and runs without pg on PGlite", async () => {
  const contents = `import { createAuthority } from "floorkeeper/server";
    createAuthority({ database: process.argv[2] }).then(async ({ dispatch, close }) => {
      console.log((await dispatch("c1", { type: "REQUEST_HUMAN" })).state.mode);
      await close();
    }, (error) => console.log(error.message));`;
  const bundle = (resolveDir, outfile) =>
    build({ stdin: { contents, resolveDir }, outfile, bundle: true, platform: "node", logLevel: "silent" });

  const alone = temporaryFolder();
  await bundle(root, join(alone, "server.cjs"));
  assert.match(exec(alone, process.execPath, "server.cjs", postgres.url), /handoff_pending/);

  const app = temporaryFolder();
  for (const path of ["package.json", "pkg/esm"]) {
    cpSync(join(root, path), join(app, "node_modules/floorkeeper", path), { recursive: true });
  }
  symlinkSync(join(root, "node_modules/@electric-sql"), join(app, "node_modules/@electric-sql"), "junction");
  await bundle(app, join(app, "server.cjs"));
  assert.match(exec(app, process.execPath, "server.cjs", "memory://"), /handoff_pending/);
  assert.match(exec(app, process.execPath, "server.cjs", postgres.url), /npm install pg/);
});
