// The detector is real, and hears made-up sounds. bench/listen.mjs and tests/real-audio give it real voices.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { createListener } from "floorkeeper/listen";
import { listen } from "./rig.mjs";
import { babble, hush, RATE } from "./sounds.mjs";

function assertNear(actual, expected, margin) {
  assert.ok(Math.abs(actual - expected) <= margin, `${actual} is not within ${margin} of ${expected}`);
}

/** How long the user is silent before the reply sounds. */
async function waitForAudio({ clock, script, pause }) {
  const start = clock.now();
  while (script.played.length === 0 && clock.now() - start < 5000) await pause(20);
  return clock.now() - start;
}

describe("a turn", () => {
  test("is transcribed and asked at a short pause, and answered after a long one", async (t) => {
    const rig = listen(t, { texts: ["A ticket, please."] });
    await rig.pause(1000);
    await rig.talk(1000);
    assert.equal(rig.status(), "listening");
    await rig.pause(300);
    assertNear(rig.requests[0].ms, 400 + 1000 + 200, 100);
    assert.deepEqual([rig.script.requests.length, rig.said()], [1, []]);
    assertNear(300 + (await waitForAudio(rig)), 1200, 80);
    assert.deepEqual([rig.said(), rig.script.requests.length], [["A ticket, please."], 1]);
  });

  test("with a pause in it is transcribed again from its start, and is one message", async (t) => {
    const rig = listen(t, { texts: ["A ticket.", "A ticket to York.", "Thanks a lot."] });
    for (const pauseMs of [500, 4000, 2000]) {
      await rig.talk(800);
      await rig.pause(pauseMs);
    }
    const [first, both, next] = rig.requests.map(({ samples }) => samples);
    assert.deepEqual(both.subarray(0, first.length), first);
    assertNear(rig.requests[1].ms, 800 + 500 + 800 + 200, 100);
    assert.ok(next.length < both.length);
    assert.deepEqual(rig.said(), ["A ticket to York.", "Thanks a lot."]);
  });

  test("drops a transcription that a longer one replaces, also if it ignores its signal", async (t) => {
    const rig = listen(t);
    for (const _ of [1, 2]) {
      await rig.talk(600);
      await rig.pause(400);
    }
    assert.deepEqual([rig.requests[0].signal.aborted, rig.requests[1].signal.aborted], [true, false]);
    rig.requests[1].resolve("Both halves.");
    await rig.pause(1000);
    assert.deepEqual(rig.said(), ["Both halves."]);
  });

  test("with many pauses sends each sound at most six times, and keeps its fragments in order", async (t) => {
    const rig = listen(t);
    for (let count = 0; count < 14; count++) {
      await rig.talk(400);
      await rig.pause(400);
    }
    const wanted = rig.requests.filter(({ signal }) => !signal.aborted);
    assert.deepEqual(
      wanted.map(({ ms }) => Math.round(ms / 800)),
      [6, 6, 2],
    );
    for (const text of ["three.", "two,", "One,"]) {
      wanted.pop().resolve(text);
      await rig.pause(500);
    }
    assert.deepEqual([rig.said(), rig.script.requests.length], [["One, two, three."], 1]);
  });

  test("with no pause is cut into pieces that fit a recognizer, and loses no sample", async (t) => {
    const rig = listen(t, { texts: ["First", "second", "third."] });
    const second = babble(1000);
    for (let count = 0; count < 45; count++) {
      rig.sources[0].push(second, RATE);
      await rig.clock.advance(1000);
    }
    assert.deepEqual([rig.status(), rig.script.requests.length], ["listening", 0]);
    await rig.pause(1400);
    const lengths = rig.requests.map(({ ms }) => ms);
    assert.deepEqual(lengths.slice(0, 2), [20_000, 20_000]);
    const sent = rig.requests.flatMap(({ samples }) => [...samples]).slice(0, 45 * RATE);
    assert.ok(sent.length === 45 * RATE && sent.every((sample, at) => sample === second[at % RATE]));
    assert.deepEqual(rig.said(), ["First second third."]);
  });

  test("is not begun by a quiet room or a click", async (t) => {
    const rig = listen(t);
    await rig.pause(500);
    await rig.play(Float32Array.from({ length: 160 }, (_, at) => (-0.9) ** at));
    await rig.pause(1000);
    assert.deepEqual([rig.requests, rig.session.getView().transcript], [[], []]);
  });

  test("carries the detector's evidence and the provider's scores, if they are usable", async () => {
    const scores = [
      { noSpeech: 0.1, logProb: -0.3 },
      { noSpeech: 7, logProb: null },
    ];
    const [events, run] = [[], new AbortController()];
    const done = createListener({
      source({ push }) {
        for (const sound of [babble(1000), hush(600), babble(500), hush(600)]) push(sound, RATE);
      },
      transcribe: ({ onScores }) => onScores(scores.shift()) ?? "Words.",
    }).start({
      emit: (event) => events.push(event),
      newTurnId: () => "t1",
      signal: run.signal,
    });
    run.abort();
    await done;
    const { speechMs, voicing, ...rest } = events.findLast(({ evidence }) => evidence).evidence;
    assertNear(speechMs, 1500, 120);
    assertNear(voicing, 0.8, 0.1);
    assert.deepEqual(rest, {});
  });

  for (const [scores, said] of [
    [{ noSpeech: 0.02, logProb: -0.2 }, ["Thank you."]],
    [{ noSpeech: 0.9, logProb: -1.2 }, []],
  ]) {
    test(`with a no-speech score of ${scores.noSpeech} leaves ${said.length} messages`, async (t) => {
      const rig = listen(t, { transcribe: ({ onScores }) => onScores(scores) ?? "Thank you." });
      await rig.talk(700);
      await rig.pause(1500);
      assert.deepEqual(rig.said(), said);
    });
  }

  test("is invented if it is short, and both the detector and the recognizer doubt it", (t) => {
    function isKept(evidence) {
      const { session, said } = listen(t);
      session.dispatch({ type: "USER_FINAL", turnId: "t1", text: "you", evidence });
      return said().length > 0;
    }
    const noise = { speechMs: 400, voicing: 0.7, noSpeech: 0.7, logProb: -0.5 };
    const changes = [{}, { voicing: 0.85 }, { noSpeech: 0.3 }, { speechMs: 1500 }];
    assert.deepEqual(
      changes.map((change) => isKept({ ...noise, ...change })),
      [false, true, true, true],
    );
  });

  test("that is muted in mid-speech still counts, and one that is stopped is sent nowhere", async (t) => {
    const rig = listen(t, { texts: ["Over."] });
    await rig.talk(600);
    rig.session.mute();
    await rig.clock.advance(5000);
    assert.deepEqual([rig.sources[0].signal.aborted, rig.said()], [true, ["Over."]]);
    rig.session.unmute();
    await rig.talk(600);
    rig.session.stop();
    await rig.pause(500);
    assert.deepEqual([rig.sources[1].signal.aborted, rig.requests.length, rig.errors], [true, 1, []]);
  });
});

describe("endOfTurn", () => {
  const never = () => new Promise(() => {});
  for (const [name, endOfTurn, waitMs, errors] of [
    ["shortens the wait", () => ({ holdMs: 900 }), 900, []],
    ["lengthens the wait", async () => ({ holdMs: 2000.5 }), 2000, []],
    ["is late", never, 1200, []],
    ["throws", () => Promise.reject(new Error("No model")), 1200, ["No model"]],
    ["gives no number", () => ({ holdMs: "900" }), 1200, ["endOfTurn must give { holdMs }, a number of zero or more"]],
  ]) {
    test(`that ${name} gives audio after ${waitMs} ms`, async (t) => {
      const rig = listen(t, { texts: ["Yes."], endOfTurn });
      await rig.talk(600);
      assertNear(await waitForAudio(rig), waitMs, 80);
      assert.deepEqual(rig.errors, errors);
    });
  }

  test("gets the turn's audio, and its answer about an earlier pause is ignored", async (t) => {
    const questions = [];
    const endOfTurn = (request) => new Promise((resolve) => questions.push({ ...request, resolve }));
    const rig = listen(t, { texts: ["Yes.", "Yes, but not Friday."], endOfTurn });
    for (const _ of [1, 2]) {
      await rig.talk(600);
      await rig.pause(400);
    }
    assert.deepEqual([questions[0].signal.aborted, questions[1].samples], [true, rig.requests[1].samples]);
    questions[0].resolve({ holdMs: 0 });
    assertNear(400 + (await waitForAudio(rig)), 1200, 80);
  });
});

describe("push-to-talk", () => {
  test("hears only what is said while the button is down, through any pause, and answers at once", async (t) => {
    const rig = listen(t, { texts: ["One, and two."], pushToTalk: true });
    await rig.talk(600);
    assert.equal(rig.status(), "idle");
    rig.listener.press();
    await rig.talk(600);
    await rig.pause(2000);
    rig.listener.press();
    await rig.talk(600);
    assert.deepEqual([rig.status(), rig.requests], ["listening", []]);
    rig.listener.release();
    rig.listener.release();
    await rig.clock.advance(0);
    assert.deepEqual([rig.said(), rig.requests.length], [["One, and two."], 1]);
    assertNear(rig.requests[0].ms, 3200, 16);
  });

  test("sends nothing for a press in silence", async (t) => {
    const rig = listen(t, { pushToTalk: true });
    rig.listener.press();
    await rig.pause(800);
    rig.listener.release();
    await rig.pause(100);
    assert.deepEqual([rig.requests, rig.status()], [[], "idle"]);
  });

  test("may be pressed before the session listens", async (t) => {
    const rig = listen(t, { texts: ["Hello."], pushToTalk: true });
    rig.session.mute();
    await rig.clock.advance(0);
    rig.listener.press();
    rig.session.unmute();
    await rig.talk(600);
    rig.listener.release();
    await rig.clock.advance(0);
    assert.deepEqual(rig.said(), ["Hello."]);
  });
});

describe("a streaming recognizer", () => {
  test("gets the audio at 16 kHz, and its last words come before a lost microphone", async (t) => {
    let [length, unplug] = [0];
    async function recognize({ onAudio, emit, signal, sampleRate }) {
      onAudio((samples) => {
        length += samples.length / sampleRate;
      });
      await new Promise((resolve) => signal.addEventListener("abort", resolve));
      emit({ type: "USER_FINAL", turnId: "t1", text: "Goodbye." });
    }
    function source({ push }) {
      push(babble(1000, 48_000), 48_000);
      return new Promise((_, reject) => (unplug = reject));
    }
    const rig = listen(t, { recognize, source });
    unplug(Object.assign(new Error("Unplugged"), { reason: "microphone_unavailable" }));
    await rig.clock.advance(5000);
    assertNear(length, 1, 0.02);
    assert.deepEqual([rig.said(), rig.status()], [["Goodbye."], "microphone_unavailable"]);
  });

  test("that drops its socket is named, releases the source, and is opened again by start()", async (t) => {
    const sockets = [];
    const rig = listen(t, { recognize: () => new Promise((_, reject) => sockets.push(reject)) });
    sockets[0](new Error("Closed"));
    await rig.clock.advance(0);
    assert.deepEqual(
      [rig.status(), rig.errors, rig.sources[0].signal.aborted],
      ["recognition_error", ["Closed"], true],
    );
    rig.session.start();
    assert.deepEqual([rig.status(), sockets.length], ["idle", 2]);
  });
});

describe("audio", () => {
  for (const rate of [8000, 11_025, 12_345.6, 44_100, 48_000, 96_000]) {
    test(`at ${rate} Hz is heard, and transcribed at 16 kHz`, async (t) => {
      const rig = listen(t, { texts: ["Hello."] });
      await rig.talk(600, rate);
      await rig.pause(1400, rate);
      assertNear(rig.requests[0].ms, 800, 100);
      assert.deepEqual([rig.requests[0].sampleRate, rig.said()], [RATE, ["Hello."]]);
    });
  }

  test("keeps a tone of 3 kHz, and does not fold one of 13 kHz onto it", (t) => {
    function peakAfterResampling(hz) {
      const heard = [];
      const { sources } = listen(t, { recognize: ({ onAudio }) => onAudio((samples) => heard.push(...samples)) });
      const tone = Float32Array.from({ length: 4410 }, (_, at) => Math.sin((2 * Math.PI * hz * at) / 44_100) / 2);
      sources[0].push(tone, 44_100);
      return Math.max(...heard.slice(200));
    }
    assertNear(peakAfterResampling(3000), 0.5, 0.02);
    assertNear(peakAfterResampling(13_000), 0, 0.002);
  });

  test("gives the same result however it is divided", async (t) => {
    const sound = Float32Array.of(...hush(500, 22_050), ...babble(600, 22_050), ...hush(400, 22_050));
    const [whole, ...others] = [sound.length, 1, 333].map((size) => {
      const { sources, requests } = listen(t);
      for (let at = 0; at < sound.length; at += size) sources[0].push(sound.subarray(at, at + size), 22_050);
      return requests.map(({ samples }) => samples);
    });
    assert.equal(whole.length, 1);
    assert.deepEqual(others, [whole, whole]);
  });

  for (const [name, samples, rate, message] of [
    ["NaN", Float32Array.of(0, Number.NaN), RATE, /^samples must be numbers/],
    ["infinity", Float32Array.of(Number.POSITIVE_INFINITY), RATE, /^samples must be numbers/],
    ["unscaled integers", Float32Array.of(12_000), RATE, /Divide 16-bit ones by 32768/],
    ["an Int16Array", Int16Array.of(1), RATE, /^samples must be a Float32Array/],
    ["nothing", undefined, RATE, /^samples must be a Float32Array/],
    ["no rate", hush(10), undefined, /^sampleRate must be a number/],
    ["a rate in kHz", hush(10), 44.1, /^sampleRate must be a number from 8000/],
    ["a rate of NaN", hush(10), Number.NaN, /^sampleRate must be a number from 8000/],
  ]) {
    test(`of ${name} is named, the words before it are kept, and start() is the way back`, async (t) => {
      const rig = listen(t, { texts: ["Before.", "After."] });
      await rig.talk(600);
      rig.sources[0].push(samples, rate);
      await rig.clock.advance(5000);
      assert.match(rig.errors[0], message);
      assert.deepEqual([rig.status(), rig.sources[0].signal.aborted], ["recognition_error", true]);
      rig.session.start();
      await rig.talk(600);
      await rig.pause(1400);
      assert.deepEqual(rig.said(), ["Before.", "After."]);
    });
  }

  test("of ten seconds of zeros is named, until there is a sound or a new start", async (t) => {
    const rig = listen(t);
    const zeros = (seconds) => rig.sources.at(-1).push(new Float32Array(seconds * RATE), RATE);
    zeros(9);
    assert.equal(rig.status(), "idle");
    zeros(1.1);
    assert.equal(rig.status(), "microphone_silent");
    rig.session.start();
    assert.deepEqual([rig.status(), rig.sources.length], ["idle", 2]);
    zeros(11);
    assert.equal(rig.status(), "microphone_silent");
    await rig.pause(100);
    zeros(11);
    assert.equal(rig.status(), "idle");
  });

  test("from a source that is refused names its reason, and is never ready", async (t) => {
    const onReady = t.mock.fn();
    function source() {
      throw Object.assign(new Error("Refused"), { reason: "microphone_denied" });
    }
    const rig = listen(t, { source, onReady });
    await rig.clock.advance(0);
    assert.deepEqual([rig.status(), rig.errors, onReady.mock.callCount()], ["microphone_denied", ["Refused"], 0]);
  });
});

test("a mistaken config names its field", () => {
  const [transcribe, other] = [() => "", () => {}];
  for (const [config, field] of [
    [undefined, "transcribe"],
    [{ transcribe, pushToTalk: "yes" }, "pushToTalk"],
    [{ transcribe, redemptionMs: 800 }, "redemptionMs"],
    [{ transcribe, recognize: other }, "transcribe"],
    [{ transcribe, pushToTalk: true, endOfTurn: other }, "endOfTurn"],
    [{ transcribe, source: other, microphone: {} }, "microphone"],
  ]) {
    assert.throws(() => createListener(config), { code: "invalid_options", field });
  }
  assert.throws(createListener({ transcribe }).press, { code: "invalid_options", field: "pushToTalk" });
});
