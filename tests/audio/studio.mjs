// Runs in the page. A studio is Chromium's own audio engine on a clock that the test moves, so load cannot shift a sample.
import * as audio from "floorkeeper/audio";
import { createVoiceSession } from "floorkeeper/voice";
import * as tones from "./tones.mjs";

const STEP_FRAMES = 256;

/** Lets the events that are waiting run. */
async function settle() {
  for (let task = 0; task < 3; task++) await scheduler.postTask(() => {}, { priority: "background" });
}

function createStudio({ seconds = 4, latency = 0, rate = 48_000 } = {}) {
  const context = new OfflineAudioContext(1, seconds * rate, rate);
  const render = context.resume.bind(context);
  Object.assign(context, { baseLatency: 0, outputLatency: latency, resume: async () => {} });
  let rendered;
  function go() {
    if (rendered) render();
    else rendered = context.startRendering();
  }
  const nowMs = () => context.currentTime * 1000;

  return {
    context,
    nowMs,
    /** Renders until the audio clock reaches `ms`. */
    async until(ms) {
      for (await settle(); nowMs() < ms; await settle()) {
        const reached = context.suspend(context.currentTime + (STEP_FRAMES - 0.5) / rate);
        go();
        await reached;
      }
    },
    /** Renders the rest, and gives all that reached the output: its bursts, and the largest step between two samples. */
    async tap() {
      go();
      const samples = (await rendered).getChannelData(0);
      const jump = samples.reduce((most, sample, at) => Math.max(most, Math.abs(sample - (samples[at - 1] ?? 0))), 0);
      return { bursts: tones.burstsOf(samples, rate), jump, peak: samples.reduce((a, b) => Math.max(a, b)) };
    },
  };
}

/** A session whose model gives `reply`, and which has been asked for it. No deadline ever passes. */
async function ask(speech, reply, options) {
  const errors = [];
  const prepared = [];
  function prepare(sentence) {
    prepared.push(speech.prepare(sentence));
    return prepared.at(-1);
  }
  const session = createVoiceSession({
    speech: { ...speech, prepare },
    model: { complete: () => reply },
    clock: { now: () => 0, setTimer: () => () => {} },
    onError: (error) => errors.push(error.message),
    options,
  });
  session.say("Go on");
  while (prepared.length === 0) await settle();
  await Promise.allSettled(prepared);
  return { session, errors, said: () => session.context({ system: false })[1]?.content };
}

/** Plays one piece on the port alone, and notes all that it reports, with the audio clock's time. */
async function playPiece(studio, speech, text) {
  const controller = new AbortController();
  const sentence = { turnId: "t", requestId: "r", text, signal: controller.signal };
  const run = { abort: () => controller.abort(), progress: [] };
  const onProgress = (end, { estimated }) =>
    run.progress.push({ said: text.slice(0, end), estimated, ms: studio.nowMs() });
  const onStart = () => Object.assign(run, { startedMs: studio.nowMs() });
  speech.play({ ...sentence, prepared: await speech.prepare(sentence), onStart, onProgress }).then(
    () => Object.assign(run, { endedMs: studio.nowMs() }),
    (error) => Object.assign(run, { error: error.message }),
  );
  return run;
}

/** A stream that the test feeds. */
function createFeed() {
  const feed = { isCancelled: false };
  feed.stream = new ReadableStream({
    start: (controller) => void Object.assign(feed, { controller }),
    cancel: () => void Object.assign(feed, { isCancelled: true }),
  });
  return feed;
}

/** A context on the real clock, whose `destination` records on the audio thread, so also while the page is frozen. */
async function createLiveStudio() {
  const context = new AudioContext();
  const processor = `registerProcessor("tap", class extends AudioWorkletProcessor {
    process([[samples]]) {
      // It counts for itself, because Chromium's currentFrame can lag by a block.
      this.at = (this.at ?? currentFrame - 128) + 128;
      if (samples) this.port.postMessage({ at: this.at, samples });
      return true;
    }
  })`;
  await context.audioWorklet.addModule(URL.createObjectURL(new Blob([processor], { type: "text/javascript" })));
  const destination = new AudioWorkletNode(context, "tap");
  destination.connect(context.destination);
  const recording = new Float32Array(60 * context.sampleRate);
  let recorded = 0;
  destination.port.onmessage = ({ data: { at, samples } }) => {
    recording.set(samples, at);
    recorded = at;
  };
  const hum = new ConstantSourceNode(context, { offset: 0 });
  hum.connect(destination);
  hum.start();
  await context.resume();
  const nowMs = () => context.currentTime * 1000;
  return {
    destination,
    nowMs,
    /** Holds the page's thread until the audio clock reaches `ms`. */
    freezeUntil(ms) {
      while (nowMs() < ms);
    },
    async tap() {
      for (const now = context.currentTime * context.sampleRate; recorded < now; ) await settle();
      await context.close();
      return { bursts: tones.burstsOf(recording, context.sampleRate) };
    },
  };
}

const toBytes = (samples) => new Uint8Array(Int16Array.from(samples, (sample) => sample * 32767).buffer);
const toBase64 = (bytes) => btoa(String.fromCharCode(...bytes));

Object.assign(globalThis, audio, tones, {
  createStudio,
  createLiveStudio,
  settle,
  ask,
  playPiece,
  createFeed,
  toBytes,
  toBase64,
});
