// The browser's microphone, and the audio context that reads it.
import type { RecognitionFailure } from "../voice/ports.js";
import type { Run } from "./run.js";
import type { SourceRequest } from "./types.js";

/** Audio that is stopped at two checks in a row is reported. A new context takes a moment to start. */
const CHECK_MS = 1000;

/** It runs on the audio thread, so nothing is lost while the page is busy. It posts four blocks of 128 at a time. */
const RECORDER = `registerProcessor("recorder", class extends AudioWorkletProcessor {
  samples = new Float32Array(512);
  length = 0;
  process([[block = new Float32Array(128)]]) {
    this.samples.set(block, this.length);
    this.length = (this.length + 128) % 512;
    if (this.length === 0) this.port.postMessage(this.samples);
    return true;
  }
})`;

/** Reads the microphone. It may give a function that stops, which is called before the context closes. */
export type Connect = (stream: MediaStream, context: AudioContext) => Promise<(() => unknown) | undefined>;

/** Holds the microphone until the run ends, and then releases it at once. */
export async function holdMicrophone(
  run: Run,
  config: { microphone?: MediaTrackConstraints; onReady?(): void },
  connect: Connect,
): Promise<void> {
  const { signal } = run.request;
  const ended = new Promise((resolve) => signal.addEventListener("abort", resolve));
  const restoreSession = playAndRecord();
  signal.addEventListener("abort", restoreSession);
  const stream = await open(config.microphone);
  const release = () => {
    for (const track of stream.getTracks()) track.stop();
  };
  if (signal.aborted) return release();
  signal.addEventListener("abort", release);
  for (const track of stream.getTracks()) {
    // Our own `stop` fires no `ended`.
    track.addEventListener("ended", () => run.fail(failure("was disconnected. Plug it in, and start again")));
  }

  const context = new AudioContext();
  keepRunning(context, stream, run);
  let stop: (() => unknown) | undefined;
  try {
    stop = await connect(stream, context);
    if (!signal.aborted) config.onReady?.();
    await ended;
  } finally {
    await Promise.resolve(stop?.()).finally(() => context.close());
  }
}

/** Gives `push` the microphone's samples, at the device's own rate: Firefox cannot resample a microphone. */
export function record(push: SourceRequest["push"]): Connect {
  return async (stream, context) => {
    const url = URL.createObjectURL(new Blob([RECORDER], { type: "text/javascript" }));
    try {
      await context.audioWorklet.addModule(url);
    } catch (cause) {
      throw new Error("The audio worklet did not load. A Content Security Policy needs blob: in script-src", { cause });
    } finally {
      URL.revokeObjectURL(url);
    }
    const mono = { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" } as const;
    const recorder = new AudioWorkletNode(context, "recorder", mono);
    recorder.port.onmessage = ({ data }) => push(data, context.sampleRate);
    const source = context.createMediaStreamSource(stream);
    source.connect(recorder);
    return () => source.disconnect();
  };
}

function failure(problem: string, cause?: Error): RecognitionFailure {
  const reason = cause?.name === "NotAllowedError" ? "microphone_denied" : "microphone_unavailable";
  return Object.assign(new Error(`The microphone ${problem}`, { cause }), { reason } as const);
}

/** A failure names the session's status, and has the browser's own error as its cause. */
async function open(constraints?: MediaTrackConstraints): Promise<MediaStream> {
  const devices = globalThis.navigator?.mediaDevices;
  if (!devices) throw failure("needs a page on https or localhost. Elsewhere, give the listener a source");
  // Without echo cancellation, a reply from a loudspeaker would interrupt itself. "all" also covers what the page
  // plays outside WebRTC, and a browser that does not know the word reads it as `true`.
  const audio = { channelCount: 1, echoCancellation: "all", noiseSuppression: true, autoGainControl: true };
  return devices.getUserMedia({ audio: { ...audio, ...constraints } }).catch((cause: Error) => {
    throw failure(`did not open (${cause.name})`, cause);
  });
}

/** Otherwise an iPhone's silent switch mutes the reply. Gives the function that undoes it. */
function playAndRecord(): () => void {
  const { audioSession = { type: "" } } = Object(globalThis.navigator) as { audioSession?: { type: string } };
  const { type } = audioSession;
  audioSession.type = "play-and-record";
  return () => {
    audioSession.type = type;
  };
}

/** A context may start suspended, and iOS interrupts it, and mutes the track, for a call or another app. */
function keepRunning(context: AudioContext, stream: MediaStream, run: Run): void {
  const isSuspended = () => ["suspended", "interrupted"].includes(context.state);
  const isStopped = () => isSuspended() || stream.getTracks().some((track) => track.muted);
  let wasStopped = false;
  function resume(): void {
    // A refusal shows at the next check.
    if (isSuspended()) context.resume().catch(() => {});
  }
  const timer = setInterval(() => {
    run.setStalled(wasStopped && isStopped());
    wasStopped = isStopped();
    resume();
  }, CHECK_MS);
  run.request.signal.addEventListener("abort", () => clearInterval(timer));
  context.onstatechange = resume;
  resume();
}
