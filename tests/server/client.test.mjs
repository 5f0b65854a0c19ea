import assert from "node:assert/strict";
import { connect, listWaiting } from "floorkeeper/dm";
import { createVirtualClock } from "floorkeeper/testing";
import { HOUR_MS, held, lines, onBothStores, until } from "./rig.mjs";

const shows = (client, line) => until(() => lines(client.getView()).includes(line));
const isPost = (init) => init.method === "POST";

onBothStores((test) => {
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
    await winner.reply("On its way.");
    await winner.transfer({ toAgentId: loser.getView().self.agentId });
    await shows(loser, "person_changed");
    await loser.release();
    await shows(user, "person_left");
    const afterReply = ["person_requested", "person_joined", "human: On its way.", "person_changed", "person_left"];
    assert.deepEqual(lines(user.getView()).slice(3), afterReply);
    assert.deepEqual(user.getView().messages, (await one.view("c1")).messages);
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

  test("a long transcript arrives in pages, in order, with its translations", async ({ open }) => {
    const authority = await open();
    const texts = Array.from({ length: 230 }, (_, n) => `m${n}`);
    for (const text of texts) await authority.dispatch("c1", { type: "USER_MESSAGE", messageId: text, text });
    const ana = await authority.join("agent:ana");
    await ana.translate("m0", "de");
    await until(() => ana.getView().messages[0].translations[0].status === "done");
    const user = await authority.join("user:c1");
    assert.deepEqual(
      user.getView().messages.map(({ text }) => text),
      texts,
    );
    assert.deepEqual(user.getView().messages, ana.getView().messages);
    assert.equal((await authority.call("user:c1", "updates?conversationId=c1")).messages.length, 200);
  });

  test("an agent's client keeps the lease, which runs out once it has gone", async ({ open, skip }) => {
    const authority = await open();
    const clock = createVirtualClock();
    // Only the renewal's timer is long enough to be virtual.
    const setTimer = (callback, ms) =>
      ms > 60_000 ? clock.setTimer(callback, ms) : clearTimeout.bind(null, setTimeout(callback, ms));
    const ana = await authority.join("agent:ana", { clock: { now: Date.now, setTimer } });
    await ana.takeOver();
    for (let renewals = 0; renewals < 4; renewals++) {
      skip(HOUR_MS / 3);
      await clock.advance(HOUR_MS / 3);
      await until(() => clock.pendingTimers() === 1);
    }
    assert.deepEqual(lines(await authority.view("c1")), ["person_joined"]);
    ana.close();
    assert.equal(clock.pendingTimers(), 0);
    skip(HOUR_MS);
    await authority.reaches("handoff_pending");
  });

  test("a refused action rejects and leaves the view, and the next goes through", async ({ open }) => {
    const authority = await open({}, { requestsPerMinute: 1 });
    const user = await authority.join("user:c1");
    await assert.rejects(user.send(""), { name: "FloorkeeperError", field: "text" });
    await assert.rejects(user.claim(), { name: "Refusal", status: 403 });
    await user.send("one");
    await assert.rejects(user.send("two"), { name: "Refusal", status: 429 });
    await user.requestHuman();
    assert.deepEqual(lines(user.getView()), ["user: one", "person_requested"]);
  });

  test("wrong credentials and a deleted conversation are final", async ({ open }) => {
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
    const unanswered = ana.reply("Hi");
    ana.close();
    await assert.rejects(unanswered, { code: "invalid_state" });
  });
});
