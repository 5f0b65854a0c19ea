import { type Run, SAMPLE_RATE } from "../../listen/run.js";
import type { Turns } from "../../listen/turns.js";

/** How speech is told from silence. The names are those of `@ricky0123/vad-web`. */
export interface DetectorOptions {
  /** The version of the Silero model. Default: `v5`. */
  model?: "legacy" | "v5" | "v6";
  /** Speech begins when its probability reaches this. Default: 0.5. */
  positiveSpeechThreshold?: number;
  /** Audio is silence when that probability is below this. Default: 0.35. */
  negativeSpeechThreshold?: number;
  /** A turn ends after this much silence. Default: the session's `turnPauseMs`. */
  redemptionMs?: number;
  /** A sound with less speech than this is a misfire, and is not transcribed. Default: 130, which keeps a quick "no". */
  minSpeechMs?: number;
  /** This much audio from before the onset is transcribed too. Default: 400. */
  preSpeechPadMs?: number;
}

/** The library reports a pause after this much silence. It is a whole number of frames of each model. */
const PAUSE_MS = 192;

const toMs = (samples: Float32Array) => (samples.length * 1000) / SAMPLE_RATE;

/** Listens to `stream`. Gives the function that stops, which also ends a stretch of speech that is under way. */
export async function startDetector(
  config: DetectorOptions & { assets?: string },
  audio: { stream: MediaStream; context: AudioContext },
  run: Run,
  turns: Turns,
): Promise<() => Promise<void>> {
  const { model = "v5", positiveSpeechThreshold = 0.5, negativeSpeechThreshold = 0.35 } = config;
  const { minSpeechMs = 130, preSpeechPadMs = 400 } = config;
  // ONNX Runtime imports one of the files. A path would be resolved against its own script, and Vite would rewrite it.
  const assets = new URL((config.assets ?? "/vad/").replace(/\/?$/, "/"), document.baseURI).href;
  // The library pads a stretch only with audio that came after the one before.
  let [sinceLastMs, paddingMs] = [0, 0];
  // Stopping ends the stretch with no silence after it.
  const silentMs = () => (run.request.signal.aborted ? 0 : PAUSE_MS);
  // A frame that was being scored can still be reported after the stop.
  let isStopped = false;

  try {
    const { MicVAD } = await import("./library.js");
    const detector = await MicVAD.new({
      ...{ model, positiveSpeechThreshold, negativeSpeechThreshold, minSpeechMs, preSpeechPadMs },
      redemptionMs: PAUSE_MS,
      baseAssetPath: assets,
      onnxWASMBasePath: assets,
      audioContext: audio.context,
      getStream: async () => audio.stream,
      startOnLoad: true,
      submitUserSpeechOnPause: true,
      onFrameProcessed(_, frame) {
        sinceLastMs += toMs(frame);
        // The listener only checks these for silence.
        run.push(frame, SAMPLE_RATE, () => run.listener.takeAudio());
      },
      onSpeechStart() {
        paddingMs = Math.min(sinceLastMs, preSpeechPadMs);
        if (!run.request.signal.aborted) turns.onset();
      },
      onSpeechEnd(samples) {
        sinceLastMs = 0;
        if (isStopped) return;
        run.listener.addStretch(samples, Math.max(1, toMs(samples) - paddingMs - silentMs()));
        turns.pause(silentMs());
      },
      onVADMisfire() {
        sinceLastMs = 0;
        turns.misfire(silentMs());
      },
    });
    return () =>
      detector.destroy().finally(() => {
        isStopped = true;
      });
  } catch (cause) {
    const remedy = `Install it, serve its files at ${assets}, and reload the page: ONNX Runtime loads its own only once`;
    throw new Error(`@ricky0123/vad-web did not start. ${remedy}`, { cause });
  }
}
