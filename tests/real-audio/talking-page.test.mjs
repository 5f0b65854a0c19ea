// The tutorial's app, installed from the tarball, in a spoken conversation. The detector, the recognizer and the voice
// are real. Load moves the moment of every event, so each verdict comes from a tap on the audio, never from fixed text.
// With FLOORKEEPER_RECORDINGS, recorded people ask the questions whose words do not matter.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { startServer } from "../support/programs.mjs";
import { followTutorial } from "../support/tutorial.mjs";
import { assertHeard, countPlayedWords, overlaps, soundSpans, wordsOf } from "./judge.mjs";
import { anyQuestion } from "./microphone.mjs";
import { A_QUESTION, checkOneExchange, startStage, THE_END, until } from "./stage.mjs";
import { readTap } from "./tap.mjs";

/** From the user's first sound until the reply is silent. The detector takes about 150 ms, and a busy machine more. */
const REACTION_MS = 1000;

const tutorial = followTutorial("talking-page");
let stage;
before(async () => {
  stage = await startStage(tutorial);
});
after(() => stage?.stop());

function assertNeverTalkedOver(t, tap) {
  const both = overlaps(tap);
  t.diagnostic(`The reply's last sound, in ms after each of the user's onsets: ${both.map(({ endedMs }) => endedMs)}`);
  assert.deepEqual(
    both.filter(({ endedMs }) => endedMs > REACTION_MS),
    [],
  );
}

const ANSWERS = [
  "The old town lies on a steep hill above the river, and its narrow streets are best seen early in the morning. Take the yellow tram to the castle and then walk slowly down. There is a small bakery at the bottom that opens at seven.",
  "A return ticket costs $24.50 in standard class, or a little more if you buy it on the day. Children under twelve travel free with an adult. You can change the date as often as you like until the evening before.",
  "Tomorrow should begin with fog along the coast, which usually clears well before lunch. After that you can expect sunshine and a light wind from the north. Bring a jacket for the evening, because it cools down quickly.",
];

test("over ten barge-ins, history is within one word of what was played, and no reply sounds over the user", async (t) => {
  const questions = [
    ...["What should I see in the city on a short visit?", 5.1, "And how much is the train?", 6.7],
    ...["What about the weather?", 8.3, "Tell me about the town again.", 5.9],
    ...["I need the price once more.", 7.4, "Will it rain tomorrow?", 2],
  ].map((part, at) => (typeof part === "string" ? anyQuestion(part, at / 2) : part));
  const { page, script } = await stage.converse(t, questions, { answer: (index) => ANSWERS[index % ANSWERS.length] });

  /** What the next request told the model of each reply. */
  const histories = () =>
    script.replies.slice(1).map(({ messages }, index) => {
      const added = messages.slice(script.replies[index].messages.length);
      return wordsOf(added.find(({ role }) => role === "assistant")?.content);
    });
  // A reply is dropped before it makes a sound if the user only paused. Those are judged too, but do not count.
  for (let count = 1; count <= 10; count++) {
    await until(() => histories().filter((words) => words.length > 0).length >= count, `barge-in ${count}`);
  }
  const [committed, tap] = [histories(), await readTap(page)];

  const cuts = committed.map((words, index) => {
    const { text, clips } = script.replies[index];
    assert.deepEqual(words, wordsOf(text).slice(0, words.length));
    assert.ok(words.length < wordsOf(text).length, "The reply was cut");
    return { history: words.length, played: countPlayedWords(tap, index, clips) };
  });
  t.diagnostic(`Words in history / played: ${cuts.map(({ history, played }) => `${history}/${played}`).join(" ")}`);
  assert.deepEqual(
    cuts.filter(({ history, played }) => Math.abs(history - played) > 1),
    [],
  );
  assertNeverTalkedOver(t, tap);
  assertHeard(script.replies.at(-1).messages[0].content, questions[0].text);
});

test("an utterance of over 20 seconds is committed whole, and answered once", async (t) => {
  const story = [
    "I am planning a long journey with my sister next spring and we would like to start in the mountains",
    "and then follow the river all the way down to the sea without taking a single flight",
    "although we do not mind a night train if it saves us the price of a hotel",
    "and we also want to stop in a few small villages where we can rent a bicycle for the day",
    "so please tell me which month would be the best one for such a holiday.",
  ];
  const { page, comesToRest, history, userSpans } = await stage.converse(t, [story.join(" "), THE_END]);
  await comesToRest();
  const spans = await userSpans();
  assert.ok(spans.at(-1).end - spans[0].start > 20_000);
  const [utterance, ...rest] = await history();
  for (const part of story) assertHeard(utterance, part);
  assert.deepEqual(rest, ["assistant: Very well."]);
  assert.deepEqual(overlaps(await readTap(page)), []);
});

test("a question with a short hesitation is one message, and the reply to its first half is never heard", async (t) => {
  const halves = ["I would like to book a table", "for four people tomorrow evening."];
  const { page, script, comesToRest, history } = await stage.converse(t, [halves[0], 0.5, halves[1], THE_END]);
  await comesToRest();
  const [question, ...rest] = await history();
  for (const half of halves) assertHeard(question, half);
  assert.deepEqual(rest, ["assistant: Very well."]);
  assert.equal(script.replies.at(-1).messages.length, 1);
  const { output, blockMs } = await readTap(page);
  assert.equal(soundSpans(output, blockMs).length, 1);
});

test("a reply that is ready while the user goes on after a long pause stays silent, and both halves get one answer", async (t) => {
  const firstHalf = "I would like to book a table in your restaurant";
  const secondHalf =
    "for four people tomorrow evening, somewhere near the window if that is possible, and not too late.";
  const talking = await stage.converse(t, [firstHalf, 3, secondHalf, THE_END], {
    async answer(_, messages) {
      // The adapter joins the two halves into one message.
      if (wordsOf(messages.at(-1).content).length > 2 * wordsOf(firstHalf).length) return "Your table is booked.";
      // The answer to the first half comes once the user is talking again.
      await until(async () => (await talking.userSpans()).length > 1, "the second half");
      await setTimeout(REACTION_MS);
      return "For how many people would that be?";
    },
  });
  await talking.comesToRest();
  const conversation = (await talking.history()).join("\n");
  assert.match(conversation, /^(user: .*\n){2,}assistant: Your table is booked\.$/);
  for (const half of [firstHalf, secondHalf]) assertHeard(conversation, half);
  assert.deepEqual(overlaps(await readTap(talking.page)), []);
});

test('"mm-hm" pauses the reply, which then plays to its end, and is not in history', async (t) => {
  // Between the brackets are phonemes. Piper hums badly, and Whisper makes a new word of each hum, so the detector
  // hears real ones but their transcript is scripted.
  const hums = Array(8).fill([6, "[[ˈmː hˈmː.]]"]).flat();
  let humsHeard = 0;
  const talking = await stage.converse(t, ["What should I see in the city?", ...hums, THE_END], {
    answer: () => ANSWERS[0],
    async replaceTranscript() {
      if ((await talking.userSpans()).length < 2) return undefined;
      humsHeard++;
      return Response.json({ text: "Mm-hmm." });
    },
  });
  const { page, script, shows, history } = talking;
  await until(async () => (await history()).length > 1, "the reply's end");
  assert.equal((await history())[1], `assistant: ${ANSWERS[0]}`);
  await shows("Ready.");

  const tap = await readTap(page);
  assert.equal(
    countPlayedWords(tap, script.replies.length - 1, script.replies.at(-1).clips),
    wordsOf(ANSWERS[0]).length,
  );
  assert.ok(humsHeard > 0 && overlaps(tap).length > 0, "A hum was heard during the reply");
  assert.ok(soundSpans(tap.output, tap.blockMs).length > 1, "The reply paused");
  assertNeverTalkedOver(t, tap);
});

test("a denied microphone, a failed transcription, bad audio and a lost microphone are named, and lose no history", async (t) => {
  await stage.record([4, A_QUESTION, 5]);
  const { page, pressTalk, shows, history } = await stage.open(t, []);
  let trouble = "transcription";
  stage.backend.newScript({
    replaceTranscript: () => trouble === "transcription" && new Response(null, { status: 503 }),
    replaceAudio: () => trouble === "audio" && new Response("Not audio", { headers: { "content-type": "audio/wav" } }),
  });
  await pressTalk();
  await shows("The microphone is blocked.");

  await page.context().grantPermissions(["microphone"]);
  await pressTalk();
  await shows("That could not be transcribed.");
  trouble = "audio";
  await shows("The audio failed.");
  trouble = undefined;
  await until(async () => (await history()).includes("assistant: Very well."), "a reply");
  const before = await history();
  assertHeard(before[0], A_QUESTION.text);

  await page.context().clearPermissions();
  await page.context().grantPermissions([]);
  await shows("The microphone is unplugged");
  assert.deepEqual((await history()).slice(0, before.length), before);
});

test("the page also talks when it is built for production", (t) => {
  const command = ["bash", "-ec", "npx vite build && npx vite preview --host 127.0.0.1 --port 0"];
  return checkOneExchange(t, { start: (env) => startServer(tutorial.folder, command, { env }) });
});
