// What the server needs of a database driver, and how it waits for one.

/** A `pg` pool or a PGlite instance. Every change is one statement, so no connection is ever held. */
export interface Database {
  query(text: string, values?: unknown[]): Promise<{ rows: unknown[] }>;
}

/** An open database, with the connections for each purpose. */
export interface Connections {
  work: Database;
  /** How many statements `work` runs at once. */
  size: number;
  heartbeat: Database;
  /** It has no time limit, because a migration may rewrite a large table. */
  migration: Database;
  /** Closes the database only if it was opened here. */
  close(): Promise<void>;
}

export function missingPackage(name: string, cause: unknown): Error {
  return new Error(`floorkeeper/server needs the package ${name} for this database: npm install ${name}`, { cause });
}

// These waits run in real time, so that they end even if an injected clock stands still.

export const pause = (ms: number) => new Promise<void>((resolve) => setTimeout(resolve, ms));

/** Resolves when `work` has, or after `ms`. */
export async function atMost(ms: number, work: Promise<unknown>): Promise<void> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const limit = new Promise((resolve) => {
    timer = setTimeout(resolve, ms);
  });
  await Promise.race([work, limit]).finally(() => clearTimeout(timer));
}
