import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNear, lengthsOf, openStudio } from "./support.mjs";

const { inPage, click } = openStudio();
/** Its words last 180, 180, 300 and 240 ms. They end 180, 440, 820 and 1,140 ms into the audio. */
const TEXT = "One two three four.";

test("the sound has faded and left the speaker in time, and more time goes on from the broken word", async () => {
  const { held, run, bursts, jump } = await inPage(async (text) => {
    const studio = createStudio({ latency: 0.2 });
    const speech = createAudioSpeech({ ...studio, synthesize: () => speakTones(text) });
    speech.silenceAfter(900);
    const run = await playPiece(studio, speech, text);
    await studio.until(1000);
    speech.pause();
    speech.resume();
    await studio.until(1500);
    const held = run.progress.at(-1).said;
    speech.silenceAfter(Infinity);
    await studio.until(2600);
    return { held, run, ...(await studio.tap()) };
  }, TEXT);
  const [one, two, , ...rest] = lengthsOf(bursts);
  assert.deepEqual([held, one, two, rest], ["One two", 180, 180, [300, 240]]);
  assertNear(bursts[2][1], 900 - 200 - 20, 20);
  assert.ok(bursts[3][0] > 1500 && run.endedMs > bursts[4][1] && jump < 0.03, JSON.stringify({ bursts, jump }));
});

test("time that is renewed before it runs out leaves no mark on the sound", async () => {
  const { said, bursts, jump } = await inPage(async () => {
    const studio = createStudio();
    const speech = createAudioSpeech({ ...studio, synthesize: () => ({ samples: tone(400), sampleRate: RATE }) });
    const { said } = await ask(speech, "One. Two.");
    for (let ms = 200; ms <= 1000; ms += 200) {
      speech.silenceAfter(300);
      await studio.until(ms);
    }
    return { said: said(), ...(await studio.tap()) };
  });
  assert.deepEqual([said, lengthsOf(bursts), jump < 0.03], ["One. Two.", [800], true]);
});

test("with no time left nothing starts, and a pause outlasts new time", async () => {
  const { bursts } = await inPage(async () => {
    const studio = createStudio();
    const speech = createAudioSpeech({ ...studio, synthesize: () => speakTones("One") });
    speech.silenceAfter(0);
    await playPiece(studio, speech, "One");
    await studio.until(300);
    speech.pause();
    speech.silenceAfter(5000);
    await studio.until(600);
    speech.resume();
    await studio.until(900);
    return studio.tap();
  });
  assert.deepEqual([lengthsOf(bursts), bursts[0][0] > 600], [[180], true]);
});

/** Freezes the page from a reply's first sound until long after its time has run out, in its second sentence. */
async function freezeThen(action) {
  await click();
  return inPage(async (action) => {
    const studio = await createLiveStudio();
    const speech = createAudioSpeech({ ...studio, synthesize: ({ text }) => speakTones(text) });
    const reply = "Wait for it now. Then seven more words come right after that.";
    speech.silenceAfter(0);
    // A call with no lease passes on no further piece.
    const play = (playback) => (playback.previousText ? new Promise(() => {}) : speech.play(playback));
    const { session, said } = await ask(action === "late cut" ? { ...speech, play } : speech, reply);
    await settle();
    speech.silenceAfter(2000);
    const dueMs = studio.nowMs() + 2000;
    // The port starts both sentences in a microtask.
    for (let turn = 0; turn < 10; turn++) await undefined;
    studio.freezeUntil(dueMs + 1000);
    const thawedMs = studio.nowMs();
    if (action === "late cut") await new Promise((resolve) => setTimeout(resolve, 500));
    if (action === "go on") speech.silenceAfter(Infinity);
    else session.interrupt();
    while (session.getView().floor === "assistant") await settle();
    return { reply, said: said(), dueMs, thawedMs, ...(await studio.tap()) };
  }, action);
}

for (const action of ["cut", "late cut"]) {
  test(`a frozen page falls silent in time, and a ${action} as it wakes keeps the words that sounded`, async () => {
    const { said, dueMs, bursts } = await freezeThen(action);
    assert.ok(bursts.length > 4 && bursts.at(-1)[1] <= dueMs, JSON.stringify({ dueMs, bursts }));
    // The last burst may be a word that was broken off.
    assert.ok([0, 1].includes(bursts.length - said.split(" ").length), `${bursts.length} sounded: ${said}`);
  });
}

test("a frozen page that gets more time as it wakes loses no word", async () => {
  const { reply, said, dueMs, thawedMs, bursts } = await freezeThen("go on");
  const during = bursts.filter(([from, to]) => to > dueMs && from < thawedMs);
  assert.deepEqual([said, during], [reply, []]);
  assert.ok([0, 1].includes(bursts.length - reply.split(" ").length), `${bursts.length} sounded`);
});
