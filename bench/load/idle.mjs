import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "floorkeeper/dm";
import { startPgBouncer } from "../../scripts/services/pgbouncer.mjs";
import { report } from "../measure.mjs";
import { scaled } from "./support.mjs";

const [FEW, MANY] = [30, scaled(3000)];
/** Longer than a poll is held, so that every client asks again. */
const WINDOW_MS = 27_000;
/** PostgreSQL may hold back the counts of a connection that has gone idle for 10 seconds. */
const SETTLE_MS = 11_000;

/** @type {import("./cluster.mjs").Setup} */
export const setup = { through: startPgBouncer };

/** @param {import("./cluster.mjs").Cluster} cluster */
export async function run({ live, pool }) {
  const servers = [...live];
  const ids = Array.from({ length: MANY }, (_, index) => `idle-${index}`);
  await servers[0]?.work("optIn", ids);
  await pool.query("vacuum analyze");

  async function totals() {
    const { rows } = await pool.query(
      `select sum(seq_tup_read + idx_tup_fetch)::float8 as rows, sum(seq_scan + idx_scan)::float8 as scans
      from pg_stat_user_tables where schemaname = 'floorkeeper'`,
    );
    return /** @type {{ rows: number, scans: number }} */ (rows[0]);
  }

  /** @type {import("floorkeeper/dm").RemoteConversation[]} */
  const clients = [];

  /** @param {number} count */
  async function perSecondWith(count) {
    while (clients.length < count) {
      const joined = ids
        .slice(clients.length, Math.min(count, clients.length + 100))
        .map((conversationId, index) => connect({ url: servers[index % servers.length]?.url ?? "", conversationId }));
      clients.push(...joined);
      while (joined.some((client) => client.getView().connection !== "live")) await sleep(20);
    }
    await sleep(SETTLE_MS);
    const before = await totals();
    const after = await sleep(WINDOW_MS).then(totals);
    const seconds = WINDOW_MS / 1000;
    return { rows: (after.rows - before.rows) / seconds, scans: (after.scans - before.scans) / seconds };
  }

  const few = await perSecondWith(FEW);
  const many = await perSecondWith(MANY);
  const dropped = clients.filter((client) => client.getView().connection !== "live").length;
  for (const client of clients) client.close();
  report(
    `Clients follow one conversation each over HTTP, half through each process, behind PgBouncer in transaction mode. ` +
      `PostgreSQL's own counts over ${WINDOW_MS / 1000} s, which vary by up to a tenth with the moment that it takes them.`,
    [
      [`Rows read a second with ${FEW} idle clients`, few.rows],
      [`Rows read a second with ${MANY}`, many.rows],
      ["  more than with the few", many.rows - few.rows, 1],
      [`Table and index scans a second with ${FEW}`, few.scans],
      [`Table and index scans a second with ${MANY}`, many.scans],
      ["Clients that lost their connection", dropped, 0],
    ],
  );
}
