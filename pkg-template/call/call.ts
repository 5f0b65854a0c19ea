// Carries events between a conversation, a voice session and the device in Rust, which decides what they are.
import { createAlarm } from "../core/alarm.js";
import { createDeviceClock } from "../core/clock.js";
import { requireKeys, requireObject, requireOption, requirePort } from "../core/config.js";
import { share } from "../core/data.js";
import { FloorkeeperError } from "../core/error.js";
import { createListeners } from "../core/listeners.js";
import { logError, shielded } from "../core/report.js";
import { reword } from "../core/status.js";
import type { CallReport } from "../generated/dm.js";
import type { CallDevice, CallEffect } from "../generated/voice.js";
import type { Fault } from "../voice/api.js";
import { openSession } from "../voice/session.js";
import type { Event } from "../voice/types.js";
import { call as inWasm } from "../voice/wasm.js";
import type { Call, CallConfig, CallView } from "./api.js";
import { outlineOf, tellChanges } from "./chat.js";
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

  /** Tells the device what has happened, and performs all the work that follows. */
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

  /** Tells the device how the conversation answered, once its view shows that. */
  async function ask(act: () => unknown, tell: (device: CallDevice, isAccepted: boolean) => unknown): Promise<void> {
    let isAccepted = false;
    try {
      isAccepted = !Object(await act()).rejected;
    } catch (error) {
      if (state !== "closed") report(error);
    }
    run();
    run((device) => tell(device, isAccepted));
  }

  function judge(text: string, callId: string): boolean | undefined {
    const confirmation = chatView.confirmations.find((waiting) => waiting.callId === callId);
    let verdict: unknown;
    shielded(() => (verdict = confirmation && config.confirmBySpeech?.(text, confirmation)), report);
    return verdict === "confirm" || verdict === "decline" ? verdict === "confirm" : undefined;
  }

  function perform(effect: CallEffect): unknown {
    switch (effect.type) {
      case "VOICE":
        return session.dispatch(effect.event as Event);
      case "STOP_LISTENING":
        chat.line.onTyped(undefined);
        return session.stop();
      case "LIMIT_SOUND":
        return gate.limit(effect.requestId, effect.ms);
      case "FREE_SOUND":
        return gate.free();
      case "SAY": {
        const { turnId, messageId, text, revision } = effect;
        const say = () => chat.line.say({ messageId, text, revision, report: effect.report as CallReport });
        return ask(say, (device, isAccepted) => device.answered(turnId, isAccepted));
      }
      case "JUDGE":
        return device.judged(effect.turnId, judge(effect.text, effect.callId));
      case "CONFIRM": {
        const { turnId, callId, confirmed, text } = effect;
        const answer = () => chat.line.answer({ callId, confirmed, text, report: effect.report as CallReport });
        return ask(answer, (device, isAccepted) => device.answered(turnId, isAccepted));
      }
      case "CANCEL_REPLY":
        return shielded(chat.cancelReply, report);
      case "REPORT": {
        const sent = effect.report as CallReport;
        async function send(): Promise<void> {
          if (state === "closed") return;
          if ((await chat.line.report(sent)).granted) run((device) => device.granted(sent.callId, sent.number));
        }
        // A report that a reply is over lets a person be announced, so it follows the last of the sound.
        return shielded(() => gate.whenDrained(send), report);
      }
      case "END":
        // If the conversation is closed or out of reach, the lease runs out by itself.
        return shielded(
          () => chat.line.end(effect.report as CallReport),
          () => {},
        );
    }
  }

  function cutForTypedMessage(): CallReport | undefined {
    run((device) => device.typed());
    return state === "closed" ? undefined : (device.finalReport(store) as CallReport | undefined);
  }

  function start(): void {
    if (state === "closed") throw new FloorkeeperError("invalid_state", "the call", "is closed; create a new one");
    // It must differ from the id of every other call in this conversation, and is no secret.
    const callId = Math.random().toString(36).slice(2, 12) + clock.now().toString(36);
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
