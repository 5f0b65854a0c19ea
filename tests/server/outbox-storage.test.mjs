// What the outbox keeps across a reload, in a storage that tabs and people share.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setImmediate as turn } from "node:timers/promises";
import { becomes, isPost, joinInbox, network, offline, PHOTO, shows } from "./network.mjs";
import { notes, page, STORAGES, unsent, webStorage } from "./outbox-support.mjs";
import { authenticate, lines, onPostgres, until } from "./rig.mjs";

const FORMAT_1_KEY = "floorkeeper:http://app.test/api/dm:c1";

onPostgres((test) => {
  for (const [kind, create] of Object.entries(STORAGES)) {
    test(`with ${kind} a reload loses nothing, and doubles nothing`, async ({ t, open, rowsOf }) => {
      const authority = await open({}, { screen: ({ text }) => (text === "rude" ? { refuse: "No." } : undefined) });
      const outbox = create();
      const net = network(authority.endpoint().fetch);
      const before = await authority.join("user:c1", { outbox, fetch: net.fetch });
      await before.optIn();
      await assert.rejects(before.send("rude"));
      net.to = (url, init) => authority.endpoint().fetch(url, init).then(assert.fail);
      const pending = Promise.allSettled([before.optOut(), before.send("one"), before.send("two")]);
      await authority.reaches("consent_required");
      await outbox.holds("two");
      before.close();
      await pending;

      const down = offline(authority);
      const after = page(t, authority, "user:c1", { outbox, fetch: down.fetch });
      after.send("three");
      await shows(after, "user: two (sending)");
      assert.deepEqual(unsent(after), ["rude: 422"]);
      down.isDown = false;
      after.reconnect();
      await shows(after, "user: three");
      assert.deepEqual(lines(after.getView()).slice(-3), ["user: one", "user: two", "user: three"]);
      assert.equal((await rowsOf("requests")).length, 5);
      assert.equal(after.getView().mode, "consent_required");
      after.discard(after.getView().unsent[0].messageId);
      await until(() => outbox.items.size === 0);
    });
  }

  test("an opt-in that never left does not undo a later opt-out when its page is reloaded", async ({ t, open }) => {
    const authority = await open();
    const outbox = webStorage();
    const down = offline(authority);
    const before = page(t, authority, "user:c1", { outbox, fetch: down.fetch });
    const pending = Promise.allSettled([before.optIn(), before.send("one")]);
    await outbox.holds("one");
    before.close();
    await pending;
    for (const type of ["USER_OPTED_IN", "USER_OPTED_OUT"]) await authority.dispatch("c1", { type });

    await shows(page(t, authority, "user:c1", { outbox }), "user: one");
    assert.equal((await authority.view("c1")).mode, "consent_required");
  });

  test("tabs and parties share one storage, and each takes only its own", async ({ t, open }) => {
    const authority = await open();
    const outbox = webStorage();
    const net = network(authority.endpoint().fetch);
    const parties = ["user:c1", "user:c1", "agent:ana"];
    const [tab, otherTab, ana] = await Promise.all(
      parties.map((who) => authority.join(who, { outbox, fetch: net.fetch })),
    );
    net.isDown = true;
    for (const [text, write] of Object.entries({ one: tab.send, two: otherTab.send, private: ana.note })) {
      write(text);
      await outbox.holds(text);
    }
    for (const client of [tab, otherTab, ana]) client.close();

    const bo = await authority.join("agent:bo", { outbox });
    await bo.note("mine");
    const user = page(t, authority, "user:c1", { outbox });
    const seen = [];
    user.subscribe(() => seen.push(user.getView()));
    await shows(user, "user: two");
    assert.doesNotMatch(JSON.stringify(seen), /private/);
    await authority.join("agent:ana", { outbox });
    await shows(bo, "note: private");
    assert.deepEqual(
      bo.getView().messages.map(({ text, agentId }) => `${agentId ?? "user"}: ${text}`),
      ["bo: mine", "user: one", "user: two", "ana: private"],
    );
  });

  test("a storage that fails or holds something else is logged, and messages still leave", async ({ t, open }) => {
    const authority = await open();
    const log = t.mock.method(console, "error", () => {});
    const full = { ...webStorage(), setItem: () => assert.fail("quota") };
    const foreign = ["{secret", "7", "[null]"].map((text) => webStorage({ items: new Map([[FORMAT_1_KEY, text]]) }));
    for (const outbox of [full, { ...webStorage(), getItem: () => assert.fail("denied") }, ...foreign]) {
      const logged = log.mock.callCount();
      const user = await authority.join("user:c1", { outbox });
      assert.deepEqual(await user.send("Hi"), {});
      await until(() => log.mock.callCount() > logged);
      user.close();
    }
    assert.doesNotMatch(String(log.mock.calls.map((call) => call.arguments)), /secret/);
  });

  for (const [kind, create] of Object.entries(STORAGES)) {
    test(`with ${kind} a client that is made anew at once has what the closed one was given`, async ({ t, open }) => {
      const authority = await open();
      const [outbox, net] = [create(), offline(authority)];
      const first = page(t, authority, "user:c1", { outbox, fetch: net.fetch });
      first.send("one");
      first.close();
      await shows(page(t, authority, "user:c1", { outbox, fetch: net.fetch }), "user: one (sending)");
    });

    test(`with ${kind} an inbox sends what waits in chats that nobody opens`, async ({ t, open }) => {
      const authority = await open();
      const [outbox, net] = [create(), network(authority.endpoint().fetch)];
      for (const id of ["c1", "c2"]) await authority.dispatch(id, { type: "REQUEST_HUMAN" });
      const before = await joinInbox(t, authority, "agent:ana", { outbox, fetch: net.fetch });
      net.isDown = true;
      before.open("c1").note("Call back");
      before.open("c2").reply("Not mine to answer");
      await outbox.holds("Not mine");
      before.close();

      const after = await joinInbox(t, authority, "agent:ana", { outbox });
      await until(async () => (await notes(authority)).length > 0 && after.getView().unsent.length > 0);
      assert.deepEqual(await notes(authority), ["ana: Call back"]);
      const [{ conversationId, messageId, text }] = after.getView().unsent;
      assert.deepEqual([conversationId, text], ["c2", "Not mine to answer"]);
      after.open("c2").discard(messageId);
      await until(() => after.getView().unsent.length === 0 && outbox.items.size === 0);
    });
  }

  test("what was stored in format 1 is sent in order, and only by its writer", async ({ t, open }) => {
    const authority = await open();
    const fixture = JSON.parse(readFileSync(new URL("../fixtures/outbox-1.json", import.meta.url)));
    const outbox = webStorage({ items: new Map(Object.entries(fixture)) });
    await authority.dispatch("c1", { type: "USER_OPTED_IN" });
    await authority.dispatch("c2", { type: "REQUEST_HUMAN" });
    const user = page(t, authority, "user:c1", { outbox });
    await user.send("three");
    const { mode, messages } = await authority.view("c1");
    assert.deepEqual(lines({ messages }).slice(-3), ["user: one", "user: two", "user: three"]);
    assert.deepEqual(
      [mode, messages.at(-2).attachments, unsent(user)],
      ["consent_required", [PHOTO], ["refused: 422"]],
    );

    const inbox = await joinInbox(t, authority, "agent:ana", { outbox });
    await until(async () => (await notes(authority, "c2")).length > 0 && inbox.getView().unsent.length > 0);
    assert.deepEqual([await notes(authority, "c2"), inbox.getView().unsent[0].text], [["ana: named"], "unnamed"]);
    assert.ok(Object.keys(fixture).every((key) => !outbox.items.has(key)));
  });

  test("an opt-out survives a page whose session has expired", async ({ t, open }) => {
    let isSignedIn = false;
    const authority = await open({}, { authenticate: (request) => isSignedIn && authenticate(request) });
    const outbox = webStorage();
    await authority.dispatch("c1", { type: "USER_OPTED_IN" });
    const before = page(t, authority, "user:c1", { outbox });
    await Promise.allSettled([before.optOut(), before.send("Private")]);
    before.close();
    const after = page(t, authority, "user:c1", { outbox });
    await becomes(after, "refused");
    isSignedIn = true;
    after.reconnect();
    await after.retry((await until(() => after.getView().unsent[0])).messageId);
    const { mode, messages } = await authority.view("c1");
    assert.deepEqual(
      [mode, messages.at(-1).text, messages.at(-1).consentedForAi],
      ["consent_required", "Private", false],
    );
  });

  test("what an unnamed agent left is unsent, and never leaves by itself", async ({ t, open }) => {
    const authority = await open();
    const outbox = webStorage();
    await authority.dispatch("c1", { type: "REQUEST_HUMAN" });
    const ana = page(t, authority, "agent:ana", { outbox, fetch: offline(authority).fetch });
    ana.note("Ana's");
    ana.close();
    const [bo, user] = [await authority.join("agent:bo", { outbox }), await authority.join("user:c1", { outbox })];
    await bo.note("Bo's");
    assert.deepEqual([await notes(authority), unsent(user)], [["bo: Bo's"], []]);
    assert.match(bo.getView().unsent[0].cause.message, /not known who was signed in/);
  });

  test("a message whose answer was lost does not return to a conversation that was erased", async ({ t, open }) => {
    const authority = await open();
    const outbox = webStorage();
    const direct = authority.endpoint().fetch;
    await authority.dispatch("c1", { type: "REQUEST_HUMAN" });
    const isLost = (url, init) => isPost(init) || url.includes("waitMs");
    const fetch = (url, init) =>
      direct(url, init).then((answer) => (isLost(url, init) ? new Promise(() => {}) : answer));
    const before = page(t, authority, "user:c1", { outbox, fetch });
    before.send("Passport X123");
    await until(async () => lines(await authority.view("c1")).includes("user: Passport X123"));
    before.close();
    await authority.delete("c1");

    const after = page(t, authority, "user:c1", { outbox });
    await until(() => unsent(after).length > 0 && outbox.items.size === 0);
    assert.deepEqual([unsent(after), await authority.view("c1")], [["Passport X123: 410"], undefined]);
  });

  test("a full storage still keeps short messages, and makes room for an opt-out", async ({ t, open }) => {
    const authority = await open();
    t.mock.method(console, "error", () => {});
    await authority.dispatch("c1", { type: "USER_OPTED_IN" });
    const outbox = webStorage({ quota: 2000 });
    const before = page(t, authority, "user:c1", { outbox, fetch: offline(authority).fetch });
    before.send("x".repeat(5000));
    before.send("short");
    before.send("y".repeat(1000));
    await outbox.holds("yyy");
    outbox.quota = outbox.size();
    before.optOut().catch(() => {});
    await outbox.holds("USER_OPTED_OUT");
    before.close();

    await authority.join("user:c1", { outbox });
    await until(() => outbox.items.size === 0);
    const { mode, messages } = await authority.view("c1");
    assert.deepEqual(
      [mode, lines({ messages }).filter((line) => line.startsWith("user"))],
      ["consent_required", ["user: short"]],
    );
  });

  test("four times the messages cost storage about four times the work", async ({ t, open }) => {
    const authority = await open();
    async function unitsFor(count) {
      const outbox = webStorage();
      const user = page(t, authority, "user:c1", { outbox, fetch: offline(authority).fetch });
      for (let n = 0; n < count; n++) await turn(void user.send(`Message ${n}`));
      await outbox.holds(`Message ${count - 1}`);
      return outbox.unitsMoved;
    }
    assert.ok((await unitsFor(200)) < 4.5 * (await unitsFor(50)));
  });
});
