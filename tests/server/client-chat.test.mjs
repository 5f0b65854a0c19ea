// Streamed replies, confirmations, typing, read marks and erasing, as a client has them.
import assert from "node:assert/strict";
import { hastyClock, isPost, joinInbox, network, said, shows, steeredModel } from "./network.mjs";
import { unsent, webStorage } from "./outbox-support.mjs";
import { held, lines, onPostgres, until } from "./rig.mjs";

const sent = (net, type) => net.requests.flatMap(({ event }) => (event?.type === type ? event : []));
const lastOf = (client) => client.getView().messages.at(-1);

onPostgres((test) => {
  test("a reply grows in place although answers overlap, and a takeover cuts it ahead of the notice", async ({
    open,
  }) => {
    const model = steeredModel();
    const authority = await open({ model, moderation: "none", stream: true });
    const late = held();
    let isLate = false;
    async function fetch(url, init) {
      const response = await authority.endpoint().fetch(url, init);
      if (isLate && !isPost(init)) await late.port();
      return response;
    }
    await authority.ask();
    const user = await authority.join("user:c1", { fetch });
    const question = user.getView().messages.find(({ author }) => author === "user");
    const texts = [];
    user.subscribe(() => lastOf(user).author === "ai" && texts.push(lastOf(user).text));
    model.write("One ");
    await shows(user, "ai: One  (writing)");

    // The poll has the second piece and is held back, so the answer to a typing notice brings that piece too.
    isLate = true;
    model.write("two ");
    await until(async () => late.calls[0] && (await authority.view("c1")).messages.at(-1).text === "One two ");
    await user.typing();
    assert.equal(lastOf(user).text, "One two ");
    isLate = false;
    late.calls[0].answer();
    model.write("three");
    await shows(user, "ai: One two three (writing)");
    assert.deepEqual([...new Set(texts)], ["One ", "One two ", "One two three"]);
    assert.ok(user.getView().messages.includes(question));

    await (await authority.join("agent:ana")).takeOver();
    await shows(user, "person_joined");
    const { text, cut, delivery } = user.getView().messages.at(-2);
    assert.deepEqual([text, cut, delivery], ["One two three", true, undefined]);
  });

  test("a confirmation leaves the view at once, and a double click over a lossy link runs the tool once", async ({
    open,
  }) => {
    const runs = [];
    const refund = { description: "Refunds", parameters: { type: "object" }, run: (given) => runs.push(given) };
    const calls = [{ callId: "r", name: "refund", arguments: '{"order":7}' }];
    const draft = async ({ context }) => (context.at(-1).call ? { text: "Done." } : { calls });
    const authority = await open({ model: { draft }, tools: { refund } });
    let posts = 0;
    async function fetch(url, init) {
      const response = await authority.endpoint().fetch(url, init);
      if (isPost(init) && ++posts === 1) throw new TypeError("the answer was lost");
      return response;
    }
    await authority.ask();
    const user = await authority.join("user:c1", { fetch, clock: hastyClock() });
    const { callId, name } = await until(() => user.getView().confirmations[0]);
    await assert.rejects((await authority.join("agent:ana")).confirmTool(callId), { status: 403 });
    const clicks = [user.confirmTool(callId), user.confirmTool(callId)];
    assert.deepEqual([name, user.getView().confirmations], ["refund", []]);
    const [first, second] = await Promise.all(clicks);
    await shows(user, "ai: Done.");
    assert.deepEqual([first, Boolean(second.rejected), runs], [{}, true, [{ order: 7 }]]);

    await user.send("Another one");
    await user.declineTool((await until(() => user.getView().confirmations[0])).callId);
    await shows(user, "tool_declined");
    assert.equal(runs.length, 1);
  });

  test("typing is throttled, never waits for an outage, and is not shown during one", async ({ open }) => {
    const authority = await open();
    const [anas, users] = [network(authority.endpoint().fetch), network(authority.endpoint().fetch)];
    let now = 0;
    const ana = await authority.join("agent:ana", { fetch: anas.fetch, clock: hastyClock(() => now) });
    await ana.takeOver();
    const user = await authority.join("user:c1", { fetch: users.fetch });
    await ana.typing({ note: true });
    await user.send("Hello?");
    assert.deepEqual(user.getView().typing, []);

    now += 3000;
    await Promise.all([ana.typing(), ana.typing(), ana.typing()]);
    assert.equal((await until(() => user.getView().typing[0])).agentLabel, "ANA");
    assert.equal(sent(anas, "TYPING").length, 2);

    users.isDown = true;
    user.reconnect();
    await until(() => user.getView().connection === "reconnecting");
    assert.deepEqual([await user.typing(), user.getView().typing, sent(users, "TYPING")], [{}, [], []]);
  });

  test("read marks outlast an outage, send only the furthest, and clear an inbox row", async ({ t, open }) => {
    const authority = await open();
    await authority.dispatch("c1", { type: "REQUEST_HUMAN" });
    for (const id of ["m1", "m2", "m3", "m4"]) await authority.dispatch("c1", said(id));
    const net = network(authority.endpoint().fetch);
    const inbox = await joinInbox(t, authority, "agent:ana", { fetch: net.fetch, clock: hastyClock() });
    const [chat, user] = [inbox.open("c1"), await authority.join("user:c1")];
    await shows(chat, "user: m4");
    assert.equal(inbox.getView().waiting[0].unread, 4);

    net.isDown = true;
    const first = chat.markRead("m1");
    await until(() => sent(net, "MARK_READ").length > 1);
    const marks = [first, ...["m2", "m3", "m2"].map(chat.markRead)];
    net.isDown = false;
    await Promise.all(marks);
    await chat.markRead("m1");
    assert.deepEqual([...new Set(sent(net, "MARK_READ").map(({ messageId }) => messageId))], ["m1", "m3"]);
    await until(() => user.getView().readUpTo === "m3" && inbox.getView().waiting[0].unread === 1);
  });

  test("an erasure survives a reload, and an unsent message is erased on the device alone", async ({ open }) => {
    const authority = await open({}, { screen: ({ text }) => (text === "rude" ? { refuse: "No." } : undefined) });
    const [outbox, net] = [webStorage(), network(authority.endpoint().fetch)];
    const before = await authority.join("user:c1", { outbox, fetch: net.fetch });
    await before.send({ messageId: "m1", text: "My PIN is 1234" });
    await assert.rejects(before.send({ messageId: "m2", text: "rude" }));
    const ana = await authority.join("agent:ana");
    assert.ok((await ana.erase("m1")).rejected);

    net.isDown = true;
    assert.deepEqual([await before.erase("m2"), unsent(before)], [{}, []]);
    const erased = before.erase("m1").catch(() => {});
    await outbox.holds("MESSAGE_ERASED");
    before.close();
    await erased;
    const after = await authority.join("user:c1", { outbox });
    await until(() => lastOf(ana).erased && lastOf(after).erased && outbox.items.size === 0);
    assert.doesNotMatch(JSON.stringify([ana.getView(), after.getView(), lines(await authority.view("c1"))]), /PIN/);
  });
});
