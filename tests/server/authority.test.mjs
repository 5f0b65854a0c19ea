import assert from "node:assert/strict";
import { initialState, step } from "floorkeeper/dm";
import { HOUR_MS, held, lines, onBothStores, until } from "./rig.mjs";

const ANSWERED = ["ai_on", "user: Where is it?", "ai: You wrote: Where is it?"];
const takeOver = { type: "HUMAN_CLAIMED", agentId: "ana", takeover: true };

onBothStores((test) => {
  test("a question is answered, and the audit trail replays it without its text", async ({ open, rowsOf }) => {
    const authority = await open();
    await authority.ask();
    await authority.reaches("ai_ready");
    assert.deepEqual(lines(await authority.view("c1")), ANSWERED);
    const audit = await authority.audit("c1");
    assert.doesNotMatch(JSON.stringify(audit), /Where/);
    assert.equal(audit.at(-1).clientMessageId, "ai:c1:turn:m1");
    let state = initialState("c1");
    for (const { event, mode, epoch } of audit) {
      ({ state } = step(state, event));
      assert.deepEqual([state.mode, state.epoch], [mode, epoch]);
    }
    assert.deepEqual(await authority.audit("c1", { after: audit[2].version, limit: 1 }), [audit[3]]);
    assert.deepEqual(await rowsOf("jobs"), []);
  });

  test("of claims through processes that start together, one wins and the others are told who", async ({ open }) => {
    const processes = await Promise.all([open(), open(), open(), open()]);
    await Promise.all(processes.map(({ dispatch }) => dispatch("c1", { type: "REQUEST_HUMAN" })));
    const claims = Array.from({ length: 8 }, (_, n) =>
      processes[n % 4].dispatch("c1", { type: "HUMAN_CLAIMED", agentId: `a${n}` }),
    );
    const losers = (await Promise.all(claims)).flatMap(({ rejected }) => rejected ?? []);
    const view = await processes[0].view("c1");
    assert.deepEqual(
      losers.map(({ reason, owner }) => [reason, owner]),
      Array(7).fill(["already_claimed", view.owner]),
    );
    assert.deepEqual(lines(view), ["person_requested", "person_joined"]);
  });

  for (const [name, prepare, overtake, expected] of [
    ["the AI's approved reply", (slow) => slow.ask(), takeOver, ["ai_on", "user: Where is it?", "person_joined"]],
    [
      "an agent's reply",
      async (slow) => {
        await slow.dispatch("c1", takeOver);
        slow.dispatch("c1", { type: "HUMAN_MESSAGE", agentId: "ana", epoch: 1, messageId: "h1", text: "You wrote" });
      },
      { type: "HUMAN_TRANSFERRED", epoch: 1, toAgentId: "bo" },
      ["person_joined", "person_changed"],
    ],
  ]) {
    test(`${name} does not commit if authority moves between its read and its write`, async ({ open, database }) => {
      const pause = held();
      async function query(sql, values) {
        if (sql.includes("commit_conversation") && String(values).includes("You wrote")) await pause.port();
        return database.query(sql, values);
      }
      const [slow, other] = [await open({ database: { query } }), await open()];
      await prepare(slow);
      await until(() => pause.calls[0]);
      await other.dispatch("c1", overtake);
      pause.calls[0].answer();
      await until(
        async () => lines(await other.view("c1")).length > expected.length || (await other.audit("c1")).at(-1).rejected,
      );
      assert.deepEqual(lines(await other.view("c1")), expected);
    });
  }

  test("state, messages, audit trail and effects commit together or not at all", async ({
    open,
    exec,
    schema,
    rowsOf,
  }) => {
    const authority = await open();
    await authority.dispatch("c1", { type: "USER_OPTED_IN" });
    const everything = () => Promise.all(["conversations", "messages", "audit", "requests", "jobs"].map(rowsOf));
    const before = await everything();
    await exec(`alter table ${schema}.jobs add constraint full_disk check (false)`);
    const send = authority.dispatch("c1", { type: "USER_MESSAGE", messageId: "m1", text: "Hi" }, { requestId: "r1" });
    await assert.rejects(send, /full_disk/);
    assert.deepEqual(await everything(), before);
  });

  test("a request is applied once, however often and wherever it is repeated", async ({ open, skip }) => {
    const [one, other] = [await open(), await open()];
    const optOut = ({ dispatch }) => dispatch("c1", { type: "USER_OPTED_OUT" }, { requestId: "r1" });
    const claim = ({ dispatch }) => dispatch("c1", { type: "HUMAN_CLAIMED", agentId: "ana" }, { requestId: "r2" });
    await Promise.all([one, other, one, other].map(optOut));
    assert.equal((await claim(one)).rejected.reason, "wrong_mode");
    await one.dispatch("c1", { type: "USER_OPTED_IN" });
    skip(9999 * HOUR_MS);
    assert.equal((await optOut(other)).state.mode, "ai_ready");
    await one.dispatch("c1", { type: "REQUEST_HUMAN" });
    assert.equal((await claim(other)).rejected.reason, "wrong_mode");
    assert.equal((await one.audit("c1")).length, 4);
  });

  test("a message id is taken for good, and any id comes back as it was, and any text well-formed", async ({
    open,
  }) => {
    const { dispatch, view, waiting } = await open();
    const odd = ["\0", "\\u0000", `'"{,}\\`, "NULL", "__proto__", "界".repeat(256)];
    for (const id of odd) {
      await dispatch(id, { type: "REQUEST_HUMAN" });
      const message = { type: "USER_MESSAGE", messageId: id, text: `${id} \ud800 🚂` };
      await dispatch(id, message, { requestId: id });
      assert.equal((await dispatch(id, { ...message, text: "again" })).rejected.reason, "duplicate");
      assert.deepEqual(lines(await view(id)), ["person_requested", `user: ${id} \ufffd 🚂`]);
    }
    assert.deepEqual(
      (await waiting()).map(({ conversationId }) => conversationId),
      odd,
    );
  });

  test("an app that keeps the text itself has its messages decided, and none stored", async ({ open }) => {
    const { dispatch, view } = await open();
    const send = async (event) => (await dispatch("c1", event)).rejected?.reason;
    const question = { type: "USER_MESSAGE", messageId: "m1", requiresHuman: true };
    const answer = { type: "HUMAN_MESSAGE", messageId: "m2", agentId: "ana", epoch: 2 };
    assert.equal(await send(question), undefined);
    await send({ type: "HUMAN_CLAIMED", agentId: "ana" });
    assert.equal(await send({ ...answer, agentId: "bo" }), "not_owner");
    assert.equal(await send(answer), undefined);
    await send({ type: "USER_MESSAGE", messageId: "m3", text: "stored" });
    for (const repeat of [question, answer, { ...question, messageId: "m3" }])
      assert.equal(await send(repeat), "duplicate");
    await assert.rejects(send({ type: "USER_MESSAGE", messageId: "m4" }), { field: "text" });
    assert.deepEqual(lines(await view("c1")), ["person_requested", "person_joined", "user: stored"]);
  });

  test("the model reads what the consent covers, as a labelled translation if asked", async ({ open, requests }) => {
    const authority = await open({ context: { translateTo: "en" } });
    await authority.dispatch("c1", { type: "USER_MESSAGE", messageId: "m0", text: "privado" });
    await authority.ask("Hola");
    await authority.reaches("ai_ready");
    assert.deepEqual(
      requests[0].context.map(({ text, translatedTo }) => [text, translatedTo]),
      [["[en] Hola", "en"]],
    );
    const { text, translations } = (await authority.view("c1")).messages[2];
    assert.deepEqual([text, translations[0].readByAi], ["Hola", true]);
  });

  test("the model reads a question that many notices have followed", async ({ open, requests }) => {
    const { dispatch } = await open({ context: { maxMessages: 1 } });
    await dispatch("c1", { type: "USER_MESSAGE", messageId: "m1", text: "Where is it?" });
    for (let round = 0; round < 10; round++) {
      await dispatch("c1", { type: "REQUEST_HUMAN" });
      await dispatch("c1", { type: "USER_CANCELLED_REQUEST" });
    }
    await dispatch("c1", { type: "USER_OPTED_IN", messageId: "m1" });
    const { context } = await until(() => requests[0]);
    assert.deepEqual(
      context.map(({ text }) => text),
      ["Where is it?"],
    );
  });

  test("a change in another process aborts the model, and its late draft is rejected", async ({ open }) => {
    const model = held();
    const config = { model: { draft: model.port }, takeoverMs: 400 };
    const [one, other] = [await open(config), await open(config)];
    await one.ask();
    const { given, answer } = await until(() => model.calls[0]);
    await other.dispatch("c1", takeOver);
    await until(() => given[0].signal.aborted);
    answer({ text: "late" });
    const { rejected } = await until(async () => (await other.audit("c1")).find((entry) => entry.rejected));
    assert.deepEqual([rejected.eventType, rejected.reason], ["AI_DRAFTED", "stale"]);
  });

  for (const port of ["model", "moderation"]) {
    test(`another process takes over from one that died in its ${port} call`, async ({ open, skip }) => {
      const stuck = held();
      const dying = await open({ [port]: { draft: stuck.port, review: stuck.port } });
      const heir = await open();
      await dying.ask();
      await until(() => stuck.calls[0]);
      dying.link.isCut = true;
      skip(HOUR_MS / 2);
      await heir.reaches("ai_ready");
      assert.deepEqual(lines(await heir.view("c1")), ANSWERED);
    });
  }

  test("a process that closes hands its effects on at once", async ({ open, handoffs }) => {
    const stuck = held();
    const closing = await open({ notify: stuck.port });
    await closing.dispatch("c1", { type: "REQUEST_HUMAN" });
    await until(() => stuck.calls[0]);
    await closing.close();
    await assert.rejects(closing.view("c1"), { code: "invalid_state" });
    await open();
    assert.equal((await until(() => handoffs[0])).messages[0].code, "person_requested");
  });

  test("over a chat service a claim is parked until the send is over, and agents' replies use it too", async ({
    open,
    ports,
  }) => {
    const send = held();
    const authority = await open({ chat: { ...ports.chat, send: send.port } });
    await authority.ask();
    await until(() => send.calls[0]);
    assert.equal((await authority.dispatch("c1", takeOver)).state.pendingAgentId, "ana");
    assert.deepEqual(await authority.waiting(), []);
    send.calls[0].answer({ outcome: "delivered", serverMessageId: "s1" });
    await authority.reaches("human_active");
    await authority.dispatch("c1", { type: "HUMAN_MESSAGE", agentId: "ana", epoch: 4, messageId: "h1", text: "Hi" });
    (await until(() => send.calls[1])).answer({ outcome: "failed", retryable: false });
    await until(async () => lines(await authority.view("c1")).at(-1) !== "human: Hi (sending)");
    assert.deepEqual(lines(await authority.view("c1")), [...ANSWERED, "person_joined", "human: Hi (failed)"]);
  });

  test("a deadline outlives the process that set it", async ({ open, skip, handoffs }) => {
    const first = await open();
    await first.dispatch("c1", takeOver);
    await first.close();
    skip(HOUR_MS);
    await open();
    assert.equal((await until(() => handoffs[0])).reason, "agent_lost");
  });

  test("a due deadline fires before any other event, at the server's time", async ({ open, skip }) => {
    const authority = await open({ pollMs: HOUR_MS });
    await authority.dispatch("c1", { ...takeOver, at: 8e15 });
    assert.equal((await authority.dispatch("c1", { type: "TICK", at: 8e15 })).state.mode, "human_active");
    skip(HOUR_MS);
    const reply = { type: "HUMAN_MESSAGE", agentId: "ana", epoch: 1, messageId: "h1", text: "late" };
    assert.ok((await authority.dispatch("c1", reply)).rejected);
    assert.deepEqual(lines(await authority.view("c1")), ["person_joined", "person_requested"]);
  });

  test("the waiting list is oldest first, and a new message does not move anyone", async ({ open, skip }) => {
    const { dispatch, waiting } = await open({ escalation: { phrases: ["refund"] } });
    await dispatch("last", { type: "USER_OPTED_IN" });
    for (const id of ["first", "claimed", "last"]) {
      await dispatch(id, { type: "REQUEST_HUMAN" });
      skip(1000);
    }
    await dispatch("first", { type: "USER_MESSAGE", messageId: "m1", text: "A refund!" });
    await dispatch("claimed", takeOver);
    const list = (await waiting()).map(({ conversationId, reason }) => `${conversationId} ${reason}`);
    assert.deepEqual(list, ["first rule", "last user_requested"]);
    assert.equal((await waiting({ limit: 1 })).length, 1);
  });

  test("an opt-out outlives its deleted conversation, until the user opts in", async ({ open, requests, rowsOf }) => {
    const authority = await open({ options: { consent: "implied" } });
    const { dispatch, call, drain } = authority;
    const write = (id, text) => dispatch(id, { type: "USER_MESSAGE", messageId: text, text });
    await dispatch("c1", { type: "USER_OPTED_OUT" });
    await write("other", "Hello");
    await drain();
    for (const id of ["c1", "other"]) await authority.delete(id);
    assert.equal((await rowsOf("opt_outs")).length, 1);
    assert.equal((await call("user:c1", "updates?conversationId=c1")).state.mode, "consent_required");
    assert.equal((await write("c1", "Private")).state.mode, "consent_required");

    await dispatch("c1", { type: "USER_OPTED_IN" });
    await authority.delete("c1");
    await write("c1", "Again");
    await drain();
    assert.deepEqual(
      requests.map(({ context }) => context.map(({ text }) => text)),
      [["Hello"], ["Again"]],
    );
    assert.deepEqual(await rowsOf("opt_outs"), []);
  });

  test("a conversation is deleted whole, and a late draft does not bring it back", async ({ open, rowsOf, errors }) => {
    const model = held();
    const authority = await open({ model: { draft: model.port } });
    await authority.dispatch("c1", { type: "USER_OPTED_OUT" }, { requestId: "r1" });
    await authority.ask();
    const { given, answer } = await until(() => model.calls[0]);
    assert.deepEqual([await authority.delete("c1"), await authority.delete("c1")], [true, false]);
    assert.ok(given[0].signal.aborted);
    answer({ text: "late" });
    assert.equal(await authority.view("c1"), undefined);
    await authority.close();
    for (const table of ["conversations", "messages", "audit", "requests", "jobs"])
      assert.deepEqual(await rowsOf(table), []);
    assert.deepEqual(errors, []);
  });
});
