// Runs statements: in which order, and again if the database asks for that.
import { createSlots } from "../slots.js";
import { type Connections, type Database, pause } from "./driver.js";

/** A statement waits for its turn as long as others succeed, and gives up when none has for this long. */
const STANDSTILL_MS = 30_000;
const MAX_ATTEMPTS = 20;
/** A serialization failure and a deadlock. Both undo the statement, which is a whole transaction. */
const CONFLICTS = ["40001", "40P01"];

export type Query = <Row>(text: string, ...values: unknown[]) => Promise<Row[]>;

export interface Statements {
  /** For the first read of a request. A burst of these waits here, and hardly delays the rest. */
  request: Query;
  /** For work that has begun: commits, jobs and deadlines. */
  ongoing: Query;
  /** For keeping the hold on jobs. It does not wait behind the other two. */
  heartbeat: Query;
}

export function createStatements({ work, size, heartbeat }: Connections): Statements {
  const slots = createSlots(size);
  let successes = 0;

  async function waitForSlot(isUrgent: boolean) {
    const patience = new AbortController();
    let seen = successes;
    const timer = setInterval(() => {
      if (successes === seen) patience.abort();
      seen = successes;
    }, STANDSTILL_MS);
    const release = await slots.wait(patience.signal, isUrgent);
    clearInterval(timer);
    if (!release) throw new Error(`the database has answered no statement for ${STANDSTILL_MS} ms`);
    return release;
  }

  const inTurn = (isUrgent: boolean): Database => ({
    async query(text, values) {
      const release = slots.take() ?? (await waitForSlot(isUrgent));
      try {
        const result = await work.query(text, values);
        successes++;
        return result;
      } finally {
        release();
      }
    },
  });

  return { request: retrying(inTurn(false)), ongoing: retrying(inTurn(true)), heartbeat: retrying(heartbeat) };
}

/** Above `read committed`, the loser of a race gets an error instead of no rows. */
export function retrying(database: Database, conflicts: readonly string[] = []): Query {
  return async <Row>(text: string, ...values: unknown[]) => {
    for (let attempt = 1; ; attempt++) {
      try {
        return (await database.query(text, values)).rows as Row[];
      } catch (error) {
        if (attempt === MAX_ATTEMPTS || ![...CONFLICTS, ...conflicts].includes(Object(error).code)) throw error;
        await pause(Math.random() * attempt ** 2);
      }
    }
  };
}
