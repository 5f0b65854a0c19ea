import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { connectOpenAiRealtime } from "floorkeeper/adapters/openai-realtime";
import { OpenAIRealtimeWS, WebSocketServer } from "./providers/openai.mjs";
import { scriptedPlayer, scriptedServer } from "./providers/realtime-server.mjs";
import { openSession } from "./support/voice.mjs";

const PCM_PER_MS = 48;
const ASKED = "user: Any trains?";
const REPLY = "Yes, there are. One leaves at nine tonight. It costs ten pounds.";

function call(t, { isWebRtc, tools, detection, speed, ...options } = {}) {
  const world = openSession(t, { tools, options: { bargeIn: "interrupt", ...options } });
  const { session, report, clock } = world;
  const [sent, player] = [[], scriptedPlayer()];
  const send = (event) => sent.push(event);
  const link = connectOpenAiRealtime({ session, send, playback: isWebRtc ? "webrtc" : player, report, clock });
  const server = scriptedServer(link.receive);
  if (detection || speed) server.configure(detection, { speed });
  return {
    ...world,
    link,
    player,
    sent,
    types: () => sent.map(({ type }) => type),
    server,
  };
}

/** The user has asked, and the server has sent the reply's text with four seconds of audio. */
function answering(t, options) {
  const world = call(t, options);
  world.server.utterance("u1", "Any trains?");
  const response = world.server.respond("r1");
  response.say(REPLY);
  if (options?.isWebRtc) response.buffer("started");
  else response.audio(4_000 * PCM_PER_MS);
  return { ...world, response };
}

const truncation = (item_id, ms) => ({
  type: "conversation.item.truncate",
  item_id,
  content_index: 0,
  audio_end_ms: ms,
});
const deletion = (item_id) => ({ type: "conversation.item.delete", item_id });
const output = (call_id, text) => ({
  type: "conversation.item.create",
  item: { type: "function_call_output", call_id, output: text },
});

function sayAll(server, id, text, fields) {
  const response = server.respond(id, fields);
  response.say(text);
  response.buffer("started");
  response.done();
  response.buffer("stopped");
}

test("`response.done` ends generation, and only the end of playback commits", async (t) => {
  for (const isWebRtc of [false, true]) {
    const { response, player, history, phases, sent, reports } = answering(t, { isWebRtc });
    response.transcriptDone(REPLY);
    response.done();
    await player.finish("another");
    assert.deepEqual([history(), phases()], [[ASKED], ["speaking"]]);
    if (isWebRtc) response.buffer("stopped");
    else await player.finish("r1");
    assert.deepEqual([history(), sent, reports], [[ASKED, `assistant: ${REPLY}`], [], []]);
  }
});

test("transcripts that come after their replies, and out of order, fill their own turns", (t) => {
  const { server, history, sent } = call(t, { isWebRtc: true });
  const first = server.utterance("u1");
  sayAll(server, "r1", "Yes.");
  const second = server.utterance("u2");
  sayAll(server, "r2", "None.");
  second.transcribe("And buses?");
  first.transcribe("Any trains?");
  first.transcribe("Any trains?");
  assert.deepEqual([history(), sent], [[ASKED, "assistant: Yes.", "user: And buses?", "assistant: None."], []]);
});

test("a transcript that comes before its item waits for its place", (t) => {
  const { server, history } = call(t, { isWebRtc: true });
  const [first, second] = [server.speech("u1"), server.speech("u2")];
  second.transcribe("To Leeds.");
  first.commit();
  second.commit();
  sayAll(server, "r1", "Yes.");
  first.transcribe("Any trains?");
  assert.deepEqual(history(), [ASKED, "user: To Leeds.", "assistant: Yes."]);
});

test("partials show, and never become history", (t) => {
  const { server, session, history, problems } = call(t, { isWebRtc: true });
  const item = server.utterance("u1");
  item.partial("Cancel");
  item.partial(" my");
  assert.equal(session.getView().partial, "Cancel my");
  item.fail({ code: "audio_unintelligible", message: "SECRET" });
  sayAll(server, "r1", "Which one?");
  assert.deepEqual(history(), ["assistant: Which one?"]);
  assert.deepEqual(problems(), [
    "provider_error conversation.item.input_audio_transcription.failed audio_unintelligible",
  ]);
});

test("an utterance of any length is answered and recorded", async (t) => {
  const { server, session, clock, history, sent } = call(t, { isWebRtc: true });
  const item = server.speech("u1");
  item.start();
  await clock.advance(100_000);
  assert.equal(session.getView().status.code, "listening");
  await clock.advance(100_000);
  item.commit();
  sayAll(server, "r1", "Yes.");
  item.transcribe("Any trains?");
  assert.deepEqual([history(), sent], [[ASKED, "assistant: Yes."], []]);
});

test("speech that is cleared, or committed by hand under another id, leaves no turn listening", (t) => {
  const { server, session } = call(t);
  server.speech("u1").start();
  server.clearInput();
  assert.deepEqual(session.getView().listening, []);
  server.speech("u2").start();
  server.speech("u3").commit();
  assert.deepEqual(session.getView().listening, ["u3"]);
});

test("a cancelled response commits nothing, though its transcript is `done`", (t) => {
  const { response, history, phases, player, sent, session } = answering(t);
  player.playedMs = 1_000;
  response.transcriptDone(REPLY);
  response.done("cancelled", { reason: "turn_detected" });
  assert.deepEqual([history(), phases(), sent], [[ASKED], ["aborted"], [truncation("r1-1", 1_000)]]);
  assert.equal(session.snapshot().turns.u1.latencies.stop, 0);
});

test("barge-in stops the player, cancels once, drops late audio and then truncates at an integer", (t) => {
  const { server, response, player, sent, reports } = answering(t);
  player.playedMs = 1_234.56;
  server.speech("u2").start();
  response.audio(PCM_PER_MS);
  server.error("response_cancel_not_active");
  response.done("cancelled");
  assert.deepEqual(player.log, ["play r1", "stop r1"]);
  assert.deepEqual(sent, [{ type: "response.cancel", response_id: "r1" }, truncation("r1-1", 1_234)]);
  assert.deepEqual(reports, []);
});

test("a response that the server cancels by itself gets no cancel of ours, and any other does", (t) => {
  for (const [interrupt_response, expected] of [
    [true, "conversation.item.truncate"],
    [false, "response.cancel"],
  ]) {
    const { server, player, types, phases } = answering(t, { detection: { interrupt_response } });
    player.playedMs = 500;
    server.speech("u2").start();
    assert.deepEqual([types(), phases(), player.log.at(-1)], [[expected], ["aborted", "listening"], "stop r1"]);
  }
});

test("speech that ends while the server is busy gets no response from it, so we ask for one", (t) => {
  for (const isTranscribedFirst of [true, false]) {
    const world = answering(t, { isWebRtc: true, bargeIn: "final", detection: { interrupt_response: false } });
    const { server, response, sent, types, history, session } = world;
    const item = server.utterance("u2", isTranscribedFirst ? "And buses?" : undefined);
    assert.ok(!types().includes("response.create"));
    response.done(isTranscribedFirst ? "cancelled" : "completed");
    const [request, ...more] = sent.filter(({ type }) => /create/.test(type));
    sayAll(server, "r2", "None.", request.response);
    item.transcribe("And buses?");
    sayAll(server, "the app's own", "Anything else?");
    assert.deepEqual(history().slice(1), ["user: And buses?", "assistant: None.", "assistant: Anything else?"]);
    assert.deepEqual([more, session.getView().status.code], [[], "idle"]);
  }
});

test("if the server answers that speech after all, it is answered once", (t) => {
  const { server, response, sent, types, history, reports } = answering(t, {
    detection: { interrupt_response: false },
  });
  server.utterance("u2", "And buses?");
  response.done("cancelled");
  const own = server.respond("r2");
  server.receive(sent.at(-1));
  own.write("None.");
  own.done();
  assert.deepEqual(
    types().filter((type) => /create/.test(type)),
    ["response.create"],
  );
  assert.deepEqual([history().at(-1), reports], ["assistant: None.", []]);
});

test("with create_response off the app asks, and speech that it left unanswered costs it no later response", async (t) => {
  const { server, clock, history, sent } = call(t, { isWebRtc: true, detection: { create_response: false } });
  server.utterance("u1", "Any trains?");
  await clock.advance(60_000);
  sayAll(server, "r1", "Still there?");
  assert.deepEqual([history(), sent], [[ASKED, "assistant: Still there?"], []]);
});

test("a blank transcript ends its turn quietly, and the server may still answer it", async (t) => {
  const { server, session, clock, history } = call(t, { isWebRtc: true });
  server.utterance("u1", "");
  await clock.advance(60_000);
  assert.equal(session.getView().status.code, "idle");
  server.utterance("u2", " ");
  sayAll(server, "r1", "Pardon?");
  assert.deepEqual([history(), session.getView().status.code], [["assistant: Pardon?"], "idle"]);
});

test("audio that is far slower than its text plays to its end, and a player that stalls still fails", async (t) => {
  const text = "There is another train soon. ".repeat(10).trim();
  const AUDIO_MS = 80_000;
  for (const [playback, status] of [
    ["webrtc", "idle"],
    ["plain", "idle"],
    ["clocked", "idle"],
    ["stalled", "speech_timeout"],
  ]) {
    const { server, session, player, clock } = call(t, { isWebRtc: playback === "webrtc", speed: 0.25 });
    if (playback === "clocked" || playback === "stalled")
      player.playedMsOf = () => (playback === "stalled" ? 0 : clock.now());
    const response = server.respond("r1");
    response.say(text);
    if (playback === "webrtc") response.buffer("started");
    else response.audio(AUDIO_MS * PCM_PER_MS);
    response.done();
    await clock.advance(AUDIO_MS);
    if (playback === "webrtc") response.buffer("stopped");
    else await player.finish("r1");
    assert.equal(session.getView().status.code, status, playback);
  }
});

test("a session that closes in mid-reply leaves no timer running", async (t) => {
  const { session, clock } = answering(t);
  session.close();
  await clock.advance(1_000);
  const timers = t.mock.method(clock, "setTimer");
  await clock.advance(10_000);
  assert.equal(timers.mock.callCount(), 0);
});

test("the estimate of what was heard allows for the session's speed", async (t) => {
  const { session, response, clock, history } = answering(t, { isWebRtc: true, speed: 0.25, commitEstimated: true });
  await clock.advance(4_000);
  session.interrupt();
  response.buffer("cleared");
  assert.deepEqual(history(), [ASKED, "assistant: Yes, there…"]);
});

test("with no option set, a player stops as soon as the user speaks, although the response is done", (t) => {
  const { server, response, player, sent } = answering(t, { bargeIn: undefined, detection: {} });
  response.done();
  player.playedMs = 1_000;
  server.speech("u2").start();
  assert.deepEqual([player.log, sent], [["play r1", "stop r1"], [truncation("r1-1", 1_000)]]);
});

test("if the server is set not to interrupt, a reply plays on until the next response starts", (t) => {
  const patient = { bargeIn: undefined, detection: { interrupt_response: false } };
  const { server, response, player, sent, phases } = answering(t, patient);
  response.done();
  server.utterance("u2");
  assert.deepEqual(player.log, ["play r1"]);
  player.playedMs = 3_000;
  server.respond("r2");
  assert.deepEqual([sent, phases()], [[truncation("r1-1", 3_000)], ["aborted", "thinking"]]);
});

test("no truncation is sent at 0 ms or past the audio, and an unplayed item is deleted", (t) => {
  for (const [playedMs, expected] of [
    [0, [deletion("r1-1")]],
    [0.9, [deletion("r1-1")]],
    [Number.NaN, [deletion("r1-1")]],
    [3_999, [truncation("r1-1", 3_999)]],
    [4_000, []],
    [9_000, []],
  ]) {
    const { session, response, player, sent } = answering(t);
    response.done();
    player.playedMs = playedMs;
    session.interrupt();
    assert.deepEqual(sent, expected, `${playedMs} ms`);
  }
});

test("the position is counted through several items, in the session's audio format", (t) => {
  const { server, session, player, sent } = call(t);
  server.configure({}, { format: { type: "audio/pcmu" } });
  const response = server.respond("r1");
  for (const item of [1, 2, 3]) {
    response.say("A sentence.", item);
    response.audio(8_000, item);
  }
  response.done();
  assert.equal(session.getView().draft.text, "A sentence. A sentence. A sentence.");
  player.playedMs = 1_500;
  session.interrupt();
  assert.deepEqual(sent, [truncation("r1-2", 500), deletion("r1-3")]);
});

test("the heard part is an estimate, so it counts only with commitEstimated", async (t) => {
  for (const isWebRtc of [false, true]) {
    for (const [commitEstimated, heard] of [
      [false, []],
      [true, [`assistant: Yes, there are. One leaves${isWebRtc ? "" : " at"}…`]],
    ]) {
      const { session, response, player, clock, history } = answering(t, { isWebRtc, commitEstimated });
      response.done();
      player.playedMs = 2_000;
      await clock.advance(2_000);
      session.interrupt();
      if (isWebRtc) response.buffer("cleared");
      await player.finish("r1");
      assert.deepEqual(history(), [ASKED, ...heard]);
    }
  }
});

test("on WebRTC an interruption cancels and clears, and the server does its own truncating", async (t) => {
  const { session, response, types, clock } = answering(t, { isWebRtc: true });
  session.interrupt();
  response.done("cancelled");
  await clock.advance(80);
  response.buffer("cleared");
  assert.deepEqual(types(), ["response.cancel", "output_audio_buffer.clear"]);
  assert.equal(session.snapshot().turns.u1.latencies.stop, 80);
});

test("on WebRTC a buffer that the server cleared is no finished playback", (t) => {
  const { response, history, sent } = answering(t, { isWebRtc: true });
  response.done();
  response.buffer("cleared");
  response.buffer("stopped");
  assert.deepEqual([history(), sent], [[ASKED], []]);
});

test("on WebRTC audio that starts after the cancel is cleared", (t) => {
  const { server, session, types } = call(t, { isWebRtc: true });
  server.utterance("u1", "Any trains?");
  const response = server.respond("r1");
  session.interrupt();
  response.buffer("started");
  assert.deepEqual(types(), ["response.cancel", "output_audio_buffer.clear"]);
});

test("a response that the reducer will not start is cancelled and never played", (t) => {
  const { server, session, player, sent } = call(t);
  server.utterance("u1", "Any trains?");
  session.interrupt();
  const response = server.respond("r1");
  response.audio(PCM_PER_MS);
  response.done("cancelled");
  assert.deepEqual(sent, [{ type: "response.cancel", response_id: "r1" }, deletion("r1-1")]);
  assert.deepEqual(player.log, ["stop r1"]);
});

test("speech while muted is neither recorded nor answered", (t) => {
  const { server, session, types, phases } = call(t);
  session.mute();
  server.utterance("u1", "Not for you");
  server.respond("r1");
  assert.deepEqual([types(), phases()], [["response.cancel"], []]);
});

test("a failed or filtered response fails its turn, and one cut by the token limit is played", async (t) => {
  for (const [status, details, code] of [
    ["failed", { error: { code: "server_error" } }, "model_error"],
    ["incomplete", { reason: "content_filter" }, "model_error"],
    ["incomplete", { reason: "max_output_tokens" }, "idle"],
  ]) {
    const { response, player, session } = answering(t);
    response.done(status, details);
    await player.finish("r1");
    assert.equal(session.getView().status.code, code);
  }
});

test("typed text waits for the response that it cuts, and its own is bound by metadata", async (t) => {
  const { server, session, response, player, sent, types, history } = answering(t);
  player.playedMs = 500;
  session.say("And buses?");
  assert.deepEqual(types(), ["response.cancel", "conversation.item.create"]);
  assert.deepEqual(sent[1].item.content, [{ type: "input_text", text: "And buses?" }]);
  response.done("cancelled");
  assert.deepEqual(types().slice(2), ["conversation.item.truncate", "response.create"]);
  const next = server.respond("r2", sent.at(-1).response);
  next.write("None.");
  next.done();
  assert.deepEqual(history(), [ASKED, "user: And buses?", "assistant: None."]);
  assert.deepEqual([session.getView().transcript[1].deliveredVia, sent.length], ["text", 4]);
});

test("a request that is refused fails its turn, and a retry asks again without repeating the text", async (t) => {
  const { server, session, sent, types, clock, reports } = call(t);
  session.say("Any trains?");
  server.error("rate_limit_exceeded", sent[1].event_id);
  assert.equal(session.getView().status.code, "model_error");
  session.retryModel();
  await clock.advance(20_000);
  session.retryModel();
  assert.deepEqual(types(), ["conversation.item.create", ...Array(3).fill("response.create")]);
  assert.doesNotMatch(JSON.stringify(reports), /SECRET/);
});

test("a request that crosses the server's own response is made again after it", (t) => {
  const { server, session, sent, types, phases } = call(t);
  server.utterance("u1");
  session.say("Never mind");
  const crossed = server.respond("r1");
  server.error("conversation_already_has_active_response", sent[1].event_id);
  crossed.done("cancelled");
  assert.deepEqual(types(), ["conversation.item.create", "response.create", "response.cancel", "response.create"]);
  assert.deepEqual(phases(), ["aborted", "thinking"]);
});

test("a response with no item before it is a greeting, and one outside the conversation is left alone", (t) => {
  const { server, history, sent } = call(t, { isWebRtc: true });
  sayAll(server, "aside", "Positive.", { conversation_id: null });
  sayAll(server, "r1", "Hello.");
  assert.deepEqual([history(), sent], [["assistant: Hello."], []]);
});

function booking(t, run) {
  const world = call(t, { isWebRtc: true, tools: { reserve: { description: "Books seats", parameters: {}, run } } });
  world.server.utterance("u1", "Book it");
  return { ...world, response: world.server.respond("r1") };
}

test("a call runs only once confirmed, and its output goes out before the next request", async (t) => {
  const runs = [];
  const { server, session, response, sent, types, clock, phases } = booking(t, (args) => `Booking ${runs.push(args)}`);
  response.call("c1", "reserve");
  response.call("c1", "reserve");
  response.done();
  await clock.advance(0);
  assert.deepEqual([runs, sent], [[], []]);
  session.confirmTool("c1");
  await clock.advance(0);
  assert.deepEqual([runs, sent[0], types()[1]], [[{ seats: 2 }], output("c1", "Booking 1"), "response.create"]);
  sayAll(server, "r2", "Booked.", sent[1].response);
  assert.deepEqual([phases(), sent.length], [["complete"], 2]);
});

test("a declined call is answered, and a dropped or half-written one is deleted", (t) => {
  const { session, response, sent } = booking(t, () => assert.fail("it ran"));
  response.call("declined", "reserve");
  response.call("dropped", "reserve");
  response.call("half", "reserve", "incomplete");
  session.declineTool("declined");
  response.done("cancelled");
  const refusal = session.context().find(({ role }) => role === "tool").content;
  assert.deepEqual(sent, [deletion("item-half"), output("declined", refusal), deletion("item-dropped")]);
});

test("broken arguments go back to the model unconfirmed, and the last round gets no tools", (t) => {
  const { server, session, sent } = call(t, { tools: { reserve: { run: assert.fail } }, maxToolRounds: 2 });
  server.utterance("u1", "Book it");
  for (const id of ["1", "2"]) {
    const response = server.respond(`r${id}`, sent.at(-1)?.response);
    response.call(`c${id}`, "reserve", "completed", '{"sea');
    response.done();
    assert.deepEqual(session.getView().confirmations, []);
  }
  assert.deepEqual(
    sent.map(({ item, response }) => item?.call_id ?? response.tool_choice ?? "any tool"),
    ["c1", "any tool", "c2", "none"],
  );
});

test("the server hears of a booking that finished after its turn was interrupted", async (t) => {
  let finish;
  const { session, response, sent, clock } = booking(t, () => new Promise((resolve) => (finish = resolve)));
  response.call("c1", "reserve");
  response.done();
  session.confirmTool("c1");
  await clock.advance(0);
  session.interrupt();
  finish("Booked");
  await clock.advance(0);
  assert.deepEqual(sent, [output("c1", "Booked")]);
});

test("a player that fails fails the turn, which can be shown but not played again", async (t) => {
  const { session, response, player, clock, problems, history } = answering(t);
  player.drained = () => Promise.reject(new RangeError("SECRET"));
  response.done();
  await clock.advance(0);
  assert.equal(session.getView().status.code, "speech_error");
  session.retrySpeech();
  assert.deepEqual(problems(), ["call_failed player.drained RangeError", "unsupported SPEAK"]);
  session.showText();
  assert.deepEqual(history(), [ASKED, `assistant: ${REPLY}`]);
});

test("a send that throws is reported, and fails the turn that needed it", (t) => {
  const { session, report, problems } = openSession(t);
  connectOpenAiRealtime({ session, report, playback: "webrtc", send: () => assert.fail("SECRET") });
  session.greet();
  assert.deepEqual(problems(), ["call_failed response.create ERR_ASSERTION"]);
  assert.equal(session.getView().status.code, "model_error");
});

test("what is not understood is reported without text and skipped", (t) => {
  const { link, session, reports, problems } = answering(t);
  const before = session.getView();
  for (const event of [
    null,
    '{"type":"SECRET"}',
    { type: "response.cancelled", response_id: "r1" },
    { type: "response.cancelled", response_id: "r1" },
    { type: "my SECRET words" },
    { type: "constructor" },
    { type: "response.done", response: null },
    { type: "response.output_audio_transcript.delta", response_id: "r1", item_id: "r1-1", delta: { text: "SECRET" } },
    { type: "input_audio_buffer.speech_started", item_id: "SECRET".repeat(50) },
  ]) {
    link.receive(event);
  }
  assert.deepEqual(problems(), [
    "malformed event type",
    "malformed event type",
    "unknown response.cancelled",
    "unknown",
    "unknown constructor",
    "malformed response.done response.id",
    "malformed response.output_audio_transcript.delta delta",
    "malformed USER_SPEECH_STARTED turnId",
  ]);
  assert.doesNotMatch(JSON.stringify(reports), /SECRET/);
  assert.equal(session.getView(), before);
});

test("every event type of the official package is known", (t) => {
  const source = readFileSync(
    new URL("providers/node_modules/openai/resources/realtime/realtime.d.ts", import.meta.url),
    "utf8",
  );
  const members = /type RealtimeServerEvent = (.*);/.exec(source)[1].split(" | ");
  const { link, reports } = call(t);
  for (const member of members) {
    const [, type] = new RegExp(`interface ${member.split(".").pop()} \\{[^]*?\\btype: '(.*)'`).exec(source);
    link.receive({ type });
  }
  assert.ok(members.length > 40);
  assert.deepEqual(
    reports.filter(({ problem }) => problem === "unknown"),
    [],
  );
});

test("after close nothing passes either way", (t) => {
  const { link, server, session, sent, phases } = call(t);
  link.close();
  server.utterance("u1", "Any trains?");
  session.say("Hello");
  assert.deepEqual([sent, phases()], [[], ["thinking"]]);
});

test("a bad config names its field", (t) => {
  const good = { session: openSession(t).session, send() {}, playback: "webrtc" };
  for (const [change, field] of [
    [{ playback: undefined }, "playback"],
    [{ playback: "websocket" }, "playback"],
    [{ playback: { play() {}, stop() {} } }, "playback.drained"],
    [{ send: undefined }, "send"],
    [{ session: {} }, "session.dispatch"],
  ]) {
    assert.throws(() => connectOpenAiRealtime({ ...good, ...change }), { code: "invalid_options", field });
  }
});

test("the official WebSocket client, with no error listener, survives a barge-in on a scripted server on loopback", async (t) => {
  const listener = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(listener, "listening");
  const baseURL = `ws://127.0.0.1:${listener.address().port}`;
  const options = { model: "scripted", buildRealtimeURL: () => new URL(baseURL) };
  const realtime = new OpenAIRealtimeWS(options, { apiKey: "none", baseURL });
  t.after(() => {
    realtime.close();
    listener.close();
  });
  const { session, report, history } = openSession(t, { options: { bargeIn: "interrupt" } });
  const playback = Object.assign(scriptedPlayer(), { playedMs: 700 });
  realtime.on(
    "event",
    connectOpenAiRealtime({ session, send: (event) => realtime.send(event), playback, report }).receive,
  );

  const [socket] = await once(listener, "connection");
  const server = scriptedServer((event) => socket.send(JSON.stringify(event)));
  socket.on("message", (data) => server.receive(JSON.parse(data)));
  server.configure();
  const item = server.utterance("u1");
  const response = server.respond("r1");
  response.say(REPLY);
  response.audio(4_000 * PCM_PER_MS);
  item.transcribe("Any trains?");
  server.speech("u2").start();
  const [data] = await once(socket, "message");
  assert.deepEqual([JSON.parse(data), history()], [truncation("r1-1", 700), [ASKED]]);
});

test("an expired session shows at once, and a new link is first told the conversation so far", async (t) => {
  const tools = { find: { readOnly: true, run: () => "Nine" } };
  const { session, server, link, clock, report, sent } = call(t, { isWebRtc: true, tools });
  server.utterance("u1", "Any trains?");
  const calling = server.respond("r1");
  calling.call("c1", "find");
  calling.done();
  await clock.advance(0);
  sayAll(server, "r2", "At nine.", { metadata: sent.at(-1).response.metadata });
  session.say("And back?");
  server.error("session_expired");
  assert.equal(session.getView().status.code, "disconnected");
  link.close();

  function reconnect(config) {
    const events = [];
    const send = (event) => events.push(event.item ?? event.type);
    const next = connectOpenAiRealtime({ session, send, playback: "webrtc", report, clock, ...config });
    scriptedServer(next.receive).configure();
    return { events, next };
  }
  const untold = reconnect({ sendHistory: false });
  untold.next.close();
  assert.deepEqual(untold.events, []);

  session.dispatch({ type: "RECONNECTED" });
  const { events } = reconnect();
  session.say("Hello?");
  const said = (text) => ({ type: "message", role: "user", content: [{ type: "input_text", text }] });
  assert.deepEqual(events, [
    said("Any trains?"),
    { type: "function_call", call_id: "c1", name: "find", arguments: '{"seats":2}' },
    output("c1", "Nine").item,
    { type: "message", role: "assistant", content: [{ type: "output_text", text: "At nine." }] },
    said("And back?"),
    said("Hello?"),
    "response.create",
  ]);
});
