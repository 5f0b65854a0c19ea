// Puts the parts of one process together, keeps them running, and ends them.
import { systemClock } from "../core/clock.js";
import { requireCount, requireOption } from "../core/config.js";
import { newId } from "../core/data.js";
import { sleep } from "../core/wait.js";
import { initialState } from "../dm/pure.js";
import { readSettings } from "../dm/settings.js";
import type { AuthorityConfig } from "./api.js";
import { databaseClock, hasOffset, measureOffset } from "./database/clock.js";
import { atMost } from "./database/driver.js";
import { openDatabase, requireFreshReads, requireWritableText } from "./database/open.js";
import { createStatements } from "./database/statements.js";
import { createFeed } from "./feed.js";
import { createLists } from "./lists.js";
import { createReader } from "./reader.js";
import { createSlots } from "./slots.js";
import { createTables } from "./tables/all.js";
import { migrate } from "./tables/schema.js";
import { createRowChecks } from "./unreadable.js";
import { createWatch } from "./watch.js";
import { createWorker } from "./worker.js";
import { createWriter } from "./writer.js";

/** These two and the pool's own second to disconnect stay within the 10 seconds that Docker gives a process to stop. */
const [FINISH_MS, RELEASE_MS] = [6000, 2000];
const REMEASURE_MS = 60_000;

type Setup = ReturnType<typeof readConfig>;

/** Checks a config, and fills in its defaults. */
function readConfig(config: AuthorityConfig) {
  const given = readSettings(config, ["database", "schema", "pollMs", "takeoverMs", "concurrency", "slotMs"]);
  const localClock = config.clock ?? systemClock;
  const { database = ".floorkeeper", schema = "floorkeeper" } = config;
  const { pollMs = 250, takeoverMs = 5000, concurrency = 256, slotMs = 120_000 } = config;
  requireOption(/^[a-z_][a-z0-9_]{0,62}$/.test(schema), "schema", "must be lower-case letters, digits and underscores");
  const limits = { pollMs, takeoverMs, concurrency, slotMs };
  for (const [field, value] of Object.entries(limits)) requireCount(value, field);
  const chosen = initialState("any", given.options).options;
  return {
    ...limits,
    database,
    schema: `"${schema}"`,
    // With no chat service a reply commits here, behind the same compare-and-set as its approval: that is the fence.
    options: { ...chosen, fenced: chosen.fenced || given.chat === undefined },
    localClock,
    settings: { ...given, clock: databaseClock(localClock) },
  };
}

/** Opens the database, checks it, migrates it and reads its clock. */
async function prepareDatabase(setup: Setup, reportFailure: (error: unknown) => void) {
  const { schema, localClock } = setup;
  const connections = await openDatabase(setup.database, setup.takeoverMs, reportFailure);
  const statements = createStatements(connections);
  try {
    await requireWritableText(statements.ongoing);
    await migrate(statements.ongoing, connections.migration, schema);
    await requireFreshReads(statements.ongoing, schema);
    // An injected clock is measured once, and from then on it drives the time.
    if (localClock === systemClock || !hasOffset(localClock)) await measureOffset(localClock, statements.ongoing);
    return { connections, statements };
  } catch (error) {
    await connections.close();
    throw error;
  }
}

export async function startHost(config: AuthorityConfig) {
  const setup = readConfig(config);
  const { settings, options, schema, localClock, pollMs, takeoverMs, slotMs } = setup;
  const { clock } = settings;
  const reportFailure = (error: unknown) => settings.report(error, { source: "storage" });
  const { connections, statements } = await prepareDatabase(setup, reportFailure);

  const tables = createTables(statements, schema, newId(), () => clock.now() + takeoverMs);
  const checks = createRowChecks(settings);
  const reader = createReader(tables, checks, options);
  const lists = createLists(tables, checks);
  const watch = createWatch(tables, clock);
  const feed = createFeed(reader, lists, watch, clock);
  const writer = createWriter({
    ...{ tables, checks, settings, options },
    onCommit(key, changes) {
      const { version, owner, waitingSince, head } = changes;
      worker.committed(key, changes);
      watch.notice({ ...key, version, owner, waitsIn: waitingSince === null ? undefined : (head.state.queue ?? "") });
    },
  });
  const modelSlots = createSlots(setup.concurrency);
  const worker = createWorker({ tables, checks, writer, settings, modelSlots, slotMs }, takeoverMs);

  const [serving, holding] = [new AbortController(), new AbortController()];

  async function repeat(work: () => Promise<unknown>, everyMs: number, { signal }: AbortController): Promise<void> {
    while (!signal.aborted) {
      await work().catch((error) => signal.aborted || reportFailure(error));
      await sleep(clock, everyMs, signal);
    }
  }
  const heartbeat = repeat(worker.holdOn, takeoverMs / 4, holding);
  const polls = [worker.takeOver, worker.fireDeadlines, watch.look].map((work) => repeat(work, pollMs, serving));
  if (localClock === systemClock) {
    const measure = () => measureOffset(localClock, statements.ongoing);
    polls.push(sleep(clock, REMEASURE_MS, serving.signal).then(() => repeat(measure, REMEASURE_MS, serving)));
  }

  async function idle(): Promise<void> {
    await writer.idle();
    await worker.idle();
  }

  async function close(): Promise<void> {
    serving.abort();
    feed.close();
    worker.stop();
    await atMost(FINISH_MS, Promise.all(polls).then(idle));
    holding.abort();
    await atMost(RELEASE_MS, Promise.all([heartbeat, worker.release().catch(reportFailure)]));
    await connections.close();
  }

  return {
    settings,
    tables,
    checks,
    reader,
    lists,
    feed,
    writer,
    closing: serving.signal,
    close,

    async delete(conversationId: string): Promise<boolean> {
      const instance = await tables.conversations.delete(conversationId);
      if (instance === undefined) return false;
      worker.deleted(instance);
      watch.notice({ deleted: [instance] });
      return true;
    },

    async drain(): Promise<void> {
      for (let found = 1; found > 0; ) {
        await idle();
        found = serving.signal.aborted ? 0 : (await worker.takeOver()) + (await worker.fireDeadlines());
      }
      await idle();
    },
  };
}
