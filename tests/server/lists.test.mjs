// What a desk reads of the tables: lists, queues, notes and attachments.
import assert from "node:assert/strict";
import { authenticate, lines, onBothStores } from "./rig.mjs";

const route = ({ conversationId }) => conversationId.split("-")[0];
const ids = ({ conversations }) => conversations.map(({ conversationId }) => conversationId);
const claim = (agentId) => ({ type: "HUMAN_CLAIMED", agentId });

async function wait({ dispatch }, skip, ...conversations) {
  for (const id of conversations) {
    await dispatch(id, { type: "REQUEST_HUMAN" });
    skip(1000);
  }
}

onBothStores((test) => {
  test("a list is narrowed by mode, owner, queue and age, the latest change first", async ({ open, skip, clock }) => {
    const authority = await open({ route });
    const { dispatch, list } = authority;
    await wait(authority, skip, "billing-1", "billing-2", "returns-1");
    const earlier = clock.now();
    await dispatch("billing-1", claim('a"\0'));
    skip(1000);
    await dispatch("quiet", { type: "USER_OPTED_IN" });
    for (const [query, expected] of [
      [{}, ["quiet", "billing-1", "returns-1", "billing-2"]],
      [{ mode: "handoff_pending" }, ["returns-1", "billing-2"]],
      [{ owner: 'a"\0' }, ["billing-1"]],
      [{ queue: "billing" }, ["billing-1", "billing-2"]],
      [{ queue: "billing", mode: "human_active" }, ["billing-1"]],
      [{ updatedBefore: earlier }, ["returns-1", "billing-2"]],
    ]) {
      assert.deepEqual(ids(await list(query)), expected, JSON.stringify(query));
    }
  });

  test("pages hold each conversation once, even of those that changed at one instant", async ({ open, clock }) => {
    const { dispatch, list } = await open({ clock: { ...clock, now: () => 0 } });
    for (const id of "abcd") await dispatch(id, { type: "USER_OPTED_IN" });
    const first = await list({ limit: 2 });
    const second = await list({ limit: 2, after: first.next });
    assert.deepEqual([ids(first), ids(second), second.next], [["d", "c"], ["b", "a"], undefined]);
  });

  test("a malformed query is refused by name", async ({ open }) => {
    const { list } = await open();
    for (const query of [
      { mode: "waiting" },
      { owner: 7 },
      { queue: "" },
      { after: "x" },
      { limit: 1001 },
      { age: 1 },
    ]) {
      await assert.rejects(list(query), ({ field }) => field.endsWith(Object.keys(query)[0]));
    }
  });

  test("a row has the handoff's summary and the last message, which is no note", async ({ open }) => {
    const handOff = { say: "One moment.", summary: "A late parcel", queue: "returns" };
    const authority = await open({ model: { draft: async () => ({ handOff }) } });
    await authority.ask();
    await authority.drain();
    await authority.dispatch("c1", { type: "NOTE_ADDED", agentId: "ana", messageId: "n1", text: "A regular" });
    const [{ mode, reason, summary, queue, lastMessage, waitingSince }] = (await authority.list()).conversations;
    assert.deepEqual(
      [mode, reason, summary, queue, lastMessage.text],
      ["handoff_pending", "model_recommended", "A late parcel", "returns", "One moment."],
    );
    assert.equal(waitingSince, (await authority.waiting())[0].since);
  });

  test("a queue position counts only those ahead in the same queue", async ({ open, skip }) => {
    const authority = await open({ route });
    await wait(authority, skip, "billing-1", "returns-1", "billing-2");
    const positions = () =>
      Promise.all(["billing-1", "returns-1", "billing-2"].map(async (id) => (await authority.view(id)).queuePosition));
    assert.deepEqual(await positions(), [1, 1, 2]);
    await authority.dispatch("billing-1", claim("ana"));
    assert.deepEqual(await positions(), [undefined, 1, 1]);
  });

  test("an agent finds their tenant's conversations behind any number of others'", async (rig) => {
    const ofAcme = (request, { conversationId = "acme" }) => conversationId.startsWith("acme") && authenticate(request);
    const authority = await rig.open({}, { authenticate: ofAcme });
    await wait(authority, rig.skip, "acme-1", "globex", "acme-2", "acme-3");
    await rig.exec(`insert into ${rig.schema}.conversations (id, version, head, waiting_since)
      select 'globex-' || n, version, head, waiting_since
      from ${rig.schema}.conversations, generate_series(1, 4500) n where id = 'globex'`);
    const { lists } = await authority.call("agent:ana", "inbox", { method: "POST", body: "{}" });
    const { waiting } = await authority.call("agent:ana", "waiting?limit=2");
    assert.deepEqual(ids({ conversations: lists.waiting }), ["acme-1", "acme-2", "acme-3"]);
    assert.deepEqual(ids({ conversations: waiting }), ["acme-1", "acme-2"]);
  });

  test("an agent's queues decide whether they get a view", async ({ open, skip }) => {
    const authority = await open({ route });
    await wait(authority, skip, "billing-1");
    const viewFrom = (queue) => authority.view("billing-1", { role: "agent", agentId: "bo", queues: [queue] });
    assert.deepEqual([(await viewFrom("billing")).queue, await viewFrom("returns")], ["billing", undefined]);
  });

  test("notes are kept apart from messages, in order for agents, and deleted with the rest", async (rig) => {
    const { open, rowsOf, requests } = rig;
    const authority = await open({ context: { maxMessages: 2 } });
    const { dispatch, view, ask } = authority;
    await dispatch("c1", { type: "USER_OPTED_IN" });
    const note = (messageId) => dispatch("c1", { type: "NOTE_ADDED", agentId: "ana", messageId, text: "A regular" });
    await note("n1");
    assert.equal((await note("n1")).rejected.reason, "duplicate");
    await ask("Hi");
    await authority.drain();
    const forUser = ["ai_on", "user: Hi", "ai: You wrote: Hi"];
    assert.deepEqual([lines(await view("c1")), lines(await view("c1", { role: "user" }))], [forUser, forUser]);
    const { messages } = await view("c1", { role: "agent", agentId: "bo" });
    assert.deepEqual([messages.length, messages[1].text, messages[1].note], [4, "A regular", true]);
    assert.doesNotMatch(JSON.stringify([await rowsOf("messages"), await rowsOf("audit"), requests]), /regular/);
    await authority.delete("c1");
    assert.deepEqual(await rowsOf("notes"), []);
  });

  test("a post keeps its attachments and metadata, and is stored once under its id", async ({ open }) => {
    const authority = await open();
    const attachments = [{ url: "https://files.test/map.png", mediaType: "image/png", name: "Map" }];
    const message = { messageId: "hours", text: "Find us here.", attachments, metadata: { kind: ["map", 1] } };
    await authority.announce("c1", message);
    assert.equal((await authority.announce("c1", message)).rejected.reason, "duplicate");
    const { messages } = await authority.view("c1");
    assert.deepEqual(messages, [{ ...messages[0], ...message, author: "system" }]);
  });
});
