import assert from "node:assert/strict";
import { test } from "node:test";
import { build } from "esbuild";
import { createVoiceSession } from "floorkeeper/voice";
import { createElement as h } from "react";
import { renderToString } from "react-dom/server";
import { root } from "../../scripts/lib/run.mjs";
import { launchChromium } from "../support/browser.mjs";
import { serveBundle } from "../support/bundled-page.mjs";
import { Chat, Voice } from "./app.mjs";

function serverHtml(source) {
  return renderToString(h(Voice, { source }));
}

test("a server renders the app's session, and creates none of its own", (t) => {
  const session = createVoiceSession();
  t.after(session.close);
  session.say("Hi");
  assert.match(serverHtml(session), /thinking:Hi/);
  assert.equal(serverHtml(assert.fail), "<p>Loading</p>");
  assert.equal(renderToString(h(Chat, { source: assert.fail })), "<p>Loading</p>");
});

test("a config in place of a session is refused", () => {
  assert.throws(() => serverHtml({ model: {} }), /needs a coordinator, or a function/);
});

test("the hooks bring in neither reducer", async () => {
  const stdin = { contents: 'export * from "floorkeeper/react"', resolveDir: root };
  const { metafile } = await build({ stdin, bundle: true, write: false, metafile: true, external: ["react"] });
  const inputs = Object.keys(metafile.inputs).join();
  assert.match(inputs, /hooks/);
  assert.doesNotMatch(inputs, /generated|\/voice\/|\/dm\//);
});

test("React's development build, under StrictMode in Chromium", async (t) => {
  const entry = new URL("page.mjs", import.meta.url);
  const url = await serveBundle(t, entry);
  const browser = await launchChromium();
  t.after(() => browser.close());

  const inBrowser = (name, run, expected, at = url) =>
    t.test(name, async () => {
      const page = await browser.newPage();
      const complaints = [];
      page.on("pageerror", (error) => complaints.push(error.message));
      page.on("console", (message) => /error|warning/.test(message.type()) && complaints.push(message.text()));
      await page.goto(at);
      assert.deepEqual(await page.evaluate(run), expected);
      assert.deepEqual(complaints, []);
      await page.close();
    });

  await inBrowser(
    "a component's own session opens one microphone, follows a turn, and closes on unmount",
    async () => [
      await render(Voice, { source: create }),
      microphones(),
      await click(),
      await shown(() => clock.advance(1000)),
      await render(null),
      microphones(),
      clock.pendingTimers(),
    ],
    ["idle:", [false, true], "thinking:Hi", "speaking:Hi", "", [false, false], 0],
  );

  await inBrowser("the app's session outlives the component, and can be swapped", async () => {
    const [first, second] = [create(), create()];
    await render(Voice, { source: first });
    return [await click(), await render(Voice, { source: second }), await render(null), microphones()];
  }, ["thinking:Hi", "idle:", "", [true, true]]);

  await inBrowser("new deps give a new session, and no render shows the old one", async () => {
    await render(Voice, { source: () => create(), deps: ["ann"] });
    await click();
    const kept = await render(Voice, { source: () => create(), deps: ["ann"] });
    const turns = new Set();
    const onRender = (voice) => turns.add(voice?.view.transcript.length ?? 0);
    return [kept, await render(Voice, { source: create, deps: ["bob"], onRender }), [...turns], microphones()];
  }, ["thinking:Hi", "idle:", [0], [false, false, true]]);

  await inBrowser("methods keep their identity, and an event that changes no view renders nothing", async () => {
    const source = create();
    const seen = [];
    await render(Voice, { source, onRender: (voice) => seen.push(voice) });
    await click();
    const renders = seen.length;
    await shown(() => source.unmute());
    return [new Set(seen.map(({ say }) => say)).size, seen.length - renders];
  }, [1, 0]);

  await inBrowser(
    "the server's HTML hydrates, and then goes live",
    async () => [await hydrate(Voice, { source: create }), await click()],
    ["idle:", "thinking:Hi"],
    await serveBundle(t, entry, serverHtml(assert.fail)),
  );

  await inBrowser("useConversation follows a conversation", async () => {
    const source = () => dm.createConversation({ conversationId: "c1", clock });
    return [await render(Chat, { source }), await click(), await render(null), clock.pendingTimers()];
  }, ["consent_required", "handoff_pending", "", 0]);

  await inBrowser("useCall talks in what useConversation gave, and releases the microphone on unmount", async () => {
    const source = () => dm.createConversation({ conversationId: "c1", clock });
    const before = await render(Caller, { source, callIn });
    return [before, await click(), microphones(), await render(null), microphones()];
  }, ["false:false", "true:true", [false, true], "", [false, false]]);

  await inBrowser("useInbox follows the lists and an opened chat, and ends its request on unmount", async () => {
    // A scripted server: it answers the newest request when told to.
    const requests = [];
    const fetch = (_, { body, signal }) =>
      new Promise((reply) => requests.push({ ...JSON.parse(body), signal, reply }));
    const self = { role: "agent", agentId: "ana" };
    const lists = { waiting: [{ conversationId: "c1" }], mine: [] };
    const news = { self, version: 1, messages: [], state: dm.step(dm.initialState("c1"), { type: "END" }).state };
    const pending = () => requests.filter(({ signal }) => !signal.aborted);
    const first = await render(Desk, { source: () => dm.connectInbox({ url: "/dm", fetch }), conversationId: "c1" });
    const [{ opened, reply }, ...others] = pending();
    requests.length = 0;
    const second = await shown(async () => {
      reply(Response.json({ self, lists, opened: [news] }));
      while (requests.length === 0) await new Promise((resume) => setTimeout(resume));
    });
    return [first, opened, others, second, await render(null), pending()];
  }, [":consent_required", [{ conversationId: "c1" }], [], "c1:ended", "", []]);
});
