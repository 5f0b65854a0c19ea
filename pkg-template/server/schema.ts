import { FloorkeeperError } from "../core/error.js";
import type { Database } from "./database.js";

/**
 * Each entry takes the schema to the next version. Append to the list, and never change an entry.
 * Times are Unix milliseconds. Documents are `json`, because `jsonb` cannot hold every string.
 */
const migrations = (schema: string) => [
  `create table ${schema}.conversations (
    instance bigint generated always as identity primary key,
    id text not null unique,
    version integer not null,
    head json not null,
    deadline double precision,
    waiting_since double precision
  ) with (fillfactor = 70);
  create index on ${schema}.conversations (deadline) where deadline is not null;
  create index on ${schema}.conversations (waiting_since, instance) where waiting_since is not null;

  create table ${schema}.messages (
    instance bigint not null references ${schema}.conversations on delete cascade,
    id text not null,
    position integer not null,
    version integer not null,
    author text not null,
    message json not null,
    primary key (instance, id)
  );
  create index on ${schema}.messages (instance, position);
  create index on ${schema}.messages (instance, version);

  create table ${schema}.audit (
    instance bigint not null references ${schema}.conversations on delete cascade,
    version integer not null,
    entry json not null,
    primary key (instance, version)
  );

  create table ${schema}.requests (
    instance bigint not null references ${schema}.conversations on delete cascade,
    id text not null,
    receipt json not null,
    primary key (instance, id)
  );

  create table ${schema}.jobs (
    instance bigint not null references ${schema}.conversations on delete cascade,
    version integer not null,
    job json not null,
    held_until double precision not null,
    primary key (instance, version)
  );`,
];

/** Brings the schema up to date. Processes that start together take turns. */
export async function migrate(database: Database, schema: string): Promise<void> {
  const steps = migrations(schema);
  const found = await versionOf(database, schema);
  if (found > steps.length) {
    throw new FloorkeeperError("invalid_state", "database", `has schema version ${found}, from a newer floorkeeper`);
  }
  // So a role without the right to create can run a database that is up to date.
  if (found === steps.length) return;
  const upgrades = steps.map(
    (sql, done) => `if not exists (select from ${schema}.migrations where version > ${done}) then
      ${sql}
      insert into ${schema}.migrations values (${done + 1});
    end if;`,
  );
  // `create schema if not exists` needs the right to create, and may read a cache from before the lock.
  await database.query(`do $$ begin
    perform pg_advisory_xact_lock(hashtext('floorkeeper ${schema}'));
    if not exists (select from pg_namespace where '"' || nspname || '"' = '${schema}') then
      create schema ${schema};
    end if;
    create table if not exists ${schema}.migrations (version integer primary key);
    ${upgrades.join("\n")}
  end $$`);
}

async function versionOf(database: Database, schema: string): Promise<number> {
  const table = await database.query("select where to_regclass($1) is not null", [`${schema}.migrations`]);
  if (table.rows.length === 0) return 0;
  const { rows } = await database.query(`select coalesce(max(version), 0) as version from ${schema}.migrations`);
  return (rows[0] as { version: number }).version;
}
