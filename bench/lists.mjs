// What a desk reads, in a small database and in one a hundred times as large, with the same number waiting.
import { connectInbox } from "floorkeeper/dm";
import { createAuthority } from "floorkeeper/server";
import pg from "pg";
import { startPostgres } from "../scripts/services/postgres.mjs";
import { percentile, report } from "./measure.mjs";

const [SMALL, LARGE, WAITING, OWNED, SAMPLES] = [2000, 200_000, 100, 20, 100];

const postgres = await startPostgres({ durable: true });
const pool = new pg.Pool({ connectionString: postgres.url }).on("error", () => {});

/** @param {number} count */
async function openDesk(count) {
  const schema = `desk_${count}`;
  const authority = await createAuthority({ database: pool, schema, route: () => "billing" });
  let written = 0;
  /** @param {string} id */
  async function write(id) {
    const messageId = `m${written++}`;
    await authority.dispatch(id, { type: "USER_MESSAGE", messageId, text: "Where is my parcel?" });
  }
  for (const id of ["past", ...Array.from({ length: WAITING + OWNED }, (_, index) => `open-${index}`)]) {
    await write(id);
    await authority.dispatch(id, { type: "REQUEST_HUMAN" });
  }
  for (let index = 0; index < OWNED; index++) {
    await authority.dispatch(`open-${index}`, { type: "HUMAN_CLAIMED", agentId: "ana" });
  }
  await authority.dispatch("past", { type: "END" });
  // The rest are copies of the one that has ended, a minute apart.
  await pool.query(`
    insert into ${schema}.conversations (id, version, head, mode, queue, created_at, updated_at, changed_by)
      select 'past-' || n, version, replace(head::text, '"past"', '"past-' || n || '"')::json, mode, queue,
        created_at - n * 6e4, updated_at - n * 6e4, 0
      from ${schema}.conversations, generate_series(1, ${count - WAITING - OWNED - 1}) n where id = 'past';
    insert into ${schema}.messages
      select c.instance, m.id, position, m.version, author, message from ${schema}.conversations c, ${schema}.messages m
      where c.id like 'past-%' and m.instance = 1 and author = 'user';
    analyze`);

  const handler = authority.handler({ authenticate: () => ({ role: "agent", agentId: "ana" }) });
  const inbox = connectInbox({ url: "http://desk.test", fetch: (url, init) => handler(new Request(url, init)) });
  const halfway = Date.now() - (count / 2) * 6e4;
  const last = `open-${WAITING + OWNED - 1}`;

  /** @param {import("floorkeeper/server").ListQuery} query @param {number} rows */
  const page = (query, rows) => async () => {
    const { conversations } = await authority.list(query);
    if (conversations.length !== rows) throw new Error(`a page has ${conversations.length} rows`);
  };

  const tasks = {
    "A page of every conversation": page({}, 100),
    "A page of those that wait": page({ mode: "handoff_pending" }, WAITING),
    "A page of one agent's": page({ owner: "ana" }, OWNED),
    "A page of one queue, from the middle of its past": page({ queue: "billing", updatedBefore: halfway }, 100),
    async "A message, until the inbox shows it"() {
      const shown = new Promise((resolve) => {
        const messageId = `m${written}`;
        const stop = inbox.subscribe(() => {
          if (inbox.getView().mine[0]?.lastMessage?.messageId === messageId) resolve(stop());
        });
      });
      await Promise.all([write("open-0"), shown]);
    },
    async "The last queue position, with its conversation"() {
      if ((await authority.view(last))?.queuePosition !== WAITING) throw new Error("the position is wrong");
    },
  };
  return { tasks, close: () => Promise.all([inbox.close(), authority.close()]) };
}

const desks = [await openDesk(SMALL), await openDesk(LARGE)];
/** @type {Parameters<typeof report>[1]} */
const figures = [];
for (const name of /** @type {(keyof (typeof desks)[0]["tasks"])[]} */ (Object.keys(desks[0]?.tasks ?? {}))) {
  /** @type {number[][]} */
  const samples = [[], []];
  for (let round = 0; round < SAMPLES; round++) {
    for (const [index, { tasks }] of desks.entries()) {
      const start = performance.now();
      await tasks[name]();
      samples[index]?.push(performance.now() - start);
    }
  }
  const [small = 0, large = 0] = samples.map((times) => percentile(times, 0.5));
  figures.push([`${name}, at 2,000, ms`, small], ["  at 200,000, ms", large], ["  their ratio", large / small, 1.5]);
}
report(
  `PostgreSQL, ${WAITING} waiting and ${OWNED} owned. The median of ${SAMPLES}, at the two sizes in turn.`,
  figures,
);

await Promise.all(desks.map(({ close }) => close()));
await pool.end();
await postgres.stop();
