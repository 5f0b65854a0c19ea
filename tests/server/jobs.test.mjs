// Background work: model slots, jobs that kill their process, unreadable rows, clocks and draining.
import assert from "node:assert/strict";
import { createVirtualClock } from "floorkeeper/testing";
import { HOUR_MS, held, lines, onBothStores, until } from "./rig.mjs";

async function ask({ dispatch }, id) {
  await dispatch(id, { type: "USER_OPTED_IN" });
  await dispatch(id, { type: "USER_MESSAGE", messageId: "m1", text: "Hi" });
}
const audited = ({ audit }, id, type) => until(async () => (await audit(id)).some(({ event }) => event.type === type));

onBothStores((test) => {
  test("a reply waits for a model slot, and its time limit starts with its call", async ({ open, skip }) => {
    const model = held();
    const authority = await open({ model: { draft: model.port }, concurrency: 1, slotMs: 5 * HOUR_MS });
    await ask(authority, "first");
    await ask(authority, "second");
    await audited(authority, "second", "AI_QUEUED");
    await until(() => model.calls[0]);
    assert.equal(model.calls.length, 1);

    // The first call ignores its signal, and loses its slot all the same.
    skip(2 * HOUR_MS);
    const { given, answer } = await until(() => model.calls[1]);
    assert.equal(given[0].conversationId, "second");
    assert.equal((await authority.view("first")).handoffReason, "model_failed");
    const left = (await authority.view("second")).nextDeadline - (await authority.audit("second")).at(-1).event.at;
    assert.equal(left, HOUR_MS);
    answer({ text: "Hello." });
    await authority.drain();
    assert.equal(lines(await authority.view("second")).at(-1), "ai: Hello.");
  });

  test("a reply that gets no slot in time is handed to a person", async ({ open, skip }) => {
    const model = held();
    const authority = await open({ model: { draft: model.port }, concurrency: 1, slotMs: HOUR_MS / 4 });
    await ask(authority, "first");
    await ask(authority, "c1");
    await audited(authority, "c1", "AI_QUEUED");
    skip(HOUR_MS / 4);
    await authority.reaches("handoff_pending");
    (await until(() => model.calls[0])).answer({ text: "Hello." });
    await authority.drain();
    assert.deepEqual([(await authority.view("c1")).handoffReason, model.calls.length], ["model_failed", 1]);
  });

  test("a job that keeps killing its process is given up, and the job beside it is not", async (rig) => {
    const { open, skip, reports, rowsOf } = rig;
    let deaths = 0;
    async function startProcess() {
      let link;
      async function draft({ conversationId }) {
        await until(() => link);
        if (conversationId === "poison") [link.isCut, deaths] = [true, deaths + 1];
        // The innocent job is slow for as long as it runs beside the other.
        return conversationId === "poison" || deaths < 2 ? held().port() : { text: "Hello." };
      }
      const authority = await open({ model: { draft }, options: { modelMs: 99 * HOUR_MS, moderationMs: false } });
      ({ link } = authority);
      return authority;
    }
    let authority = await startProcess();
    await ask(authority, "innocent");
    await ask(authority, "poison");
    for (let round = 1; round <= 5; round++) {
      await until(() => deaths === round);
      skip(HOUR_MS / 2);
      authority = await startProcess();
    }
    await authority.drain();
    assert.equal((await authority.view("poison")).handoffReason, "model_failed");
    assert.equal(lines(await authority.view("innocent")).at(-1), "ai: Hello.");
    assert.deepEqual(
      reports.filter((report) => !report.endsWith("cut off")),
      ["poison: a GENERATE job was given up, because 5 processes died while they held it"],
    );
    assert.deepEqual([deaths, await rowsOf("jobs")], [5, []]);
  });

  test("graceful restarts never give a job up", async ({ open, reports }) => {
    const model = held();
    for (let round = 0; round < 7; round++) {
      const authority = await open({ model: { draft: model.port } });
      if (round === 0) await authority.ask();
      await until(() => model.calls[round]);
      await authority.close();
    }
    assert.deepEqual(reports, []);
  });

  test("unreadable rows are reported once each, hold up nothing, and stay as they are", async (rig) => {
    const { open, exec, schema, skip, reports, rowsOf } = rig;
    const first = await open({ notify: held().port, options: { waitMs: HOUR_MS } });
    for (const id of ["newer", "odd-job", "odd-message", "c1"]) await first.dispatch(id, { type: "REQUEST_HUMAN" });
    await first.close();
    const instanceOf = (id) => `(select instance from ${schema}.conversations where id = '${id}')`;
    // More than one batch of them stand first in the waiting list, and first among the deadlines.
    await exec(`insert into ${schema}.conversations (id, version, head, deadline, waiting_since)
        select 'damaged-' || n, 1, '{}', 1, 1 from generate_series(1, 200) n;
      update ${schema}.conversations set head = replace(head::text, '"format":2', '"format":99')::json where id = 'newer';
      update ${schema}.jobs set job = '{"type":"FROM_THE_FUTURE"}' where instance = ${instanceOf("odd-job")};
      update ${schema}.messages set message = '{}' where instance = ${instanceOf("odd-message")}`);
    const unreadable = async () => [
      (await rowsOf("conversations")).filter(({ id }) => /^(newer|damaged)/.test(id)),
      (await rowsOf("jobs")).filter(({ instance }) => Number(instance) <= 2),
    ];
    const before = await unreadable();

    const authority = await open({ options: { waitMs: HOUR_MS } });
    for (let round = 0; round < 2; round++) {
      skip(HOUR_MS);
      const waiting = await authority.waiting({ limit: 3 });
      assert.deepEqual(
        waiting.map(({ conversationId }) => conversationId),
        ["odd-job", "odd-message", "c1"],
      );
      await until(async () => (await authority.view("c1")).status.code === "still_waiting");
      await assert.rejects(authority.dispatch("newer", { type: "USER_OPTED_IN" }), { code: "invalid_state" });
      assert.deepEqual((await authority.view("odd-message")).messages, []);
      assert.equal((await authority.list({ limit: 1000 })).conversations.length, 3);
      await authority.drain();
    }
    assert.deepEqual(await unreadable(), before);
    const ids = reports.map((report) => report.split(":")[0]);
    assert.deepEqual([ids.length, new Set(ids).size], [203, 203]);
    assert.equal(await authority.delete("newer"), true);
  });

  test("an accepted renewal leaves no row, and a rejected one is audited", async ({ open, rowsOf, skip }) => {
    const authority = await open();
    await authority.dispatch("c1", { type: "HUMAN_CLAIMED", agentId: "ana", takeover: true });
    const listed = async () => (await authority.list()).conversations[0];
    const before = await listed();
    skip(1000);
    const renew = (agentId) =>
      authority.dispatch("c1", { type: "LEASE_RENEWED", agentId, epoch: 1 }, { requestId: agentId });
    await renew("ana");
    assert.deepEqual([(await rowsOf("audit")).length, await rowsOf("requests")], [1, []]);
    assert.ok((await listed()).deadline >= before.deadline + 1000);
    await renew("bo");
    assert.equal((await authority.audit("c1")).at(-1).rejected.reason, "not_owner");
    assert.equal((await listed()).updatedAt, before.updatedAt);
  });

  test("a process whose clock is far off takes nothing over, and fires no deadline", async ({ open, clock }) => {
    const model = held();
    const config = { model: { draft: model.port } };
    const skewed = (ms) => open({ ...config, clock: { ...clock, now: () => Date.now() + ms } });
    const [behind, ahead] = [await skewed(-99 * HOUR_MS), await skewed(99 * HOUR_MS)];
    await behind.ask();
    await until(() => model.calls[0]);
    await ahead.drain();
    const { mode, messages } = await ahead.view("c1");
    assert.deepEqual([mode, model.calls.length], ["ai_generating", 1]);
    assert.ok(Math.abs(messages[1].at - Date.now()) < HOUR_MS);
  });

  test("a virtual clock drives deadlines, across a restart", async ({ open }) => {
    const clock = createVirtualClock();
    const first = await open({ clock });
    await first.dispatch("c1", { type: "HUMAN_CLAIMED", agentId: "ana", takeover: true });
    await first.close();
    await clock.advance(HOUR_MS - 1);
    const second = await open({ clock });
    await second.drain();
    assert.equal((await second.view("c1")).mode, "human_active");
    await clock.advance(1);
    await second.drain();
    assert.equal((await second.view("c1")).handoffReason, "agent_lost");
  });

  test("drain does not wait for a pager that is down, and a later one tells the agents", async (rig) => {
    const { open, skip, rowsOf } = rig;
    let tries = 0;
    const notify = () => assert.ok(++tries > 7, "the pager is down");
    for (let round = 1; round <= 8; round++) {
      const authority = await open({ notify, pollMs: HOUR_MS });
      if (round === 1) await authority.dispatch("c1", { type: "REQUEST_HUMAN" });
      await authority.drain();
      assert.equal((await rowsOf("jobs")).length, tries > 7 ? 0 : 1);
      assert.ok(tries >= round);
      await authority.close();
      skip(30_000);
    }
    assert.equal(tries, 8);
  });

  test("with an authority for each request, drain finishes effects and due deadlines", async (rig) => {
    const { open, skip, handoffs, rowsOf } = rig;
    async function serve(work) {
      const authority = await open({ pollMs: HOUR_MS });
      const result = await work(authority);
      await authority.drain();
      await authority.close();
      return result;
    }
    await serve((authority) => authority.ask("Hi"));
    assert.equal(lines(await serve(({ view }) => view("c1"))).at(-1), "ai: You wrote: Hi");
    await serve(({ dispatch }) => dispatch("c1", { type: "HUMAN_CLAIMED", agentId: "ana", takeover: true }));
    await serve(() => skip(HOUR_MS));
    assert.deepEqual([handoffs.map(({ reason }) => reason), await rowsOf("jobs")], [["agent_lost"], []]);
  });
});
