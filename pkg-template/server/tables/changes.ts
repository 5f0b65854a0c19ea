// What other processes have changed. LISTEN needs a session, which PgBouncer's transaction mode does not give, so each
// row names the transaction that last wrote it, and a process asks for those that its last look could not see.
import type { Statements } from "../database/statements.js";
import { type ConversationKey, unescaped } from "./rows.js";

export interface Change extends ConversationKey {
  version: number;
  owner: string | null | undefined;
  /** The queue in which it waits, which is empty for none. Absent unless it waits. */
  waitsIn: string | null | undefined;
}

/** What one look could see. */
export interface Horizon {
  /** The first transaction that had not begun, or not ended, with all that follow it. */
  next: string;
  /** The earlier transactions that had not ended. */
  running: string[];
  /** The database's time, in seconds. */
  at: number;
  /** Changes with a restart, a failover or a restored table, after which any row may be an older one. */
  era: string;
}

export interface Look extends Horizon {
  changes: Change[];
  /** The instances that were deleted. */
  deleted: string[];
}

export function createChangeQueries({ ongoing }: Statements, schema: string) {
  const change = `${unescaped("id")} as "conversationId", instance::text, version, ${unescaped("owner")} as owner,
    case when waiting_since is not null then ${unescaped("queue")} end as "waitsIn"`;

  // The upper bound leaves out rows that were restored from another server, whose numbers mean nothing here.
  const unseen = (columns: string, table: string) =>
    `select ${columns} from ${schema}.${table}
    where changed_by >= $1::bigint and changed_by < txid_snapshot_xmax(txid_current_snapshot())
    union all select ${columns} from ${schema}.${table} where changed_by = any($2::bigint[])`;

  return {
    async since(last: Horizon | undefined): Promise<Look> {
      const [look] = await ongoing<Look>(
        `select txid_snapshot_xmax(txid_current_snapshot())::text as next,
          array(select txid_snapshot_xip(txid_current_snapshot())::text) as running,
          extract(epoch from now())::float8 as at,
          extract(epoch from pg_postmaster_start_time()) || ' ' || pg_relation_filenode('${schema}.conversations') as era,
          array(${unseen("instance::text", "deletions")}) as deleted,
          (select coalesce(json_agg(changed), '[]') from (${unseen(change, "conversations")}) changed) as changes`,
        last?.next ?? null,
        last?.running ?? [],
      );
      return look as Look;
    },
  };
}
