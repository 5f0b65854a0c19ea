// What held requests cost the database, and what wakes them.
import assert from "node:assert/strict";
import { authenticate, holdStatement, onBothStores, until } from "./rig.mjs";

const say = ({ dispatch }, text) => dispatch("c1", { type: "USER_MESSAGE", messageId: text, text });
const texts = ({ messages }) => messages.map(({ message }) => message.text);
const pagesRead = ({ link }) => link.statements.filter((sql) => sql.includes('"stampSince"')).length;

/** Asks for what came after `last`, as the user's client does. */
function poll(authority, id, last, waitMs = 25_000) {
  const { version: since, instance, stamp, queuePosition } = last ?? {};
  const fields = Object.entries({ conversationId: id, since, instance, stamp, queuePosition, waitMs });
  return authority.call(`user:${id}`, `updates?${new URLSearchParams(fields.filter(([, value]) => value))}`);
}

/** Resolves when a held request has read its conversation, and the process has since looked for changes twice. */
async function settled(authority) {
  const looks = () => authority.link.statements.filter((sql) => sql.includes("txid_snapshot_xip")).length;
  const before = looks();
  await until(() => looks() > before + 2);
}

onBothStores((test) => {
  test("a client that is up to date costs no read, until another process writes", async ({ open, clock }) => {
    const [one, other] = [await open({ clock: { ...clock, now: () => 0 } }), await open()];
    await say(other, "one");
    const first = await poll(one, "c1");
    for (let round = 0; round < 3; round++) assert.equal((await poll(one, "c1", first, 30)).version, first.version);
    assert.equal(pagesRead(one), 1);
    const next = poll(one, "c1", first);
    await settled(one);
    await say(other, "two");
    assert.deepEqual(texts(await next), ["two"]);
  });

  test("a change between two polls is not hidden by what the process remembers", async ({ open }) => {
    const [one, other] = [await open(), await open()];
    await say(one, "one");
    const first = await poll(one, "c1");
    await say(other, "two");
    assert.deepEqual(texts(await poll(one, "c1", first)), ["two"]);
  });

  test("a held request wakes although another client's read saw the change before the process did", async (rig) => {
    const [one, other] = [await rig.open(), await rig.open()];
    await say(other, "one");
    const first = await poll(one, "c1");
    const next = poll(one, "c1", first);
    await settled(one);
    const look = holdStatement(one.link, "before", /txid_snapshot_xip/);
    const { answer } = await look();
    await say(other, "two");
    await poll(one, "c1");
    answer();
    assert.deepEqual(texts(await next), ["two"]);
  });

  test("a deletion in another process ends a held request, and wakes no other", async ({ open }) => {
    const [one, other] = [await open(), await open()];
    await say(one, "one");
    await one.dispatch("bystander", { type: "USER_OPTED_IN" });
    const held = poll(one, "c1", await poll(one, "c1"));
    poll(one, "bystander", await poll(one, "bystander"));
    await settled(one);
    const before = pagesRead(one);
    await other.delete("c1");
    assert.equal((await held).status, 410);
    await settled(one);
    assert.equal(pagesRead(one), before + 1);
  });

  test("an inbox reads again for a deletion or a change that it would show, and for no other", async ({ open }) => {
    const refusing = (request, { conversationId }) => conversationId !== "foreign" && authenticate(request);
    const [one, other] = [await open({}, { authenticate: refusing }), await open()];
    for (const id of ["old-1", "old-2"]) await one.dispatch(id, { type: "END" });
    await one.dispatch("c1", { type: "REQUEST_HUMAN" });
    const inbox = (body, waitMs) => one.call("agent:ana", `inbox?waitMs=${waitMs}`, { method: "POST", body });
    const listsRead = () => one.link.statements.filter((sql) => sql.includes("and owner = ")).length;
    const { digest } = await inbox("{}", 0);
    const held = inbox(JSON.stringify({ digest }), 25_000);
    await until(() => listsRead() === 2);
    await Promise.all([
      one.delete("old-1"),
      other.delete("old-2"),
      other.dispatch("foreign", { type: "REQUEST_HUMAN" }),
    ]);
    await settled(one);
    assert.equal(listsRead(), 2);
    await other.delete("c1");
    assert.deepEqual((await held).lists.waiting, []);
  });

  test("a waiting user moves up when someone ahead is claimed or deleted elsewhere", async ({ open, skip }) => {
    const [one, other] = [await open(), await open()];
    for (const id of ["first", "second", "c1"]) {
      await other.dispatch(id, { type: "REQUEST_HUMAN" });
      skip(10);
    }
    let last = await poll(one, "c1");
    assert.equal(last.queuePosition, 3);
    for (const [move, expected] of [
      [() => other.dispatch("second", { type: "HUMAN_CLAIMED", agentId: "ana" }), 2],
      [() => other.delete("first"), 1],
    ]) {
      const next = poll(one, "c1", last);
      await settled(one);
      await move();
      last = await next;
      assert.equal(last.queuePosition, expected);
    }
  });

  test("a client starts afresh if a restored database has reached its version by another history", async (rig) => {
    const { open, exec, schema, skip } = rig;
    const authority = await open();
    await say(authority, "kept");
    const tables = ["conversations", "messages", "audit"];
    for (const table of tables) await exec(`create table ${schema}.old_${table} as table ${schema}.${table}`);
    await say(authority, "lost");
    const seen = await poll(authority, "c1");
    await exec(`truncate ${schema}.conversations cascade`);
    for (const table of tables) {
      await exec(`insert into ${schema}.${table} overriding system value table ${schema}.old_${table}`);
    }
    const behind = await poll(authority, "c1", seen);
    assert.deepEqual([behind.afresh, texts(behind)], [true, ["kept"]]);

    skip(10);
    await say(authority, "new");
    const diverged = await poll(authority, "c1", seen);
    assert.deepEqual([diverged.version, diverged.afresh, texts(diverged)], [seen.version, true, ["kept", "new"]]);
  });
});
