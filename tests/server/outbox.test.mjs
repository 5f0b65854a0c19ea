// The client never drops what was typed.
import assert from "node:assert/strict";
import { createVirtualClock } from "floorkeeper/testing";
import { becomes, hastyClock, isPost, network, offline, PHOTO, refusal, shows } from "./network.mjs";
import { notes, page, unsent } from "./outbox-support.mjs";
import { authenticate, held, lines, onPostgres, until } from "./rig.mjs";

onPostgres((test) => {
  test("a message shows before the first connection, and none overtakes it as that turns live", async ({ t, open }) => {
    const authority = await open();
    const net = offline(authority);
    const user = page(t, authority, "user:c1", { fetch: net.fetch });
    user.send("one");
    assert.deepEqual([user.getView().connection, lines(user.getView())], ["connecting", ["user: one (sending)"]]);
    const stop = user.subscribe(() => {
      if (user.getView().connection !== "live") return;
      stop();
      user.send("two");
    });
    net.isDown = false;
    user.reconnect();
    await shows(user, "user: two");
    assert.deepEqual(lines(await authority.view("c1")), ["user: one", "user: two"]);
  });

  test("an opt-in made before the first connection covers the message before it", async ({ t, open }) => {
    const authority = await open();
    for (const type of ["REQUEST_HUMAN", "USER_CANCELLED_REQUEST"]) await authority.dispatch("c1", { type });
    const user = page(t, authority, "user:c1");
    assert.deepEqual(await Promise.all([user.send("Where is it?"), user.optIn()]), [{}, {}]);
    await shows(user, "ai: You wrote: Where is it?");
  });

  test("an agent's reply has their label before the server answers", async ({ open }) => {
    const ana = await (await open()).join("agent:ana");
    await ana.takeOver();
    const replied = ana.reply("Hello");
    const { agentLabel, agentId, delivery } = ana.getView().messages.at(-1);
    assert.deepEqual([agentLabel, agentId, delivery], ["ANA", "ana", "sending"]);
    await replied;
  });

  test("each refused message stays unsent with its cause, to retry or discard", async ({ open, skip }) => {
    const authority = await open({}, { requestsPerMinute: 1, maxBodyBytes: 1000 });
    const user = await authority.join("user:c1");
    const long = "x".repeat(1000);
    // Nobody handles these promises, as in a page that shows `unsent`.
    for (const text of ["one", long, "two", "three"]) user.send(text);
    await until(() => unsent(user).length === 3);
    assert.deepEqual(unsent(user), [`${long}: 413`, "two: 429", "three: 429"]);
    assert.deepEqual(lines(user.getView()), ["user: one"]);

    const [tooLong, two, three] = user.getView().unsent;
    assert.ok(two.cause.retryAfterMs > 0);
    user.discard(tooLong.messageId);
    await assert.rejects(user.retry(two.messageId), { status: 429 });
    assert.equal(user.getView().unsent[0], three);
    skip(60_000);
    assert.deepEqual(await Promise.all([user.retry(three.messageId), user.retry(three.messageId)]), [{}, {}]);
    assert.deepEqual([lines(await authority.view("c1")), unsent(user)], [["user: one", "user: three"], ["two: 429"]]);
  });

  test("a reply that lost its conversation stays unsent, and a retry uses the new epoch", async ({ open }) => {
    const authority = await open();
    const ana = await authority.join("agent:ana");
    await ana.takeOver();
    const [, { rejected }] = await Promise.all([ana.release(), ana.reply({ text: "Bye", attachments: [PHOTO] })]);
    assert.deepEqual(unsent(ana), [`Bye: ${rejected.reason}`]);
    await ana.takeOver();
    assert.deepEqual(await ana.retry(ana.getView().unsent[0].messageId), {});
    assert.deepEqual([unsent(ana), (await authority.view("c1")).messages.at(-1).attachments], [[], [PHOTO]]);
  });

  test("a message past a limit stays unsent, and a script URL is never shown", async ({ open }) => {
    const user = await (await open()).join("user:c1");
    const script = { ...PHOTO, url: "javascript:alert(1)" };
    const sent = user.send({ text: "Look", attachments: [script, PHOTO] });
    assert.deepEqual(user.getView().messages[0].attachments, [PHOTO]);
    await assert.rejects(sent, { status: 400, message: /attachments.0.url/ });
    await assert.rejects(user.send({ text: "Many", attachments: Array(11).fill(PHOTO) }), { message: /10/ });
    assert.deepEqual(unsent(user), ["Look: 400", "Many: 400"]);
    assert.deepEqual(user.getView().unsent[0].attachments, [PHOTO]);
  });

  test("a long message on a slow uplink is given the time that it needs", async ({ open }) => {
    const authority = await open();
    const clock = createVirtualClock();
    const uplink = held();
    const direct = authority.endpoint().fetch;
    const fetch = (url, init) => (isPost(init) ? uplink.port().then(() => direct(url, init)) : direct(url, init));
    const user = await authority.join("user:c1", { fetch, clock });
    const sent = user.send("x".repeat(100_000));
    await until(() => uplink.calls[0]);
    await clock.advance(30_000);
    assert.equal(uplink.calls.length, 1);
    uplink.calls[0].answer();
    assert.deepEqual(await sent, {});
  });

  test("a 401 asks headers again, and only a second in a row is final", async ({ open }) => {
    let [valid, issued] = [1, 0];
    const check = (request) => Number(request.headers.get("x-token")) >= valid && authenticate(request);
    const authority = await open({}, { authenticate: check });
    const user = await authority.join("user:c1", { headers: () => ({ "x-who": "user:c1", "x-token": ++issued }) });
    await until(() => issued === 2);
    valid = 4;
    assert.deepEqual(await user.send("one"), {});

    valid = Infinity;
    await assert.rejects(user.send("two"), { status: 401 });
    await authority.dispatch("c1", { type: "REQUEST_HUMAN" });
    await becomes(user, "refused");
    await assert.rejects(user.send("three"), { status: 401 });
    assert.deepEqual(user.getView().refusal, { status: 401, message: "not authenticated" });
    assert.deepEqual(unsent(user), ["two: 401", "three: 401"]);

    valid = 0;
    user.reconnect();
    await Promise.all(user.getView().unsent.map(({ messageId }) => user.retry(messageId)));
    await becomes(user, "live");
    assert.deepEqual(lines(user.getView()), ["user: one", "person_requested", "user: two", "user: three"]);
    assert.equal(user.getView().refusal, undefined);
  });

  test("a message that was stored is not unsent because its repeat was refused", async ({ open }) => {
    const authority = await open();
    const direct = authority.endpoint().fetch;
    const polls = held();
    let posts = 0;
    async function fetch(url, init) {
      if (url.includes("waitMs") && posts < 2) await polls.port();
      if (!isPost(init)) return direct(url, init);
      if (++posts > 1) return refusal(403);
      await direct(url, init);
      throw new TypeError("the answer was lost");
    }
    const user = await authority.join("user:c1", { fetch });
    await assert.rejects(user.send("one"), { status: 403 });
    assert.deepEqual(unsent(user), ["one: 403"]);
    polls.calls[0].answer();
    await shows(user, "user: one");
    assert.deepEqual(unsent(user), []);
  });

  test("a picture keeps its place while it is uploaded, and one that is refused stays unsent", async ({ open }) => {
    const authority = await open();
    const uploads = held();
    const upload = ({ name }) => uploads.port(name).then((outcome) => outcome());
    const user = await authority.join("user:c1", { upload, clock: hastyClock() });
    const picture = (name) => user.send({ text: name, attachments: [{ ...PHOTO, name }] });
    const answer = async (index, outcome) => (await until(() => uploads.calls[index])).answer(outcome);
    const sent = Promise.allSettled([picture("dent"), picture("huge"), user.send("Did you get them?")]);
    await answer(0, () => assert.fail("offline"));
    await user.requestHuman();
    await answer(1, () => {});
    await answer(2, () => ({ refuse: "Too large." }));
    await sent;
    assert.deepEqual(lines(await authority.view("c1")), ["person_requested", "user: dent", "user: Did you get them?"]);
    assert.deepEqual(user.getView().unsent[0].cause, { status: 422, message: "Too large." });
  });

  test("a message that fails every time while the server is up becomes unsent, and the next leaves", async ({
    open,
  }) => {
    const authority = await open();
    const direct = authority.endpoint().fetch;
    const firewall = (url, init) =>
      init.body?.includes("DROP") ? new Response("No", { status: 403 }) : direct(url, init);
    const user = await authority.join("user:c1", { fetch: firewall, clock: hastyClock() });
    await Promise.allSettled([user.send("DROP TABLE"), user.send("Hello?")]);
    assert.deepEqual([unsent(user), lines(user.getView())], [["DROP TABLE: 403"], ["user: Hello?"]]);
  });

  test("nothing overtakes an opt-out that is refused, and it is sent again until it is taken", async ({ open }) => {
    const authority = await open();
    const net = network(authority.endpoint().fetch);
    const user = await authority.join("user:c1", { fetch: net.fetch, clock: hastyClock() });
    await user.optIn();
    const direct = net.to;
    net.to = (url, init) => (init.body?.includes("OPTED_OUT") ? refusal(429) : direct(url, init));
    const optedOut = user.optOut();
    await assert.rejects(user.send("Private"), { status: 429 });
    assert.deepEqual(lines(await authority.view("c1")), ["ai_on"]);
    net.to = direct;
    await optedOut;
    assert.equal((await authority.view("c1")).mode, "consent_required");
  });

  test("what is pending when another agent signs in waits for its writer", async ({ open }) => {
    const authority = await open();
    const net = network(authority.endpoint().fetch);
    let who = "agent:ana";
    await authority.dispatch("c1", { type: "REQUEST_HUMAN" });
    const chat = await authority.join(who, {
      fetch: net.fetch,
      headers: () => ({ "x-who": who }),
      clock: hastyClock(),
    });
    net.isDown = true;
    const written = chat.note("Ana's");
    [who, net.isDown] = ["agent:bo", false];
    await assert.rejects(written, { status: 409 });
    await chat.note("Bo's");
    assert.deepEqual([lines(chat.getView()).slice(1), unsent(chat)], [["note: Bo's"], []]);
    who = "agent:ana";
    chat.reconnect();
    await until(async () => (await notes(authority)).length === 2);
    assert.deepEqual(await notes(authority), ["bo: Bo's", "ana: Ana's"]);
  });

  test("what was written before the first connection is not sent under other credentials", async ({ t, open }) => {
    const authority = await open();
    await authority.dispatch("c1", { type: "REQUEST_HUMAN" });
    for (const signedIn of ["agent:ana", "agent:bo"]) {
      const net = offline(authority);
      let who = "agent:ana";
      const chat = page(t, authority, who, { fetch: net.fetch, headers: () => ({ "x-who": who }) });
      const written = Promise.allSettled([chat.note(`then ${signedIn}`)]);
      await until(() => chat.getView().outage);
      [who, net.isDown] = [signedIn, false];
      chat.reconnect();
      await written;
      assert.deepEqual(unsent(chat), signedIn === "agent:bo" ? ["then agent:bo: 409"] : []);
    }
    assert.deepEqual(await notes(authority), ["ana: then agent:ana"]);
  });
});
