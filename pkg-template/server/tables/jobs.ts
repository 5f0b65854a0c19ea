// Which process holds a job, and whether its send or its tool has begun.
import type { Job } from "../../dm/effects/job.js";
import type { Statements } from "../database/statements.js";
import { type ConversationKey, type StoredHead, unescaped } from "./rows.js";

export interface JobKey {
  instance: string;
  version: number;
}

export interface StoredJob extends JobKey, ConversationKey {
  job: Job;
}

/** A job that no live process holds. */
export interface FreeJob extends StoredJob {
  head: StoredHead;
  /** How many of its holders have gone silent, the last one included. */
  crashes: number;
  /** How often it has failed and been put back. */
  retries: number;
}

export const nameOf = ({ instance, version }: JobKey) => `${instance} ${version}`;

const columns = (keys: readonly JobKey[]) => [keys.map(({ instance }) => instance), keys.map(({ version }) => version)];
const NAMED = "(j.instance, j.version) in (select * from unnest($1::bigint[], $2::integer[]))";
/** A free job that still names a holder was left by a crash. */
const CRASHES = "j.crashes + (j.holder is not null)::integer";

export function createJobQueries(
  { ongoing, heartbeat }: Statements,
  schema: string,
  holder: string,
  heldUntil: () => number,
) {
  return {
    /** Free jobs whose turn it is, of one instance or of all. `skipped` has instances, and names of jobs. */
    free(now: number, instance: string | undefined, skipped: readonly string[], limit: number): Promise<FreeJob[]> {
      return ongoing(
        `select ${unescaped("c.id")} as "conversationId", j.instance::text, j.version, job, head, retries,
          ${CRASHES} as crashes
        from ${schema}.jobs j join ${schema}.conversations c using (instance)
        where holder_until <= $1 and ($2::bigint is null or j.instance = $2)
          and not array[j.instance::text, j.instance || ' ' || j.version] && $3::text[]
          and not exists (select from ${schema}.jobs where instance = j.instance and place < j.place)
        order by ${CRASHES}, holder_until limit $4`,
        now,
        instance ?? null,
        skipped,
        limit,
      );
    },

    /** Takes those that are still free, and gives their names. */
    async take(keys: readonly JobKey[], now: number): Promise<Set<string>> {
      const taken = await ongoing<JobKey>(
        `with free as materialized (
          select instance, version from ${schema}.jobs j where ${NAMED} and holder_until <= $3 for update skip locked
        )
        update ${schema}.jobs j set holder = $4, holder_until = $5, crashes = ${CRASHES}
        from free where (j.instance, j.version) = (free.instance, free.version)
        returning j.instance::text, j.version`,
        ...columns(keys),
        now,
        holder,
        heldUntil(),
      );
      return new Set(taken.map(nameOf));
    },

    /**
     * Renews the hold on jobs, and gives those that this process still has. Each comes with its conversation if that
     * has changed since the version `seen`. It never waits for a lock, so it cannot deadlock.
     */
    hold(
      keys: readonly (JobKey & { seen: number })[],
    ): Promise<(JobKey & { seen: number; head: StoredHead | null })[]> {
      return heartbeat(
        `with unlocked as materialized (
          select instance, version from ${schema}.jobs j where ${NAMED} and holder = $4 for update skip locked
        ), held as (
          update ${schema}.jobs j set holder_until = $5 from unlocked
          where (j.instance, j.version) = (unlocked.instance, unlocked.version)
        )
        select instance::text, j.version, c.version as seen, case when c.version <> given.seen then head end as head
        from unnest($1::bigint[], $2::integer[], $3::integer[]) as given (instance, version, seen)
        join ${schema}.jobs j using (instance, version) join ${schema}.conversations c using (instance)
        where holder = $4`,
        ...columns(keys),
        keys.map(({ seen }) => seen),
        holder,
        heldUntil(),
      );
    },

    /** Marks a send or a tool as begun, if this process still holds it. Gives nothing if it does not. */
    async markBegun({ instance, version }: JobKey): Promise<{ wasBegun: boolean; head: StoredHead } | undefined> {
      const [marked] = await ongoing<{ wasBegun: boolean; head: StoredHead }>(
        `with own as materialized (
          select begun from ${schema}.jobs where instance = $1 and version = $2 and holder = $3 for update
        )
        update ${schema}.jobs j set begun = true, holder_until = $4 from own, ${schema}.conversations c
        where j.instance = $1 and j.version = $2 and c.instance = $1 returning own.begun as "wasBegun", head`,
        instance,
        version,
        holder,
        heldUntil(),
      );
      return marked;
    },

    /** Lets go of a job that has failed, so that any process tries it again at `retryAt`. */
    async postpone({ instance, version }: JobKey, retryAt: number): Promise<void> {
      await ongoing(
        `update ${schema}.jobs set holder = null, holder_until = $4, retries = retries + 1
        where instance = $1 and version = $2 and holder = $3`,
        instance,
        version,
        holder,
        retryAt,
      );
    },

    ofInstance: (instance: string) =>
      ongoing<Pick<StoredJob, "version" | "job">>(
        `select version, job from ${schema}.jobs where instance = $1`,
        instance,
      ),

    async finish({ instance, version }: JobKey): Promise<void> {
      const sql = `delete from ${schema}.jobs where instance = $1 and version = $2 and holder = $3`;
      await ongoing(sql, instance, version, holder);
    },

    /** Lets go of all that this process holds, for another to take at once. */
    async release(): Promise<void> {
      await heartbeat(`update ${schema}.jobs set holder = null, holder_until = 0 where holder = $1`, holder);
    },
  };
}
