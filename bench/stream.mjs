// Streamed replies over HTTP on PostgreSQL, beside the AI SDK's own `streamText` route with the same scripted model.
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "floorkeeper/dm";
import { scaled } from "./load/support.mjs";
import { percentile, report } from "./measure.mjs";
import { startMachine } from "./stream/machine.mjs";
import { FIRST_WORD_MS, machineMs, REVIEW_MS, WORD_MS, wordsOf } from "./stream/script.mjs";

const ROUNDS = scaled(30);
const [SHORT, LONG, CROWD_WORDS] = [100, 1000, 400];
const CROWDS = [25, 50, 100, 200, 400, 800].map(scaled);
/** A crowd is served well if nine in ten replies end within this time of the model's last word. */
const TOLERATED_LAG_MS = 1000;

/** @typedef {"plain" | "moderated"} Route */

const machine = await startMachine();
await machine.pool.query("create extension pg_walinspect");
let conversations = 0;

/** Gives a connected client, and the function that asks it for a reply of some words. @param {Route} route */
async function join(route) {
  const conversationId = `c${conversations++}`;
  let bytes = 0;
  /** @param {string} url @param {RequestInit} init */
  async function counted(url, init) {
    const response = await fetch(url, init);
    const body = await response.text();
    bytes += url.length + String(init.body ?? "").length + [...response.headers].join().length + body.length;
    return new Response(body, response);
  }
  const client = connect({ url: `${machine.url}/${route}`, conversationId, fetch: counted });
  /** @param {(reply: import("floorkeeper/dm").Message | undefined) => unknown} holds @returns {Promise<number>} */
  const when = (holds) =>
    new Promise((resolve) => {
      const stop = client.subscribe(() => {
        if (!holds(client.getView().messages.find(({ author }) => author === "ai"))) return;
        stop();
        resolve(machineMs());
      });
    });
  await when(() => client.getView().connection === "live");

  return async (/** @type {number} */ words) => {
    const times = Promise.all([when((reply) => reply?.text), when((reply) => reply && !reply.delivery)]);
    const [askedAt, bytesBefore] = [machineMs(), bytes];
    await client.send(String(words));
    const [firstAt, endedAt] = await times;
    const text = client.getView().messages.at(-1)?.text.trim();
    client.close();
    if (text !== wordsOf(words).join("").trim()) throw new Error("a reply did not arrive whole");
    return { askedAt, firstAt, endedAt, bytes: bytes - bytesBefore };
  };
}

/** @param {number} words */
async function askPeer(words) {
  const askedAt = machineMs();
  const { body } = await fetch(`${machine.url}/peer`, { method: "POST", body: String(words) });
  let firstAt;
  for await (const chunk of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    if (chunk.includes("text-delta")) firstAt ??= machineMs();
  }
  return { askedAt, firstAt: firstAt ?? Number.NaN, endedAt: machineMs() };
}

async function firstText() {
  /** @type {[number[], number[], number[]]} */
  const [peer, plain, moderated] = [[], [], []];
  // The three take turns, and the first rounds warm up.
  for (let round = -5; round < ROUNDS; round++) {
    const [theirs, ours, reviewed] = [
      await askPeer(5),
      await (await join("plain"))(5),
      await (await join("moderated"))(20),
    ];
    const approvedAt = await machine.work("firstApproval");
    if (round < 0) continue;
    peer.push(theirs.firstAt - theirs.askedAt);
    plain.push(ours.firstAt - ours.askedAt);
    moderated.push(reviewed.firstAt - approvedAt);
  }
  report(
    `From a question to the first text at the client. The model's first word takes ${FIRST_WORD_MS} ms. Medians of ${ROUNDS}.`,
    [
      ["The AI SDK's streamText route, ms", percentile(peer, 0.5)],
      ["floorkeeper with no moderation, ms", percentile(plain, 0.5)],
      ["  later by, ms", percentile(plain, 0.5) - percentile(peer, 0.5), 50],
      ["With moderation: after the first sentence's approval, ms", percentile(moderated, 0.5), 50],
    ],
  );
}

/** @param {Route} route @param {number} words */
async function costOf(route, words) {
  const ask = await join(route);
  const position = async () => (await machine.pool.query("select pg_current_wal_flush_lsn() as at")).rows[0].at;
  const [before, start] = [await machine.work("usage", true), await position()];
  const { bytes } = await ask(words);
  const after = await machine.work("usage", false);
  // Whole pages are logged at their first change after a checkpoint, whatever the reply's length, so they are left out.
  const logged = "select sum(record_size)::float8 as bytes from pg_get_wal_stats($1, $2)";
  const { rows } = await machine.pool.query(logged, [start, await position()]);
  return {
    "Bytes between client and server": bytes,
    Statements: after.statements - before.statements,
    "Bytes between server and database": after.bytes - before.bytes,
    "Bytes of records in PostgreSQL's write-ahead log": Number(rows[0].bytes),
  };
}

/** @param {Route} route @param {string} title */
async function length(route, title) {
  const [short, long] = [await costOf(route, SHORT), await costOf(route, LONG)];
  const names = /** @type {(keyof typeof short)[]} */ (Object.keys(short));
  report(
    `A reply of ${SHORT} words and one of ${LONG}, at ${1000 / WORD_MS} words a second, ${title}.`,
    names.flatMap((name) => [
      /** @type {[string, number]} */ ([`${name}, for the short one`, short[name]]),
      /** @type {[string, number, number]} */ (["  times as many for the long one", long[name] / short[name], 12]),
    ]),
  );
}

/** @param {string} title @param {() => Promise<(words: number) => ReturnType<typeof askPeer>>} prepare */
async function crowds(title, prepare) {
  const modelMs = FIRST_WORD_MS + (CROWD_WORDS - 1) * WORD_MS;
  console.log(
    `${title}: replies of ${modelMs / 1000} s that begin within 2 s, until a tenth end over ${TOLERATED_LAG_MS} ms late.`,
  );
  for (const size of CROWDS) {
    const askers = await Promise.all(Array.from({ length: size }, prepare));
    const { result, cpu } = await machine.withCpu(() =>
      Promise.all(askers.map((ask, index) => sleep((2000 * index) / size).then(() => ask(CROWD_WORDS)))),
    );
    const lag = percentile(
      result.map(({ askedAt, endedAt }) => endedAt - askedAt - modelMs),
      0.9,
    );
    report(`${size} at once`, [["The end's delay at the 90th percentile, ms", lag], ...cpu]);
    if (lag > TOLERATED_LAG_MS) break;
  }
}

try {
  await firstText();
  await length("plain", "with no moderation");
  await length("moderated", `with a moderator that takes ${REVIEW_MS} ms`);
  await crowds("floorkeeper with no moderation", () => join("plain"));
  await crowds("The AI SDK's route, which stores nothing", async () => askPeer);
} finally {
  await machine.stop();
}
