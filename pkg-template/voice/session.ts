import { createDeviceClock } from "../core/clock.js";
import { parseStored } from "../core/data.js";
import { FloorkeeperError } from "../core/error.js";
import { createStore, type Store } from "../core/store.js";
import { createToolbox } from "../core/tools.js";
import type { Applied, Change, Effect, Rejection, Session, VoiceStore } from "../generated/voice.js";
import type { VoiceSession, VoiceSessionConfig } from "./api.js";
import { checkConfig, load, optionsOf } from "./config.js";
import { createControls } from "./controls.js";
import { openStore, type SessionView, voiceEngine } from "./engine.js";
import type { Host } from "./host.js";
import { createModelRunner } from "./model.js";
import { createObserver } from "./observer.js";
import { createRecognizer } from "./recognition.js";
import { createSessionSaver } from "./saver.js";
import { createSpeculator } from "./speculation.js";
import { createSpeaker } from "./speech.js";
import { createSpokenConfirmation, createTools, type Tools } from "./tools.js";
import type { Event } from "./types.js";
import { call } from "./wasm.js";

/** These events make no history, so what they change is saved with the next that does. */
const UNSAVED: Event["type"][] = ["MODEL_DELTA", "MODEL_ACTIVE", "MODEL_SILENT", "SPEECH_QUEUED", "SPEECH_PLAYING"];

/**
 * A session that keeps its state in wasm, fires its own deadlines and performs effects through its ports.
 * With no ports it is a plain store. Call `close` when it is over.
 */
export function createVoiceSession<Prepared>(config?: VoiceSessionConfig<Prepared>): VoiceSession;
export function createVoiceSession(config: VoiceSessionConfig = {}): VoiceSession {
  return openSession(config).session;
}

/** A session, and its state in wasm for a caller that reads it there. */
export function openSession(config: VoiceSessionConfig): { session: VoiceSession; store: VoiceStore } {
  checkConfig(config);
  const { recognition, model, speech, storage, observe, clock = createDeviceClock() } = config;
  const toolbox = config.tools === undefined ? undefined : createToolbox(config.tools);
  const stored = load(storage);
  const from = parseStored("from", stored ?? config.from) as Session | undefined;
  const store = openStore(from, optionsOf(config, toolbox?.readOnly, from), true);
  const engine = voiceEngine(store, !!(observe || config.speculation), config.statusTexts);
  try {
    if (config.context !== undefined) call(() => store.context(config.context, undefined));
    config.record?.attach("voice", engine, call);
  } catch (error) {
    store.free();
    throw error;
  }

  // Ids must differ from those of an earlier page load. They are no secret.
  const prefix = Math.random().toString(36).slice(2, 12);
  let minted = 0;
  const life = new AbortController();
  const closing = life.signal;
  const { describe, report } = createObserver(config, config.sessionId ?? prefix, clock);
  const base: Store<Event, Effect, Rejection, SessionView, Session> = createStore(engine, { clock, report, onApplied });
  const host: Host = {
    clock,
    closing,
    report,
    view: base.getView,
    dispatch: base.dispatch,
    send: (event) => !closing.aborted && !base.dispatch(event).rejected,
    newId: () => `${prefix}-${++minted}`,
    read(from) {
      if (closing.aborted) throw new FloorkeeperError("invalid_state", "the store", "is closed");
      return call(() => from(store));
    },
  };
  const saver = storage && createSessionSaver(host, storage, store, !!stored);
  const { controls, perform, follow } = connectPorts(host, config, createTools(host, toolbox, from));

  function onApplied(applied: Applied, event: Event): void {
    for (const effect of applied.effects) if (!closing.aborted) perform(effect);
    if (observe) describe(applied, event, base.getView);
    if (applied.rejected || closing.aborted) return;
    if (!UNSAVED.includes(event.type)) saver?.request();
    follow(event, applied.changes ?? []);
  }

  if (from && (recognition || model || speech || toolbox || storage)) {
    // Whatever was running, and the connection that it ran on, belonged to an earlier process.
    base.dispatch({ type: "RECOVERED" });
    if (store.header().floor.disconnected) base.dispatch({ type: "RECONNECTED" });
  }

  const session: VoiceSession = {
    ...base,
    ...controls,
    context: (options) => host.read((store) => store.context(options ?? config.context, undefined)),
    saved: async () => saver?.saved(),
    close() {
      life.abort();
      base.close();
    },
  };
  return { session, store };
}

/** Gives each effect to the port that performs it. */
function connectPorts(host: Host, config: VoiceSessionConfig, tools: Tools) {
  const { recognition, model, speech, speculation, confirmBySpeech } = config;
  const requests = model && createModelRunner(host, model, tools, config);
  const speculate = requests && speculation && createSpeculator(host, speculation, requests.start);
  const confirmation = confirmBySpeech && createSpokenConfirmation(host, confirmBySpeech);
  const recognizer = recognition && createRecognizer(host, recognition, confirmation?.takes);
  const speaker = speech && createSpeaker(host, speech);
  const { controls, tellResult, speakWaitingLine } = createControls(host, recognizer, speech);

  function perform(effect: Effect): unknown {
    switch (effect.type) {
      case "GENERATE":
        return requests?.start(effect.turnId);
      case "SPECULATE":
        return requests?.start(effect.turnId, true);
      case "CANCEL_MODEL":
        return requests?.cancel(effect.requestId);
      case "CONFIRM_TOOL":
        // The app finds it in the view.
        return;
      case "ANSWER_DUE":
        return confirmation?.judge(effect.turnId, effect.text);
      case "RUN_TOOL":
        return tools.run(effect);
      case "RESULT_DUE":
        return model && tellResult();
      default:
        return speaker?.(effect);
    }
  }

  /** To be called after each accepted event. */
  function follow(event: Event, changes: readonly Change[]): void {
    recognizer?.follow(event);
    speculate?.(event, changes);
    speakWaitingLine();
  }

  return { controls, perform, follow };
}
