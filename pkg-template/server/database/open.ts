// Opens the database that the config names, and refuses one that cannot work.
import { requireOption } from "../../core/config.js";
import { atMost, type Connections, type Database, missingPackage } from "./driver.js";
import { openEmbedded } from "./embedded.js";
import type { Query } from "./statements.js";

const POOL_SIZE = 10;
/** The limit on connecting, on a statement's answer, and on a connection's idleness. */
const LIMIT_MS = 10_000;
const GOODBYE_MS = 1000;

type Pool = Database & { end(): Promise<void>; on(event: "error", listener: (error: object) => void): Pool };

export async function openDatabase(
  given: Database | string,
  takeoverMs: number,
  report: (error: unknown) => void,
): Promise<Connections> {
  if (typeof given !== "string") {
    requireOption(typeof given?.query === "function", "database", "must be a pg pool, a PGlite instance or a string");
    return shared(given, async () => {});
  }
  if (/^postgres(ql)?:\/\//.test(given)) return openPool(given, takeoverMs, report);
  const isFolder = given.trim() !== "" && !given.includes("://");
  requireOption(isFolder || given === "memory://", "database", "must be a postgres:// URL, a folder or memory://");
  const { database, close } = await openEmbedded(isFolder ? given : undefined, report);
  return shared(database, close);
}

/** One pool or instance serves every purpose. */
function shared(database: Database & { options?: { max?: number } }, close: () => Promise<void>): Connections {
  return { work: database, heartbeat: database, migration: database, size: database.options?.max ?? POOL_SIZE, close };
}

async function importPg(): Promise<{ default: { Pool: new (config: object) => Pool } }> {
  try {
    // A literal name lets bundlers and tracers find the package, and the `try` makes it optional for them.
    return await import("pg" as string);
  } catch (cause) {
    throw missingPackage("pg", cause);
  }
}

async function openPool(url: string, takeoverMs: number, report: (error: unknown) => void): Promise<Connections> {
  const pg = (await importPg()).default;
  // The limits are the client's own: a silent server enforces none, and PgBouncer refuses `statement_timeout`.
  const common = { connectionString: url, connectionTimeoutMillis: LIMIT_MS, idleTimeoutMillis: LIMIT_MS };
  let isClosed = false;
  // An idle connection that breaks would end the process if nothing listened. The error's `client` holds the password.
  function onError(error: object): void {
    Reflect.deleteProperty(error, "client");
    // `end` resolves before the sockets have closed, so they may still fail after `close`.
    if (!isClosed) report(error);
  }
  const open = (config: object) => new pg.Pool({ ...common, ...config }).on("error", onError);
  const pools = {
    work: open({ max: POOL_SIZE, query_timeout: LIMIT_MS }),
    // A silent connection is replaced before the process's jobs are taken over.
    heartbeat: open({ max: 1, query_timeout: Math.min(Math.max(takeoverMs / 4, 1000), LIMIT_MS) }),
    migration: open({ max: 1 }),
  };
  function close(): Promise<void> {
    isClosed = true;
    return atMost(GOODBYE_MS, Promise.all(Object.values(pools).map((pool) => pool.end())));
  }
  return { ...pools, size: POOL_SIZE, close };
}

/** Refuses a database that would fail on the first emoji, or on every write. */
export async function requireWritableText(query: Query): Promise<void> {
  const [row] = await query<{ encoding: string; readOnly: string }>(
    `select current_setting('server_encoding') as encoding, current_setting('transaction_read_only') as "readOnly"`,
  );
  // SQL_ASCII converts nothing, so it keeps UTF-8 as it is.
  requireOption(
    row?.encoding === "UTF8" || row?.encoding === "SQL_ASCII",
    "database",
    `has the encoding ${row?.encoding}, which cannot hold every message. Use one that was created with ENCODING 'UTF8'`,
  );
  requireOption(row.readOnly === "off", "database", "is read-only. Connect to the primary, and not to a replica");
}

export const STALE_READS =
  "gives stale answers, as a query cache or a replica does. Turn its query caching off, and connect to the primary";

/** Refuses a database behind a cache, such as Hyperdrive's. To a cache, `draw_number` looks like any of our reads. */
export async function requireFreshReads(query: Query, schema: string): Promise<void> {
  const draw = async () => (await query<{ drawn: number }>(`select ${schema}.draw_number() as drawn`))[0]?.drawn;
  const [first, second] = [await draw(), await draw()];
  requireOption(first !== second, "database", STALE_READS);
}
