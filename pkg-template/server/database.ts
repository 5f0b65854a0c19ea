import { requireOption } from "../dm/settings.js";

/** A `pg` pool or a PGlite instance. Every change is one statement, so no connection is ever held. */
export interface Database {
  query(text: string, values?: unknown[]): Promise<{ rows: unknown[] }>;
}

export interface Opened {
  database: Database;
  /** Closes the database only if it was opened here. */
  close(): Promise<void>;
}

async function importPeer<Module>(name: string): Promise<Module> {
  try {
    return await import(/* webpackIgnore: true */ /* @vite-ignore */ name);
  } catch (cause) {
    throw new Error(`floorkeeper/server needs the package ${name} for this database: npm install ${name}`, { cause });
  }
}

type Pool = Database & { end(): Promise<void>; on(event: "error", listener: (error: unknown) => void): void };
type Embedded = Database & { close(): Promise<void> };

export async function openDatabase(given: Database | string, report: (error: unknown) => void): Promise<Opened> {
  if (typeof given !== "string") {
    requireOption(typeof given?.query === "function", "database", "must be a pg pool, a PGlite instance or a string");
    return { database: given, close: async () => {} };
  }
  if (/^postgres(ql)?:\/\//.test(given)) {
    const pg = await importPeer<{ default: { Pool: new (config: object) => Pool } }>("pg");
    const pool = new pg.default.Pool({ connectionString: given });
    // An idle connection that breaks would otherwise end the process.
    pool.on("error", report);
    return { database: pool, close: () => pool.end() };
  }
  const isFolder = given.trim() !== "" && !given.includes("://");
  requireOption(isFolder || given === "memory://", "database", "must be a postgres:// URL, a folder or memory://");
  const { PGlite } = await importPeer<{ PGlite: { create(folder: string): Promise<Embedded> } }>(
    "@electric-sql/pglite",
  );
  const embedded = await PGlite.create(given);
  return { database: embedded, close: () => embedded.close() };
}
