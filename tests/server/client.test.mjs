import assert from "node:assert/strict";
import { connect, listWaiting } from "floorkeeper/dm";
import { createVirtualClock } from "floorkeeper/testing";
import { becomes, hastyClock, isPost, network, owned, said, shows } from "./network.mjs";
import { HOUR_MS, held, lines, onPostgres, until } from "./rig.mjs";

const textsOf = (client) => client.getView().messages.map(({ text }) => text);
const numbered = (count, prefix = "m") => Array.from({ length: count }, (_, n) => `${prefix}${n}`);

async function store({ dispatch }, texts) {
  for (const text of texts) await dispatch("c1", said(text));
}

/** A clock on which only a renewal's timer is long enough to be virtual. */
function renewalClock(skewMs = 0) {
  const virtual = createVirtualClock();
  const delays = [];
  function setTimer(callback, ms) {
    if (ms <= 60_000) return clearTimeout.bind(null, setTimeout(callback, ms));
    delays.push(ms);
    return virtual.setTimer(callback, ms);
  }
  return { virtual, delays, clock: { now: () => virtual.now() + skewMs, setTimer } };
}

onPostgres((test) => {
  test("a user and two agents on two processes see one winner, and one joining", async ({ open }) => {
    const [one, other] = [await open(), await open()];
    const [user, ana, bo] = [await one.join("user:c1"), await one.join("agent:ana"), await other.join("agent:bo")];
    await Promise.all([user.send("Where is it?"), user.optIn()]);
    await shows(user, "ai: You wrote: Where is it?");
    await user.requestHuman();
    assert.equal((await listWaiting(other.endpoint("agent:bo")))[0].conversationId, "c1");
    await Promise.all([ana, bo].map((agent) => shows(agent, "person_requested")));

    const claims = await Promise.all([ana.claim(), bo.claim()]);
    const [winner, loser] = claims[0].rejected ? [bo, ana] : [ana, bo];
    assert.deepEqual(
      claims.flatMap(({ rejected }) => rejected?.owner ?? []),
      [winner.getView().self.agentId],
    );
    assert.deepEqual(loser.getView().actions, { user: [], agent: ["note"] });
    assert.ok(winner.getView().actions.agent.includes("reply"));
    assert.deepEqual(user.getView().actions.agent, []);
    await winner.reply("On its way.");
    await winner.transfer({ toAgentId: loser.getView().self.agentId });
    await shows(loser, "person_changed");
    await loser.release();
    await Promise.all([user, winner].map((client) => shows(client, "person_left")));
    const afterReply = ["person_requested", "person_joined", "human: On its way.", "person_changed", "person_left"];
    assert.deepEqual(lines(user.getView()).slice(3), afterReply);
    assert.deepEqual(winner.getView().messages, (await one.view("c1")).messages);
  });

  test("a request for a person shows at once, and a claim only when the server says so", async ({ open }) => {
    const authority = await open();
    const gate = held();
    const direct = authority.endpoint().fetch;
    const fetch = async (url, init) => direct(url, isPost(init) ? await gate.port().then(() => init) : init);
    const [user, ana] = [await authority.join("user:c1", { fetch }), await authority.join("agent:ana", { fetch })];
    const asked = [user.requestHuman(), user.send("Hello?")];
    assert.deepEqual(
      [user.getView().status.code, lines(user.getView())],
      ["person_requested", ["user: Hello? (sending)"]],
    );
    for (const index of [0, 1]) (await until(() => gate.calls[index])).answer();
    await Promise.all(asked);
    await shows(ana, "user: Hello?");

    const claimed = ana.claim();
    const { answer } = await until(() => gate.calls[2]);
    assert.equal(ana.getView().owner, undefined);
    answer();
    await claimed;
    assert.equal(ana.getView().owner, "ana");
  });

  test("after a dropped connection nothing is lost or doubled", async ({ open }) => {
    const authority = await open();
    let [isDown, lostPosts] = [false, 0];
    async function fetch(url, init) {
      const response = await authority.endpoint().fetch(url, init);
      if (!isDown) return response;
      lostPosts += Number(isPost(init));
      throw new TypeError("the answer was lost");
    }
    const user = await authority.join("user:c1", { fetch });
    const counts = new Set();
    user.subscribe(() => counts.add(user.getView().messages.filter(({ text }) => text === "one").length));
    isDown = true;
    const sent = [user.send("one"), user.send("two")];
    await until(() => lostPosts >= 2 && user.getView().connection === "reconnecting");
    await authority.dispatch("c1", { type: "HUMAN_CLAIMED", agentId: "ana", takeover: true });
    isDown = false;
    assert.deepEqual(await Promise.all(sent), [{}, {}]);
    await until(() => user.getView().connection === "live");
    assert.deepEqual(lines(user.getView()), ["user: one", "person_joined", "user: two"]);
    assert.deepEqual(counts, new Set([1]));
  });

  test("an older update never overwrites a newer one", async ({ open }) => {
    const authority = await open();
    const late = held();
    let polls = 0;
    async function fetch(url, init) {
      polls += Number(url.includes("waitMs"));
      const response = await authority.endpoint().fetch(url, init);
      if (url.includes("waitMs")) await late.port();
      return response;
    }
    const user = await authority.join("user:c1", { fetch });
    await user.requestHuman();
    await until(() => late.calls[0]);
    await user.cancelRequest();
    const newest = user.getView();
    late.calls[0].answer();
    await until(() => polls === 2);
    assert.equal(user.getView(), newest);
    assert.equal(newest.mode, "consent_required");
  });

  test("a long transcript shows its newest messages first, and is whole once live", async ({ t, open }) => {
    const authority = await open();
    const texts = numbered(430);
    await store(authority, texts);
    const user = owned(t, connect({ ...authority.endpoint("user:c1"), conversationId: "c1" }));
    const views = [];
    user.subscribe(() => views.push(user.getView()));
    await becomes(user, "live");
    const [{ messages, hasOlder, connection }] = views;
    assert.deepEqual([messages.length, messages[0].text, hasOlder, connection], [200, "m230", true, "connecting"]);
    assert.deepEqual([textsOf(user), user.getView().hasOlder], [texts, false]);
    assert.equal(user.getView().messages.at(-1), messages.at(-1));
  });

  test("older messages load on request, with a change that overtook their page", async ({ open }) => {
    const authority = await open();
    await store(authority, numbered(230));
    const late = held();
    async function fetch(url, init) {
      const response = await authority.endpoint().fetch(url, init);
      if (url.includes("/messages")) await late.port();
      return response;
    }
    const ana = await authority.join("agent:ana", { fetch, olderMessages: "on_request" });
    assert.equal(ana.getView().messages.length, 200);
    const loaded = Promise.all([ana.loadOlder(), ana.loadOlder()]);
    await until(() => late.calls[0]);
    await ana.translate("m0", "de");
    await until(async () => (await authority.view("c1")).messages[0].translations[0].status === "done");
    await ana.takeOver();
    late.calls[0].answer();
    await loaded;
    assert.deepEqual([ana.getView().messages, late.calls.length], [(await authority.view("c1")).messages, 1]);
  });

  test("whatever a proxy answers is an outage, which the client names and outlasts", async ({ open }) => {
    const authority = await open();
    await store(authority, numbered(201));
    for (const [status, body] of [
      [200, "<h1>Sign in to the Wi-Fi</h1>"],
      [200, "{}"],
      [401, '{"error":"Unauthorized"}'],
      [404, "Not found"],
      [410, "Gone"],
      [429, "Slow down"],
    ]) {
      const tries = { updates: 0, messages: 0, events: 0 };
      const isProxied = (url) => ++tries[new URL(url).pathname.split("/").at(-1)] <= 2;
      const fetch = (url, init) =>
        isProxied(url) ? new Response(body, { status }) : authority.endpoint().fetch(url, init);
      const user = connect({ ...authority.endpoint("user:c1"), conversationId: "c1", fetch, clock: hastyClock() });
      const outages = new Set();
      user.subscribe(() => outages.add(user.getView().outage?.status));
      await Promise.all([user.optOut(), becomes(user, "live")]).finally(user.close);
      assert.deepEqual([outages, textsOf(user)[0]], [new Set([status, undefined]), "m0"]);
    }
  });

  test("a slow download goes on while it arrives, and is given up when it falls silent", async ({ t, open }) => {
    const authority = await open();
    await store(authority, ["Hello"]);
    const clock = createVirtualClock();
    const downloads = [];
    async function fetch(url, init) {
      const bytes = new Uint8Array(await (await authority.endpoint().fetch(url, init)).arrayBuffer());
      return new Response(new ReadableStream({ start: (stream) => void downloads.push({ stream, bytes }) }));
    }
    const user = owned(t, connect({ ...authority.endpoint("user:c1"), conversationId: "c1", fetch, clock }));
    await until(() => downloads[0]);
    await clock.advance(16_000);
    assert.match(user.getView().outage.message, /did not answer in time/);
    const { stream, bytes } = await until(() => downloads[1]);
    for (let at = 0; at < 10; at++) {
      stream.enqueue(bytes.subarray(at, at + 1));
      await clock.advance(10_000);
    }
    stream.enqueue(bytes.subarray(10));
    stream.close();
    await shows(user, "user: Hello");
    assert.equal(downloads.length, 2);
  });

  test("a tab that slept through many messages sends at once, and catches up", async ({ open }) => {
    const authority = await open();
    const direct = authority.endpoint().fetch;
    const fetch = (url, init) => (url.includes("waitMs") ? new Promise(() => {}) : direct(url, init));
    const user = await authority.join("user:c1", { fetch });
    await user.send("Hello");
    await store(authority, numbered(210));
    await user.send("I am back");
    assert.equal(textsOf(user).at(-1), "I am back");
    await until(() => !user.getView().hasOlder);
    assert.deepEqual(textsOf(user), ["Hello", ...numbered(210), "I am back"]);
  });

  for (const [standing, written] of [
    ["ahead of", []],
    ["level with", ["new0"]],
    ["overtaken by", ["new0", "new1"]],
  ]) {
    test(`a client that is ${standing} a restored database loads afresh`, async ({ open, schema }) => {
      const [lost, restored] = [await open(), await open({ schema: `${schema}_restored` })];
      await store(lost, ["kept", "lost"]);
      await store(restored, ["kept", ...written]);
      const net = network(lost.endpoint().fetch);
      const user = await lost.join("user:c1", { fetch: net.fetch });
      net.to = restored.endpoint().fetch;
      user.reconnect();
      await until(() => !textsOf(user).includes("lost"));
      await user.send("next");
      assert.deepEqual([user.getView().connection, textsOf(user)], ["live", ["kept", ...written, "next"]]);
    });
  }

  test("an agent's client keeps the lease, which runs out once it has gone", async ({ open, skip }) => {
    const authority = await open();
    const { virtual, clock } = renewalClock();
    const ana = await authority.join("agent:ana", { clock });
    await ana.takeOver();
    for (let renewals = 0; renewals < 4; renewals++) {
      skip(HOUR_MS / 3);
      await virtual.advance(HOUR_MS / 3);
      await until(() => virtual.pendingTimers() === 1);
    }
    assert.deepEqual(lines(await authority.view("c1")), ["person_joined"]);
    ana.close();
    assert.equal(virtual.pendingTimers(), 0);
    skip(HOUR_MS);
    await authority.reaches("handoff_pending");
  });

  test("an owner who connects late in the lease renews it at once, whatever their clock says", async ({
    open,
    skip,
  }) => {
    const authority = await open();
    const { state } = await authority.dispatch("c1", { type: "HUMAN_CLAIMED", agentId: "ana", takeover: true });
    skip(0.9 * HOUR_MS);
    const { delays, clock } = renewalClock(-24 * HOUR_MS);
    await authority.join("agent:ana", { clock });
    await until(() => delays[0]);
    assert.ok((await authority.view("c1")).nextDeadline > state.deadline);
    assert.ok(Math.abs(delays[0] - HOUR_MS / 3) < 60_000);
  });

  test("a refused action rejects, and the next goes through", async ({ open }) => {
    const authority = await open({}, { requestsPerMinute: 1 });
    const user = await authority.join("user:c1");
    await assert.rejects(user.send(""), { name: "FloorkeeperError", field: "text" });
    await assert.rejects(user.claim(), { name: "Refusal", status: 403 });
    await user.send("one");
    await assert.rejects(user.send("two"), { name: "Refusal", status: 429 });
    await user.requestHuman();
    assert.deepEqual(lines(user.getView()), ["user: one", "person_requested"]);
  });

  test("wrong credentials and a deleted conversation are refused, and reconnect starts anew", async ({ open }) => {
    const [one, other] = [await open(), await open()];
    const stranger = await one.join("user:c2");
    assert.equal(stranger.getView().connection, "refused");
    await assert.rejects(stranger.send("Hi"), { status: 403 });

    const user = await one.join("user:c1");
    await user.send("Forget me");
    await other.delete("c1");
    await until(() => user.getView().connection === "refused");
    await assert.rejects(user.send("Hi"), { status: 410 });
    assert.deepEqual([await one.view("c1"), user.getView().messages], [undefined, []]);
    user.reconnect();
    await user.retry(user.getView().unsent[0].messageId);
    assert.deepEqual(lines(await one.view("c1")), ["user: Hi"]);
  });

  test("an action waits for the first answer, and closing rejects one that has none", async ({ open }) => {
    const authority = await open();
    await authority.dispatch("c1", { type: "REQUEST_HUMAN" });
    const ana = connect({
      ...authority.endpoint(),
      headers: async () => ({ "x-who": "agent:ana" }),
      conversationId: "c1",
    });
    assert.deepEqual(await ana.claim(), {});
    const unanswered = [ana.reply("Hi"), ana.release()];
    ana.close();
    await Promise.all([...unanswered, ana.end()].map((action) => assert.rejects(action, { code: "invalid_state" })));
  });
});
