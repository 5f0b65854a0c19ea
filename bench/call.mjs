// A call over HTTP on PostgreSQL, in real time, beside a voice session with the same scripted providers.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { serve } from "@hono/node-server";
import { createCall } from "floorkeeper/call";
import { connect } from "floorkeeper/dm";
import { createAuthority } from "floorkeeper/server";
import { createScriptedVoice } from "floorkeeper/testing";
import { createVoiceSession } from "floorkeeper/voice";
import pg from "pg";
import { startPostgres } from "../scripts/services/postgres.mjs";
import { percentile, report } from "./measure.mjs";

const ROUNDS = 9;
const ROUND_TRIP_MS = 60;
const SPEAK_MS = 3000;
const TIMING = { userWordMs: 20, finalMs: 350, firstTextMs: 400, modelWordMs: 20, synthesisMs: 150, spokenWordMs: 300 };
const WORDS = "It left on Monday. ".repeat(10).match(/\s*\S+/g) ?? [];

async function* write() {
  await sleep(TIMING.firstTextMs);
  for (const word of WORDS) {
    yield word;
    await sleep(TIMING.modelWordMs);
  }
}

const postgres = await startPostgres();
const database = new pg.Pool({ connectionString: postgres.url }).on("error", () => {});
const authority = await createAuthority({
  database,
  model: { draft: write },
  moderation: "none",
  options: { consent: "implied" },
});
const handler = authority.handler({
  authenticate: ({ headers, url }) =>
    headers.has("x-agent")
      ? { role: "agent", agentId: "agent-1" }
      : { role: "user", conversationId: new URL(url).searchParams.get("conversationId") ?? "" },
});
const server = serve({ fetch: (request) => handler(request), hostname: "127.0.0.1", port: 0 });
await once(server, "listening");
const url = `http://127.0.0.1:${Object(server.address()).port}/dm`;
let conversations = 0;

/** @param {{ subscribe(listener: () => void): unknown }} source @param {() => unknown} holds @returns {Promise<number>} */
const when = (source, holds) => new Promise((resolve) => source.subscribe(() => holds() && resolve(performance.now())));

/** Scripted ports, and the function that asks a question and times its first audio. @param {"early" | "batch"} recognizer */
function createCaller(recognizer) {
  const script = createScriptedVoice({ recognizer, timing: TIMING });
  const { promise, resolve } = deferred();
  /** @type {import("floorkeeper/voice").SpeechPort} */
  const speech = {
    ...script.ports.speech,
    play(playback) {
      resolve(performance.now());
      return script.ports.speech.play(playback);
    },
  };
  async function ask() {
    const endsAt = performance.now() + 3 * TIMING.userWordMs;
    script.speak("Where is it?");
    return (await promise) - endsAt;
  }
  return { ports: { recognition: script.ports.recognition, speech }, ask };
}

function deferred() {
  let resolve = (/** @type {number} */ _at) => {};
  /** @type {Promise<number>} */
  const promise = new Promise((given) => {
    resolve = given;
  });
  return { promise, resolve };
}

/** @param {"early" | "batch"} recognizer */
async function inSession(recognizer) {
  const { ports, ask } = createCaller(recognizer);
  const session = createVoiceSession({ ...ports, model: { complete: write } });
  session.start();
  const firstAudio = await ask();
  session.close();
  return firstAudio;
}

/** Hears the start of a reply, and has an agent take over. @param {"early" | "batch"} recognizer @param {"up" | "down"} link */
async function inCall(recognizer, link) {
  const conversationId = `c${conversations++}`;
  let isDown = false;
  async function cross() {
    await sleep(ROUND_TRIP_MS / 2);
    if (isDown) throw new TypeError("The link is down");
  }
  /** @param {string} to @param {RequestInit} init */
  async function overLink(to, init) {
    await cross();
    const response = await fetch(to, init);
    await cross();
    return response;
  }
  const chat = connect({ url, conversationId, fetch: overLink });
  const { ports, ask } = createCaller(recognizer);
  const call = createCall({ chat, ...ports });
  call.start();
  await when(chat, () => chat.getView().connection === "live");
  await sleep(300);
  const agent = connect({ url, conversationId, headers: { "x-agent": "1" } });
  const firstAudio = await ask();

  await sleep(1000 + ((conversations * 170) % 1000));
  isDown = link === "down";
  const joined = when(agent, () => agent.getView().mode === "human_active");
  const askedAt = performance.now();
  await agent.takeOver();
  const takeover = (await joined) - askedAt;
  for (const open of [call, chat, agent]) open.close();
  return { firstAudio, takeover };
}

const rounds = [];
for (let round = -1; round < ROUNDS; round++) {
  const [held, up] = [await inSession("early"), await inCall("early", "up")];
  const [unheld, down] = [await inSession("batch"), await inCall("batch", "down")];
  // The first round warms up.
  if (round >= 0) rounds.push({ held, up, unheld, down });
}
const median = (/** @type {number[]} */ samples) => percentile(samples, 0.5);
const [held, unheld] = [median(rounds.map((round) => round.held)), median(rounds.map((round) => round.unheld))];
const [up, down] = [rounds.map((round) => round.up), rounds.map((round) => round.down)];

report(
  `First audio after the user's last word, in ms: the median of ${ROUNDS}, with a round trip of ${ROUND_TRIP_MS} ms`,
  [
    ["A voice session, with the listener's held turn", held],
    ["  a call, later by", median(up.map(({ firstAudio }) => firstAudio)) - held, ROUND_TRIP_MS + 50],
    ["A voice session, with a recognizer that ends the turn itself", unheld],
    ["  a call, later by", median(down.map(({ firstAudio }) => firstAudio)) - unheld, ROUND_TRIP_MS + 50],
  ],
);
report("From takeOver() in mid-reply until the agent sees that they have joined, in ms", [
  ["On a good link, the median", median(up.map(({ takeover }) => takeover)), ROUND_TRIP_MS + 100],
  ["  the longest", Math.max(...up.map(({ takeover }) => takeover))],
  ["With the caller's link down, the longest", Math.max(...down.map(({ takeover }) => takeover)), SPEAK_MS + 500],
]);

server.close();
await authority.close();
await database.end();
await postgres.stop();
