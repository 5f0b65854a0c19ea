import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { launchChromium } from "../support/browser.mjs";
import { serveBundle } from "../support/bundled-page.mjs";

const REPLY = "assistant: The first train leaves at nine. The second leaves at noon.";

test("IndexedDB in Chromium", async (t) => {
  const url = await serveBundle(t, new URL("indexeddb.page.mjs", import.meta.url));
  const browser = await launchChromium();
  t.after(() => browser.close());

  /** A subtest with a database of its own. `openTab` gives further tabs on it. */
  const inBrowser = (name, run) =>
    t.test(name, async () => {
      const profile = await browser.newContext();
      const uncaught = [];
      async function openTab() {
        const page = await profile.newPage();
        page.on("pageerror", (error) => uncaught.push(error));
        await page.goto(url);
        return page;
      }
      await run(await openTab(), openTab);
      await profile.close();
      assert.deepEqual(uncaught, []);
    });

  const UNKNOWN = ["assistant: null", "tool: The outcome of this call is unknown."];
  const PHASES = {
    listening: [{ speak: "my secret code", ms: 600 }, "listening", []],
    thinking: [{ say: "Trains?", ms: 100 }, "thinking", ["user: Trains?"]],
    speaking: [{ say: "Trains?", ms: 1500 }, "speaking", ["user: Trains?", "assistant: The first…"]],
    "awaiting confirmation": [{ say: "Book it", ms: 500 }, "thinking", ["user: Book it"]],
    "running a tool": [{ say: "Book it", ms: 500, confirms: true }, "thinking", ["user: Book it", ...UNKNOWN]],
    complete: [{ say: "Trains?", ms: 9000 }, "complete", ["user: Trains?", REPLY]],
    failed: [{ say: "Trains?", ms: 500, fails: true }, "failed", ["user: Trains?"]],
  };
  for (const [name, [plan, phase, said]] of Object.entries(PHASES)) {
    await inBrowser(`a reload while ${name} keeps what was said and heard, and resumes nothing`, async (page) => {
      const before = await page.evaluate(async ({ speak, say, ms, confirms, fails }) => {
        const { session, script, clock } = await launch();
        if (fails) script.failNext("model", "throw");
        if (speak) script.speak(speak);
        else session.say(say);
        await clock.advance(ms);
        if (confirms) session.confirmTool("c1");
        await session.saved();
        return { phase: session.getView().transcript[0].phase, stored: JSON.stringify(await dump()) };
      }, plan);
      assert.equal(before.phase, phase);
      assert.doesNotMatch(before.stored, /secret/);

      await page.reload();
      const after = await page.evaluate(async () => {
        const app = await launch();
        await app.session.saved();
        await app.clock.advance(100_000);
        const work = app.script.requests.length + app.script.played.length + app.runs;
        return { phase: app.session.getView().transcript[0].phase, said: app.said(), work, errors: app.errors };
      });
      assert.deepEqual(after, { phase: /complete|failed/.test(phase) ? phase : "aborted", said, work: 0, errors: [] });
    });
  }

  await inBrowser(
    "options, a quiet utterance, a continued reply and a failed recognizer are stored whole",
    async (page) => {
      const live = await page.evaluate(async () => {
        const options = { speakable: true, ignoreEcho: true, maxToolRounds: 3, bargeIn: "interrupt" };
        const { session, script, clock } = await launch("chat", { options });
        session.say("Trains?");
        await clock.advance(1500);
        script.cough();
        await clock.advance(3000);
        if (session.continueReply().rejected) throw new Error("the cough should have cut the reply");
        await clock.advance(10_000);
        session.dispatch({ type: "RECOGNITION_FAILED", reason: "microphone_denied" });
        await session.saved();
        return JSON.stringify(session.snapshot());
      });
      await page.reload();
      const stored = await page.evaluate(async () => JSON.stringify((await openIndexedDbStorage("chat")).load()));
      assert.match(stored, /microphone_denied/);
      assert.deepEqual(JSON.parse(stored), JSON.parse(live));
    },
  );

  await inBrowser("forgetting a turn erases its stored text, and deleting erases one session", async (page) => {
    const [full, forgotten, deleted, errors] = await page.evaluate(async () => {
      const [app, other] = [await launch(), await launch("other")];
      await app.ask("Zanzibar");
      await other.ask("Book it");
      await Promise.all([app.session.saved(), other.session.saved()]);
      const dumps = [await dump()];
      app.session.forget(app.session.getView().turnId);
      await app.session.saved();
      dumps.push(await dump());
      await deleteIndexedDbSession("chat");
      app.session.say("After the deletion");
      await app.session.saved().catch(() => {});
      return [...dumps, await dump(), app.errors].map((each) => JSON.stringify(each));
    });
    assert.match(full, /first train/);
    assert.match(full, /Zanzibar/);
    assert.doesNotMatch(forgotten, /Zanzibar|train/);
    assert.doesNotMatch(deleted, /"chat"/);
    assert.match(deleted, /Book it/);
    assert.match(errors, /deleted elsewhere/);
  });

  await inBrowser("a save writes one turn, however long the session", async (page) => {
    const keys = await page.evaluate(async () => {
      const app = await launch("chat", { options: { history: [{ role: "user", content: "Earlier" }] } });
      for (const text of ["One", "Two", "Three"]) await app.ask(text);
      await app.session.saved();
      const written = new Set();
      const { put } = IDBObjectStore.prototype;
      IDBObjectStore.prototype.put = function (value, key) {
        written.add(`${this.name} ${key}`);
        return put.call(this, value, key);
      };
      await app.ask("Four");
      await app.session.saved();
      return [...written];
    });
    assert.deepEqual(keys, ["heads chat", "turns chat,3"]);
  });

  await inBrowser("a second tab cannot bring back what the first forgot", async (first, openTab) => {
    await first.evaluate(async () => {
      globalThis.app = await launch();
      await app.ask("Zanzibar");
      await app.session.saved();
    });
    const second = await openTab();
    await second.evaluate(async () => {
      globalThis.app = await launch();
    });
    await first.evaluate(() => {
      app.session.forget(app.session.getView().turnId);
      return app.session.saved();
    });
    const [said, errors, stored] = await second.evaluate(async () => {
      app.session.say("Still here");
      await app.session.saved().catch(() => {});
      return [app.said(), app.errors, JSON.stringify(await dump())];
    });
    assert.equal(said.at(-1), "user: Still here");
    assert.match(errors[0], /changed or deleted elsewhere/);
    assert.doesNotMatch(stored, /Zanzibar|Still here/);
  });

  await inBrowser("a new session on the same storage goes on at once, even if the last save fails", async (page) => {
    await page.evaluate(async () => {
      const first = await launch();
      const { put } = IDBObjectStore.prototype;
      IDBObjectStore.prototype.put = function (value, key) {
        IDBObjectStore.prototype.put = put;
        queueMicrotask(() => this.transaction.abort());
        return put.call(this, value, key);
      };
      first.session.say("One");
      first.session.interrupt();
      first.session.close();
      const second = start(first.storage);
      const failure = await first.session.saved().catch((error) => error);
      if (!(failure instanceof Error)) throw new Error("the save should have failed with an error");
      await second.ask("Two");
      await second.session.saved();
    });
    await page.reload();
    assert.deepEqual(await page.evaluate(async () => (await launch()).said()), ["user: One", "user: Two", REPLY]);
  });

  await inBrowser("a connection that the browser closed is opened again, with or without its data", async (page) => {
    const devtools = await page.context().newCDPSession(page);
    const ask = (text) => page.evaluate((text) => app.ask(text).then(app.session.saved), text);
    await page.evaluate(async () => {
      const { transaction } = IDBDatabase.prototype;
      IDBDatabase.prototype.transaction = function (...args) {
        globalThis.lastUsed = this;
        return transaction.apply(this, args);
      };
      globalThis.app = await launch("chat", { options: { history: [{ role: "user", content: "Earlier" }] } });
    });
    await ask("One");
    await page.evaluate(() => lastUsed.close());
    await ask("Two");
    await page.evaluate(() => {
      globalThis.hasClosed = new Promise((resolve) => lastUsed.addEventListener("close", () => resolve()));
    });
    await devtools.send("Storage.clearDataForOrigin", { origin: new URL(url).origin, storageTypes: "indexeddb" });
    await page.evaluate(() => hasClosed);
    await ask("Three");
    // The virtual clock outruns a real write, so a slow save is reported too.
    assert.deepEqual(await page.evaluate(() => app.errors.filter((error) => !/not answered/.test(error))), []);
    await page.reload();
    const said = await page.evaluate(async () => (await launch()).said());
    assert.deepEqual(said, ["user: Earlier", ...["One", "Two", "Three"].flatMap((text) => [`user: ${text}`, REPLY])]);
  });

  await inBrowser("a database that a page deleted is not brought back", async (page) => {
    const databases = await page.evaluate(async () => {
      const app = await launch();
      await app.ask("Zanzibar").then(app.session.saved);
      await new Promise((onsuccess) => Object.assign(indexedDB.deleteDatabase("floorkeeper-voice"), { onsuccess }));
      app.session.say("After the deletion");
      await app.session.saved().catch(() => {});
      return indexedDB.databases();
    });
    assert.deepEqual(databases, []);
  });

  await inBrowser("a bad key is refused", async (page) => {
    assert.equal(await page.evaluate(() => launch("").catch((error) => error.field)), "key");
  });

  const fixture = new URL("../fixtures/indexeddb-1.json", import.meta.url);
  if (process.env.WRITE_FIXTURES && !existsSync(fixture)) {
    await inBrowser("writes the fixture of a new layout", async (page) => {
      const written = await page.evaluate(async () => {
        const app = await launch("chat", { options: { history: [{ role: "user", content: "Earlier" }] } });
        await app.ask("Forget me");
        app.session.forget(app.session.getView().turnId);
        await app.ask("Book it");
        app.session.confirmTool("c1");
        await app.clock.advance(10_000);
        app.session.say("Trains? 🚂");
        await app.clock.advance(1500);
        await app.session.saved();
        return dump();
      });
      writeFileSync(fixture, `${JSON.stringify(written, null, 2)}\n`);
    });
  }

  for (const name of ["indexeddb-1.json", "indexeddb-1-3c96f80.json"]) {
    await inBrowser(`the database in ${name} opens, and takes new turns`, async (page) => {
      await page.evaluate(
        async (stored) => {
          await plant(stored);
          const app = await launch();
          await app.ask("More");
          await app.session.saved();
        },
        JSON.parse(readFileSync(new URL(`../fixtures/${name}`, import.meta.url), "utf8")),
      );
      await page.reload();
      assert.deepEqual(await page.evaluate(async () => (await launch()).said()), [
        ...["user: Earlier", "user: Book it", "assistant: null", "tool: 1", REPLY],
        ...["user: Trains? 🚂", "assistant: The first…", "user: More", REPLY],
      ]);
    });
  }
});
