// Runs on Hermes the check that `INPUT.check` names, and prints its result for `hermes.test.mjs` to judge.
import "./globals.mjs";
import { createDraftingModel, createModeration, createVoiceModel } from "floorkeeper/adapters/openai-compatible";
import { createCall } from "floorkeeper/call";
import * as dm from "floorkeeper/dm";
import { createRecorder, replay } from "floorkeeper/testing";
import * as voice from "floorkeeper/voice";
import { runCases } from "../../support/conformance.mjs";
import { playLongSession } from "../../support/growth.mjs";
import { deliver } from "./network.mjs";

const { check, caseFiles, answers = [] } = globalThis.INPUT;
/** This VM's `setTimeout` ignores the delay, so every deadline would pass at once. */
const clock = { now: () => 1_700_000_000_000, setTimer: () => () => {} };

function until(store, holds) {
  return new Promise((resolve) => {
    const look = () => holds(store.getView()) && resolve();
    store.subscribe(look);
    look();
  });
}

const linesOf = (conversation) => conversation.getView().messages.map(({ author, text }) => `${author}: ${text}`);
const hasMessageOf = (who) => (view) => view.messages.some(({ author }) => author === who);

const checks = {
  engine: () => ({ isHermes: typeof globalThis.HermesInternal, wasm: typeof WebAssembly, codec: typeof TextDecoder }),

  conformance: () => runCases(caseFiles, { voice, dm }),

  growth: () => playLongSession(voice, 1500),

  async voice() {
    const [spoken, saved, record] = [[], [], createRecorder()];
    const session = voice.createVoiceSession({
      clock,
      record,
      context: { system: false },
      // The emoji has to cross the codec.
      options: { speakable: false },
      recognition: {
        start({ emit, newTurnId }) {
          const turnId = newTurnId();
          emit({ type: "TURN_OPENED", turnId });
          emit({ type: "USER_FINAL", turnId, text: "Any trains?" });
        },
      },
      model: createVoiceModel({ baseUrl: "http://app.invalid/v1" }),
      tools: { timetable: { readOnly: true, run: () => "09:00" } },
      speech: {
        play({ text, onProgress, signal }) {
          if (spoken.push(text) === 1) return Promise.resolve();
          onProgress("Shall I".length);
          setTimeout(session.interrupt, 0);
          return new Promise((resolve) => signal.addEventListener("abort", resolve));
        },
      },
      storage: { load: () => undefined, save: ({ turns }) => saved.push(...turns) },
    });
    session.start();
    await until(session, ({ transcript }) => transcript[0]?.cut);
    await session.saved();
    const context = session.context().map(({ role, content }) => `${role}: ${content ?? ""}`);
    return {
      spoken,
      context,
      stored: saved.pop().phase,
      replayed: replay(record.text()).steps.pop().state.order.length,
    };
  },

  async dm() {
    const endpoint = { baseUrl: "http://app.invalid/v1" };
    const sent = [];
    const conversation = dm.createConversation({
      clock,
      conversationId: "dm-1",
      model: createDraftingModel(endpoint),
      moderation: createModeration(endpoint),
      chat: {
        send: async ({ text }) => sent.push(text) && { outcome: "unknown" },
        findByClientMessageId: async () => ({ delivered: true }),
      },
      notify: () => conversation.claim({ agentId: "desk" }),
    });
    conversation.optIn();
    conversation.send("Where is my 荷物?");
    await until(conversation, ({ mode }) => mode === "ai_ready");
    conversation.requestHuman();
    await until(conversation, ({ mode }) => mode === "human_active");
    return { sent, lines: linesOf(conversation) };
  },

  async call() {
    const chat = dm.createConversation({
      clock,
      conversationId: "dm-1",
      model: { draft: async () => ({ text: "It ships on Monday." }) },
      moderation: "none",
    });
    const call = createCall({
      clock,
      chat,
      recognition: {
        start({ emit, newTurnId }) {
          const turnId = newTurnId();
          emit({ type: "TURN_OPENED", turnId });
          emit({ type: "USER_FINAL", turnId, text: "Where is it?" });
        },
      },
      speech: {
        play({ onProgress, signal }) {
          onProgress("It ships".length);
          setTimeout(() => chat.takeOver({ agentId: "desk" }), 0);
          return new Promise((resolve) => signal.addEventListener("abort", resolve));
        },
      },
    });
    chat.optIn();
    call.start();
    await until(chat, ({ mode }) => mode === "human_active");
    return linesOf(chat);
  },

  async client() {
    // A 401 is tried once more after a short pause, so this clock ends those pauses.
    const setTimer = (callback, ms) => clearTimeout.bind(null, ms < 1000 ? setTimeout(callback, 0) : 0);
    const open = (role) =>
      dm.connect({
        url: "http://app.invalid/dm",
        conversationId: "dm-1",
        headers: { role },
        clock: { ...clock, setTimer },
      });
    const user = open("user");
    await user.optIn();
    await user.send({ messageId: "m1", text: "Where is my 荷物?" });
    await until(user, hasMessageOf("ai"));
    await user.requestHuman();
    const agent = open("agent");
    await agent.claim();
    await agent.reply({ messageId: "m2", text: "Let me look." });
    await until(user, hasMessageOf("human"));
    const refusal = await open("stranger")
      .optIn()
      .catch((error) => error instanceof dm.Refusal && error.status);
    return { lines: linesOf(user), refusal };
  },
};

deliver(answers);
Promise.resolve()
  .then(checks[check])
  .then(
    (result) => globalThis.print(JSON.stringify({ result })),
    (error) => globalThis.print(error.stack),
  );
