import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { encodeWav } from "../../pkg/esm/adapters/shared/wav.js";
import { assertNear, lengthsOf, openStudio } from "./support.mjs";
import { RATE, speakTones, tone } from "./tones.mjs";

const { inPage, click } = openStudio();
/** Its words last 180, 180, 300 and 240 ms. They end 180, 440, 820 and 1,140 ms into the audio. */
const TEXT = "One two three four.";
/** The test tone moves at most 0.026 in one sample. More is a click. */
const SMOOTH = 0.03;

test("progress follows the audio clock less the output latency, and play ends once the end is heard", async () => {
  const { run, bursts } = await inPage(async (text) => {
    const studio = createStudio({ latency: 0.2 });
    const run = await playPiece(studio, createAudioSpeech({ ...studio, synthesize: () => speakTones(text) }), text);
    await studio.until(1600);
    return { run, ...(await studio.tap()) };
  }, TEXT);
  assert.deepEqual(
    run.progress.map(({ said, estimated }) => [said, estimated]),
    ["One", "One two", "One two three", TEXT].map((said) => [said, false]),
  );
  for (const [at, { ms }] of run.progress.entries()) assertNear(ms, bursts[at][1] + 220, 21);
  assertNear(run.startedMs, bursts[0][0] + 220, 21);
  assertNear(run.endedMs, bursts[3][1] + 80 + 220, 21);
});

test("a cut is reported from inside the abort, fades within 30 ms, and settles once it has left the speaker", async () => {
  const { said, cutMs, bursts, jump, settledMs } = await inPage(async (text) => {
    const studio = createStudio({ latency: 0.3 });
    const run = await playPiece(studio, createAudioSpeech({ ...studio, synthesize: () => speakTones(text) }), text);
    await studio.until(650);
    run.abort();
    const [said, cutMs] = [run.progress.at(-1).said, studio.nowMs()];
    const abortedAt = performance.now();
    while (run.endedMs === undefined) await settle();
    const settledMs = performance.now() - abortedAt;
    await studio.until(700);
    return { said, cutMs, settledMs, ...(await studio.tap()) };
  }, TEXT);
  // "two" had not left the speaker yet, but nothing could call it back.
  assert.deepEqual([said, bursts.length], ["One two", 3]);
  assert.ok(settledMs >= 300, `${settledMs}`);
  assertNear(bursts[2][1], cutMs + 15, 15);
  assert.ok(jump < SMOOTH, `${jump}`);
});

test("prepared pieces follow each other with no gap, and all of the reply is committed", async () => {
  const reply = "One. Two. Three. Four. Five.";
  const { said, bursts, jump } = await inPage(async (reply) => {
    const studio = createStudio({ latency: 0.05 });
    const synthesize = () => ({ samples: tone(200), sampleRate: RATE });
    const { said } = await ask(createAudioSpeech({ ...studio, synthesize }), reply);
    await studio.until(1200);
    return { said: said(), ...(await studio.tap()) };
  }, reply);
  assert.deepEqual([said, lengthsOf(bursts)], [reply, [1000]]);
  assert.ok(jump < SMOOTH, `${jump}`);
});

test("a cut also silences the piece that was scheduled next", async () => {
  const { said, bursts } = await inPage(async () => {
    const studio = createStudio();
    const speech = createAudioSpeech({ ...studio, synthesize: ({ text }) => speakTones(text) });
    const { session, said } = await ask(speech, "One two. Three four.");
    await studio.until(250);
    session.interrupt();
    return { said: said(), ...(await studio.tap()) };
  });
  assert.deepEqual([said, lengthsOf(bursts)], ["One…", [180]]);
});

test("a pause is silent with the context running, and speech resumes from the start of the word", async () => {
  const { run, bursts } = await inPage(async (text) => {
    const studio = createStudio();
    const speech = createAudioSpeech({ ...studio, synthesize: () => speakTones(text) });
    const run = await playPiece(studio, speech, text);
    await studio.until(700);
    speech.pause();
    await studio.until(1500);
    speech.resume();
    await studio.until(2500);
    return { run, ...(await studio.tap()) };
  }, TEXT);
  const [one, two, broken, ...rest] = lengthsOf(bursts);
  assert.deepEqual([one, two, rest], [180, 180, [300, 240]]);
  assertNear(broken, 160, 10);
  assert.ok(bursts[3][0] > 1500 && run.endedMs > bursts[4][1]);
});

test("synthesize is told what its reply has said before, and nothing of an earlier reply", async () => {
  const asked = await inPage(async () => {
    const [studio, asked] = [createStudio(), []];
    function synthesize({ text, previousText }) {
      asked.push([previousText, text]);
      return speakTones(text);
    }
    const { session } = await ask(createAudioSpeech({ ...studio, synthesize }), "One. Two. Three.");
    session.say("Again");
    await studio.until(50);
    return asked;
  });
  const reply = [
    ["", "One. "],
    ["One. ", "Two. "],
    ["One. Two. ", "Three."],
  ];
  assert.deepEqual(asked, [...reply, ...reply]);
});

describe("a markdown reply that is cut midway leaves in the history exactly the words that were said", () => {
  const chunks = [
    "## Your **tr",
    "ip**\n\n- Take the [night",
    " train](https://rail.example/n) 🚂\n- Dream `well` until Porto",
  ];
  for (const hasTimes of [true, false]) {
    test(hasTimes ? "with the provider's times" : "with the words found in the audio", async () => {
      const { said, asked, bursts } = await inPage(
        async ({ chunks, hasTimes }) => {
          const [studio, asked] = [createStudio(), []];
          function synthesize({ text }) {
            asked.push(text);
            return { ...speakTones(text), ...(hasTimes ? {} : { times: undefined }) };
          }
          const { session, said } = await ask(createAudioSpeech({ ...studio, synthesize }), chunks);
          // In the gap after the seventh word.
          await studio.until(2375);
          session.interrupt();
          await studio.until(2450);
          return { said: said(), asked: asked.join(""), ...(await studio.tap()) };
        },
        { chunks, hasTimes },
      );
      const wordsOf = (text) => text.split(/\s+/).map((word) => word.replace(/[.,…]$/, ""));
      assert.deepEqual(wordsOf(said), ["Your", "trip", "Take", "the", "night", "train", "Dream"]);
      assert.deepEqual(wordsOf(said), wordsOf(asked).slice(0, bursts.length));
    });
  }
});

describe("a stream", () => {
  test("starts before it has ended, joins chunks that split a sample, and waits out a dry spell", async () => {
    const { run, bursts, jump } = await inPage(async () => {
      const [studio, { stream, controller }, bytes] = [
        createStudio(),
        createFeed(),
        toBytes([...tone(300), ...tone(200)]),
      ];
      const send = (from, to) => {
        for (let at = from; at < to; at += 1001) controller.enqueue(bytes.subarray(at, Math.min(to, at + 1001)));
      };
      send(0, 14_400);
      const speech = createAudioSpeech({ ...studio, synthesize: () => ({ stream, sampleRate: RATE }) });
      const run = await playPiece(studio, speech, "Hello");
      await studio.until(600);
      send(14_400, bytes.length);
      controller.close();
      await studio.until(1000);
      return { run, ...(await studio.tap()) };
    });
    assert.deepEqual(lengthsOf(bursts), [300, 200]);
    assert.ok(run.startedMs < 100 && run.endedMs > bursts[1][1] && jump < SMOOTH, JSON.stringify({ run, jump }));
  });

  test("that is cut before its end is known claims too little, and is cancelled", async () => {
    const { run, bursts, isCancelled } = await inPage(async (text) => {
      const [studio, feed] = [createStudio(), createFeed()];
      feed.controller.enqueue(speakTones(text).samples);
      const speech = createAudioSpeech({ ...studio, synthesize: () => ({ stream: feed.stream, sampleRate: RATE }) });
      const run = await playPiece(studio, speech, `${text} And more.`);
      await studio.until(1200);
      run.abort();
      await studio.until(1250);
      return { run, isCancelled: feed.isCancelled, ...(await studio.tap()) };
    }, TEXT);
    assert.deepEqual([bursts.length, isCancelled], [4, true]);
    assert.deepEqual(
      run.progress.map(({ said, estimated }) => [said.trim(), estimated]),
      [["One two", true]],
    );
  });

  test("uses times that arrive with it, and fails at the word where it breaks off", async () => {
    const { run } = await inPage(async (text) => {
      const studio = createStudio();
      const { samples, times } = speakTones(text);
      const broken = Promise.withResolvers();
      async function* stream() {
        yield* [times.slice(0, 1), samples, times.slice(1)];
        await broken.promise;
      }
      const speech = createAudioSpeech({ ...studio, synthesize: () => ({ stream: stream(), sampleRate: RATE }) });
      const run = await playPiece(studio, speech, text);
      await studio.until(600);
      broken.reject(new Error("The line dropped"));
      await studio.until(1300);
      return { run };
    }, TEXT);
    const { said, estimated } = run.progress.at(-1);
    assert.deepEqual([said, estimated, run.error], ["One two", false, "The line dropped"]);
  });
});

test("a file plays as a buffer, bytes or a blob, and its owner can use it again", async () => {
  const wav = new Uint8Array(await new Blob([encodeWav(tone(200), RATE)]).arrayBuffer());
  const { bursts, pieces } = await inPage(
    async (numbers) => {
      const [studio, bytes, pieces] = [createStudio(), Uint8Array.from(numbers), []];
      const forms = [bytes.buffer, { file: bytes }, new Blob([bytes])];
      const onAudio = ({ text, samples, sampleRate, words }) =>
        pieces.push([text, samples.length / sampleRate, words.length]);
      await ask(createAudioSpeech({ ...studio, onAudio, synthesize: () => forms.shift() }), "One. Two. Three.");
      await studio.until(700);
      return { pieces: pieces.sort(), ...(await studio.tap()) };
    },
    [...wav],
  );
  assert.deepEqual(lengthsOf(bursts), [600]);
  assert.deepEqual(pieces, [
    ["One. ", 0.2, 1],
    ["Three.", 0.2, 1],
    ["Two. ", 0.2, 1],
  ]);
});

test("a stereo file plays, and its words are found, on a sound card at 192 kHz", async () => {
  const { samples } = speakTones("One two.");
  const wav = Buffer.from(
    await new Blob([encodeWav(Float32Array.from([...samples].flatMap((left) => [left, 0])), RATE)]).arrayBuffer(),
  );
  wav.writeUInt16LE(2, 22);
  wav.writeUInt32LE(4 * RATE, 28);
  wav.writeUInt16LE(4, 32);
  const { said, errors, peak } = await inPage(
    async (numbers) => {
      const studio = createStudio({ seconds: 1, rate: 192_000 });
      const { promise: aligned, resolve: onAudio } = Promise.withResolvers();
      const speech = createAudioSpeech({ ...studio, onAudio, synthesize: () => Uint8Array.from(numbers) });
      const { session, said, errors } = await ask(speech, "One two.");
      await aligned;
      await studio.until(300);
      session.interrupt();
      return { said: said(), errors, ...(await studio.tap()) };
    },
    [...wav],
  );
  assert.deepEqual([said, errors, peak.toFixed(2)], ["One…", [], "0.25"]);
});

describe("a provider's times are placed on whole words", () => {
  const timed = (marks) =>
    marks.map((mark, at) => ({ [typeof mark === "string" ? "word" : "end"]: mark, atMs: at + 1 }));
  const characters = (text) => timed([...text].map((_, at) => at + 1));
  const CASES = [
    [
      "by character",
      "It's $2.50, or 5%!",
      characters,
      [
        ["It's", 4],
        ["It's $2.50,", 10],
        ["It's $2.50, or", 14],
        ["It's $2.50, or 5%!", 17],
      ],
    ],
    [
      "by character in Japanese",
      "はい、九時",
      characters,
      [
        ["は", 1],
        ["はい、", 2],
        ["はい、九", 4],
        ["はい、九時", 5],
      ],
    ],
    [
      "by word, with no punctuation",
      "Yes, yes.",
      () => timed(["Yes", "yes"]),
      [
        ["Yes,", 1],
        ["Yes, yes.", 2],
      ],
    ],
    [
      "by words that spell out a number",
      "$2 for two",
      () => timed(["two", "dollars", "for", "two"]),
      [
        ["$2 for", 3],
        ["$2 for two", 4],
      ],
    ],
    [
      "when a spelled-out price holds a word that comes later",
      "Pay $120 now and go",
      () => timed(["pay", "one", "hundred", "and", "twenty", "dollars", "now", "and", "go"]),
      [
        ["Pay", 1],
        ["Pay $120 now", 7],
        ["Pay $120 now and", 8],
        ["Pay $120 now and go", 9],
      ],
    ],
    [
      "when words are left out, up to the last but one",
      "Bus 41 is not far off",
      () => timed(["Bus", "is", "not", "off"]),
      [
        ["Bus", 1],
        ["Bus 41 is", 2],
        ["Bus 41 is not", 3],
        ["Bus 41 is not far off", 4],
      ],
    ],
    [
      "by parts of words, in another case and with other apostrophes",
      "Dr. Li’s well-known",
      () => timed(["doctor", "li", "'s", "well", "known."]),
      [
        ["Dr.", 2],
        ["Dr. Li’s", 3],
        ["Dr. Li’s well-known", 5],
      ],
    ],
    [
      "by words of several Chinese characters",
      "你好，九点",
      () => timed(["你好", "，", "九点"]),
      [
        ["你好，", 1],
        ["你好，九点", 3],
      ],
    ],
  ];
  for (const [name, text, timesOf, expected] of CASES) {
    test(name, async () => {
      const words = await inPage(
        ({ text, times }) =>
          new Promise((resolve) => {
            const synthesize = () => ({ samples: tone(100), sampleRate: RATE, times });
            const speech = createAudioSpeech({ ...createStudio(), synthesize, onAudio: ({ words }) => resolve(words) });
            speech.prepare({ text, signal: new AbortController().signal });
          }),
        { text, times: timesOf(text) },
      );
      assert.deepEqual(
        words.map(({ end, atMs }) => [text.slice(0, end), atMs]),
        expected,
      );
    });
  }
});

/** How a reply of two sentences ends, when the second one's audio is the value of `source`. */
function endWith(source) {
  return inPage(async (source) => {
    const studio = createStudio();
    const synthesize = ({ text }) => (text.startsWith("One") ? speakTones(text) : new Function(`return ${source}`)());
    const { session, errors, said } = await ask(createAudioSpeech({ ...studio, synthesize }), "One. Two.");
    await studio.until(400);
    return { status: session.getView().status.code, said: said(), errors };
  }, source);
}

test("empty audio counts as played", async () => {
  const header = new Uint8Array(await new Blob([encodeWav(new Float32Array(), RATE)]).arrayBuffer());
  for (const source of [
    "new ArrayBuffer(0)",
    `Uint8Array.of(${header})`,
    "{ samples: new Int16Array(), sampleRate: 8000 }",
    "{ stream: new Blob([]).stream(), sampleRate: 8000 }",
  ]) {
    assert.deepEqual(await endWith(source), { status: "idle", said: "One. Two.", errors: [] }, source);
  }
});

test("bad audio is a speech_error that names its cause, and what was heard before it stays", async () => {
  for (const [source, cause] of [
    ["Promise.reject(new Error('Over quota'))", /^Over quota$/],
    ["new Blob(['{\"error\": 500}'])", /decode/],
    ["undefined", /^synthesize must give a file/],
    ["{ file: 'reply.mp3' }", /^file must be an ArrayBuffer/],
    ["{ samples: [0.5], sampleRate: 8000 }", /^samples must be a Float32Array/],
    ["{ samples: Float32Array.of(0, NaN), sampleRate: 8000 }", /^samples must be finite/],
    ["{ samples: tone(9), sampleRate: 24 }", /^sampleRate must be a number from 8000/],
    ["{ samples: tone(9), sampleRate: 8000, times: [{ end: 4 }] }", /^times must each have atMs/],
  ]) {
    const { status, said, errors } = await endWith(source);
    assert.deepEqual([status, said, errors.length], ["speech_error", "One.", 1], source);
    assert.match(errors[0], cause);
  }
});

test("in real time, with no timers, it plays into the app's node, gives a level, and leaves the context open", async () => {
  await click();
  const outcome = await inPage(async () => {
    const context = new AudioContext();
    await context.suspend();
    const destination = new AnalyserNode(context, { fftSize: 32_768 });
    const synthesize = () => ({ samples: tone(90_000), sampleRate: RATE, times: [{ end: 3, atMs: 100 }] });
    const speech = createAudioSpeech({ destination, synthesize });
    const quiet = speech.level();
    const { session } = await ask(speech, "One two.");
    const timers = { setTimeout, setInterval, requestAnimationFrame };
    for (const name in timers) globalThis[name] = () => {};
    await new Promise((resolve) => session.subscribe(() => session.getView().draft?.heard > 0 && resolve()));
    const [level, tapped] = [speech.level(), new Float32Array(32_768)];
    destination.getFloatTimeDomainData(tapped);
    session.close();
    speech.close();
    Object.assign(globalThis, timers);
    return [quiet, level.toFixed(1), Math.max(...tapped).toFixed(1), context.state];
  });
  assert.deepEqual(outcome, [0, "0.5", "0.5", "running"]);
});
