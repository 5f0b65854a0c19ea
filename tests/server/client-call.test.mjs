// A client's line for a call, driven by hand as `createCall` would drive it.
import assert from "node:assert/strict";
import { createVirtualClock } from "floorkeeper/testing";
import { becomes, isPost, network, shows, steeredModel } from "./network.mjs";
import { page, unsent, webStorage } from "./outbox-support.mjs";
import { held, lines, onPostgres, until } from "./rig.mjs";

const spoken = (view) => view.messages.filter(({ author }) => author === "user").map(({ text }) => text);

/** Starts a call. `report` makes its next report, and `say` sends a version of one spoken message. */
async function startCall(authority, config) {
  await authority.dispatch("c1", { type: "USER_OPTED_IN" });
  const net = network(authority.endpoint().fetch);
  const user = await authority.join("user:c1", { fetch: net.fetch, ...config });
  await user.line.start("call");
  let number = 0;
  const report = (fields) => ({ callId: "call", number: ++number, ...fields });
  const say = (revision, text, fields) => user.line.say({ messageId: "turn", revision, text, report: report(fields) });
  return { net, user, report, say };
}

const endedTurn = { messageId: "turn", revision: 0 };
const withModel = (model) => ({ model, moderation: "none" });

onPostgres((test) => {
  test("further words replace a spoken message at once, whether or not it is stored yet", async ({ open }) => {
    const authority = await open(withModel(steeredModel()));
    const { user, say } = await startCall(authority);
    const first = [say(0, "Where"), say(1, "Where is")];
    assert.deepEqual(spoken(user.getView()), ["Where is"]);
    await Promise.all(first);
    const last = say(2, "Where is it?");
    assert.deepEqual(spoken(user.getView()), ["Where is it?"]);
    await last;
    assert.deepEqual(
      [spoken(await authority.view("c1")), user.getView().messages.at(-1).spoken],
      [["Where is it?"], true],
    );
  });

  test("words that are refused stay unsent once, and a retry sends them as typed", async ({ open }) => {
    let isStrict = true;
    const screen = ({ text }) => (isStrict && text.includes("darn") ? { refuse: "No." } : undefined);
    const authority = await open(withModel(steeredModel()), { screen });
    const { user, say } = await startCall(authority);
    await Promise.allSettled([say(0, "Where"), say(1, "Where, darn"), say(2, "Where, darn it?")]);
    assert.deepEqual([spoken(user.getView()), unsent(user)], [["Where"], ["Where, darn it?: 422"]]);
    isStrict = false;
    await user.retry("turn");
    assert.deepEqual([spoken(await authority.view("c1")), unsent(user)], [["Where", "Where, darn it?"], []]);
  });

  test("a report passes a queue that is stuck, is never stored, and is not repeated", async ({ open }) => {
    const authority = await open(withModel(steeredModel()));
    const [outbox, clock, stuck] = [webStorage(), createVirtualClock(), held()];
    const { net, user, report, say } = await startCall(authority, { outbox, clock });
    const direct = net.to;
    net.to = (url, init) => (init.body?.includes("USER_MESSAGE") ? stuck.port() : direct(url, init));
    say(0, "Hello");
    await until(() => stuck.calls[0]);
    assert.deepEqual(await user.line.report(report()), { granted: true });
    assert.deepEqual(await user.line.report(report({ number: 1 })), { granted: false });

    net.to = (url, init) => (isPost(init) ? new Promise(() => {}) : direct(url, init));
    const unanswered = user.line.report(report());
    await clock.advance(60_000);
    net.isDown = true;
    assert.deepEqual([await unanswered, await user.line.report(report())], [{ granted: false }, { granted: false }]);
    await clock.advance(60_000);
    assert.equal(net.requests.filter(({ event }) => event?.type === "CALL_REPORTED").length, 4);
    assert.doesNotMatch([...outbox.items.values()].join(), /CALL_/);
  });

  test("a report that gets through ends the pause of an outage", async ({ open }) => {
    const authority = await open(withModel(steeredModel()));
    // On this clock no pause ever ends by itself.
    const { net, user, report, say } = await startCall(authority, { clock: createVirtualClock() });
    net.isDown = true;
    user.reconnect();
    await becomes(user, "reconnecting");
    net.isDown = false;
    await user.line.report(report());
    await authority.announce("c1", "News");
    await until(() => user.getView().messages.at(-1).text === "News");
    assert.deepEqual(await say(0, "Hello"), {});
  });

  test("a typed message carries the report that cuts the reply, and a request for a person stops it offline", async ({
    open,
  }) => {
    const model = steeredModel();
    const authority = await open(withModel(model));
    const { net, user, report, say } = await startCall(authority);
    const playing = () => until(() => user.getView().call.replies[0]);
    await say(0, "Hello", { endedTurn });
    model.write("It ships on Monday. It");
    const { messageId } = await playing();
    user.line.onTyped(() => report({ played: [{ messageId, heard: "It ships".length, over: true }] }));
    await user.send("Which Monday?");
    assert.deepEqual(lines(user.getView()).slice(-2), ["ai: It ships (cut)", "user: Which Monday?"]);

    await until(() => model.requests === 2);
    model.write("The next one. It");
    assert.equal((await playing()).stopped, undefined);
    net.isDown = true;
    user.requestHuman().catch(() => {});
    assert.equal(user.getView().call.replies[0].stopped, true);
  });

  for (const order of ["before", "after"]) {
    test(`a call that ends just ${order} its client closes still tells what was heard`, async ({ open }) => {
      const model = steeredModel();
      const authority = await open(withModel(model));
      const { user, report, say } = await startCall(authority);
      await say(0, "Hello", { endedTurn });
      model.write("It ships on Monday. It");
      const { messageId } = await until(() => user.getView().call.replies[0]);
      const end = () => user.line.end(report({ played: [{ messageId, heard: 8, over: true }] })).catch(() => {});
      for (const step of order === "before" ? [end, user.close] : [user.close, end]) step();
      await until(async () => (await authority.view("c1")).call === undefined);
      assert.equal(lines(await authority.view("c1")).at(-1), "ai: It ships (cut)");
    });
  }

  test("words that a reload left behind end the call, and are answered as text", async ({ t, open }) => {
    const authority = await open();
    const outbox = webStorage();
    const { net, user, say } = await startCall(authority, { outbox });
    await say(0, "Where");
    net.isDown = true;
    say(1, "Where is it?");
    await outbox.holds("Where is it?");
    user.close();
    const after = page(t, authority, "user:c1", { outbox });
    await shows(after, "ai: You wrote: Where is it?");
    assert.deepEqual([spoken(after.getView()), after.getView().call], [["Where is it?"], undefined]);
  });
});
