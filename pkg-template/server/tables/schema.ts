import { FloorkeeperError } from "../../core/error.js";
import type { Database } from "../database/driver.js";
import { type Query, retrying } from "../database/statements.js";
import { routines } from "./routines.js";
import { idHash } from "./rows.js";

// These cut a field from a document's text, because `->` throws on a U+0000 anywhere in it.
const modeIn = (head: string) => `substring(${head}::text from '"mode": ?"([a-z_]+)')`;
const ownerIn = (head: string) =>
  String.raw`substring(${head}::text from $re$"(?:agentId|pendingAgentId)": ?"((?:[^"\\]|\\.)*)"$re$)`;
export const timeIn = (entry: string) => `substring(${entry}::text from '"at": ?([0-9]+)')`;

/** A migration gives up after waiting this long for its tables, as it would behind a backup. */
const LOCK_TIMEOUT_MS = 60_000;

/** How long the record of a deletion is kept for other processes to notice. */
export const DELETIONS_KEPT_S = 3600;

/**
 * Each entry takes the schema to the next version. Append to the list: databases exist at every version.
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

  // Schema 1 did not record which sends had begun. Its jobs are all marked as begun, so that none is sent twice.
  `alter table ${schema}.conversations
    add mode text, add owner text, add queue text not null default '',
    add created_at double precision, add updated_at double precision,
    add changed_by bigint;

  update ${schema}.conversations c set
    mode = ${modeIn("head")}, owner = ${ownerIn("head")}, changed_by = 0,
    created_at = coalesce((select ${timeIn("entry")}::float8 from ${schema}.audit
      where instance = c.instance order by version limit 1), 0),
    updated_at = coalesce((select ${timeIn("entry")}::float8 from ${schema}.audit
      where instance = c.instance and entry::text not like '%"type":"LEASE_RENEWED"%' order by version desc limit 1), 0);

  create index on ${schema}.conversations (changed_by);
  create index on ${schema}.conversations (updated_at, instance);
  create index on ${schema}.conversations (mode, updated_at, instance);
  create index on ${schema}.conversations (owner, updated_at, instance) where owner is not null;
  create index on ${schema}.conversations (queue, updated_at, instance) where queue <> '';
  create index on ${schema}.conversations (queue, waiting_since, instance) where waiting_since is not null;
  analyze ${schema}.conversations;

  create table ${schema}.notes (
    like ${schema}.messages including indexes,
    foreign key (instance) references ${schema}.conversations on delete cascade
  );

  alter table ${schema}.jobs
    add holder text, add holder_until double precision,
    add begun boolean not null default true,
    add crashes integer not null default 0,
    add place integer;`,

  // The first two statements drop what the release of schema 2 installed beside its tables.
  `drop function if exists ${schema}.describe_conversation, ${schema}.count_deletion,
    ${schema}.load_conversation, ${schema}.commit_conversation cascade;
  drop table if exists ${schema}.deletions;

  update ${schema}.jobs set holder_until = held_until where holder_until is null;
  alter table ${schema}.jobs
    drop held_until, alter holder_until set not null, alter begun set default false,
    add retries integer not null default 0;

  alter table ${schema}.conversations add opted_out boolean not null default false, add read_marks jsonb;
  update ${schema}.conversations set opted_out = true where substring(head::text from '"optedOut": ?(true)') is not null;

  alter table ${schema}.messages add shown boolean not null default true;
  alter table ${schema}.notes add shown boolean not null default true;

  create table ${schema}.pieces (
    instance bigint not null references ${schema}.conversations on delete cascade,
    version integer not null,
    id text not null,
    ends_at integer not null,
    piece json not null,
    primary key (instance, version)
  );
  create index on ${schema}.pieces (instance, ends_at);

  create unlogged table ${schema}.rates (
    key bytea primary key,
    since double precision not null,
    count integer not null
  );
  create index on ${schema}.rates (since);

  create table ${schema}.opt_outs (id_hash bytea primary key);
  create table ${schema}.deletions (
    instance bigint not null,
    changed_by bigint not null default txid_current(),
    at timestamptz not null default now(),
    primary key (changed_by, instance)
  );
  create index on ${schema}.deletions (at);

  create function ${schema}.record_deletions() returns trigger language plpgsql as $body$ begin
    insert into ${schema}.opt_outs select ${idHash("id")} from deleted where opted_out on conflict do nothing;
    insert into ${schema}.deletions (instance) select instance from deleted;
    delete from ${schema}.deletions where (changed_by, instance) in (
      select changed_by, instance from ${schema}.deletions
      where at < now() - interval '${DELETIONS_KEPT_S} seconds' for update skip locked);
    return null;
  end $body$;
  create trigger record_deletions after delete on ${schema}.conversations referencing old table as deleted
    execute function ${schema}.record_deletions();

  ${routines(schema)}`,
];

/** Above `read committed`, a process that waited for its turn does not see what the one before it made. */
const ALREADY_MADE = ["23505", "42P06", "42P07", "42701", "42703", "42723"];
const LOCK_NOT_AVAILABLE = "55P03";

/** Brings the schema up to date. Processes that start together take turns. */
export async function migrate(query: Query, unlimited: Database, schema: string): Promise<void> {
  const steps = migrations(schema);
  const found = await versionOf(query, schema);
  if (found > steps.length) {
    throw new FloorkeeperError("invalid_state", "database", `has schema version ${found}, from a newer floorkeeper`);
  }
  // Nothing is created in a database that is up to date, so its role needs no right to create.
  if (found === steps.length) return;
  const upgrades = steps.map(
    (sql, done) => `if not exists (select from ${schema}.migrations where version > ${done}) then
      ${sql}
      insert into ${schema}.migrations values (${done + 1});
    end if;`,
  );
  // `create schema if not exists` needs the right to create, and may read a cache from before the lock.
  const upgrade = `do $$ begin
    perform pg_advisory_xact_lock(hashtext('floorkeeper ${schema}'));
    set local lock_timeout = ${LOCK_TIMEOUT_MS};
    if not exists (select from pg_namespace where '"' || nspname || '"' = '${schema}') then
      create schema ${schema};
    end if;
    create table if not exists ${schema}.migrations (version integer primary key);
    ${upgrades.join("\n")}
  end $$`;
  try {
    await retrying(unlimited, ALREADY_MADE)(upgrade);
  } catch (error) {
    if (Object(error).code !== LOCK_NOT_AVAILABLE) throw error;
    const problem = "cannot be migrated while its tables are in use. Stop the older processes, and let any backup end";
    throw new FloorkeeperError("invalid_state", "database", problem);
  }
}

async function versionOf(query: Query, schema: string): Promise<number> {
  const table = await query("select where to_regclass($1) is not null", `${schema}.migrations`);
  if (table.length === 0) return 0;
  const [row] = await query<{ version: number | null }>(`select max(version) as version from ${schema}.migrations`);
  return row?.version ?? 0;
}
