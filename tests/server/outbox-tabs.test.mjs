// Real tabs in Chromium, which share `localStorage` and six connections over HTTP/1.1.
import assert from "node:assert/strict";
import { getRequestListener } from "@hono/node-server";
import { build } from "esbuild";
import { root } from "../../scripts/lib/run.mjs";
import { launchChromium } from "../support/browser.mjs";
import { listen } from "./network.mjs";
import { authenticate, lines, onPostgres, until } from "./rig.mjs";

const PAGE = `import { connect } from "floorkeeper/dm";
  const conversationId = location.search.slice(1);
  const headers = { "x-who": "user:" + conversationId };
  globalThis.chat = connect({ url: "/dm", conversationId, headers, outbox: localStorage });`;

async function openBrowser(t, authority) {
  const { outputFiles } = await build({ stdin: { contents: PAGE, resolveDir: root }, bundle: true, write: false });
  const routes = getRequestListener(authority.handler({ authenticate }), { overrideGlobalObjects: false });
  const server = { isDown: false, held: 0, mostHeld: 0 };
  const origin = await listen(t, (request, response) => {
    if (!request.url.startsWith("/dm/")) return response.end("A shop");
    if (server.isDown) return response.destroy();
    if (request.url.includes("waitMs=25000")) {
      server.mostHeld = Math.max(server.mostHeld, ++server.held);
      response.on("close", () => server.held--);
    }
    return routes(request, response);
  });
  const browser = await launchChromium();
  t.after(() => browser.close());
  const context = await browser.newContext();
  context.setDefaultTimeout(120_000);
  async function openTab(conversationId) {
    const tab = await context.newPage();
    await tab.goto(`${origin}/?${conversationId}`);
    await tab.addScriptTag({ content: outputFiles[0].text });
    return tab;
  }
  return { server, openTab };
}

onPostgres((test) => {
  test("what two tabs wrote offline at one moment is sent once by the next page", async ({ t, open }) => {
    const authority = await open();
    const { server, openTab } = await openBrowser(t, authority);
    server.isDown = true;
    const tabs = await Promise.all([openTab("c1"), openTab("c1")]);
    const write = (name) => void [1, 2, 3].map((n) => chat.send(name + n));
    await Promise.all(tabs.map((tab, at) => tab.evaluate(write, "ab"[at])));
    for (const tab of tabs) await tab.close();

    server.isDown = false;
    const next = await openTab("c1");
    await next.waitForFunction(() => localStorage.length === 0 && chat.getView().connection === "live");
    const stored = lines(await authority.view("c1"));
    const of = (name) => stored.filter((line) => line.startsWith(`user: ${name}`)).join();
    assert.deepEqual([of("a"), of("b")], ["user: a1,user: a2,user: a3", "user: b1,user: b2,user: b3"]);
  });

  test("seven tabs hold four requests between them, and the last still sends and gets news", async ({ t, open }) => {
    const authority = await open();
    const { server, openTab } = await openBrowser(t, authority);
    let tab;
    for (let n = 1; n <= 7; n++) {
      tab = await openTab(`c${n}`);
      await until(() => server.held >= Math.min(n, 4));
    }
    await tab.evaluate(() => chat.send("Hello"));
    await authority.announce("c7", "News");
    await tab.waitForFunction(() => chat.getView().messages.at(-1).text === "News");
    assert.equal(server.mostHeld, 4);
  });
});
