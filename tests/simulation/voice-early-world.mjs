// A user who pauses in mid-turn, behind a recognizer with early finals. The oracle works out from the silences alone
// where each turn ends, and judges what the ports are asked to do by that.
import assert from "node:assert/strict";
import { createRecorder, createScriptedVoice, createVirtualClock, replay } from "floorkeeper/testing";
import { createVoiceSession } from "floorkeeper/voice";
import { createMemoryStorage } from "../support/memory-storage.mjs";

const PAUSE_MS = 1200;
const WORD_MS = 250;

function plan({ pick, chance }) {
  const timing = { finalMs: pick([50, 350, 900]), firstTextMs: pick([10, 400, 1500]), modelWordMs: pick([5, 100]) };
  const steps = Array.from({ length: 30 }, (_, id) => ({
    do: "talk",
    id,
    sound: pick(["chat", "chat", "chat", "look", "book", "cough", "[Music]"]),
    // None is shorter than a transcription, so each sound is one segment.
    silenceMs: pick([950, 1150, 1250, 2000, 6000]),
    modelFault: chance(0.1) ? pick(["throw", "throw_midway", "ignore_abort"]) : undefined,
  }));
  return [{ do: "configure", timing, stream: chance(0.7), prepare: chance(0.7) }, ...steps];
}

function createOracle(clock) {
  /** Each is the words of one turn, and when it is over. */
  const turns = [];
  /** What the model read last for each request, and the calls that each made. */
  const questions = new Map();
  const messages = () => turns.filter(({ words, endsAt }) => words && endsAt <= clock.now()).map(({ words }) => words);
  return {
    messages,
    /** The user begins a sound that lasts `ms`. A noise has no words, but it does prolong a turn that has some. */
    sound(words, ms) {
      if (!(turns.at(-1)?.endsAt > clock.now())) turns.push({ words: "" });
      const turn = turns.at(-1);
      Object.assign(turn, { words: `${turn.words} ${words}`.trim(), endsAt: clock.now() + ms + PAUSE_MS });
    },
    asked: (id, question) => questions.set(id, question),
    judgeOutput(id, what) {
      const question = questions.get(id);
      assert.ok(messages().includes(question), `${what} for "${question}", which is no finished turn`);
    },
  };
}

async function play(create, steps) {
  const { timing, stream, prepare } = steps.find((step) => step.do === "configure") ?? {};
  const [clock, storage, record] = [createVirtualClock(), createMemoryStorage(), createRecorder()];
  const oracle = createOracle(clock);
  const objections = [];
  const counts = { events: 0, outputs: 0, dropped: 0 };

  function judge(id, what) {
    counts.outputs++;
    try {
      oracle.judgeOutput(id, what);
    } catch (error) {
      objections.push(error);
    }
  }

  function reply({ requestId, messages }) {
    const question = messages.findLast(({ role, content }) => role === "user" && !content.startsWith("("))?.content;
    oracle.asked(requestId, question);
    const name = messages.at(-1).role === "user" && /look|book/.exec(messages.at(-1).content)?.[0];
    return name ? ["One moment. ", { callId: requestId, name, arguments: "{}" }] : "It leaves at nine. It is direct.";
  }

  const script = createScriptedVoice({ clock, reply, recognizer: "early", timing, stream, prepare });
  const { speech } = script.ports;
  const session = create({
    ...script.ports,
    speech: { ...speech, play: (piece) => judge(piece.requestId, "audio plays") ?? speech.play(piece) },
    tools: {
      look: { readOnly: true, run: (_, { callId }) => judge(callId, "a tool runs") },
      book: { run: () => "booked" },
    },
    clock,
    storage,
    record,
    onError: (error) => error.constructor === Error || objections.push(error),
  });
  session.subscribe(() => counts.events++);
  session.onEffect(({ type, callId }) => {
    if (type === "CONFIRM_TOOL") judge(callId, "a call is shown");
    if (type === "DISCARD_SPEECH") counts.dropped++;
  });
  session.start();

  async function advance(ms) {
    await clock.advance(ms);
    if (objections.length > 0) throw objections[0];
    const said = session.getView().transcript.flatMap(({ userText }) => userText ?? []);
    assert.deepEqual(said, oracle.messages(), "a turn is not one message");
    for (const { id, ...turn } of Object.values(storage.load()?.turns ?? {})) {
      assert.ok(
        turn.userText || !/\b(u\d+w|nine|moment)\b/.test(JSON.stringify(turn)),
        `${id} is stored before it is over`,
      );
    }
  }

  try {
    for (const { id, sound, silenceMs, modelFault } of steps.filter((step) => step.do === "talk")) {
      const words = /^(cough|\[)/.test(sound) ? "" : `${sound} u${id}w`;
      const ms = WORD_MS * (words ? 2 : 1);
      if (modelFault) script.failNext("model", modelFault);
      oracle.sound(words, ms);
      if (sound === "cough") script.cough();
      else script.speak(words || sound);
      await advance(ms + silenceMs);
    }
    await advance(300_000);
    assert.equal(session.getView().floor, "nobody", "a turn is open for ever");
    const phases = ({ turns }) => Object.values(turns).map(({ phase }) => phase);
    const replayed = replay(record.text()).steps.at(-1)?.state ?? session.snapshot();
    assert.deepEqual(phases(replayed), phases(session.snapshot()), "the redacted log replays otherwise");
    assert.doesNotMatch(record.text(), /\b(u\d+w|nine)\b/, "the redacted log holds text");
  } finally {
    session.close();
  }
  return counts;
}

/** The world around any coordinator that `create` makes. */
export const earlyWorld = (create) => ({ name: "voice-early", plan, play: (steps) => play(create, steps) });

export const world = earlyWorld(createVoiceSession);
