// The page's voice session, and the switches that choose between its real and scripted ports.
import { createTranscriber, createVoiceModel } from "floorkeeper/adapters/openai-compatible";
import * as webSpeech from "floorkeeper/adapters/web-speech";
import { createListener } from "floorkeeper/listen";
import { createRecorder, createScriptedVoice } from "floorkeeper/testing";
import {
  createVoiceSession,
  type Event,
  emptySession,
  type Options,
  type RecognitionRequest,
  step,
} from "floorkeeper/voice";
import type { VoiceStep } from "../inspector/rows.js";
import { describeError, ENDPOINT, type Setup } from "../shared/server.js";
import type { ChosenFaults } from "./faults.js";
import { createPausableClock } from "./pausable-clock.js";
import { CONTINUE_PROMPT, reply } from "./script.js";
import { createSwitchableSpeech } from "./speech.js";
import { createWaveformStore, type DrawnPiece } from "./waveform.js";

export interface Settings {
  faults: ChosenFaults;
  isAloud: boolean;
  /** `failed` is off, until the user asks to listen again. */
  microphone: "off" | "starting" | "on" | "failed";
  isStepping: boolean;
}

export const DEFAULTS: Settings = { faults: {}, isAloud: false, microphone: "off", isStepping: false };

/** Only the scripted voice can be stepped through or broken. */
export const isAudible = ({ isAloud, isStepping, faults }: Settings) => isAloud && !isStepping && !faults.speech;

export const isMicrophoneOn = ({ microphone }: Settings) => microphone === "starting" || microphone === "on";

const SYSTEM = "You are a friendly travel companion. Answer in three short spoken sentences.";

/** With each of these events the user has left the last failure behind. */
const MOVING_ON: Event["type"][] = [
  "USER_FINAL",
  "RETRY_MODEL",
  "RETRY_SPEECH",
  "CONTINUE_REPLY",
  "TEXT_DELIVERED",
  "RECOGNITION_RESTARTED",
  "FORGET",
  "LEFT",
];

interface Hooks {
  onSettings(settings: Settings): void;
  onStep(step: VoiceStep): void;
  /** What a port threw, or nothing once that is old news. */
  onProblem(problem: string | undefined): void;
  onWaveform(replies: DrawnPiece[][]): void;
}

/** A voice session whose ports are the real ones or scripted ones, as the page's settings say at each call. */
export function createRig(setup: Setup, { onSettings, onStep, onProblem, onWaveform }: Hooks) {
  const clock = createPausableClock();
  // The model is slow enough to be cut off while it still writes.
  const scripted = createScriptedVoice({ clock, reply, prepare: false, timing: { modelWordMs: 150 } });
  const waveform = createWaveformStore(onWaveform);
  const realModel = setup.model && createVoiceModel(ENDPOINT);
  const realRecognition = setup.speech
    ? createListener({
        transcribe: createTranscriber(ENDPOINT),
        onReady: () => configure({ microphone: "on" }),
      })
    : webSpeech.createRecognition();
  const silentVoice = scripted.ports.speech;
  const speech = createSwitchableSpeech({
    silentVoice: {
      ...silentVoice,
      play(playback) {
        inject("speech");
        return silentVoice.play(playback);
      },
    },
    endpoint: setup.speech && ENDPOINT,
    waveform,
  });
  /** The phrases that the scripted speaker is saying now. */
  const uttering = new Set<string>();
  const options: Options = {
    // Some of the browser's voices give no word times, and an estimate serves the comparison better than nothing.
    commitEstimated: true,
    // Real services may be slow, and nobody wants to wait long for a scripted timeout.
    listeningMs: setup.speech ? 20_000 : 8000,
    speechMs: setup.speech ? 10_000 : 2000,
    modelMs: setup.model ? 30_000 : 4000,
  };
  let settings = DEFAULTS;
  let syncMicrophone = () => {};
  const initialState = emptySession(options);
  let state = initialState;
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
    if (!outcome.rejected && MOVING_ON.includes(event.type)) onProblem(undefined);
    if (event.type === "FORGET") waveform.forget(event.turnId);
    if (event.type === "RECOGNITION_FAILED" && isMicrophoneOn(settings)) configure({ microphone: "failed" });
    if (event.type === "LEFT") configure({ microphone: "off" });
  }

  /** Runs the real recognizer beside the scripted one, whenever the microphone is switched on. */
  function listen(request: RecognitionRequest): Promise<never> {
    return new Promise((_, fail) => {
      let run: AbortController | undefined;
      syncMicrophone = async () => {
        run?.abort();
        if (!isMicrophoneOn(settings) || request.signal.aborted) return;
        run = new AbortController();
        const signal = AbortSignal.any([request.signal, run.signal]);
        try {
          await realRecognition.start({ ...request, signal });
        } catch (error) {
          if (!signal.aborted) fail(error);
        }
      };
      syncMicrophone();
    });
  }

  function configure(change: Partial<Settings>): void {
    settings = { ...settings, ...change };
    onSettings(settings);
    clock.setPaused(settings.isStepping);
    speech.setAloud(isAudible(settings));
  }

  function setMicrophone(isOn: boolean): void {
    const wanted = setup.speech ? "starting" : "on";
    configure({ microphone: isOn ? wanted : "off" });
    syncMicrophone();
    if (isOn) session.start();
  }

  const session = createVoiceSession({
    clock,
    options,
    context: { system: SYSTEM, continuePrompt: CONTINUE_PROMPT },
    record: createRecorder({ redact: false, write: follow }),
    onError: (error, { source }) => onProblem(`The ${source} port threw: ${describeError(error)}`),
    recognition: { start: (request) => Promise.all([scripted.ports.recognition.start(request), listen(request)]) },
    model: { complete: (request) => ((!inject("model") && realModel) || scripted.ports.model).complete(request) },
    speech: speech.port,
  });

  return {
    session,
    initialState,
    configure,
    setMicrophone,
    /** Restarts the recognizer, and asks for the microphone again if that is what failed. */
    listenAgain: () => (settings.microphone === "failed" ? setMicrophone(true) : session.start()),
    close(): void {
      session.close();
      speech.close();
    },
    /** The events so far as a log, with their text redacted. */
    toFile(steps: readonly VoiceStep[]): string {
      const record = createRecorder();
      const copy = createVoiceSession({ options, record });
      for (const { event } of steps) copy.dispatch(event);
      copy.close();
      return record.text();
    },
    /** Has the scripted speaker say a phrase, unless they are still saying it. */
    async utter({ text, heardAs = text }: { text: string; heardAs?: string }): Promise<void> {
      if (uttering.has(text)) return;
      uttering.add(text);
      session.start();
      inject("recognition");
      await scripted.speak(heardAs, { final: text });
      uttering.delete(text);
    },
    /** Moves the paused clock on until the next event. */
    async stepOnce(): Promise<void> {
      const before = line;
      while (line === before && clock.skip()) await new Promise((resolve) => setTimeout(resolve));
    },
  };
}

export type Rig = ReturnType<typeof createRig>;
