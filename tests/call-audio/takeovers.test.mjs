// Takeovers in Chromium, judged by a tap on the page's output. The listener, Whisper, Piper and PostgreSQL are real.
// The model is scripted, and the microphone is a file.
import assert from "node:assert/strict";
import { once } from "node:events";
import { after, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { serve } from "@hono/node-server";
import { build } from "esbuild";
import { connect } from "floorkeeper/dm";
import { createAuthority } from "floorkeeper/server";
import { Hono } from "hono";
import pg from "pg";
import { encodeWav } from "../../pkg/esm/adapters/shared/wav.js";
import { startPostgres } from "../../scripts/services/postgres.mjs";
import { startSpeechServer } from "../../scripts/services/speech.mjs";
import { countPlayedWords, wordsOf } from "../real-audio/judge.mjs";
import { launchWithMicrophone } from "../real-audio/microphone.mjs";
import { THE_END, until } from "../real-audio/stage.mjs";
import { installTap, readTap } from "../real-audio/tap.mjs";

const TAKEOVERS = Number(process.env.CALL_TAKEOVERS ?? 20);
const REPLY =
  "Your parcel left the depot on Monday morning. The driver could not find the side entrance to your building. " +
  "It will come again between nine and twelve tomorrow. You can also collect it from the post office near the station. " +
  "Please bring a document with your name and your address.";
/** The mean square of a block that nobody could hear. */
const SILENCE = 1e-7;

const [speech, postgres] = await Promise.all([startSpeechServer(), startPostgres()]);
const database = new pg.Pool({ connectionString: postgres.url }).on("error", () => {});
const authority = await createAuthority({
  database,
  model: { draft: async () => ({ text: REPLY }) },
  moderation: { review: async () => ({ decision: "approved" }) },
  options: { consent: "implied" },
});
const handler = authority.handler({
  authenticate: ({ headers, url }) =>
    headers.has("x-agent")
      ? { role: "agent", agentId: "agent-1" }
      : { role: "user", conversationId: new URL(url).searchParams.get("conversationId") },
});
const entry = fileURLToPath(new URL("page.mjs", import.meta.url));
const { outputFiles } = await build({ entryPoints: [entry], bundle: true, write: false });

/** The conversations whose caller gets no request and no answer through. Their voice still works. */
const cutOff = new Set();
/** Each piece of the reply is synthesized once. Only the judge gets its word times. */
const clips = new Map();
const app = new Hono()
  .get("/", (c) => c.html('<link rel="icon" href="data:,"><button>Call</button><script src="/page.js"></script>'))
  .get("/page.js", (c) => c.body(outputFiles[0].text, 200, { "content-type": "text/javascript; charset=utf-8" }))
  .all("/dm/*", async (c) => {
    const isCutOff = () => !c.req.header("x-agent") && cutOff.has(c.req.query("conversationId"));
    const response = isCutOff() ? undefined : await handler(c.req.raw);
    return response && !isCutOff() ? response : c.text("The link is cut", 502);
  })
  .post("/api/audio/speech", async (c) => {
    const { input } = await c.req.json();
    if (!clips.has(input)) clips.set(input, speech.speak(input));
    const { samples, sampleRate } = await clips.get(input);
    return c.body(encodeWav(samples, sampleRate), 200, { "content-type": "audio/wav" });
  })
  .post("/api/audio/transcriptions", async (c) => {
    const request = {
      method: "POST",
      headers: { authorization: `Bearer ${speech.apiKey}` },
      body: await c.req.formData(),
    };
    return c.json(await (await fetch(`${speech.baseUrl}/audio/transcriptions`, request)).json());
  });
const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
await once(server, "listening");
const origin = `http://127.0.0.1:${server.address().port}`;
const { browser, record } = await launchWithMicrophone(speech);
await record([2, "Where is my parcel?", THE_END]);

after(async () => {
  await browser.close();
  server.close().closeAllConnections();
  await authority.close();
  await database.end();
  await Promise.all([postgres.stop(), speech.stop()]);
});

function clipsInOrder() {
  const texts = [...clips.keys()].sort((a, b) => REPLY.indexOf(a) - REPLY.indexOf(b));
  return Promise.all(texts.map((text) => clips.get(text)));
}

/** An agent who notes when they first saw the notice, and how many of the reply's words they saw when. */
function joinAsAgent(t, conversationId) {
  const client = connect({ url: `${origin}/dm`, conversationId, headers: { "x-agent": "1" } });
  t.after(client.close);
  const agent = { client, sightings: [], reply: () => client.getView().messages.find(({ author }) => author === "ai") };
  client.subscribe(() => {
    const words = wordsOf(agent.reply()?.text).length;
    if (words > (agent.sightings.at(-1)?.words ?? 0)) agent.sightings.push({ at: Date.now(), words });
    if (client.getView().messages.some(({ code }) => code === "person_joined")) agent.noticeAt ??= Date.now();
  });
  return agent;
}

async function takeOver(t, index, trouble) {
  const conversationId = `call-${index}`;
  const context = await browser.newContext({ permissions: ["microphone"] });
  t.after(() => context.close());
  const page = await context.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  await page.addInitScript(installTap);
  await page.goto(`${origin}/#${conversationId}`);
  await page.getByRole("button").click();
  await until(() => authority.view(conversationId), "the conversation");
  const agent = joinAsAgent(t, conversationId);

  await until(() => agent.sightings.length > 0, "the reply's first words");
  await sleep((index * 370) % 2000);
  if (trouble === "link cut") cutOff.add(conversationId);
  const block = () => {
    for (const end = Date.now() + 5000; Date.now() < end; );
  };
  const blocked = trouble === "page blocked" && page.evaluate(block);
  await sleep(100);
  const askedAt = Date.now();
  await agent.client.takeOver();
  await until(() => agent.noticeAt, "the notice");
  await Promise.all([blocked, sleep(1000)]);
  cutOff.delete(conversationId);
  await page.evaluate(() => chat.reconnect());
  await until(() => agent.reply().cut, "the final report");
  await sleep(500);

  const tap = await readTap(page);
  const lastSoundAt = tap.times[tap.output.findLastIndex((level) => level > SILENCE)];
  assert.ok(tap.times.at(-1) > agent.noticeAt + 1000, "the tap stopped early");
  assert.ok(lastSoundAt < agent.noticeAt, `the AI was audible ${lastSoundAt - agent.noticeAt} ms after the notice`);

  const replyClips = await clipsInOrder();
  const playedBy = (at) => {
    const output = tap.output.filter((_, block) => tap.times[block] <= at);
    return countPlayedWords({ ...tap, output, requestedAt: [0] }, 0, replyClips);
  };
  const [played, shown] = [playedBy(Infinity), wordsOf(agent.reply().text).length];
  assert.ok(played > 0 && Math.abs(shown - played) <= 1, `the agent has ${shown} words, and ${played} were played`);
  for (const { at, words } of agent.sightings)
    assert.ok(words <= playedBy(at) + 1, `the agent ran ahead, at word ${words}`);
  assert.deepEqual([await page.evaluate(() => call.getView().status.code), errors], ["idle", []]);
  const margin = agent.noticeAt - lastSoundAt;
  t.diagnostic(
    `joined in ${agent.noticeAt - askedAt} ms, ${margin} ms after the last sound; ${shown} words shown, ${played} played`,
  );
}

// Most of a takeover is spent waiting, so two run at once.
describe("a takeover in mid-reply", { concurrency: 2 }, () => {
  for (let index = 0; index < TAKEOVERS; index++) {
    const trouble = index === 2 ? "page blocked" : index % 2 ? "link cut" : "good link";
    test(`${index + 1}, ${trouble}`, (t) => takeOver(t, index, trouble));
  }
});
