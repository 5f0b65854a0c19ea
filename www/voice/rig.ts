import { createVoiceModel } from "floorkeeper/adapters/openai-compatible";
import { createRecognition, createSpeech } from "floorkeeper/adapters/web-speech";
import { createRecorder, createScriptedVoice } from "floorkeeper/testing";
import { createVoiceSession, emptySession, type Options, type RecognitionRequest, step } from "floorkeeper/voice";
import type { VoiceStep } from "../inspector/log.js";
import { describeError } from "../shared/controls.js";
import type { Setup } from "../shared/setup.js";
import type { ChosenFaults } from "./faults.js";
import { createPausableClock } from "./pausable-clock.js";
import { reply } from "./script.js";

export interface Settings {
  faults: ChosenFaults;
  isAloud: boolean;
  hasMicrophone: boolean;
  isStepping: boolean;
}

export const DEFAULTS: Settings = { faults: {}, isAloud: false, hasMicrophone: false, isStepping: false };

const SYSTEM = "You are a friendly travel companion. Answer in three short spoken sentences.";

interface Hooks {
  onSettings(settings: Settings): void;
  onStep(step: VoiceStep): void;
  onProblem(problem: string): void;
}

/** A voice session whose ports are the real ones or scripted ones, as the page's settings say at each call. */
export function createRig({ model: realModel }: Setup, { onSettings, onStep, onProblem }: Hooks) {
  const clock = createPausableClock();
  // The model is slow enough to be cut off while it still writes.
  const scripted = createScriptedVoice({ clock, reply, prepare: false, timing: { modelWordMs: 150 } });
  const real = {
    recognition: createRecognition(),
    model: createVoiceModel({ baseUrl: "/api/llm" }),
    speech: createSpeech(),
  };
  // A real model may be slow to start, and nobody wants to wait long for a scripted timeout.
  const deadlines = { listeningMs: 8000, speechMs: 2000, modelMs: realModel ? 30_000 : 4000 };
  const options: Options = { bargeIn: "pause", backchannels: ["mm-hm", "uh-huh", "okay"], ...deadlines };
  let settings = DEFAULTS;
  let syncMicrophone = () => {};
  let state = emptySession(options);
  let line = 0;

  /** Passes on the fault that is switched on for this port, and says whether there is one. */
  function inject(port: keyof ChosenFaults): boolean {
    const fault = settings.faults[port];
    if (fault) scripted.failNext(port, fault);
    return fault !== undefined;
  }

  /** The pure reducer follows the log, which gives the timeline the state after each event. */
  function follow(json: string): void {
    if (++line === 1) return;
    const event = JSON.parse(json);
    const outcome = step(state, event);
    state = outcome.state;
    onStep({ line, event, ...outcome });
  }

  /** Runs the browser's recognizer beside the scripted one, whenever the microphone is switched on. */
  function listen(request: RecognitionRequest): Promise<never> {
    return new Promise((_, fail) => {
      let microphone: AbortController | undefined;
      syncMicrophone = async () => {
        microphone?.abort();
        if (!settings.hasMicrophone) return;
        microphone = new AbortController();
        try {
          await real.recognition.start({ ...request, signal: AbortSignal.any([request.signal, microphone.signal]) });
        } catch (error) {
          configure({ hasMicrophone: false });
          fail(error);
        }
      };
      syncMicrophone();
    });
  }

  function configure(change: Partial<Settings>): void {
    settings = { ...settings, ...change };
    onSettings(settings);
    clock.setPaused(settings.isStepping);
    if ("hasMicrophone" in change) syncMicrophone();
    if (change.hasMicrophone) session.start();
  }

  const session = createVoiceSession({
    clock,
    options,
    context: { system: SYSTEM },
    record: createRecorder({ redact: false, write: follow }),
    onError: (error, { source }) => onProblem(`The ${source} port threw: ${describeError(error)}`),
    recognition: { start: (request) => Promise.all([scripted.ports.recognition.start(request), listen(request)]) },
    model: {
      complete: (request) => (inject("model") || !realModel ? scripted.ports.model : real.model).complete(request),
    },
    speech: {
      play(playback) {
        const { isAloud, isStepping } = settings;
        return (inject("speech") || !isAloud || isStepping ? scripted.ports.speech : real.speech).play(playback);
      },
      pause: () => [scripted.ports.speech.pause?.(), real.speech.pause?.()],
      resume: () => [scripted.ports.speech.resume?.(), real.speech.resume?.()],
    },
  });

  return {
    session,
    configure,
    /** The events so far as a log, with their text redacted. */
    toFile(steps: readonly VoiceStep[]): string {
      const record = createRecorder();
      const copy = createVoiceSession({ options, record });
      for (const { event } of steps) copy.dispatch(event);
      copy.close();
      return record.text();
    },
    /** Has the scripted recognizer hear an utterance. */
    utter({ text, heardAs = text }: { text: string; heardAs?: string }): void {
      session.start();
      inject("recognition");
      void scripted.speak(heardAs, { final: text });
    },
    /** Moves the paused clock on until the next event. */
    async stepOnce(): Promise<void> {
      const before = line;
      while (line === before && clock.skip()) await new Promise((resolve) => setTimeout(resolve));
    },
  };
}

export type Rig = ReturnType<typeof createRig>;
