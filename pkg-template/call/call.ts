// Carries events between a conversation, a voice session and the device in Rust, which decides what they are.
import { createAlarm } from "../core/alarm.js";
import { createDeviceClock } from "../core/clock.js";
import { requireKeys, requireObject, requireOption, requirePort } from "../core/config.js";
import { newId, share } from "../core/data.js";
import { FloorkeeperError } from "../core/error.js";
import { createListeners } from "../core/listeners.js";
import { logError, shielded } from "../core/report.js";
import { reword } from "../core/status.js";
import type { CallReport } from "../generated/dm.js";
import type { CallDevice, CallEffect } from "../generated/voice.js";
import type { Fault } from "../voice/api.js";
import { openSession } from "../voice/session.js";
import { call as inWasm } from "../voice/wasm.js";
import type { Call, CallConfig, CallView } from "./api.js";
import { outlineOf, tellChanges } from "./chat.js";
import { createPerformer } from "./effects.js";
import { createGate } from "./gate.js";

const KEYS = [
  "chat",
  "recognition",
  "speech",
  "confirmBySpeech",
  "options",
  "statusTexts",
  "observe",
  "onError",
  "clock",
];

function checkConfig(config: CallConfig): void {
  requireKeys(config, "config", KEYS, "");
  const { chat, recognition, speech, options = {} } = config;
  requireOption(Object(chat).line, "chat", "must be a conversation from connect or createConversation");
  requirePort(recognition ?? null, "recognition", "start");
  requirePort(speech ?? null, "speech", "play");
  requireObject(options, "options");
  for (const field of ["confirmBySpeech", "observe", "onError"] as const) requirePort(config[field], field);
}

/** Lets the user talk in a conversation, and hear its replies. Call `close` when it is over. */
export function createCall<Prepared>(config: CallConfig<Prepared>): Call;
export function createCall(config: CallConfig): Call {
  checkConfig(config);
  const { chat, recognition, statusTexts, onError = logError, clock = createDeviceClock() } = config;
  const report = (error: unknown, source: Fault["source"] = "listener") =>
    shielded(() => onError(error, { source }), logError);
  const gate = createGate(config.speech, clock, run, (error) => report(error, "speech"));
  const { session, store } = openSession({
    recognition,
    speech: gate.speech,
    clock,
    statusTexts,
    onError,
    // The conversation has made its replies fit to speak, and has its own deadline for the model.
    options: { speechMs: 30_000, ...config.options, speakable: false, modelMs: false },
    observe(observation) {
      if (observation.kind === "transition" && observation.turnId) device.turnChanged(observation.turnId);
      return config.observe?.(observation);
    },
  });
  let chatView = chat.getView();
  const device = inWasm(({ CallDevice }) => CallDevice.create(outlineOf(chatView)));
  const isClosed = () => state === "closed";
  const { ask, perform } = createPerformer(config, { device, session, gate, run, isClosed, report });
  const listeners = createListeners(report);
  const setAlarm = createAlarm(clock, () => run());
  let state: "idle" | "running" | "closing" | "closed" = "idle";
  let view = readView(undefined);

  function readView(previous: CallView | undefined): CallView {
    const { status, failure, floor, partial, draft } = session.getView();
    const outline = device.outline(store);
    if (outline.status) reword(outline.status, statusTexts);
    return share(previous, { status, failure, floor, partial, draft, ...outline });
  }

  function run(tell?: (device: CallDevice) => unknown): void {
    if (state === "closed") return;
    inWasm(() => tell?.(device));
    // The work that is under way polls again when it is done.
    if (state !== "idle") return;
    state = "running";
    try {
      for (let effect = poll(); effect; effect = poll()) perform(effect);
    } finally {
      // The app may have closed the call from a port or an observer.
      if ((state as string) === "closing") release();
      else state = "idle";
    }
    if (state !== "idle") return;
    setAlarm(device.nextDeadline());
    show();
  }

  function poll(): CallEffect | undefined {
    const [before, now] = [chatView, clock.now()];
    chatView = chat.getView();
    return inWasm(() => {
      if (chatView !== before) tellChanges(device, before, chatView);
      return device.poll(store, now, config.clock ? now : Date.now());
    });
  }

  function show(): void {
    const previous = view;
    view = readView(previous);
    if (view !== previous) listeners.tell();
  }

  function cutForTypedMessage(): CallReport | undefined {
    run((device) => device.typed());
    return state === "closed" ? undefined : (device.finalReport(store) as CallReport | undefined);
  }

  function start(): void {
    if (state === "closed") throw new FloorkeeperError("invalid_state", "the call", "is closed; create a new one");
    const callId = newId();
    if (device.start(callId)) {
      chat.line.onTyped(cutForTypedMessage);
      ask(
        () => chat.line.start(callId),
        (device, isAccepted) => device.started(callId, isAccepted),
      );
    }
    if (device.outline(store).active) session.start();
    run();
  }

  function release(): void {
    view = readView(view);
    state = "closed";
    setAlarm(Infinity);
    unsubscribe();
    listeners.close();
    session.close();
    device.free();
  }

  const unsubscribe = chat.subscribe(() => run());
  session.subscribe(() => run());
  return {
    start,
    stop: () => run((device) => device.stop()),
    interrupt: () => run((device) => device.interrupt()),
    mute: () => void session.mute(),
    unmute: () => void session.unmute(),
    getView: () => view,
    subscribe: listeners.add,
    close() {
      run((device) => device.stop());
      if (state === "running") state = "closing";
      if (state === "idle") release();
    },
  };
}
