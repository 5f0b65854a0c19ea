// What must never reach a party, searched for in everything that the party or a port is given.
import assert from "node:assert/strict";
import { inspect } from "node:util";
import { setDebug } from "floorkeeper/dm";
import { authenticateWithQueues, joinInbox, listen, network, PHOTO, said, shows } from "./network.mjs";
import { authenticate, held, onBothStores, until } from "./rig.mjs";

const everything = (value) => inspect(value, { depth: null, maxArrayLength: null, maxStringLength: null });
const marked = (word) => ({ text: word, attachments: [{ ...PHOTO, url: `/${word}`, name: word }], metadata: { word } });

const EVENT_TYPES =
  `USER_MESSAGE USER_OPTED_IN USER_CANCELLED_REPLY USER_CANCELLED_REQUEST END REOPENED TRANSLATE NOTE_ADDED
  HUMAN_CLAIMED HUMAN_MESSAGE LEASE_RENEWED HUMAN_TRANSFERRED HUMAN_REQUEUED HUMAN_RELEASED SUPERVISOR_ENDED
  TYPING MARK_READ MESSAGE_ERASED TOOL_CONFIRMED TOOL_DECLINED`.split(/\s+/);

/** Calls every route. Each event names the message `n1` and a stale epoch, so little changes. */
async function tryEveryRoute({ call }, who, conversationId, types = EVENT_TYPES) {
  const { error } = await call(who, "unknown");
  const fields = { epoch: 999, messageId: "n1", text: "Hi", language: "de", toAgentId: "bo", callId: "x" };
  const bodies = {
    events: types.map((type) => ({ event: { ...fields, type } })),
    inbox: [{ opened: [{ conversationId }] }],
  };
  bodies.actions = bodies.events;
  const answers = [];
  // The handler names its routes, so a new one cannot be left out here.
  for (const route of error.replace("the routes are ", "").split(", ")) {
    for (const query of ["", "&since=1&waitMs=1"]) {
      for (const body of bodies[route] ?? [undefined]) {
        const init = body && { method: "POST", body: JSON.stringify({ ...body, requestId: `${Math.random()}` }) };
        const answer = await call(who, `${route}?conversationId=${conversationId}&before=999${query}`, init);
        assert.notEqual(answer.status, 405, route);
        answers.push({ route, ...answer });
      }
    }
  }
  return answers;
}

/** Ports and observers that keep all that they are given. */
function watchedPorts(t, draft) {
  const given = { chat: [], model: [], notify: [], logs: [] };
  for (const method of ["log", "debug", "info", "warn", "error"]) {
    t.mock.method(console, method, (...values) => given.logs.push(values));
  }
  setDebug(true);
  t.after(() => setDebug(false));
  const keeping =
    (port, answer) =>
    async (...values) => {
      given[port].push(values);
      return answer(...values);
    };
  const ports = {
    chat: {
      send: keeping("chat", () => ({ outcome: "delivered", serverMessageId: "s" })),
      findByClientMessageId: keeping("chat", () => ({ delivered: true })),
    },
    model: { draft: keeping("model", draft) },
    notify: keeping("notify", () => {}),
    observe: keeping("logs", () => {}),
    onError: keeping("logs", () => {}),
  };
  return { given, ports };
}

onBothStores((test) => {
  test("no note, summary, unapproved draft or agent's id reaches a user", async ({ t, open }) => {
    const drafts = [
      { ...marked("SECRET-draft") },
      { handOff: { say: "SECRET-last-line", summary: "SECRET-summary", queue: "SECRET-queue" } },
      { text: "Approved" },
    ];
    const { given, ports } = watchedPorts(t, () => drafts.shift());
    const review = held();
    const policy = { notices: true, context: { history: "with_agents" }, moderation: { review: review.port } };
    const authority = await open({ ...ports, ...policy }, { requestsPerMinute: 1e6 });
    const net = network(authority.endpoint().fetch);
    const user = await authority.join("user:c1", { fetch: net.fetch });
    const views = [];
    user.subscribe(() => views.push(user.getView()));
    const answers = [];
    async function snoop(mode) {
      await authority.reaches(mode);
      answers.push(await tryEveryRoute(authority, "user:c1", "c1"));
      assert.equal((await authority.view("c1")).mode, mode);
    }
    const agent = await authority.join("agent:hidden-id");
    await agent.note({ ...marked("SECRET-note"), messageId: "n1" });
    await agent.translate("n1", "de");

    await Promise.all([user.optIn(), user.send("One")]);
    await snoop("moderating");
    await user.cancelReply();
    await user.send("Two");
    await until(() => review.calls[1]);
    await snoop("moderating");
    review.calls[1].answer({ decision: "blocked" });
    await snoop("handoff_pending");
    await until(() => agent.getView().summary === "SECRET-summary");
    await agent.claim();
    await agent.reply("A reply");
    await agent.note("SECRET-second-note");
    await snoop("human_active");
    await agent.release();
    await shows(user, "person_left");
    await Promise.all([user.optIn(), user.send("Three")]);
    (await until(() => review.calls[2])).answer({ decision: "approved" });
    await shows(user, "ai: Approved");

    const toUser = { answers, polls: net.answers, views, chat: given.chat };
    for (const [where, value] of Object.entries(toUser)) {
      assert.match(everything(value), /A reply/, where);
      assert.doesNotMatch(everything(value), /SECRET|hidden-id/, where);
    }
    const textless = { model: given.model, logs: given.logs, audit: await authority.audit("c1") };
    for (const [where, value] of Object.entries(textless)) {
      assert.notEqual(value.length, 0, where);
      assert.doesNotMatch(everything(value), /SECRET-(?!queue)/, where);
    }
    assert.doesNotMatch(everything(await authority.view("c1")), /SECRET-(?!queue)/);
    assert.doesNotMatch(everything([agent.getView(), given.notify]), /SECRET-(draft|last-line)/);
    assert.match(everything(agent.getView()), /SECRET-note.*SECRET-second-note/s);
    assert.match(everything(given.notify), /SECRET-summary/);
  });

  test("a client whose credentials change from an agent's to the user's drops the notes", async ({ open }) => {
    let who = "agent:ana";
    const client = await (await open({}, { requestsPerMinute: 1, holdMs: 20 })).join(who, {
      headers: () => ({ "x-who": who }),
    });
    await client.note("SECRET-note");
    await assert.rejects(client.note("SECRET-unsent"), { status: 429 });
    who = "user:c1";
    await until(() => client.getView().self?.role === "user");
    await client.send("Hi");
    await shows(client, "user: Hi");
    assert.doesNotMatch(everything(client.getView()), /SECRET/);
  });

  const byName = (request, { conversationId }) => conversationId !== "c1" && authenticate(request);
  const byQueueOnce = (request, { conversationId }) => ({
    ...authenticate(request),
    queues: conversationId && ["own"],
  });
  for (const [refuser, who, check] of [
    ["authenticate", "supervisor:ana", byName],
    ["their queues", "supervisor:ana:own", authenticateWithQueues],
    ["the queues that authenticate gives for it", "supervisor:ana", byQueueOnce],
  ]) {
    test(`an agent neither gets nor changes a conversation refused by ${refuser}`, async ({ t, open }) => {
      const handOff = { say: "SECRET-line", summary: "SECRET-summary" };
      const route = ({ conversationId }) => (conversationId === "c1" ? "other" : "own");
      const config = { model: { draft: async () => ({ handOff }) }, route };
      const authority = await open(config, { authenticate: check, requestsPerMinute: 1e6 });
      await authority.ask("SECRET-question");
      await authority.reaches("handoff_pending");
      await authority.dispatch("c1", said("n1", "SECRET-message"));
      await authority.dispatch("c2", { ...said("m1", "Mine to see"), requiresHuman: true });
      const [before, trail] = [await authority.view("c1"), await authority.audit("c1")];

      const net = network(authority.endpoint().fetch);
      const inbox = await joinInbox(t, authority, who, { fetch: net.fetch });
      const chat = inbox.open("c1");
      await assert.rejects(chat.claim(), { status: 403 });
      const answers = await tryEveryRoute(authority, who, "c1");
      for (const type of ["HUMAN_CLAIMED", "END", "HUMAN_REQUEUED", "NOTE_ADDED"]) {
        answers.push(await authority.post(who, { type, epoch: before.epoch, messageId: "new", text: "Hi" }));
      }
      const ofC1 = answers.filter(({ route }) => route !== "waiting" && route !== "inbox");
      assert.deepEqual(
        ofC1.filter(({ status }) => status !== 401 && status !== 403),
        [],
      );
      assert.doesNotMatch(everything([answers, net.answers]), /SECRET/);
      assert.match(everything(net.answers), /Mine to see/);
      const lists = answers.flatMap(({ waiting, lists }) => waiting ?? lists?.waiting ?? []);
      assert.deepEqual([...new Set(lists.map(({ conversationId }) => conversationId))], ["c2"]);
      assert.doesNotMatch(everything(inbox.getView()), /\bc1\b/);
      assert.deepEqual([await authority.view("c1"), await authority.audit("c1")], [before, trail]);
    });
  }

  test("the server never fetches an attachment", async ({ t, open }) => {
    const fetched = [];
    const origin = await listen(t, (request, response) => response.end(void fetched.push(request.url)));
    const picture = (name) => ({ text: name, attachments: [{ ...PHOTO, url: `${origin}/${name}` }] });
    const { given, ports } = watchedPorts(t, () => picture("draft"));
    const authority = await open(ports, { screen() {} });
    const user = await authority.join("user:c1");
    await Promise.all([user.optIn(), user.send(picture("question"))]);
    await shows(user, "ai: draft");
    await user.requestHuman();
    const chat = (await joinInbox(t, authority, "agent:ana")).open("c1");
    await Promise.all([chat.claim(), chat.note(picture("note")), chat.reply(picture("reply"))]);
    await shows(user, "human: reply");
    await authority.close();
    assert.match(everything(given.model), /\/question/);
    assert.match(everything(given.chat), /\/draft.*\/reply/s);
    await fetch(`${origin}/control`);
    assert.deepEqual(fetched, ["/control"]);
  });
});
