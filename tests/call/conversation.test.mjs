// What a call adds to a conversation: spoken messages, replies as they were heard, and what is read aloud.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createCall } from "floorkeeper/call";
import { createScriptedDm } from "floorkeeper/testing";
import { AGENT, createWorld, speechOf, wordsOf } from "./world.mjs";

const LONG = speechOf("A", 72);
const first = (count, text = LONG) => wordsOf(text).slice(0, count).join("").trim();
const REFUND = { callId: "refund-1", name: "refund", arguments: '{"order":7}' };

function withRefund(config) {
  const runs = [];
  const refund = { description: "Refunds", parameters: { type: "object" }, run: (args) => runs.push(args) };
  const confirmBySpeech = (text) => ({ "Yes please": "confirm", "No thanks": "decline" })[text];
  return {
    runs,
    replies: [["Shall I refund it?", REFUND], "It is done."],
    dm: { tools: { refund } },
    confirmBySpeech,
    ...config,
  };
}

for (const [where, link] of [["in one process"], ["over a link", {}]]) {
  const scenario = (title, config, run) =>
    test(`${title}, ${where}`, async (t) => {
      const given = typeof config === "function" ? config() : config;
      const { runs, ...rest } = given;
      const world = createWorld(t, { link, ...rest });
      await run({ ...world, runs });
      assert.deepEqual(world.errors, []);
    });

  scenario(
    "a spoken question is answered aloud, and the call comes to rest",
    { replies: ["It left **today**. It comes on Friday."] },
    async (w) => {
      await w.begin();
      w.user.speak("Where is my order?");
      await w.clock.advance(10_000);
      assert.deepEqual(w.transcript(), ["user: Where is my order?", "ai: It left today. It comes on Friday."]);
      assert.equal(w.speaker.heard(), "It left today. It comes on Friday.");
      assert.ok(
        w
          .agentMessages()
          .slice(-2)
          .every(({ spoken, delivery }) => spoken && !delivery),
      );
      assert.equal(w.model.requests[0].spoken, true);
      assert.deepEqual([w.call.getView().status.code, w.chat.getView().status.code], ["idle", "ai_on"]);
      assert.equal(w.clock.pendingTimers(), 0);
    },
  );

  scenario(
    "a barge-in leaves the agent and the model only the heard words",
    { replies: [LONG, "Sure."] },
    async (w) => {
      await w.begin();
      await w.askAndHear(8);
      assert.ok(wordsOf(w.agentMessages().at(-1).text).length <= 8);
      w.user.speak("Wait, cancel it");
      await w.clock.advance(10_000);
      const heard = w.speaker.heard().replace(/ Sure\.$/, "");
      assert.ok([first(8), first(9)].includes(heard), heard);
      assert.deepEqual(w.transcript(), [
        "user: Where is my order?",
        `ai: ${heard} [cut]`,
        "user: Wait, cancel it",
        "ai: Sure.",
      ]);
      assert.deepEqual(
        w.model.read().map((line) => line.trim()),
        ["user: Where is my order?", `ai: ${heard}`, "user: Wait, cancel it"],
      );
    },
  );

  scenario(
    "a turn with a pause is one message, and the reply to its first half leaves no trace",
    { replies: ["To where?", "Booked."] },
    async (w) => {
      await w.begin();
      w.user.speak(["A ticket to", 1000, "York"]);
      await w.clock.advance(10_000);
      assert.equal(w.model.requests.length, 2);
      assert.deepEqual(w.transcript(), ["user: A ticket to York", "ai: Booked."]);
      assert.equal(w.speaker.heard(), "Booked.");
    },
  );

  scenario("a cough in the turn's pause does not lose the reply", { replies: ["On Friday."] }, async (w) => {
    await w.begin();
    w.user.speak("When is it?");
    await w.until(() => w.call.getView().floor === "user" && w.chat.getView().call?.replies.length > 0);
    w.user.cough();
    await w.clock.advance(10_000);
    assert.deepEqual(w.transcript(), ["user: When is it?", "ai: On Friday."]);
    assert.equal(w.speaker.heard(), "On Friday.");
  });

  scenario(
    "a partial, a backchannel and a cough are no message",
    { replies: [first(18)], recognizer: "streaming" },
    async (w) => {
      await w.begin();
      w.user.speak("Where is my order?");
      await w.clock.advance(900);
      assert.ok(w.call.getView().partial);
      assert.deepEqual(w.transcript(), []);
      await w.until(() => w.speaker.tap.length === 3);
      w.user.speak("mm-hm");
      await w.clock.advance(2000);
      w.user.cough();
      await w.clock.advance(15_000);
      assert.deepEqual(w.transcript(), ["user: Where is my order?", `ai: ${first(18)}`]);
    },
  );

  scenario(
    "typing cuts the reply as speech does, and after stop replies are text",
    { replies: [LONG, "Sure.", "In *text*."] },
    async (w) => {
      await w.begin();
      await w.askAndHear(4);
      w.chat.send("Typed");
      await w.clock.advance(5000);
      w.call.stop();
      w.chat.send("Again");
      await w.clock.advance(5000);
      assert.deepEqual(w.transcript().slice(1), [
        `ai: ${first(4)} [cut]`,
        "user: Typed",
        "ai: Sure.",
        "user: Again",
        "ai: In *text*.",
      ]);
      assert.equal(w.speaker.heard(), `${first(4)} Sure.`);
      assert.deepEqual([w.call.getView().active, w.user.isListening()], [false, false]);
    },
  );

  scenario(
    "interrupt cuts a reply that plays, and cancels one that is being written",
    { replies: [LONG, "Never heard."], recognizer: "batch" },
    async (w) => {
      await w.begin();
      await w.askAndHear(2);
      w.call.interrupt();
      w.user.speak("And then?");
      await w.until(() => w.model.requests.length === 2 && w.chat.getView().mode === "ai_generating");
      w.call.interrupt();
      await w.clock.advance(10_000);
      assert.deepEqual(w.transcript().slice(1), [`ai: ${first(2)} [cut]`, "user: And then?"]);
      assert.deepEqual([w.speaker.heard(), w.call.getView().status.code], [first(2), "idle"]);
    },
  );

  scenario(
    "the AI's last line is heard before its handoff",
    { replies: [[{ handOff: { say: "I will get a colleague." } }]] },
    async (w) => {
      await w.begin();
      w.user.speak("This is hard");
      await w.until(() => w.conversation.getView().mode === "handoff_pending");
      assert.equal(w.speaker.heard(), "I will get a colleague.");
    },
  );

  scenario(
    "with a person, speech becomes messages, and their replies are read once, in order and never over the user",
    {},
    async (w) => {
      w.conversation.post("Stored before the call.");
      await w.begin();
      w.conversation.takeOver(AGENT);
      await w.clock.advance(3000);
      w.user.speak("My parcel is late and I need it");
      await w.clock.advance(300);
      w.conversation.reply({ ...AGENT, text: "I am **looking**." });
      w.conversation.note({ ...AGENT, text: "A secret." });
      w.conversation.post("You are second.");
      await w.until(() => !w.user.isUserTalking());
      assert.equal(w.speaker.heard(), "A person joined the DM.");
      await w.clock.advance(10_000);
      assert.equal(w.speaker.heard(), "A person joined the DM. I am looking. You are second.");
      assert.equal(w.transcript().at(-1), "user: My parcel is late and I need it");
      assert.deepEqual([w.call.getView().status.code, w.model.requests.length], ["idle", 0]);
    },
  );

  scenario("a person's reply that is cut keeps its text, and is not read again", {}, async (w) => {
    await w.begin();
    w.conversation.takeOver(AGENT);
    await w.clock.advance(3000);
    w.conversation.reply({ ...AGENT, text: LONG });
    await w.clock.advance(1000);
    w.user.speak("Stop there please");
    await w.clock.advance(30_000);
    assert.deepEqual(w.transcript().slice(-2), [`human: ${LONG}`, "user: Stop there please"]);
    assert.ok(w.speaker.tap.length < 10);
  });

  scenario("start gives no consent, and the call says so", { replies: ["Hello."] }, async (w) => {
    const asking = "Choose AI assistance or ask for a person.";
    w.call.start();
    await w.clock.advance(5000);
    w.user.speak("Is anyone there?");
    await w.clock.advance(8000);
    assert.deepEqual([w.speaker.heard(), w.model.requests.length], [`${asking} ${asking}`, 0]);
    w.conversation.optIn();
    await w.clock.advance(8000);
    assert.match(w.speaker.heard(), /Hello\.$/);
  });

  scenario("a spoken yes after the question runs the tool, and is no newer message", withRefund, async (w) => {
    await w.begin();
    await w.askAndHear(4, "Refund my order");
    await w.clock.advance(500);
    w.user.speak("Yes please");
    await w.clock.advance(15_000);
    assert.deepEqual(w.runs, [{ order: 7 }]);
    assert.ok(w.transcript().includes("user: Yes please"));
    assert.match(w.speaker.heard(), /It is done\.$/);
  });

  scenario("a yes that goes on is judged whole, and runs nothing", withRefund, async (w) => {
    await w.begin();
    await w.askAndHear(4, "Refund my order");
    await w.clock.advance(500);
    w.user.speak(["Yes please", 900, "but not today"]);
    await w.clock.advance(15_000);
    assert.deepEqual(w.runs, []);
    assert.ok(w.transcript().includes("user: Yes please but not today"));
  });

  scenario(
    "a yes before the question was heard is an ordinary message",
    () => withRefund({ replies: [[`${first(12)} Shall I?`, REFUND]] }),
    async (w) => {
      await w.begin();
      await w.askAndHear(3, "Refund my order");
      w.user.speak("Yes please");
      await w.clock.advance(15_000);
      assert.deepEqual(w.runs, []);
      assert.deepEqual(w.transcript().slice(-2), ["user: Yes please", "ai: Anything else?"]);
    },
  );

  scenario(
    "a failed voice leaves the heard words, a named status and a call that goes on",
    { replies: [LONG, "Back."] },
    async (w) => {
      await w.begin();
      const { port } = w.speaker;
      const { play } = port;
      let pieces = 0;
      port.play = (playback) => (++pieces === 2 ? Promise.reject(new Error("no audio")) : play(playback));
      w.user.speak("Where is my order?");
      await w.clock.advance(10_000);
      assert.equal(w.call.getView().status.code, "speech_error");
      assert.equal(w.errors.splice(0).length, 1);
      w.user.speak("Hello?");
      await w.clock.advance(10_000);
      assert.deepEqual(w.transcript().slice(1), [`ai: ${first(6)} [cut]`, "user: Hello?", "ai: Back."]);
    },
  );
}

test("a conversation with a chat port refuses a call, and says why", async (t) => {
  const w = createWorld(t, { dm: { chat: createScriptedDm().ports.chat } });
  w.call.start();
  await w.clock.advance(100);
  assert.match(w.errors[0].message, /chat/);
  const { active, status, actions } = w.call.getView();
  assert.deepEqual([active, status.code, actions[0], w.user.isListening()], [false, "call_refused", "start", false]);
});

test("a wrong config names its field", (t) => {
  const { chat, user } = createWorld(t);
  const { recognition, speech, model } = user.ports;
  for (const [field, config] of Object.entries({
    chat: { chat: {}, recognition, speech },
    "recognition.start": { chat, speech },
    "speech.play": { chat, recognition },
    model: { chat, recognition, speech, model },
    bargeIn: { chat, recognition, speech, options: { bargeIn: "never" } },
  })) {
    assert.throws(() => createCall(config), { code: "invalid_options", field });
  }
});

test("a call that is closed from its own listener stops, and keeps what was heard", async (t) => {
  const w = createWorld(t, { replies: [LONG] });
  await w.begin();
  w.call.subscribe(() => w.speaker.tap[2]?.isWhole && w.call.close());
  w.user.speak("Where is my order?");
  await w.clock.advance(10_000);
  assert.deepEqual([w.transcript().at(-1), w.call.getView().active, w.errors], [`ai: ${first(3)} [cut]`, false, []]);
  assert.throws(w.call.start, { code: "invalid_state" });
  assert.equal(w.clock.pendingTimers(), 0);
});
