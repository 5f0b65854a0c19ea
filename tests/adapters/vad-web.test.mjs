// The detector and the microphone are scripted stand-ins here. tests/real-audio runs the real ones.
import assert from "node:assert/strict";
import { register } from "node:module";
import { test } from "node:test";
import { setImmediate as settle } from "node:timers/promises";
import { createRecognition } from "floorkeeper/adapters/vad-web";
import { openSession } from "./support/voice.mjs";

const asModule = (source) => `data:text/javascript,${encodeURIComponent(source)}`;
const library = asModule("export const MicVAD = { new: (options) => globalThis.loadDetector(options) };");
register(
  asModule(`export const resolve = (name, context, next) =>
    next(name === "@ricky0123/vad-web" ? ${JSON.stringify(library)} : name, context);`),
);

const SAMPLES = new Float32Array(16_000).fill(0.1);

async function until(condition) {
  while (!condition()) await settle();
}

/** A session that has been started. `browser.refusal` and `browser.loading` decide how the next start goes. */
function listen(t, config, browser = {}) {
  const [tracks, contexts, detectors, requests, errors] = [[], [], [], [], []];
  async function getUserMedia({ audio }) {
    if (browser.refusal) throw new DOMException("The browser's own words", browser.refusal);
    const track = Object.assign(new EventTarget(), { constraints: audio, isLive: true });
    track.stop = () => Object.assign(track, { isLive: false });
    tracks.push(track);
    return { getTracks: () => [track] };
  }
  async function loadDetector(options) {
    await browser.loading?.();
    const detector = {
      options,
      isSpeaking: false,
      begin() {
        detector.isSpeaking = true;
        options.onSpeechStart();
      },
      end() {
        detector.isSpeaking = false;
        options.onSpeechEnd(SAMPLES);
      },
      async destroy() {
        if (detector.isSpeaking && options.submitUserSpeechOnPause) detector.end();
      },
    };
    detectors.push(detector);
    return detector;
  }
  class AudioContext {
    isOpen = contexts.push(this) > 0;
    state = browser.state ?? "running";
    resume = async () => Object.assign(this, { state: browser.mayResume ? "running" : this.state });
    close = async () => Object.assign(this, { isOpen: false });
  }
  const globals = {
    navigator: browser.isInsecure ? {} : { mediaDevices: { getUserMedia }, audioSession: { type: "auto" } },
    document: { baseURI: "https://app.example/talk/" },
    AudioContext,
    loadDetector,
  };
  for (const [name, value] of Object.entries(globals)) {
    Object.defineProperty(globalThis, name, { value, configurable: true });
  }

  const onReady = t.mock.fn();
  const transcribe = (request) => new Promise((resolve, reject) => requests.push({ ...request, resolve, reject }));
  const recognition = createRecognition({ transcribe, onReady, ...config });
  const opened = openSession(t, { recognition, onError: (error) => errors.push(error.message) });
  opened.session.start();
  return {
    ...opened,
    ...{ tracks, contexts, detectors, requests, errors, onReady },
    status: () => opened.session.getView().status.code,
    ready: (runs = 1) => until(() => onReady.mock.callCount() === runs),
    released: () => until(() => !tracks.some(({ isLive }) => isLive) && !contexts.some(({ isOpen }) => isOpen)),
    utter() {
      detectors.at(-1).begin();
      detectors.at(-1).end();
      return requests.at(-1);
    },
    /** The user then stays silent, which ends the turn. */
    async answer(request, text) {
      request.resolve(text);
      await opened.clock.advance(1200);
    },
  };
}

test("an utterance of a minute is transcribed and committed", async (t) => {
  const { ready, detectors, requests, answer, clock, status, history } = listen(t);
  await ready();
  detectors[0].begin();
  await clock.advance(60_000);
  assert.equal(status(), "listening");
  detectors[0].end();
  assert.deepEqual([requests[0].samples, requests[0].sampleRate], [SAMPLES, 16_000]);
  await answer(requests[0], "At last.");
  assert.deepEqual(history(), ["user: At last."]);
});

test("echo cancellation is asked for, and the app's own settings reach the browser and the library", async (t) => {
  const config = { microphone: { deviceId: "usb" }, assets: "files", minSpeechMs: 90, model: undefined };
  const { ready, tracks, detectors } = listen(t, config);
  await ready();
  const [{ echoCancellation, deviceId }, { options }] = [tracks[0].constraints, detectors[0]];
  assert.deepEqual([echoCancellation, deviceId, options.minSpeechMs, options.model], ["all", "usb", 90, "v5"]);
  assert.deepEqual([options.baseAssetPath, options.onnxWASMBasePath], Array(2).fill("https://app.example/talk/files/"));
});

test("redemptionMs replaces the session's turnPauseMs", async (t) => {
  const { ready, utter, clock, history } = listen(t, { redemptionMs: 500 });
  await ready();
  utter().resolve("Quick.");
  // The library reports a pause once 192 ms of it are past.
  await clock.advance(500 - 192 - 1);
  assert.deepEqual(history(), []);
  await clock.advance(1);
  assert.deepEqual(history(), ["user: Quick."]);
});

test("speech after a short pause joins the turn, and a misfire in it loses no words", async (t) => {
  const { ready, detectors, utter, answer, history } = listen(t);
  await ready();
  utter().resolve("A table");
  await settle();
  const both = utter();
  detectors[0].options.onSpeechStart();
  detectors[0].options.onVADMisfire();
  await answer(both, "A table for four.");
  assert.deepEqual([both.samples.length, history()], [2 * SAMPLES.length, ["user: A table for four."]]);
});

test("a misfire, a blank transcript and one with no word all end quietly", async (t) => {
  const { ready, detectors, utter, answer, clock, status, history, errors } = listen(t);
  await ready();
  detectors[0].options.onSpeechStart();
  detectors[0].options.onVADMisfire();
  for (const text of ["", " \n", "♪ ..."]) await answer(utter(), text);
  await clock.advance(200_000);
  assert.deepEqual([status(), history(), errors], ["idle", [], []]);
});

test("a slow transcription keeps its place before a quick one, also across a mute", async (t) => {
  const { session, ready, utter, answer, history } = listen(t);
  await ready();
  const slow = utter();
  session.mute();
  session.unmute();
  await ready(2);
  await answer(utter(), "for four.");
  assert.deepEqual(history(), []);
  await answer(slow, "A table");
  assert.deepEqual(history(), ["user: A table", "user: for four."]);
});

test("a transcription that never ends is dropped at its deadline, and those behind it go on", async (t) => {
  const { session, ready, utter, answer, clock, history, errors } = listen(t);
  await ready();
  const hung = utter();
  session.mute();
  session.unmute();
  await ready(2);
  await clock.advance(10_000);
  await answer(utter(), "Hello?");
  await clock.advance(6_000);
  await settle();
  assert.deepEqual([hung.signal.aborted, history(), errors], [true, ["user: Hello?"], []]);
});

for (const [problem, settleRequest, message] of [
  ["fails", ({ reject }) => reject(new Error("503")), "503"],
  ["gives no string", ({ resolve }) => resolve({ text: "Hi" }), "transcribe must give a string"],
]) {
  test(`a transcription that ${problem} is named, and the user can say it again`, async (t) => {
    const { session, ready, utter, answer, status, history, errors } = listen(t);
    await ready();
    await answer(utter(), "One.");
    session.interrupt();
    settleRequest(utter());
    await settle();
    assert.deepEqual([status(), errors], ["transcription_failed", [message]]);
    await answer(utter(), "Two.");
    assert.deepEqual(history(), ["user: One.", "user: Two."]);
  });
}

test("muting releases the microphone at once, and what was being said still counts", async (t) => {
  const { session, ready, released, tracks, detectors, requests, answer, history } = listen(t);
  await ready();
  detectors[0].begin();
  session.mute();
  assert.equal(tracks[0].isLive, false);
  await released();
  await answer(requests[0], "Over.");
  assert.deepEqual(history(), ["user: Over."]);
});

for (const control of ["stop", "leave", "close"]) {
  test(`${control} cancels the transcription under way, and sends no more audio`, async (t) => {
    const { session, ready, released, utter, detectors, requests, errors } = listen(t);
    await ready();
    utter();
    detectors[0].begin();
    session[control]();
    await released();
    assert.deepEqual([requests.map(({ signal }) => signal.aborted), errors], [[true], []]);
  });
}

test("a mute while the detector loads releases the microphone without waiting for it", async (t) => {
  let finishLoading;
  const loading = () => new Promise((resolve) => (finishLoading = resolve));
  const { session, tracks, released, onReady } = listen(t, {}, { loading });
  await until(() => finishLoading);
  session.mute();
  assert.equal(tracks[0].isLive, false);
  finishLoading();
  await released();
  assert.equal(onReady.mock.callCount(), 0);
});

for (const [problem, trouble, code, message] of [
  ["a denied microphone", { refusal: "NotAllowedError" }, "microphone_denied", /NotAllowedError/],
  ["a missing microphone", { refusal: "NotFoundError" }, "microphone_unavailable", /NotFoundError/],
  ["a busy microphone", { refusal: "NotReadableError" }, "microphone_unavailable", /NotReadableError/],
  [
    "a missing model file",
    { loading: () => Promise.reject(new Error("404")) },
    "recognition_error",
    /example\/vad\/, and reload/,
  ],
]) {
  test(`${problem} is named, and start() is the way back`, async (t) => {
    const browser = { ...trouble };
    const { session, ready, released, utter, answer, status, history, errors } = listen(t, {}, browser);
    await until(() => errors.length > 0);
    await released();
    assert.match(errors[0], message);
    assert.deepEqual([status(), session.getView().actions.includes("start")], [code, true]);

    Object.assign(browser, { refusal: undefined, loading: undefined });
    session.start();
    await ready();
    await answer(utter(), "Now?");
    assert.deepEqual(history(), ["user: Now?"]);
  });
}

test("a page on plain http is told why it has no microphone", async (t) => {
  const { status, errors } = listen(t, {}, { isInsecure: true });
  await until(() => errors.length > 0);
  assert.deepEqual(
    [status(), errors],
    [
      "microphone_unavailable",
      ["The microphone needs a page on https or localhost. Elsewhere, give the listener a source"],
    ],
  );
});

test("an unplugged microphone is named, and what was said before is not lost", async (t) => {
  const { session, ready, released, tracks, utter, answer, history, errors } = listen(t);
  await ready();
  const request = utter();
  tracks[0].dispatchEvent(new Event("ended"));
  await released();
  await answer(request, "Goodbye.");
  session.interrupt();
  assert.deepEqual(
    [history(), errors],
    [["user: Goodbye."], ["The microphone was disconnected. Plug it in, and start again"]],
  );
  assert.equal(session.getView().status.code, "microphone_unavailable");
  session.start();
  await ready(2);
});

test("a suspended context is resumed, and audio that stays stopped is named until it is back", async (t) => {
  t.mock.timers.enable({ apis: ["setInterval"] });
  const browser = { state: "suspended", mayResume: true };
  const { ready, contexts, tracks, status } = listen(t, {}, browser);
  await ready();
  assert.equal(contexts[0].state, "running");
  const afterTwoChecks = () => [1, 2].map(() => t.mock.timers.tick(1000) ?? status());

  Object.assign(browser, { mayResume: false });
  contexts[0].state = "interrupted";
  assert.deepEqual(afterTwoChecks(), ["idle", "microphone_silent"]);
  browser.mayResume = true;
  assert.equal(afterTwoChecks()[1], "idle");
  tracks[0].muted = true;
  assert.deepEqual(afterTwoChecks(), ["idle", "microphone_silent"]);
});

test("an iPhone's audio session records and plays for as long as the microphone is open", async (t) => {
  const { session, ready } = listen(t);
  await ready();
  assert.equal(navigator.audioSession.type, "play-and-record");
  session.stop();
  assert.equal(navigator.audioSession.type, "auto");
});

test("a mistaken config names its field", () => {
  const transcribe = () => "";
  for (const [config, field] of [
    [undefined, "transcribe"],
    [{ transcribe, redemptionMs: "800" }, "redemptionMs"],
    [{ transcribe, baseAssetPath: "/" }, "baseAssetPath"],
  ]) {
    assert.throws(() => createRecognition(config), { code: "invalid_options", field });
  }
});
