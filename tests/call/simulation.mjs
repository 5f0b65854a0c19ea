// A seeded call on a link that delays, drops and repeats, judged by what the speaker really played.
import assert from "node:assert/strict";
import { seeded } from "../support/random.mjs";
import { AGENT, createWorld, speechOf, wordsOf } from "./world.mjs";

const STEPS = 40;
const SPEAK_MS = 3000;

/** Every word of the AI's is unique, and names its request. */
const isAis = (word) => /^R\d+w\d+x/.test(word);

function moves(w, random) {
  const talk = (text) => () => w.user.isUserTalking() || w.user.speak(text);
  const setDown = (isDown) => () => {
    w.link.isDown = isDown;
  };
  return [
    ...Array(4).fill(talk("Tell me more")),
    talk(["I would like", 900, "the other one"]),
    talk("mm-hm"),
    () => w.user.isUserTalking() || w.user.cough(),
    () => w.chat.send("Typed here"),
    () => w.call.interrupt(),
    ...Array(2).fill(setDown(true)),
    ...Array(3).fill(setDown(false)),
    ...Array(3).fill(() => w.conversation.takeOver(AGENT)),
    ...Array(3).fill(() => {
      w.conversation.release(AGENT);
      w.conversation.cancelRequest();
      w.conversation.optIn();
    }),
    () => w.conversation.reply({ ...AGENT, text: "A person here." }),
    () => random.chance(0.3) && w.conversation.send("From another client"),
    () => random.chance(0.3) && w.call.stop(),
    ...Array(2).fill(() => w.call.start()),
    () => random.chance(0.5) && w.reload(),
  ];
}

/** Watches the conversation, and objects as soon as a promise is broken. */
function watch(w, taps) {
  const attended = [];
  const objections = [];
  let claimedAt;
  const sounded = () => taps.flat().filter(({ word }) => isAis(word));
  w.conversation.subscribe(() => {
    const { mode, owner } = w.conversation.getView();
    const now = w.clock.now();
    const open = attended.at(-1)?.until === Infinity ? attended.at(-1) : undefined;
    if (mode === "human_active" && !open) attended.push({ from: now, until: Infinity });
    if (mode !== "human_active" && open) open.until = now;

    if (claimedAt !== undefined && now - claimedAt > SPEAK_MS) objections.push("a claim waited longer than the lease");
    claimedAt = mode === "handoff_pending" && owner ? (claimedAt ?? now) : undefined;

    const replies = w.agentMessages().filter(({ author }) => author === "ai");
    const shown = replies.flatMap(({ text }) => wordsOf(text));
    // A reply that had not begun when its call ended is given as text.
    const typed = replies.flatMap(({ text, spoken }) => (spoken ? [] : wordsOf(text).map((word) => word.trim())));
    const heard = new Set([...typed, ...sounded().flatMap(({ word, isWhole }) => (isWhole ? word : []))]);
    const read = w.model.requests.at(-1)?.context.flatMap(({ author, text }) => (author === "ai" ? wordsOf(text) : []));
    const unheard = [...shown, ...(read ?? [])].find((word) => isAis(word) && !heard.has(word.trim()));
    if (unheard) objections.push(`an unheard word is in the transcript: ${unheard}`);
  });

  return function check() {
    const late = sounded().find(({ at }) => attended.some(({ from, until }) => from <= at && at < until));
    assert.equal(late, undefined, "the AI was audible after the notice");
    assert.deepEqual([...new Set(objections)], []);
    const words = sounded().map(({ word }) => word);
    assert.equal(new Set(words).size, words.length, "a word was played twice");
    return { words: words.length, takeovers: attended.length };
  };
}

/** Runs one seed to rest, and gives how much happened. `sabotage` spoils each device, for a negative control. */
export async function simulateCall(seed, sabotage = () => {}) {
  const random = seeded(seed);
  let count = 0;
  const w = createWorld(undefined, {
    // A reply outside a call is text, and has no words to hear.
    replies: ({ spoken }) => (spoken ? speechOf(`R${++count}w`, 3 + random.below(30)) : "In text."),
    link: {
      delayMs: () => (random.chance(0.05) ? random.below(3000) : 10 + random.below(150)),
      copies: () => random.pick([0, 1, 1, 1, 1, 2]),
    },
    speaker: { canPause: random.chance(0.8) },
    recognizer: random.pick(["early", "early", "streaming", "batch"]),
  });
  const taps = [w.speaker.tap];
  const check = watch(w, taps);
  sabotage(w);
  w.reload = () => {
    // A page that is reloaded tells nobody.
    w.link.close();
    w.call.close();
    Object.assign(w, w.join());
    taps.push(w.speaker.tap);
    sabotage(w);
    w.call.start();
  };

  await w.begin();
  const choices = moves(w, random);
  for (let step = 0; step < STEPS; step++) {
    random.pick(choices)();
    await w.clock.advance(random.pick([50, 400, 1500, 2500, 4000]));
  }
  w.link.isDown = false;
  await w.clock.advance(60_000);
  const counts = check();
  assert.equal(w.conversation.getView().call?.replies.length ?? 0, 0, "a reply never ended");
  assert.ok(["idle", "call_ended"].includes(w.call.getView().status.code), w.call.getView().status.code);

  // The conversation goes on.
  w.link.delayMs = () => 40;
  w.conversation.release(AGENT);
  w.conversation.cancelRequest();
  w.conversation.optIn();
  w.call.start();
  await w.clock.advance(15_000);
  const before = count;
  w.user.speak("One last question");
  await w.clock.advance(30_000);
  assert.match(w.transcript().at(-1), new RegExp(`^ai: R${before + 1}w1x.*\\.$`));
  assert.deepEqual(w.errors, []);
  w.call.close();
  w.conversation.close();
  return counts;
}
