import assert from "node:assert/strict";
import { test } from "node:test";
import { connectTencentRtc } from "floorkeeper/adapters/tencent-rtc";
import { COMPLETED, INTERRUPTED, LISTENING, SPEAKING, scriptedRoom, THINKING } from "./providers/trtc-room.mjs";
import { openSession } from "./support/voice.mjs";

const IDS = { userId: "ada", botUserId: "bot" };
const ASKED = "user: Any trains?";

function call(t, subtitleMode, options) {
  const world = openSession(t, { options });
  const room = scriptedRoom();
  const { session, report } = world;
  const link = connectTencentRtc({ session, trtc: room.trtc, ...IDS, subtitleMode, report });
  return { ...world, room, link };
}

/** The user has asked, and the bot has sent these subtitles. */
function answering(t, subtitleMode, subtitles, options) {
  const world = call(t, subtitleMode, options);
  world.room.user("r1", "Any trains?", true);
  world.room.state("r1", THINKING);
  world.room.state("r1", SPEAKING);
  for (const text of subtitles) world.room.bot("r1", text);
  return world;
}

test("user and bot share a round, and only the final and what was played are history", (t) => {
  const { room, session, history, phases, reports } = call(t, 1);
  room.user("r1", "Any trays");
  assert.equal(session.getView().partial, "Any trays");
  assert.deepEqual(history(), []);
  room.user("r1", "Any trains?", true);
  room.state("r1", THINKING);
  assert.equal(session.getView().status.code, "thinking");
  room.state("r1", SPEAKING);
  room.bot("r1", "Yes.");
  room.bot("r1", "One leaves at nine.");
  room.bot("r1", "", true);
  assert.deepEqual(history(), [ASKED]);
  room.state("r1", LISTENING);
  assert.deepEqual(history(), [ASKED, "assistant: Yes. One leaves at nine."]);
  assert.deepEqual([phases(), reports, room.sent], [["complete"], [], []]);
});

test("mode 1: a sentence counts as heard once the next one arrives", (t) => {
  const { room, history, phases } = answering(t, 1, ["Yes.", "One leaves at nine.", "It costs ten."]);
  room.state("r1", INTERRUPTED);
  room.state("r1", LISTENING);
  assert.deepEqual(history(), [ASKED, "assistant: Yes. One leaves at nine."]);
  assert.deepEqual([phases(), room.sent], [["aborted"], []]);
});

test("mode 1: `end` on a sentence does not close the reply, and Chinese gets no spaces", (t) => {
  const { room, history } = answering(t, 1, []);
  for (const text of ["有的。", "九点出发。", ""]) room.bot("r1", text, true);
  room.state("r1", COMPLETED);
  assert.deepEqual(history(), [ASKED, "assistant: 有的。九点出发。"]);
});

test("mode 1: the closing subtitle of an interrupted reply does not commit its last sentence", (t) => {
  const { room, history } = answering(t, 1, ["Yes.", "One leaves at nine."]);
  room.bot("r1", "", true);
  room.state("r1", INTERRUPTED);
  assert.deepEqual(history(), [ASKED, "assistant: Yes."]);
});

test("state 5 finishes a reply only once its text is closed", (t) => {
  const { room, history, phases } = answering(t, 1, ["Yes."]);
  room.state("r1", COMPLETED);
  assert.deepEqual(phases(), ["speaking"]);
  room.bot("r1", "", true);
  assert.deepEqual(history(), [ASKED, "assistant: Yes."]);
});

test("mode 0: cumulative subtitles are not repeated, and prove nothing heard", (t) => {
  const subtitles = ["Yes.", "Yes. One leaves", "Yes. One leaves at nine. It costs ten."];
  const cut = answering(t, 0, subtitles);
  assert.deepEqual(cut.session.getView().draft, { text: subtitles[2], heard: 0 });
  cut.room.state("r1", INTERRUPTED);
  assert.deepEqual(cut.history(), [ASKED]);

  const whole = answering(t, 0, subtitles);
  whole.room.bot("r1", subtitles[2], true);
  whole.room.state("r1", LISTENING);
  assert.deepEqual(whole.history(), [ASKED, `assistant: ${subtitles[2]}`]);
});

test("mode 0: a long reply plays past the model's deadline", async (t) => {
  const { room, clock, phases } = answering(t, 0, []);
  room.bot("r1", "There is another train. ".repeat(20), true);
  await clock.advance(35_000);
  room.state("r1", LISTENING);
  assert.deepEqual([phases(), room.sent], [["complete"], []]);
});

test("the wrong mode is reported, and commits no half of a reply as a whole one", (t) => {
  const { room, history, problems } = answering(t, 0, ["Yes.", "One leaves at nine."]);
  room.state("r1", LISTENING);
  assert.deepEqual([history(), problems()], [[ASKED], ["unsupported subtitle rewritten"]]);
});

test("the app's interruption goes out once as 20001, and later subtitles change nothing", async (t) => {
  const { room, session, clock, history } = answering(t, 1, ["Yes.", "One leaves at nine."]);
  session.interrupt();
  const [{ cmdId, body }, ...more] = room.sent;
  assert.deepEqual([cmdId, body.type, body.sender, body.receiver, more], [2, 20001, "ada", ["bot"], []]);
  assert.deepEqual(Object.keys(body.payload), ["id", "timestamp"]);
  room.bot("r1", "It costs ten.");
  await clock.advance(120);
  room.state("r1", INTERRUPTED);
  room.state("r1", LISTENING);
  assert.deepEqual(history(), [ASKED, "assistant: Yes."]);
  assert.equal(session.snapshot().turns.r1.latencies.stop, 120);
});

test("an interruption reaches a bot that is still thinking", (t) => {
  const { room, session } = call(t, 1);
  room.user("r1", "Any trains?", true);
  session.interrupt();
  assert.equal(room.sent.length, 1);
});

test("a new final sends no interruption, which would hit the new round", (t) => {
  const { room, history, phases } = answering(t, 1, ["Yes.", "One leaves at nine."]);
  room.user("r2", "And buses?", true);
  room.state("r1", INTERRUPTED);
  room.state("r2", SPEAKING);
  room.bot("r2", "None.");
  room.state("r1", LISTENING);
  assert.deepEqual(phases(), ["aborted", "speaking"]);
  room.state("r2", LISTENING);
  assert.deepEqual(history(), [ASKED, "assistant: Yes.", "user: And buses?", "assistant: None."]);
  assert.deepEqual(room.sent, []);
});

test("state 4 under the next round's id ends the reply that was playing", (t) => {
  const { room, phases } = answering(t, 1, ["Yes.", "One leaves at nine."]);
  room.user("r2", "And");
  room.state("r2", INTERRUPTED);
  assert.deepEqual(phases(), ["aborted", "listening"]);
});

test('with bargeIn "interrupt" the user\'s first word stops the bot', (t) => {
  const { room } = answering(t, 1, ["Yes.", "One leaves at nine."], { bargeIn: "interrupt" });
  room.user("r2", "And");
  assert.equal(room.sent.length, 1);
});

test('with bargeIn "interrupt" the bot is stopped in its first sentence too', (t) => {
  const { room } = answering(t, 1, ["One leaves at nine."], { bargeIn: "interrupt" });
  room.user("r2", "And");
  assert.equal(room.sent.length, 1);
});

test("a pause between partials ends no turn, and a lost final does not leave the user talking", async (t) => {
  const { room, clock, session } = call(t, 1);
  room.user("r1", "I would like");
  await clock.advance(30_000);
  assert.equal(session.getView().status.code, "listening");
  room.lose();
  room.state("r1", LISTENING);
  await clock.advance(15_000);
  assert.equal(session.getView().status.code, "recognition_timeout");
});

test("the bot's error fails its round at once, by its kind", (t) => {
  for (const [metric, code, status] of [
    ["llm_error", 30201, "model_error"],
    ["tts_error", 30302, "speech_error"],
    ["asr_error", 30102, "speaking"],
  ]) {
    const { room, session, problems } = answering(t, 1, ["Yes.", "At nine."]);
    room.error("r1", metric, code);
    assert.deepEqual([session.getView().status.code, problems()], [status, [`provider_error 10030 ${code}`]]);
  }
  const { room, session } = call(t, 1);
  room.user("r1", "Any");
  room.error("r1", "asr_error", 30100);
  assert.equal(session.getView().status.code, "recognition_error");
});

test("a subtitle is recorded as the bot said it, and its marks make no later word count as heard", (t) => {
  const { room, history } = answering(t, 1, ["**Yes**, **there** **are**.", "At nine tonight."]);
  room.state("r1", INTERRUPTED);
  assert.deepEqual(history(), [ASKED, "assistant: **Yes**, **there** **are**."]);
});

test("a bot that stalls is interrupted at the deadline", async (t) => {
  const { room, clock, session } = answering(t, 1, []);
  await clock.advance(20_000);
  assert.deepEqual([session.getView().status.code, room.sent.length], ["model_timeout", 1]);
});

test("a round's finals join, whether or not the later repeats the earlier", (t) => {
  const { room, history } = call(t, 1);
  for (const text of ["Any trains?", "Any trains?", "Any trains? To Leeds.", "Tonight."]) room.user("r1", text, true);
  room.bot("r1", "Yes.");
  room.state("r1", LISTENING);
  assert.deepEqual([history(), room.sent], [["user: Any trains? To Leeds. Tonight.", "assistant: Yes."], []]);
});

test("an empty final closes a round without its partial, and the round may still go on", (t) => {
  const { room, history, phases, session } = call(t, 1);
  room.user("r1", "uh");
  room.user("r1", "", true);
  assert.deepEqual([history(), session.getView().status.code], [[], "idle"]);
  room.user("r1", "Any trains?", true);
  room.bot("r1", "Yes.");
  room.state("r1", LISTENING);
  assert.deepEqual(history(), [ASKED, "assistant: Yes."]);
  assert.deepEqual(phases(), ["aborted", "complete"]);
});

test("a welcome message is a greeting", (t) => {
  const { room, history } = call(t, 1);
  room.state("", LISTENING);
  room.bot("welcome", "Hello.");
  room.state("welcome", LISTENING);
  assert.deepEqual(history(), ["assistant: Hello."]);
});

test("the speaker may be `payload.userid`, and timestamps order nothing", (t) => {
  const { room, history } = call(t, 1);
  room.bot("r1", "Any trains?", true, { userid: "ada", start_time: "00:00:09" });
  room.bot("r1", "Yes.", false, { start_time_ms: 5_000 });
  room.bot("r1", "At nine.", false, { start_ms_ts: 1 });
  room.state("r1", LISTENING);
  assert.deepEqual(history(), [ASKED, "assistant: Yes. At nine."]);
});

test("a lost final: the reply is kept, and the partial is not", (t) => {
  const { room, history, problems } = call(t, 1);
  room.user("r1", "Cancel my");
  room.lose();
  room.state("r1", THINKING);
  room.bot("r1", "Which one?");
  room.state("r1", LISTENING);
  assert.deepEqual([history(), problems()], [["assistant: Which one?"], ["lost custom-message"]]);
});

test("mode 1: a lost sentence ends what counts as heard, so history has no hole", (t) => {
  const { room, history } = answering(t, 1, ["Yes."]);
  room.lose();
  room.bot("r1", "Take that one.");
  room.bot("r1", "It is quick.");
  room.bot("r1", "", true);
  room.state("r1", LISTENING);
  assert.deepEqual([history(), room.sent], [[ASKED, "assistant: Yes."], []]);
});

test("mode 1: a lost first sentence leaves nothing", (t) => {
  const { room, history } = call(t, 1);
  room.user("r1", "Any trains?", true);
  room.lose();
  room.bot("r1", "Take that one.");
  room.state("r1", LISTENING);
  assert.deepEqual(history(), [ASKED]);
});

test("mode 0: the next subtitle makes up for a lost one", (t) => {
  const { room, history } = answering(t, 0, ["Yes."]);
  room.lose();
  room.bot("r1", "Yes. At nine. Or ten.", true);
  room.state("r1", LISTENING);
  assert.deepEqual(history(), [ASKED, "assistant: Yes. At nine. Or ten."]);
});

test("a lost state 4 does not turn an interrupted reply into a finished one", (t) => {
  const { room, history } = answering(t, 0, []);
  room.bot("r1", "Yes. At nine.", true);
  room.lose();
  room.state("r1", LISTENING);
  assert.deepEqual(history(), [ASKED]);
});

test("a lost ending is settled by the deadline", async (t) => {
  const { room, clock, history, session } = answering(t, 1, ["Yes.", "At nine."]);
  room.bot("r1", "", true);
  await clock.advance(60_000);
  assert.deepEqual([history(), session.getView().status.code], [[ASKED, "assistant: Yes."], "speech_timeout"]);
});

test("what is not understood is reported without text and skipped", (t) => {
  const { room, session, reports, problems } = call(t, 1);
  const subtitle = (payload, sender = "ada") => ({ type: 10000, sender, payload });
  const forged = subtitle({ roundid: "r1", text: "SECRET", end: true });
  for (const body of ["SECRET{", "null", { type: 10000 }, subtitle({ roundid: "r1", text: ["SECRET"] })])
    room.post(body);
  room.post(subtitle({ roundid: "SECRET".repeat(50), text: "SECRET", end: true }));
  room.bot("", "SECRET");
  room.post(subtitle({ roundid: "r1", text: "SECRET" }, "SECRET"));
  for (const type of [10020, 10030, 12345]) room.post({ type, payload: { text: "SECRET" } });
  room.state("r1", 9);
  room.post(forged, { userId: "another member" });
  room.post("the app's own message", { userId: "another member" });
  room.post(forged, { cmdId: 3 });
  assert.deepEqual(problems(), [
    "malformed custom-message type",
    "malformed custom-message type",
    "malformed 10000 payload.roundid",
    "malformed 10000 payload.text",
    "malformed 10000 payload.roundid",
    "malformed 10000 payload.roundid",
    "unknown subtitle speaker",
    "provider_error 10030",
    "unknown 12345",
    "unknown 10001 9",
    "untrusted custom-message",
  ]);
  assert.doesNotMatch(JSON.stringify(reports), /SECRET/);
  assert.deepEqual([session.getView().transcript, room.sent], [[], []]);
});

test("what the bot cannot do fails at once and is reported", (t) => {
  const { session, room, problems } = call(t, 1);
  session.say("Any trains?");
  assert.deepEqual([session.getView().status.code, room.sent], ["model_error", []]);
  assert.deepEqual(problems(), ["unsupported GENERATE"]);
});

test("a reply to speech that the session refused is interrupted", (t) => {
  const { session, room, history } = call(t, 1);
  session.leave();
  room.user("r1", "Any trains?", true);
  room.bot("r1", "Yes.");
  room.bot("r1", "At nine.");
  assert.deepEqual([history(), room.sent.length], [[], 1]);
});

test("the session is disconnected while the user or the bot is out of the room", (t) => {
  const { room, session, history } = answering(t, 1, ["Yes.", "At nine."]);
  const status = () => session.getView().status.code;
  room.emit("remote-user-exit", { userId: "someone" });
  assert.equal(status(), "speaking");
  room.emit("connection-state-changed", { prevState: "CONNECTED", state: "DISCONNECTED" });
  room.emit("remote-user-exit", { userId: "bot" });
  room.emit("connection-state-changed", { prevState: "CONNECTING", state: "CONNECTED" });
  assert.equal(status(), "disconnected");
  room.emit("remote-user-enter", { userId: "bot" });
  assert.deepEqual([status(), history(), room.sent], ["reconnected", [ASKED, "assistant: Yes."], []]);
  for (const state of ["RECONNECTING", "RECONNECTED"]) room.emit("connection-state-changed", { state });
  assert.equal(status(), "reconnected");
  room.emit("kicked-out", { reason: "kick" });
  assert.equal(status(), "disconnected");
});

test("a send that throws is reported, and close leaves no listener", (t) => {
  const { room, session, link, problems, phases } = answering(t, 1, ["Yes."]);
  room.trtc.sendCustomMessage = () => {
    throw Object.assign(new Error("not in the room"), { code: 5100 });
  };
  session.interrupt();
  assert.deepEqual([problems(), phases()], [["call_failed sendCustomMessage 5100"], ["aborted"]]);
  link.close();
  session.say("Hello");
  assert.deepEqual([room.trtc.eventNames(), phases()], [[], ["aborted", "thinking"]]);
});

test("a bad config names its field", (t) => {
  const good = { session: openSession(t).session, trtc: scriptedRoom().trtc, ...IDS, subtitleMode: 1 };
  for (const [change, field] of [
    [{ subtitleMode: undefined }, "subtitleMode"],
    [{ subtitleMode: 2 }, "subtitleMode"],
    [{ botUserId: "" }, "botUserId"],
    [{ botUserId: "ada" }, "botUserId"],
    [{ trtc: null }, "trtc.on"],
    [{ subtitles: 1 }, "subtitles"],
  ]) {
    assert.throws(() => connectTencentRtc({ ...good, ...change }), { code: "invalid_options", field });
  }
  assert.throws(() => connectTencentRtc(), { code: "invalid_options" });
});
