// The browser's objects are stand-ins here, which repeat what browsers are reported to do.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setImmediate as settle } from "node:timers/promises";
import { createRecognition, createSpeech } from "floorkeeper/adapters/web-speech";
import { createVoiceSession } from "floorkeeper/voice";

function provide(t, globals) {
  Object.assign(globalThis, globals);
  t.after(() => {
    for (const name of Object.keys(globals)) delete globalThis[name];
  });
}

function open(t, config) {
  const errors = [];
  const session = createVoiceSession({ ...config, onError: (error) => errors.push(error.message) });
  t.after(session.close);
  const status = () => session.getView().status.code;
  const said = () => session.context({ system: false }).map(({ content }) => content);
  return { session, errors, status, said };
}

class SpeechSynthesisUtterance {
  constructor(text) {
    this.text = text;
  }
}

describe("recognition", () => {
  const result =
    (isFinal) =>
    (transcript, confidence = 0.9) =>
      Object.assign([{ transcript, confidence }], { isFinal });
  const [interim, final] = [result(false), result(true)];

  function listen(t) {
    const runs = [];
    class Recognizer {
      calls = [];
      start = () => runs.push(this);
      stop = () => this.calls.push("stop");
      abort = () => this.calls.push("abort");
      give = (...results) => this.onresult({ resultIndex: 0, results });
    }
    provide(t, { webkitSpeechRecognition: Recognizer });
    const opened = open(t, { recognition: createRecognition({ lang: "de-DE" }) });
    opened.session.start();
    return { ...opened, runs, run: runs[0] };
  }

  test("shows partials, commits the final, and listens again", async (t) => {
    const { session, said, runs, run } = listen(t);
    assert.deepEqual([run.lang, run.interimResults, run.continuous], ["de-DE", true, undefined]);
    run.onspeechstart();
    run.give(interim("hi"), interim(" hi wie"));
    assert.equal(session.getView().partial, "hi hi wie");
    assert.deepEqual(said(), []);
    run.onspeechend();
    run.give(final("hi wie wird"));
    run.onend();
    await settle();
    runs[1].give(final("hi wie wird"));
    runs[1].onend();
    assert.deepEqual(said(), ["hi wie wird", "hi wie wird"]);
    assert.ok(Object.values(session.snapshot().turns)[0].latencies.recognition >= 0);
  });

  const android = {
    "marks interim results final with confidence 0": [[final("high", 0)], [final("high", 0), final("hi wie wird")]],
    "sends a final twice": [[final("hi wie wird")], [final("hi wie wird"), final("hi wie wird")]],
    "replays old finals from index 0": [
      [final("hi")],
      [final("hi"), final(" wie wird")],
      [final("hi"), final(" wie wird")],
    ],
    "sends growing finals at new indexes": [[final("Hi")], [final("Hi"), final("hi wie"), final("hi wie wird")]],
  };
  for (const [name, events] of Object.entries(android)) {
    test(`commits the utterance once when Android ${name}`, (t) => {
      const { said, run } = listen(t);
      for (const results of events) run.give(...results);
      assert.deepEqual(said(), []);
      run.onend();
      run.onend();
      assert.deepEqual(said(), ["hi wie wird"]);
    });
  }

  test("never commits a partial that got no final", (t) => {
    const { said, status, run } = listen(t);
    run.give(interim("delete my"));
    run.onend();
    assert.deepEqual([said(), status()], [[], "recognition_timeout"]);
  });

  for (const [browser, error] of Object.entries({ Chrome: "no-speech", Safari: "aborted" })) {
    test(`goes on after noise and silence, which ${browser} reports as "${error}"`, async (t) => {
      const { status, errors, runs, run } = listen(t);
      run.onspeechstart();
      run.onerror({ error });
      run.onend();
      await settle();
      assert.deepEqual([status(), errors, runs.length], ["idle", [], 2]);
    });
  }

  for (const [error, code] of [
    ["not-allowed", "microphone_denied"],
    ["audio-capture", "microphone_unavailable"],
    ["network", "recognition_error"],
    ["aborted", "recognition_error"],
  ]) {
    test(`fails on "${error}", commits no guess, and does not restart`, async (t) => {
      const { said, status, errors, runs, run } = listen(t);
      run.give(final("delete my", 0));
      run.onerror({ error });
      run.onend();
      await settle();
      assert.deepEqual([said(), status(), runs.length], [[], code, 1]);
      assert.deepEqual(errors, [`Speech recognition failed (${error})`]);
    });
  }

  test("muting releases the microphone, and the open utterance still gets its final", async (t) => {
    const { session, said, runs, run } = listen(t);
    run.give(interim("hi"));
    session.mute();
    assert.deepEqual(run.calls, ["stop"]);
    run.give(final("hi wie"));
    run.onend();
    await settle();
    assert.deepEqual([said(), runs.length], [["hi wie"], 1]);
    session.unmute();
    session.close();
    assert.deepEqual(runs[1].calls, ["abort"]);
  });

  for (const error of [undefined, "aborted"]) {
    test(`gives up on a recognizer that keeps ending at once, with ${error ?? "no error"}`, async (t) => {
      t.mock.method(Date, "now", () => 0);
      const { status, runs } = listen(t);
      for (let index = 0; index < 9 && runs[index]; index++) {
        if (error) runs[index].onerror({ error });
        runs[index].onend();
        await settle();
      }
      assert.deepEqual([status(), runs.length], ["recognition_error", 5]);
    });
  }

  test("says so where the browser has none", async (t) => {
    const { session, errors } = open(t, { recognition: createRecognition() });
    session.start();
    await settle();
    assert.deepEqual(errors, ["This browser has no speech recognition. Use floorkeeper/listen here"]);
  });
});

describe("speech", () => {
  async function speak(t, reply, config) {
    const utterances = [];
    const fire = (type, fields = {}, utterance = utterances.at(-1)) => utterance[`on${type}`]?.(fields);
    const speechSynthesis = {
      speaking: true,
      speak: (utterance) => utterances.push(utterance),
      pause: () => assert.fail("On Android it cancels"),
      cancel: t.mock.fn(() => {
        fire("end");
        fire("error", { error: "interrupted" });
      }),
    };
    const options = { bargeIn: "pause", backchannels: ["mm"] };
    const opened = open(t, { model: { complete: () => reply }, speech: createSpeech(config), options });
    provide(t, { speechSynthesis, SpeechSynthesisUtterance });
    opened.session.say("Go");
    await settle();
    async function give(type, fields) {
      fire(type, fields);
      await settle();
    }
    await give("start");
    const word = (charIndex) => give("boundary", { name: "word", charIndex });
    return { ...opened, speechSynthesis, utterances, give, word, heard: () => opened.said()[1] };
  }

  test("speaks one sentence an utterance, and needs no boundary", async (t) => {
    const { session, heard, utterances, give } = await speak(t, "One two. Three four.", { rate: 1.2 });
    await give("end");
    assert.deepEqual(
      utterances.map(({ text, rate }) => [text, rate]),
      [
        ["One two. ", 1.2],
        ["Three four.", 1.2],
      ],
    );
    session.interrupt();
    await settle();
    assert.equal(heard(), "One two.");
  });

  test("a boundary proves the words before it, and the end that cancel() gives proves nothing", async (t) => {
    const { session, heard, speechSynthesis, word } = await speak(t, "One two three four.");
    await word(8);
    session.interrupt();
    await settle();
    assert.deepEqual([heard(), speechSynthesis.cancel.mock.callCount()], ["One two…", 1]);
  });

  for (const error of ["canceled", "interrupted", "not-allowed"]) {
    test(`"${error}" followed by end is never a finished playback`, async (t) => {
      const { heard, status, errors, give } = await speak(t, "One two.");
      await Promise.all([give("error", { error }), give("end")]);
      assert.deepEqual(
        [heard(), status(), errors],
        [undefined, "speech_error", [`Speech synthesis failed (${error})`]],
      );
    });
  }

  for (const [lastWordAt, outcome] of [
    [8, ["idle", "One two three."]],
    [4, ["speech_error", "One…"]],
  ]) {
    test(`with no end, an engine that falls idle at offset ${lastWordAt} gives ${outcome[0]}`, async (t) => {
      t.mock.timers.enable({ apis: ["setInterval"] });
      const { heard, status, speechSynthesis, word } = await speak(t, "One two three.");
      await word(lastWordAt);
      t.mock.timers.tick(5000);
      await settle();
      assert.equal(status(), "speaking");
      speechSynthesis.speaking = false;
      t.mock.timers.tick(500);
      await settle();
      assert.deepEqual([status(), heard()], outcome);
    });
  }

  for (const [script, text, most] of [
    ["Latin", `${"and on it goes, ".repeat(30)}to the end.`, 160],
    ["Han", `${"𠮷很长".repeat(60)}。`, 100],
  ]) {
    test(`splits a long ${script} sentence, which Chrome's remote voices would drop`, async (t) => {
      const { heard, status, utterances, give } = await speak(t, text);
      while (status() === "speaking") await give("end");
      const pieces = utterances.map((utterance) => utterance.text);
      assert.deepEqual([pieces.join(""), heard()], [text, text]);
      assert.ok(pieces.every((piece) => piece.length <= most && piece.isWellFormed()));
      if (script === "Latin") assert.ok(pieces[0].endsWith("goes, "));
    });
  }

  test("pauses without pause(), and goes on from the word that was cut", async (t) => {
    const { session, heard, utterances, give, word } = await speak(t, "One two three.");
    await word(4);
    session.dispatch({ type: "TURN_OPENED", turnId: "t2" });
    await settle();
    assert.equal(utterances.length, 1);
    session.dispatch({ type: "USER_FINAL", turnId: "t2", text: "mm" });
    await settle();
    assert.equal(utterances[1].text, "two three.");
    await give("end");
    assert.equal(heard(), "One two three.");
  });

  test("a reply that is cut while paused stays silent, and the next one plays", async (t) => {
    const { session, heard, utterances, word } = await speak(t, "One two three.");
    await word(4);
    session.dispatch({ type: "TURN_OPENED", turnId: "t2" });
    await settle();
    session.dispatch({ type: "USER_FINAL", turnId: "t2", text: "Again" });
    await settle();
    assert.deepEqual([heard(), utterances.map(({ text }) => text)], ["One…", ["One two three.", "One two three."]]);
  });
});

describe("speech on iOS, which ignores speak() until one call is made inside a gesture", () => {
  function openOnIos(t) {
    const spoken = [];
    let [isInGesture, isAllowed] = [false, false];
    const opened = open(t, { model: { complete: () => "Hello." }, speech: createSpeech() });
    function speak(utterance) {
      isAllowed ||= isInGesture;
      if (!isAllowed) return;
      spoken.push(utterance.text);
      utterance.onstart?.();
      utterance.onend?.();
    }
    provide(t, { speechSynthesis: { speaking: false, speak, cancel() {} }, SpeechSynthesisUtterance });
    async function tap(action) {
      isInGesture = true;
      action();
      isInGesture = false;
      await settle();
    }
    return { ...opened, spoken, tap };
  }

  test("the tap that starts the session lets later replies be spoken", async (t) => {
    const { session, said, tap } = openOnIos(t);
    await tap(session.start);
    session.dispatch({ type: "USER_FINAL", turnId: "t1", text: "Hi" });
    await settle();
    assert.deepEqual(said(), ["Hi", "Hello."]);
  });

  test("a start outside a gesture does not use up the attempt, and the silent utterance ends with the first sound", async (t) => {
    const { session, spoken, tap } = openOnIos(t);
    session.start();
    await tap(() => session.say("Hi"));
    await tap(() => session.say("Again"));
    assert.deepEqual(spoken, ["", "Hello.", "Hello."]);
  });
});
