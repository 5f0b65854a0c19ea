import assert from "node:assert/strict";
import { test } from "node:test";
import { createVoiceSession } from "floorkeeper/voice";
import { simulate } from "./runner.mjs";
import { earlyWorld } from "./voice-early-world.mjs";
import { voiceWorld, world } from "./voice-world.mjs";

test("the voice coordinator satisfies the oracle, through every failure and recovery", async () => {
  const totals = await simulate(world, { events: 30_000 });
  const expected = [
    ["complete", "aborted", "disconnected", "empty_reply", "rejections", "forgotten", "reloads"],
    ["recognition_error", "recognition_timeout", "model_error", "model_timeout", "speech_error", "speech_timeout"],
    ["retry_model", "retry_speech", "show_text", "speculations", "tool runs", "spoken confirmations"],
    [
      "continue_reply",
      "backchannels",
      "coughs",
      "echoes",
      "transcription_failed",
      "tool_invalid",
      "tool_limit",
      "tell_result",
    ],
  ].flat();
  assert.deepEqual(
    expected.filter((name) => !totals[name]),
    [],
  );
});

/** The usual first attempt: one list, to which each callback adds its text. */
function appendsEverything({ recognition, model, speech }) {
  const messages = [];
  const life = new AbortController();
  const { signal } = life;
  let turns = 0;

  async function answer(turnId) {
    const ids = { turnId, requestId: turnId, signal: new AbortController().signal };
    const reply = await model.complete({ ...ids, messages: [...messages], tools: [] });
    let text = "";
    for await (const piece of reply) if (typeof piece === "string") text += piece;
    messages.push({ role: "assistant", content: text });
    await speech.play({ ...ids, text, onStart() {}, onProgress() {} });
  }

  function emit({ type, turnId, text }) {
    if (text) messages.push({ role: "user", content: text });
    if (type === "USER_FINAL") answer(turnId).catch(() => {});
  }

  const newTurnId = () => `t${++turns}`;
  recognition.start({ emit, signal, newTurnId }).catch(() => {});
  const ignored = ["start", "stop", "mute", "unmute", "interrupt", "greet", "leave", "saved"];
  return {
    ...Object.fromEntries(ignored.map((name) => [name, () => {}])),
    say: (text) => emit({ type: "USER_FINAL", turnId: newTurnId(), text }),
    context: () => messages,
    getView: () => ({ floor: "nobody", actions: [], listening: [], confirmations: [], transcript: [] }),
    snapshot: () => ({ turns: {} }),
    close: () => life.abort(),
  };
}

const withEmit = (change) => (config) =>
  createVoiceSession({
    ...config,
    recognition: { start: (run) => config.recognition.start({ ...run, emit: (event) => change(event, run) }) },
  });

const withPlay = (change) => (config) =>
  createVoiceSession({ ...config, speech: { ...config.speech, play: (each) => config.speech.play(change(each)) } });

const withOptions = (options) => (config) =>
  createVoiceSession({ ...config, options: { ...config.options, ...options } });

/** Runs the model's latest call in place of the one that was confirmed. */
function mixesUpCalls(config) {
  let latest;
  const book = { run: (_, run) => config.tools.book.run(JSON.parse(latest), run) };
  const session = createVoiceSession({ ...config, tools: { ...config.tools, book } });
  session.onEffect(({ type, arguments: json }) => {
    if (type === "CONFIRM_TOOL") latest = json;
  });
  return session;
}

function cutsWords(config) {
  const session = createVoiceSession(config);
  const cut = (message) => ({ ...message, content: message.content?.replace(/w\d+…$/, "…") });
  return { ...session, context: () => session.context().map(cut) };
}

/** Coordinators that are wrong, and the objection that each must meet. */
const WRONG = {
  "appends everything": [appendsEverything, /never finally said|never heard|twice/],
  "commits a partial": [
    withEmit((event, { emit }) => emit(event.type === "USER_PARTIAL" ? { ...event, type: "USER_FINAL" } : event)),
    /never finally said|before its turn's final|lost/,
  ],
  "takes a repeated final for a new turn": [
    withEmit((event, { emit, newTurnId }) => {
      emit(event);
      if (event.type === "USER_FINAL") emit({ ...event, turnId: newTurnId() });
    }),
    /twice|before its turn's final/,
  ],
  "drops finals": [withEmit((event, { emit }) => event.type === "USER_FINAL" || emit(event)), /u\d+w\d+ was lost/],
  "takes a cancelled sentence for a finished one": [
    withPlay((playback) => {
      playback.signal.addEventListener("abort", () => playback.onProgress(Infinity));
      return playback;
    }),
    /never heard/,
  ],
  "drops the heard words of a cut sentence": [
    withPlay((playback) => ({ ...playback, onProgress() {} })),
    /r\d+w\d+ was lost/,
  ],
  "talks over the user": [withOptions({ heldReplyMs: 1 }), /over the user|before the user's final/],
  "answers a backchannel": [withOptions({ backchannels: [] }), /no content is answered/],
  "answers its own echo": [withOptions({ ignoreEcho: false }), /no content is answered/],
  "goes on listening after a cough": [
    withEmit((event, { emit }) => event.text === "" || emit(event)),
    /still listened to|no content failed/,
  ],
  "keeps half of a word": [cutsWords, /part of a word/],
  "speaks markdown and thoughts": [withOptions({ speakable: false }), /a mark is kept/],
  "runs tools unasked": [withOptions({ readOnlyTools: ["book"] }), /runs unconfirmed/],
  "runs another call than the one confirmed": [mixesUpCalls, /runs unconfirmed|runs twice/],
  "lets a model call for ever": [withOptions({ maxToolRounds: 8 }), /is not stopped/],
  "asks to confirm an unknown tool": [
    (config) => createVoiceSession({ ...config, tools: { ...config.tools, fly: config.tools.book } }),
    /asked to confirm fly/,
  ],
  "does not forget": [(config) => ({ ...createVoiceSession(config), forget() {} }), /forgotten|was cut/],
};

for (const [sin, [create, objection]] of Object.entries(WRONG)) {
  test(`the oracle catches a coordinator that ${sin}`, async () => {
    const failure = await simulate(voiceWorld(create), { events: 20_000 }).catch((error) => error);
    assert.match(failure.cause?.message ?? "no objection", objection);
    assert.ok(failure.steps.length <= 8, failure.message);
  });
}

test("with early finals, a turn is one message, and nothing gets out before it is over", async () => {
  const { outputs, dropped } = await simulate(earlyWorld(createVoiceSession), { events: 8000 });
  assert.ok(outputs > 100 && dropped > 10, `${outputs} outputs, and ${dropped} dropped replies`);
});

test("the oracle catches a coordinator that holds a reply for too short a pause", async () => {
  const failure = await simulate(earlyWorld(withOptions({ turnPauseMs: 1000 })), { events: 8000 }).catch((e) => e);
  assert.match(failure.cause?.message ?? "no objection", /no finished turn|not one message/);
});
