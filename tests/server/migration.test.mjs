// The databases that earlier releases wrote. `write-dump.mjs` makes the fixtures.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { lines, onBothStores, until } from "./rig.mjs";

const ANSWERED = ["ai_on", "user: Where is it?", "ai: You wrote: Where is it?"];
const takeOver = { type: "HUMAN_CLAIMED", agentId: "ana", takeover: true };

/** Restores a dump, applies `change` to it, and opens it 10 seconds after it was made. */
async function openDump({ open, exec, skip }, fixture, change = "", config = {}) {
  await exec("drop schema if exists floorkeeper cascade");
  await exec(readFileSync(new URL(`../fixtures/${fixture}`, import.meta.url), "utf8") + change);
  // The first authority ties the clock to the database's time, so the clock can only be set after it.
  await (await open()).close();
  skip(1_700_000_010_000 - Date.now());
  return open({ schema: "floorkeeper", ...config });
}

onBothStores((test) => {
  test("a schema from a newer release is refused", async ({ open, exec, schema }) => {
    await open();
    await exec(`insert into ${schema}.migrations values (99)`);
    await assert.rejects(open(), /schema version 99, from a newer floorkeeper/);
  });

  for (const [fixture, queue, note] of [
    ["database-0.1.0.sql"],
    ["database-2.sql", "billing", "A regular"],
    ["database-3.sql", "billing", "A regular"],
  ]) {
    test(`${fixture} opens, and its unfinished work goes on`, async (rig) => {
      const { handoffs } = rig;
      const authority = await openDump(rig, fixture);
      const { conversations } = await authority.list({ owner: "ana" });
      assert.deepEqual(
        conversations.map((row) => [row.conversationId, row.mode, row.createdAt, row.updatedAt, row.lastMessage.text]),
        [["owned", "human_active", 1_700_000_000_000, 1_700_000_000_000, "On its way."]],
      );
      await authority.reaches("ai_ready");
      assert.deepEqual(lines(await authority.view("c1")), ANSWERED);
      assert.equal((await until(() => handoffs[0])).conversationId, "waiting");
      const waiting = await authority.view("waiting", { role: "agent", agentId: "ana" });
      assert.deepEqual([waiting.queue, waiting.messages[1]?.text], [queue, note]);
      assert.deepEqual(await authority.waiting(), [
        { conversationId: "waiting", reason: "user_requested", since: 1_700_000_000_000, ...(queue && { queue }) },
      ]);

      const owned = await authority.view("owned");
      assert.deepEqual(lines(owned), ["user: ¿Dónde está? 🚂", "person_joined", "human: On its way."]);
      assert.deepEqual([owned.owner, owned.messages[0].translations[0].text], ["ana", "[en] ¿Dónde está? 🚂"]);
      const repeat = await authority.dispatch("owned", { ...takeOver, agentId: "bo" }, { requestId: "lost-claim" });
      assert.deepEqual([repeat.rejected.owner, (await authority.audit("owned")).length], ["ana", 4]);
      assert.equal((await authority.dispatch("new", takeOver)).state.epoch, 1);
    });
  }

  test("a send that schema 1 left unfinished is looked up, and not sent again", async (rig) => {
    const sending = `replace(message::text, '"author"', '"delivery":"sending","author"')`;
    const unfinished = `update floorkeeper.messages set message = ${sending}::json where id = 'h1';
      delete from floorkeeper.jobs;
      insert into floorkeeper.jobs select instance, 11, json_build_object('type', 'SEND_REPLY', 'message', message), 0
        from floorkeeper.messages where id = 'h1'`;
    const chat = { ...rig.ports.chat, findByClientMessageId: async () => ({ delivered: true }) };
    const authority = await openDump(rig, "database-0.1.0.sql", unfinished, { chat });
    await authority.drain();
    assert.deepEqual([lines(await authority.view("owned")).at(-1), rig.sends], ["human: On its way.", []]);
  });

  test("an opt-out that schema 2 stored outlives its conversation", async (rig) => {
    const optOut = `update floorkeeper.conversations
      set head = replace(head::text, '"epoch":1,', '"epoch":1,"optedOut":true,')::json where id = 'waiting'`;
    const authority = await openDump(rig, "database-2.sql", optOut, { options: { consent: "implied" } });
    await authority.delete("waiting");
    const { state } = await authority.dispatch("waiting", { type: "USER_MESSAGE", messageId: "m1", text: "Hi" });
    assert.equal(state.mode, "consent_required");
  });

  test("what an agent had answered before there were read marks is not unread", async (rig) => {
    const authority = await openDump(rig, "database-2.sql");
    await authority.dispatch("owned", { type: "USER_MESSAGE", messageId: "m2", text: "Thanks" });
    const { lists } = await authority.call("agent:ana", "inbox", { method: "POST", body: "{}" });
    assert.equal(lists.mine[0].unread, 1);
  });
});
