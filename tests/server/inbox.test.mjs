import assert from "node:assert/strict";
import { connectInbox, listWaiting } from "floorkeeper/dm";
import { authenticateWithQueues, becomes, joinInbox, network, owned, PHOTO, said, shows } from "./network.mjs";
import { HOUR_MS, lines, onPostgres, until } from "./rig.mjs";

const ids = (rows) => rows.map(({ conversationId }) => conversationId).join();
const lists = (inbox) => `${ids(inbox.getView().waiting)} | ${ids(inbox.getView().mine)}`;
const listing = (inbox, expected) => until(() => lists(inbox) === expected);
/** A conversation's id begins with its queue, if it has a dash. */
const route = ({ conversationId }) => /^(\w+)-/.exec(conversationId)?.[1];
const WITH_QUEUES = [{ route }, { authenticate: authenticateWithQueues }];

async function request({ dispatch }, ...conversationIds) {
  for (const id of conversationIds) await dispatch(id, { type: "REQUEST_HUMAN" });
}

async function opened(inbox, conversationId) {
  const chat = inbox.open(conversationId);
  await until(() => chat.getView().connection !== "connecting");
  return chat;
}

onPostgres((test) => {
  test("the lists follow a handoff, a claim, a transfer and a requeue on another process", async ({ t, open }) => {
    const handOff = { say: "I'll get a colleague.", summary: "Wants a refund.", queue: "billing" };
    const [one, other] = [await open({ model: { draft: async () => ({ handOff }) } }), await open()];
    const [ana, bo] = [await joinInbox(t, other, "agent:ana"), await joinInbox(t, one, "agent:bo")];
    await one.ask();
    await listing(ana, "c1 | ");
    await request(one, "c2");
    await listing(ana, "c1,c2 | ");
    const [{ queue, reason, summary, lastMessage }, second] = ana.getView().waiting;
    assert.deepEqual(
      [queue, reason, summary, lastMessage.text],
      ["billing", "model_recommended", handOff.summary, handOff.say],
    );

    const chat = await opened(ana, "c1");
    assert.equal(chat.getView().summary, handOff.summary);
    await chat.claim();
    await Promise.all([listing(ana, "c2 | c1"), listing(bo, "c2 | ")]);
    assert.equal(ana.getView().waiting[0], second);
    await one.dispatch("c1", said("m2", "Hello?"));
    await until(() => ana.getView().mine[0].lastMessage.text === "Hello?");
    await chat.transfer({ toAgentId: "bo" });
    await Promise.all([listing(ana, "c2 | "), listing(bo, "c2 | c1")]);
    await (await opened(bo, "c1")).requeue({ queue: "returns" });
    await listing(ana, "c2,c1 | ");
    assert.deepEqual([ana.getView().waiting[1].queue, chat.getView().handoffReason], ["returns", "requeued"]);
  });

  test("twenty opened chats share one held request, which rests while nothing happens", async ({ t, open }) => {
    const authority = await open();
    const net = network(authority.endpoint().fetch);
    const names = Array.from({ length: 20 }, (_, n) => `c${n}`);
    await request(authority, ...names);
    const inbox = await joinInbox(t, authority, "agent:ana", { fetch: net.fetch });
    const chats = await Promise.all(names.map((name) => opened(inbox, name)));
    for (const name of names) await authority.dispatch(name, said("m1", name));
    await Promise.all(chats.map((chat, n) => shows(chat, `user: c${n}`)));
    await until(() => net.held === 1 && inbox.getView().waiting.every(({ lastMessage }) => lastMessage));
    assert.deepEqual(new Set(net.requests.map(({ route }) => route)), new Set(["inbox"]));

    const requests = net.requests.length;
    for (let n = 0; n < 10; n++) await authority.dispatch("elsewhere", said(`m${n}`));
    assert.ok(net.requests.length <= requests + 1);
  });

  test("the inbox renews every lease, opened or not, until it closes", async ({ t, open, skip }) => {
    const refusesC3 = (request, { conversationId }) => conversationId !== "c3" && authenticateWithQueues(request);
    const authority = await open({}, { authenticate: refusesC3, holdMs: 20 });
    const owners = () => Promise.all(["c1", "c2", "c3"].map(async (id) => (await authority.view(id)).owner));
    for (const id of ["c1", "c2", "c3"]) {
      await authority.dispatch(id, { type: "HUMAN_CLAIMED", agentId: "ana", takeover: true });
    }
    const inbox = await joinInbox(t, authority, "agent:ana");
    await opened(inbox, "c1");
    const deadlines = () => Promise.all(["c1", "c2"].map(async (id) => (await authority.view(id)).nextDeadline));
    for (let round = 0; round < 3; round++) {
      const before = await deadlines();
      skip(HOUR_MS / 2);
      await until(async () => (await deadlines()).every((deadline, n) => deadline > before[n]));
    }
    await until(async () => String(await owners()) === "ana,ana,");
    inbox.close();
    await until(async () => {
      skip(HOUR_MS);
      return String(await owners()) === ",,";
    });
  });

  test("a held inbox request ends when a renewal falls due", async ({ open, skip }) => {
    const { call, dispatch } = await open();
    const ask = (body, query = "") => call("agent:ana", `inbox?protocol=2${query}`, { method: "POST", body });
    await dispatch("c1", { type: "HUMAN_CLAIMED", agentId: "ana", takeover: true });
    const { digest } = await ask("{}");
    skip(HOUR_MS / 3 - 3000);
    const held = ask(JSON.stringify({ digest }), "&waitMs=25000");
    const limit = AbortSignal.timeout(20_000);
    assert.deepEqual([(await held).lists, limit.aborted], [undefined, false]);
  });

  test("an agent sees, claims and is listed only their queues, and what was handed to them", async ({ t, open }) => {
    const authority = await open(...WITH_QUEUES);
    await request(authority, "billing-1", "returns-1", "unrouted");
    const [ana, all] = [await joinInbox(t, authority, "agent:ana:billing"), await joinInbox(t, authority, "agent:bo")];
    assert.deepEqual([lists(ana), lists(all)], ["billing-1 | ", "billing-1,returns-1,unrouted | "]);
    const [listed, ...more] = await listWaiting(authority.endpoint("agent:ana:billing"));
    assert.deepEqual([listed.conversationId, listed.queue, more], ["billing-1", "billing", []]);
    const foreign = await opened(ana, "returns-1");
    assert.equal(foreign.getView().refusal.status, 403);

    const bos = await opened(all, "returns-1");
    await bos.claim();
    await bos.transfer({ toAgentId: "ana" });
    await listing(ana, "billing-1 | returns-1");
    await shows(await opened(ana, "returns-1"), "person_changed");

    const own = await opened(ana, "billing-1");
    await own.claim();
    assert.deepEqual(await own.requeue({ queue: "returns" }), {});
    await becomes(own, "refused");
    await listing(ana, " | returns-1");
  });

  test("a requeue out of the agent's queues succeeds, although the inbox hears of it first", async ({ t, open }) => {
    const authority = await open(...WITH_QUEUES);
    await request(authority, "billing-1");
    const endpoint = authority.endpoint("agent:ana:billing");
    async function fetch(url, init) {
      const response = await endpoint.fetch(url, init);
      if (init.body?.includes("HUMAN_REQUEUED")) await becomes(own, "refused");
      return response;
    }
    const inbox = connectInbox({ ...endpoint, fetch });
    t.after(inbox.close);
    const own = await opened(inbox, "billing-1");
    await own.claim();
    assert.deepEqual(await own.requeue({ queue: "returns" }), {});
  });

  test("an agent's conversations are found behind a long list of those that are refused", async ({ t, open }) => {
    const ownOnly = (request, { conversationId = "own" }) =>
      conversationId === "own" && authenticateWithQueues(request);
    const authority = await open({}, { authenticate: ownOnly });
    await Promise.all(Array.from({ length: 201 }, (_, n) => request(authority, `other${n}`)));
    await request(authority, "own");
    assert.equal(lists(await joinInbox(t, authority, "agent:ana")), "own | ");
  });

  test("a waiting user's place follows their own queue", async ({ open }) => {
    const [one, other] = [await open(...WITH_QUEUES), await open(...WITH_QUEUES)];
    await request(one, "billing-1", "returns-1", "billing-2");
    const user = await other.join("user:billing-3", { conversationId: "billing-3" });
    await user.requestHuman();
    assert.equal(user.getView().queuePosition, 3);
    for (const [id, place] of Object.entries({ "billing-2": 2, "billing-1": 1, "billing-3": undefined })) {
      await one.dispatch(id, { type: "HUMAN_CLAIMED", agentId: "ana" });
      await until(() => user.getView().queuePosition === place);
    }
  });

  test("what was written in a chat that is closed still leaves, or is there when it opens again", async ({
    t,
    open,
  }) => {
    const authority = await open();
    const net = network(authority.endpoint().fetch);
    await request(authority, "c1");
    const inbox = await joinInbox(t, authority, "agent:ana", { fetch: net.fetch });
    const chat = await opened(inbox, "c1");
    await chat.claim();
    net.isDown = true;
    const written = Promise.all([chat.reply("one"), chat.release(), chat.reply("too late")]);
    chat.subscribe(assert.fail);
    chat.close();
    inbox.open("c2");
    net.isDown = false;
    await written;
    await listing(inbox, " | ");
    const { unsent, messages } = inbox.open("c1").getView();
    assert.deepEqual([lines({ messages }).slice(2), unsent[0].text], [["human: one", "person_left"], "too late"]);
  });

  test("closed chats that hold a refused reply are listed as unsent, and leave room for more", async ({ t, open }) => {
    const authority = await open({}, { screen: () => ({ refuse: "Not now." }) });
    const inbox = await joinInbox(t, authority, "agent:ana");
    for (const from of [0, 101]) {
      const chats = Array.from({ length: 101 }, (_, n) => inbox.open(`old${from + n}`));
      await Promise.allSettled(chats.map((chat) => chat.reply("Anything else?").finally(chat.close)));
    }
    await request(authority, "c1");
    assert.deepEqual(await (await opened(inbox, "c1")).claim(), {});
    const { unsent } = inbox.getView();
    assert.deepEqual([unsent.length, unsent[0].conversationId, unsent[0].cause.message], [202, "old0", "Not now."]);
  });

  test("one chat's deletion or failing authenticate leaves the others live", async ({ t, open, errors }) => {
    const failsOnC3 = (request, { conversationId }) =>
      conversationId === "c3" ? assert.fail("down") : authenticateWithQueues(request);
    const authority = await open({}, { authenticate: failsOnC3 });
    await request(authority, "c1", "c2", "c3");
    const inbox = await joinInbox(t, authority, "agent:ana");
    const [deleted, kept, failing] = [await opened(inbox, "c1"), await opened(inbox, "c2"), inbox.open("c3")];
    await authority.delete("c1");
    await becomes(deleted, "refused");
    assert.deepEqual([deleted.getView().refusal.status, deleted.getView().messages], [410, []]);
    await authority.dispatch("c2", said("Hello?"));
    await shows(kept, "user: Hello?");
    await listing(inbox, "c2 | ");
    assert.deepEqual([failing.getView().connection, errors.includes("listener")], ["connecting", true]);
  });

  test("a refused inbox refuses its chats, and reconnect revives them all", async ({ t, open }) => {
    const authority = await open();
    await request(authority, "c1");
    let who = "user:c1";
    const inbox = owned(t, connectInbox({ ...authority.endpoint(), headers: () => ({ "x-who": who }) }));
    const chat = inbox.open("c1");
    await assert.rejects(chat.note("Call back"), { status: 403 });
    assert.deepEqual([inbox.getView().refusal.status, chat.getView().connection], [403, "refused"]);
    who = "agent:ana";
    inbox.reconnect();
    await chat.retry(chat.getView().unsent[0].messageId);
    await Promise.all([becomes(chat, "live"), listing(inbox, "c1 | "), shows(chat, "note: Call back")]);

    // A chat that is up to date has no news to bring it back to life.
    who = "user:c1";
    inbox.reconnect();
    await becomes(chat, "refused");
    who = "agent:ana";
    chat.reconnect();
    await Promise.all([becomes(chat, "live"), becomes(inbox, "live")]);
    inbox.close();
    for (const closed of [chat, inbox.open("c2")]) await assert.rejects(closed.claim(), { code: "invalid_state" });
  });

  test("a row holds only the start of a long message", async ({ t, open }) => {
    const authority = await open();
    const extras = { attachments: [PHOTO, PHOTO], tags: ["vip"], metadata: 1, requiresHuman: true };
    await authority.dispatch("c1", { ...said("m1", `x${"😀".repeat(40_000)}`), ...extras });
    const [{ lastMessage }] = (await joinInbox(t, authority, "agent:ana")).getView().waiting;
    assert.equal(lastMessage.text, `x${"😀".repeat(249)}…`);
    assert.deepEqual(
      [lastMessage.attachments, lastMessage.tags, lastMessage.metadata],
      [[PHOTO], undefined, undefined],
    );
  });
});
