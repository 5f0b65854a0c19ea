import { requireOption } from "../core/config.js";
import { shielded } from "../core/report.js";
import { checkConfig } from "../core/shape.js";
import { Cue } from "../generated/listen.js";
import { holdMicrophone, record } from "./microphone.js";
import { type Run, runListener, SAMPLE_RATE } from "./run.js";
import { createTurns, type Turns } from "./turns.js";
import type { Listener, ListenerConfig, Recognize } from "./types.js";

/** Listens to the user, finds their speech with a built-in detector, and has `transcribe` turn it into text. */
export function createListener(config: ListenerConfig): Listener {
  check(config);
  const { transcribe, endOfTurn, recognize, source, pushToTalk = false } = config;
  const followRun = transcribe && createTurns({ transcribe, endOfTurn }, pushToTalk ? 0 : undefined);
  let isPressed = false;
  /** Brings the latest run in line with the button. */
  let followButton = () => {};

  function connectAudio(run: Run, read: () => void): void {
    const push = (samples: Float32Array, sampleRate: number) => run.push(samples, sampleRate, read);
    shielded(() => {
      if (!source) return holdMicrophone(run, config, record(push));
      const { signal } = run.request;
      shielded(() => source({ push, signal }), run.fail);
      return signal.aborted || config.onReady?.();
    }, run.fail);
  }

  function detect(run: Run, turns: Turns): () => unknown {
    const { listener, request } = run;
    function tell(cue: Cue | undefined): boolean {
      if (cue === Cue.Onset) turns.onset();
      else if (cue === Cue.Pause) turns.pause(listener.silentMs());
      else if (cue === Cue.Cut) turns.cut();
      return cue !== undefined;
    }
    followButton = () => request.signal.aborted || tell(isPressed ? listener.beginStretch() : listener.endStretch());
    followButton();
    connectAudio(run, () => {
      while (!request.signal.aborted && tell(listener.nextCue()));
    });
    return () => {
      tell(listener.endStretch());
      return turns.finish();
    };
  }

  function stream(run: Run, recognize: Recognize): () => unknown {
    let hear = (_samples: Float32Array) => {};
    function onAudio(listener: typeof hear): void {
      hear = listener;
    }
    const recognized = (async () => recognize({ ...run.request, sampleRate: SAMPLE_RATE, onAudio }))().catch(run.fail);
    connectAudio(run, () => {
      const samples = run.listener.takeAudio();
      if (samples.length > 0) hear(samples);
    });
    return () => recognized;
  }

  function setPressed(value: boolean): void {
    requireOption(pushToTalk, "pushToTalk", "must be true for press() and release()");
    isPressed = value;
    followButton();
  }

  return {
    start: (request) =>
      runListener(request, pushToTalk, (run) =>
        followRun ? detect(run, followRun(run)) : stream(run, recognize as Recognize),
      ),
    press: () => setPressed(true),
    release: () => setPressed(false),
  };
}

function check(config: ListenerConfig): void {
  checkConfig(config, {
    transcribe: config?.recognize ? "function?" : "function",
    recognize: "function?",
    endOfTurn: "function?",
    source: "function?",
    microphone: "object?",
    pushToTalk: "boolean?",
    onReady: "function?",
  });
  for (const [name, other] of [
    ["transcribe", "recognize"],
    ["endOfTurn", "recognize"],
    ["pushToTalk", "recognize"],
    ["endOfTurn", "pushToTalk"],
    ["microphone", "source"],
  ] as const) {
    requireOption(!config[name] || !config[other], name, `has no effect with ${other}. Leave one of them out`);
  }
}
