// The handoff from a voice to a person, on good links and bad ones.
import assert from "node:assert/strict";
import { test } from "node:test";
import { AGENT, createWorld, speechOf } from "./world.mjs";

const LONG = speechOf("A", 72);
const isAis = ({ word }) => /^A\d/.test(word);
const aiHeard = (speaker) =>
  speaker
    .heard()
    .split(" ")
    .filter((word) => isAis({ word }))
    .join(" ");
const NOTICE = "system: A person joined the DM.";

async function inMidReply(t, config) {
  const world = createWorld(t, { replies: [LONG], link: {}, ...config });
  await world.begin();
  await world.askAndHear(8);
  return world;
}

/** Takes over, and gives how long that took. No word of the AI's may sound after it. */
async function takeOver(w) {
  const start = w.clock.now();
  w.conversation.takeOver(AGENT);
  await w.until(() => w.transcript().includes(NOTICE));
  const joinedAt = w.clock.now();
  await w.clock.advance(5000);
  assert.deepEqual(
    w.speaker.tap.filter((sound) => isAis(sound) && sound.at >= joinedAt),
    [],
  );
  return joinedAt - start;
}

test("on a good link a takeover waits one round trip, and the heard words stand ahead of the notice", async (t) => {
  const w = await inMidReply(t);
  assert.ok((await takeOver(w)) <= 80 + 100);
  assert.deepEqual(w.transcript().slice(1), [`ai: ${aiHeard(w.speaker)} [cut]`, NOTICE]);
  assert.match(w.speaker.heard(), /A person joined the DM\.$/);
});

for (const canPause of [true, false]) {
  test(`with the link down a takeover waits for the lease, and a late report lengthens the heard part (pause: ${canPause})`, async (t) => {
    const w = await inMidReply(t, { speaker: { canPause } });
    w.link.isDown = true;
    await w.clock.advance(200);
    assert.ok((await takeOver(w)) <= 3000);
    const reported = w.agentMessages().at(-2).text.trim();
    assert.ok(aiHeard(w.speaker).startsWith(`${reported} `));
    w.link.isDown = false;
    await w.clock.advance(5000);
    assert.deepEqual(w.transcript().slice(1), [`ai: ${aiHeard(w.speaker)} [cut]`, NOTICE]);
    assert.deepEqual([w.call.getView().status.code, w.speaker.isPaused], ["idle", false]);
  });
}

test("an outage pauses the reply with a named status, and it then goes on to its end", async (t) => {
  const w = await inMidReply(t);
  w.link.isDown = true;
  await w.clock.advance(3000);
  const paused = w.speaker.tap.length;
  await w.clock.advance(15_000);
  assert.deepEqual([w.speaker.tap.length, w.call.getView().status.code], [paused, "call_paused"]);
  w.link.isDown = false;
  await w.clock.advance(30_000);
  assert.deepEqual([w.speaker.heard(), w.transcript().at(-1)], [LONG, `ai: ${LONG}`]);
});

test("a backchannel in an outage does not lift the lease's pause", async (t) => {
  const w = await inMidReply(t);
  w.link.isDown = true;
  await w.clock.advance(3000);
  const paused = w.speaker.tap.length;
  w.user.speak("mm-hm");
  await w.clock.advance(5000);
  assert.equal(w.speaker.tap.length, paused);
});

test("after 30 seconds with no report the call ends, and the conversation goes on as text", async (t) => {
  const w = await inMidReply(t, { replies: [LONG, "As *text*."] });
  w.link.isDown = true;
  await w.clock.advance(31_000);
  w.link.isDown = false;
  await w.clock.advance(1000);
  assert.deepEqual([w.call.getView().active, w.call.getView().status.code], [false, "call_ended"]);
  w.chat.send("Hello?");
  await w.clock.advance(5000);
  assert.equal(w.transcript().at(-1), "ai: As *text*.");
  assert.ok(aiHeard(w.speaker).startsWith(w.agentMessages().at(-3).text.trim()));
});

test("a grant that comes back too late gives no lease", async (t) => {
  const w = await inMidReply(t);
  w.link.delayMs = () => 1400;
  await w.clock.advance(3000);
  const paused = w.speaker.tap.length;
  await w.clock.advance(10_000);
  assert.equal(w.speaker.tap.length, paused);
});

test("a device that wakes from sleep finds its lease over by the wall clock", async (t) => {
  t.mock.timers.enable({ apis: ["Date"], now: 5_000_000 });
  // Without a clock of the app's, the call reads both of the device's.
  const w = createWorld(t, { replies: [LONG], link: {}, recognizer: "batch", clock: undefined });
  await w.begin();
  await w.askAndHear(2);
  w.link.isDown = true;
  t.mock.timers.setTime(5_060_000);
  await w.clock.advance(3000);
  assert.ok(w.speaker.tap.length <= 4, `${w.speaker.tap.length} words`);
  assert.equal(w.call.getView().status.code, "call_paused");
});

test("the newest call wins, and never sounds together with the older one", async (t) => {
  const w = await inMidReply(t, { replies: [LONG, speechOf("B", 6)] });
  const second = w.join();
  w.link.isDown = true;
  second.call.start();
  second.user.speak("Hi");
  await w.clock.advance(10_000);
  assert.equal(second.speaker.heard(), speechOf("B", 6));
  assert.ok(w.speaker.tap.at(-1).at < second.speaker.tap[0].startAt);
  w.link.isDown = false;
  await w.clock.advance(2000);
  assert.deepEqual([w.call.getView().status.code, second.call.getView().active], ["call_ended", true]);
});

test("a message from another client ends the call, and is answered as text", async (t) => {
  const w = await inMidReply(t, { replies: [LONG, "As *text*."] });
  w.conversation.send("From the laptop");
  await w.clock.advance(5000);
  assert.deepEqual(w.transcript().slice(-2), ["user: From the laptop", "ai: As *text*."]);
  assert.deepEqual([w.call.getView().status.code, w.user.isListening()], ["call_ended", false]);
  assert.equal(w.speaker.heard(), aiHeard(w.speaker));
});

test("a false report can choose only whole words of what was released, and a repeated one nothing", async (t) => {
  const w = await inMidReply(t);
  const last = w.link.reports.at(-1);
  const claim = (number, heard) =>
    w.conversation.line.report({ ...last, number, played: [{ ...last.played[0], heard }] });
  const before = w.transcript();
  assert.deepEqual(await claim(last.number - 1, 100), { granted: false });
  assert.deepEqual(w.transcript(), before);
  await claim(1000, LONG.indexOf("A20x") + 2);
  assert.match(w.transcript().at(-1), / A19x$/);
  await claim(1001, 1e9);
  assert.equal(w.transcript().at(-1), `ai: ${LONG}`);
});

test("an idle call sends no reports", async (t) => {
  const w = await inMidReply(t);
  await w.clock.advance(30_000);
  const sent = w.link.reports.length;
  assert.ok(sent < 30, `${sent} reports for a reply of 22 s`);
  await w.clock.advance(60_000);
  assert.equal(w.link.reports.length, sent);
});

test("a speech port that never settles after a cut delays a takeover, and does not end the call", async (t) => {
  const w = createWorld(t, { replies: [LONG], link: {} });
  const { port } = w.speaker;
  const { play } = port;
  port.play = (playback) => play(playback).then(() => playback.signal.aborted && new Promise(() => {}));
  await w.begin();
  await w.askAndHear(8);
  assert.ok((await takeOver(w)) <= 3000);
  assert.deepEqual(w.transcript().slice(1), [`ai: ${aiHeard(w.speaker)} [cut]`, NOTICE]);
  await w.clock.advance(60_000);
  assert.equal(w.call.getView().active, true);
});

test("a takeover waits for sound that is still on its way to the speaker, though the cut's place is known at once", async (t) => {
  const w = createWorld(t, { replies: [LONG] });
  const { port } = w.speaker;
  const { play } = port;
  let silentAt;
  port.play = async (playback) => {
    playback.signal.addEventListener("abort", () => playback.onProgress(playback.text.length));
    await play(playback);
    if (!playback.signal.aborted) return;
    await new Promise((resolve) => w.clock.setTimer(resolve, 200));
    silentAt = w.clock.now();
  };
  await w.begin();
  await w.askAndHear(8);
  w.conversation.takeOver(AGENT);
  await w.until(() => w.transcript().includes(NOTICE));
  assert.ok(silentAt <= w.clock.now());
});
