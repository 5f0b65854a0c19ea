import { createDeviceClock } from "../core/clock.js";
import { parseStored } from "../core/data.js";
import { FloorkeeperError } from "../core/error.js";
import { createReporter, shielded } from "../core/report.js";
import { createStore, type Store } from "../core/store.js";
import { createToolbox } from "../core/tools.js";
import type { Applied, ContextOptions, Effect, Rejection, Session, VoiceStore } from "../generated/voice.js";
import type { Fault, Observation, VoiceSession, VoiceSessionConfig } from "./api.js";
import { checkConfig, load, optionsOf } from "./config.js";
import { createControls } from "./controls.js";
import { openStore, type SessionView, voiceEngine } from "./engine.js";
import type { Host } from "./host.js";
import { createModelRunner } from "./model.js";
import { describe, type Tell } from "./observer.js";
import { createRecognizer } from "./recognition.js";
import { createSessionSaver } from "./saver.js";
import { createSpeculator } from "./speculation.js";
import { createSpeaker } from "./speech.js";
import { createSpokenConfirmation, createTools } from "./tools.js";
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
  const {
    recognition,
    model,
    speech,
    storage,
    speculation,
    confirmBySpeech,
    observe,
    clock = createDeviceClock(),
  } = config;
  const toolbox = config.tools === undefined ? undefined : createToolbox(config.tools);
  const hasPorts = recognition || model || speech || toolbox || storage;
  const stored = load(storage);
  const from = parseStored("from", stored ?? config.from) as Session | undefined;
  const store = openStore(from, optionsOf(config, toolbox?.readOnly, from), true);
  const engine = voiceEngine(store, !!(observe || speculation), config.statusTexts);
  const life = new AbortController();
  const closing = life.signal;
  const context = (options?: ContextOptions, speculating?: string) =>
    call(() => openedStore().context(options ?? config.context, speculating));
  try {
    if (config.context !== undefined) context();
    config.record?.attach("voice", engine, call);
  } catch (error) {
    store.free();
    throw error;
  }

  // Ids must differ from those of an earlier page load. They are no secret.
  const prefix = Math.random().toString(36).slice(2, 12);
  const sessionId = config.sessionId ?? prefix;
  let minted = 0;

  const stamp = () => ({ sessionId, at: clock.now() });
  const reporter = createReporter<Observation, Fault>(config, { source: "listener" }, (fault) => ({
    ...stamp(),
    kind: "error",
    ...fault,
  }));
  const report = (error: unknown, fault: Fault = { source: "listener" }) => reporter.report(error, fault);
  const tell: Tell = (observation) => reporter.observe({ ...stamp(), ...observation });

  const base: Store<Event, Effect, Rejection, SessionView, Session> = createStore(engine, {
    clock,
    report,
    onApplied,
  });
  const host: Host = {
    clock,
    closing,
    report,
    view: base.getView,
    dispatch: base.dispatch,
    send: (event) => !closing.aborted && !base.dispatch(event).rejected,
    newId: () => `${prefix}-${++minted}`,
  };
  const isDisconnected = () => openedStore().header().floor.disconnected;
  const tools = createTools(host, toolbox, from);
  const requests =
    model && createModelRunner(host, model, tools, (turnId) => context(undefined, turnId), config.onModelText);
  const speculate = requests && speculation && createSpeculator(host, speculation, requests.start);
  const confirmation =
    confirmBySpeech &&
    createSpokenConfirmation(host, confirmBySpeech, (final) => call(() => openedStore().spokenAnswer(final)));
  const recognizer = recognition && createRecognizer(host, recognition, confirmation?.takes);
  const saver = storage && createSessionSaver(host, storage, store, !!stored);
  const speaker = speech && createSpeaker(host, speech);
  const unlock = () =>
    shielded(
      () => closing.aborted || speech?.unlock?.(),
      (error) => report(error, { source: "speech" }),
    );
  const { controls, tellResult, speakWaitingLine } = createControls(host, { recognizer, unlock, isDisconnected });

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

  function onApplied(applied: Applied, event: Event): void {
    for (const effect of applied.effects) if (!closing.aborted) perform(effect);
    if (observe) describe(tell, applied, event, base.getView);
    if (applied.rejected || closing.aborted) return;
    recognizer?.follow(event);
    speculate?.(event, applied.changes ?? []);
    if (!UNSAVED.includes(event.type)) saver?.request();
    speakWaitingLine();
  }

  function openedStore(): typeof store {
    if (closing.aborted) throw new FloorkeeperError("invalid_state", "the store", "is closed");
    return store;
  }

  if (hasPorts && from) {
    // Whatever was running, and the connection that it ran on, belonged to an earlier process.
    base.dispatch({ type: "RECOVERED" });
    if (isDisconnected()) base.dispatch({ type: "RECONNECTED" });
  }

  const session: VoiceSession = {
    ...base,
    ...controls,
    context: (options) => context(options),
    saved: async () => saver?.saved(),
    close() {
      life.abort();
      base.close();
    },
  };
  return { session, store };
}
