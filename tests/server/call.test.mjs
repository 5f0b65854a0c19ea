// A call as the routes and the database carry it. The test plays the caller's device.
import assert from "node:assert/strict";
import { everyRow, handStreamed, inboxOf } from "./chat.mjs";
import { HOUR_MS, lines, onBothStores, until } from "./rig.mjs";

const ANA = { role: "agent", agentId: "ana" };
const REPLY = "Your parcel ships on UNHEARD Monday. ";
const HEARD = "Your parcel ships";
const takeOver = { type: "HUMAN_CLAIMED", agentId: "ana", takeover: true };
const aiTexts = ({ messages }) => messages.filter(({ author }) => author === "ai").map(({ text }) => text.trim());

/** Starts a call in which the user has spoken, and the model has the question. */
async function startCall({ open }, config = {}, limits = {}) {
  const streamed = handStreamed();
  const options = { consent: "implied", speakMs: 20_000 };
  const shared = { model: streamed.model, moderation: "none", options, ...config };
  let authority = await open(shared, limits);
  let number = 0;
  const reportOf = (played) => ({ callId: "call", number: ++number, played });
  const send = (event) =>
    authority.call("user:c1", "events?conversationId=c1", { method: "POST", body: JSON.stringify({ event }) });
  const say = (messageId, text, revision = 1) =>
    authority.post("user:c1", { type: "USER_MESSAGE", messageId, text, revision, report: reportOf() });
  await authority.post("user:c1", { type: "CALL_STARTED", callId: "call" });
  await say("m1", "Where is it?");
  return {
    ...streamed,
    authority,
    say,
    reportOf,
    report: (...played) => send({ type: "CALL_REPORTED", report: reportOf(played) }),
    /** Has the model write a sentence, and gives the id of its reply once the caller may play it. */
    async speak(sentence = REPLY) {
      await streamed.write(sentence);
      const spoken = ({ text }) => text.includes(sentence.trim());
      return (await until(async () => (await authority.view("c1", { role: "user" })).messages.find(spoken))).messageId;
    },
    async moveTo(config) {
      authority = await open({ ...shared, ...config }, limits);
      return authority;
    },
  };
}

onBothStores((test) => {
  test("an agent gets only heard words, by every route", async (rig) => {
    const { authority, speak, report } = await startCall(rig);
    const ask = (path) => authority.call("agent:ana", `${path}&conversationId=c1`);
    const messageId = await speak();
    const { version } = await ask("updates?since=0");
    await speak("Another UNHEARD sentence follows. ");
    async function everyAnswer() {
      const opened = JSON.stringify({ opened: [{ conversationId: "c1" }] });
      return JSON.stringify([
        await ask("updates?since=0"),
        await ask(`updates?since=${version}`),
        await ask("messages?before=99"),
        await authority.call("agent:ana", "inbox", { method: "POST", body: opened }),
        await authority.view("c1", ANA),
        await authority.view("c1"),
        await authority.list(),
      ]);
    }
    const lastListed = async () => (await authority.list()).conversations[0].lastMessage.text.trim();
    assert.doesNotMatch(await everyAnswer(), /parcel|UNHEARD/);
    assert.equal(await lastListed(), "Where is it?");

    await report({ messageId, heard: HEARD.length + 2 });
    assert.doesNotMatch(await everyAnswer(), /UNHEARD/);
    assert.deepEqual([await lastListed(), aiTexts(await authority.view("c1", ANA))], [HEARD, [HEARD]]);
  });

  test("nobody can translate, or count as unread, what was not heard", async (rig) => {
    const { authority, speak } = await startCall(rig);
    const messageId = await speak();
    await authority.dispatch("c1", { type: "REQUEST_HUMAN" });
    assert.equal((await inboxOf(authority, "agent:ana")).waiting[0].unread, 1);
    await authority.post("agent:ana", { type: "TRANSLATE", messageId, language: "de" });
    await authority.drain();
    assert.doesNotMatch(JSON.stringify([await authority.view("c1", ANA), rig.handoffs]), /UNHEARD/);
  });

  test("a takeover through another process waits for the caller's last report, which erases the rest", async (rig) => {
    const { authority, speak, report } = await startCall(rig);
    const other = await rig.open({ options: { consent: "implied" } });
    const messageId = await speak();
    const [trail, requests] = [await authority.audit("c1"), await rig.rowsOf("requests")];
    assert.equal((await report({ messageId, heard: 5 })).granted, true);
    assert.deepEqual([await authority.audit("c1"), await rig.rowsOf("requests")], [trail, requests]);

    await other.dispatch("c1", takeOver);
    assert.equal((await report({ messageId, heard: 12 })).granted, undefined);
    assert.equal((await other.view("c1")).status.code, "person_joining");
    await report({ messageId, heard: HEARD.length, over: true });
    await authority.drain();
    const view = await other.view("c1", ANA);
    assert.deepEqual([aiTexts(view), lines(view).at(-1)], [[HEARD], "person_joined"]);
    assert.doesNotMatch(await everyRow(rig), /UNHEARD/);
  });

  test("with the caller's link down, a takeover completes when the lease has run out", async (rig) => {
    const { authority, speak, report } = await startCall(rig);
    const messageId = await speak();
    await report({ messageId, heard: 5 });
    await authority.dispatch("c1", takeOver);
    assert.equal((await authority.view("c1")).status.code, "person_joining");
    rig.skip(20_000);
    await authority.reaches("human_active");
    await report({ messageId, heard: HEARD.length, over: true });
    const view = await authority.view("c1", ANA);
    assert.deepEqual([aiTexts(view), lines(view).at(-1)], [[HEARD], "person_joined"]);
  });

  test("after a restart in mid-reply the transcript holds what was heard, and the call goes on", async (rig) => {
    const { authority, speak, report, moveTo, write, requests } = await startCall(rig);
    const messageId = await speak();
    await report({ messageId, heard: 5 });
    await authority.close();
    const heir = await moveTo({});
    await until(() => requests[1]);
    assert.equal((await report({ messageId, heard: HEARD.length, over: true })).granted, true);
    await write("It comes on Monday.", null);
    const next = await until(async () => (await heir.view("c1")).call.replies.find(({ whole }) => whole));
    await report({ messageId: next.messageId, heard: next.released, over: true });
    await heir.reaches("ai_ready");
    assert.deepEqual(aiTexts(await heir.view("c1", ANA)), [HEARD, "It comes on Monday."]);
    assert.doesNotMatch(JSON.stringify(requests[1].context), /UNHEARD/);
  });

  test("a spoken turn counts once however it is revised, and reports count apart", async (rig) => {
    const screened = [];
    const limits = { requestsPerMinute: 3, screen: ({ text }) => void screened.push(text) };
    const { say, report, authority } = await startCall(rig, {}, limits);
    for (const revision of [2, 3, 4]) {
      assert.equal((await say("m1", `Take ${revision}`, revision)).status, 200);
      assert.equal((await report()).status, 200);
    }
    assert.deepEqual([(await say("m2", "Next", 7)).status, (await say("m3", "More", 7)).status], [200, 429]);
    assert.deepEqual(screened, ["Where is it?", "Take 2", "Take 3", "Take 4", "Next"]);
    assert.deepEqual(lines(await authority.view("c1")).slice(-2), ["user: Take 4", "user: Next"]);
    await rig.exec(`update ${rig.schema}.rates set count = 600`);
    assert.match((await report()).error, /more than 600 reports/);
  });

  test("the words of a spoken confirmation pass through screen", async (rig) => {
    const tools = { refund: { run: () => "done" } };
    const screen = ({ text }) => ({ text: text.replace(/\d+/, "****") });
    const options = { consent: "implied", confirmMs: HOUR_MS };
    const { authority, write, reportOf } = await startCall(rig, { tools, options }, { screen });
    const endedTurn = { messageId: "m1", revision: 1 };
    await authority.post("user:c1", { type: "CALL_REPORTED", report: { ...reportOf(), endedTurn } });
    await write({ callId: "a", name: "refund", arguments: "{}" }, null);
    const { callId } = await until(async () => (await authority.view("c1")).confirmations[0]);
    const answer = { callId, messageId: "m2", text: "Yes, card 4111", report: reportOf() };
    await authority.post("user:c1", { type: "TOOL_CONFIRMED", ...answer });
    assert.ok(lines(await authority.view("c1")).includes("user: Yes, card ****"));
  });
});
