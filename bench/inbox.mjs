// An agent's reply in Chromium over HTTP/1.1, where a page has six connections, with one chat open and with twenty.
import { once } from "node:events";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { build } from "esbuild";
import { createAuthority } from "floorkeeper/server";
import { chromium } from "playwright-core";
import { root } from "../scripts/lib/run.mjs";
import { ensureChromium } from "../scripts/lib/tools.mjs";
import { startPostgres } from "../scripts/services/postgres.mjs";
import { QUIET_CHROMIUM } from "../tests/support/webdriver.mjs";
import { percentile, report } from "./measure.mjs";

const [ROUNDS, REPLIES, MANY] = [8, 15, 20];

/**
 * Runs in the page. Opens the chats, and gives the milliseconds until each reply to the first is acknowledged.
 * @param {{ agentId: string, chats: number, replies: number }} desk
 */
async function replyTimes({ agentId, chats, replies }) {
  /** @type {typeof import("floorkeeper/dm")} */
  const { connectInbox } = Object(globalThis).dm;
  const inbox = connectInbox({ url: "/dm", headers: { "x-agent": agentId } });
  const opened = Array.from({ length: chats }, (_, index) => inbox.open(`${agentId}-${index}`));
  /** @param {number} ms */
  const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
  while (opened.some((chat) => chat.getView().connection !== "live")) await pause(5);
  const times = [];
  for (let count = 0; count < replies; count++) {
    // Nobody types faster, and the inbox's request is held again by then.
    await pause(50);
    const start = performance.now();
    const result = await opened[0]?.reply("It left the depot this morning.");
    if (!result || result.rejected) throw new Error("the reply was rejected");
    times.push(performance.now() - start);
  }
  inbox.close();
  return times;
}

const stdin = { contents: 'export { connectInbox } from "floorkeeper/dm"', resolveDir: root };
const { outputFiles } = await build({ stdin, bundle: true, write: false, globalName: "dm" });
const postgres = await startPostgres({ durable: true });
const authority = await createAuthority({ database: postgres.url });
const handler = authority.handler({
  authenticate: (request) => ({ role: "agent", agentId: request.headers.get("x-agent") ?? "" }),
  requestsPerMinute: ROUNDS * REPLIES,
});
const server = createServer(
  getRequestListener((request) => (request.url.includes("/dm/") ? handler(request) : new Response("A desk"))),
);
await once(server.listen(0, "127.0.0.1"), "listening");
const browser = await chromium.launch({ executablePath: ensureChromium(), args: QUIET_CHROMIUM });

try {
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${Object(server.address()).port}/`);
  await page.addScriptTag({ content: outputFiles[0]?.text });
  const desks = [1, MANY].map((chats) => ({ agentId: `has${chats}`, chats, times: /** @type {number[]} */ ([]) }));
  for (const { agentId, chats } of desks) {
    for (let index = 0; index < chats; index++) {
      await authority.dispatch(`${agentId}-${index}`, { type: "USER_MESSAGE", messageId: "m1", text: "Where is it?" });
      await authority.dispatch(`${agentId}-${index}`, { type: "HUMAN_CLAIMED", agentId, takeover: true });
    }
  }
  // The two take turns, so that a busy moment costs both alike. The first round warms up.
  for (let round = 0; round < ROUNDS; round++) {
    for (const { agentId, chats, times } of desks) {
      const measured = await page.evaluate(replyTimes, { agentId, chats, replies: REPLIES });
      if (round > 0) times.push(...measured);
    }
  }
  const [one = Number.NaN, many = Number.NaN] = desks.map(({ times }) => percentile(times, 0.5));
  report(`An agent's reply through an inbox: Chromium, HTTP/1.1, PostgreSQL. Medians of ${(ROUNDS - 1) * REPLIES}.`, [
    ["With one chat open, ms", one],
    [`With ${MANY} chats open, ms`, many],
    ["Their ratio", many / one, 1.5],
  ]);
} finally {
  await browser.close();
  server.close().closeAllConnections();
  await authority.close();
  await postgres.stop();
}
