import { requireOption } from "../../core/config.js";
import { checkConfig } from "../../core/shape.js";
import { holdMicrophone } from "../../listen/microphone.js";
import { runListener } from "../../listen/run.js";
import { createTurns } from "../../listen/turns.js";
import type { ListeningConfig } from "../../listen/types.js";
import type { RecognitionPort } from "../../voice/ports.js";
import { type DetectorOptions, startDetector } from "./detector.js";

/** How to listen. */
export interface RecognitionConfig extends ListeningConfig, DetectorOptions {
  /** The folder where the page finds the detector's files. Default: `/vad/`. */
  assets?: string;
}

/** A listener whose detector is the Silero model of `@ricky0123/vad-web`, for phone audio and loud places. */
export function createRecognition(config: RecognitionConfig): RecognitionPort {
  checkConfig(config, {
    transcribe: "function",
    endOfTurn: "function?",
    microphone: "object?",
    onReady: "function?",
    assets: "string?",
    model: "string?",
    positiveSpeechThreshold: "number?",
    negativeSpeechThreshold: "number?",
    redemptionMs: "number?",
    minSpeechMs: "number?",
    preSpeechPadMs: "number?",
  });
  const { redemptionMs = 0 } = config;
  requireOption(Number.isFinite(redemptionMs) && redemptionMs >= 0, "redemptionMs", "must be zero or more");
  const followRun = createTurns(config, config.redemptionMs);

  return {
    start: (request) =>
      runListener(request, false, (run) => {
        const turns = followRun(run);
        const stopped = holdMicrophone(run, config, (stream, context) =>
          startDetector(config, { stream, context }, run, turns),
        ).catch(run.fail);
        return () => stopped.then(turns.finish);
      }),
  };
}
