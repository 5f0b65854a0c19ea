// A caller, a scripted AI and an agent on the virtual clock, with a speaker that records what really sounded.
import { createCall } from "floorkeeper/call";
import { createConversation } from "floorkeeper/dm";
import { createScriptedVoice, createVirtualClock } from "floorkeeper/testing";
import { overLink } from "./link.mjs";

export const AGENT = { agentId: "agent-1", agentLabel: "Support" };
export const WORD_MS = 300;
const TICK_MS = 50;

export const wordsOf = (text) => text.match(/\S+\s*/g) ?? [];

/** Sentences of six words that no other text has, such as "A1 A2 A3 A4 A5 A6." */
export const speechOf = (letter, count) =>
  Array.from(
    { length: count },
    (_, index) => `${letter}${index + 1}x${index % 6 === 5 || index === count - 1 ? "." : ""}`,
  ).join(" ");

/** `tap` has each word that made a sound, with the time of its last sound and whether it was finished. */
export function createSpeaker(clock, { canPause = true, wordMs = WORD_MS } = {}) {
  const tap = [];
  const sleep = (ms) => new Promise((resolve) => clock.setTimer(resolve, ms));
  const speaker = {
    tap,
    isPaused: false,
    heard: () => tap.flatMap(({ word, isWhole }) => (isWhole ? word : [])).join(" "),
  };

  async function play({ text, signal, onStart, onProgress }) {
    let heard = 0;
    for (const word of wordsOf(text)) {
      const sound = { word: word.trim(), isWhole: false };
      for (let left = wordMs; left > 0; left -= TICK_MS) {
        while (speaker.isPaused && !signal.aborted) await sleep(TICK_MS);
        if (signal.aborted) return;
        if (left === wordMs) tap.push(Object.assign(sound, { startAt: clock.now() }));
        onStart();
        sound.at = clock.now();
        await sleep(TICK_MS);
      }
      if (signal.aborted) return;
      sound.isWhole = true;
      heard += word.length;
      onProgress(heard);
    }
  }

  const setPaused = (isPaused) => () => {
    speaker.isPaused = isPaused;
  };
  speaker.port = {
    prepare: () => sleep(150),
    play,
    ...(canPause && { pause: setPaused(true), resume: setPaused(false) }),
  };
  return speaker;
}

/** A model that gives `replies` in turn, each a list of items or a text, which it writes a word at a time. */
export function createModel(clock, replies) {
  const requests = [];
  const sleep = (ms) => new Promise((resolve) => clock.setTimer(resolve, ms));
  async function* draft(request) {
    const reply = (typeof replies === "function" ? replies(request) : replies[requests.length]) ?? "Anything else?";
    requests.push(request);
    await sleep(400);
    for (const item of [reply].flat().flatMap((item) => (typeof item === "string" ? wordsOf(item) : item))) {
      yield item;
      await sleep(20);
    }
  }
  return { draft, requests, read: () => requests.at(-1).context.map(({ author, text }) => `${author}: ${text}`) };
}

/** With `link`, the caller is behind a network. Without it the call runs on the conversation itself. */
export function createWorld(
  t,
  { replies = [], link: linkConfig, dm, speaker: speakerConfig, recognizer = "early", ...config } = {},
) {
  const clock = createVirtualClock(1_000_000);
  const model = createModel(clock, replies);
  const errors = [];
  const onError = (error) => errors.push(error);
  const conversation = createConversation({
    conversationId: "c",
    model: { draft: model.draft },
    moderation: "none",
    clock,
    onError,
    ...dm,
  });

  function join() {
    const link = linkConfig && overLink(conversation, clock, linkConfig);
    const chat = link?.chat ?? conversation;
    const user = createScriptedVoice({ clock, recognizer, timing: { finalMs: 350 } });
    const speaker = createSpeaker(clock, speakerConfig);
    const call = createCall({
      chat,
      recognition: user.ports.recognition,
      speech: speaker.port,
      clock,
      onError,
      ...config,
    });
    t?.after(call.close);
    return { link, chat, user, speaker, call };
  }

  const agentMessages = () => conversation.viewFor({ role: "agent", ...AGENT }).messages.filter(({ note }) => !note);
  const world = {
    ...join(),
    join,
    clock,
    model,
    errors,
    conversation,
    agentMessages,
    /** The agent's transcript, without the notice of consent. */
    transcript: () =>
      agentMessages()
        .filter(({ code }) => code !== "ai_on")
        .map(({ author, text, cut }) => `${author}: ${text.trim()}${cut ? " [cut]" : ""}`),
    async until(isDone, withinMs = 60_000) {
      for (let waited = 0; !isDone(); waited += 10) {
        if (waited > withinMs) throw new Error(`never came true: ${isDone}`);
        await clock.advance(10);
      }
    },
    /** Consents, and starts the call. */
    async begin() {
      conversation.optIn();
      await clock.advance(100);
      world.call.start();
      await clock.advance(200);
    },
    /** The user asks, and hears this many whole words of the reply. */
    async askAndHear(count, question = "Where is my order?") {
      const before = world.speaker.tap.length;
      world.user.speak(question);
      await world.until(() => world.speaker.tap[before + count - 1]?.isWhole);
    },
  };
  t?.after(conversation.close);
  return world;
}
