import { requireOption } from "../../core/config.js";
import { checkConfig, fieldAt } from "../../core/shape.js";
import type { VoiceSession } from "../../voice/api.js";
import { createMirror, SESSION_SHAPE } from "../shared/mirror.js";
import { createReporter, REPORTING_SHAPE, type ReportingConfig } from "../shared/report.js";
import { FROM_BOT, interruption, looksLikeBot, readMessage } from "./messages.js";
import { Rounds } from "./rounds.js";

/** The events of `trtc-sdk-v5` that the adapter listens to. */
export interface TrtcEvents {
  "custom-message": [{ userId: string; cmdId: number; seq: number; data: ArrayBuffer }];
  "connection-state-changed": [{ state: string }];
  "remote-user-enter": [{ userId: string }];
  "remote-user-exit": [{ userId: string }];
  "kicked-out": [{ reason: string }];
}

/** The part of `trtc-sdk-v5`'s `TRTC` that the adapter uses. */
export interface TrtcLike {
  on(event: keyof TrtcEvents, handler: (event: unknown) => void): unknown;
  off(event: keyof TrtcEvents, handler: (event: unknown) => void): unknown;
  sendCustomMessage(message: { cmdId: number; data: ArrayBuffer }): void;
}

/** What to connect. The ids and the mode are those of the task's `AgentConfig`. */
export interface TencentRtcConfig extends ReportingConfig {
  /** A session with no `recognition`, `model` or `speech` port. */
  session: VoiceSession;
  /** The instance that enters the room. */
  trtc: TrtcLike;
  /** `TargetUserId`: who speaks to the bot from this device. */
  userId: string;
  /** `UserId`: the bot. */
  botUserId: string;
  /** `SubtitleMode`. Only 1 proves how much of an interrupted reply was heard. */
  subtitleMode: 0 | 1;
}

/** A session's connection to a room. */
export interface TencentRtcLink {
  /** Stops listening to both. It neither leaves the room nor closes the session. */
  close(): void;
}

/** Records a Conversational AI task in a voice session, and interrupts the bot when the session stops a reply. */
export function connectTencentRtc(config: TencentRtcConfig): TencentRtcLink {
  checkConfig(config, {
    ...REPORTING_SHAPE,
    ...SESSION_SHAPE,
    "trtc.on": "function",
    "trtc.off": "function",
    "trtc.sendCustomMessage": "function",
    userId: "string",
    botUserId: "string",
    subtitleMode: "number",
  });
  const { session, trtc, userId, botUserId, subtitleMode } = config;
  requireOption(subtitleMode === 0 || subtitleMode === 1, "subtitleMode", "must be 0 or 1");
  requireOption(userId !== botUserId, "botUserId", "must differ from userId");

  const report = createReporter("tencent-rtc", config);
  const mirror = createMirror(session, report);
  const rounds = new Rounds(mirror, report, subtitleMode, interruptBot);
  /** Who is out of the room. */
  const absent = new Set<string>();
  let lastSeq: number | undefined;
  let followsLoss = false;
  let interruptions = 0;

  function interruptBot(): void {
    if (absent.size > 0) return;
    try {
      trtc.sendCustomMessage(interruption(userId, botUserId, ++interruptions));
    } catch (error) {
      report("call_failed", "sendCustomMessage", fieldAt(error, "code"));
    }
  }

  function setPresent(id: string, isPresent: boolean): void {
    const wasConnected = absent.size === 0;
    if (isPresent) absent.delete(id);
    else absent.add(id);
    if (wasConnected !== (absent.size === 0)) mirror.dispatch({ type: wasConnected ? "DISCONNECTED" : "RECONNECTED" });
  }

  function lose(): void {
    followsLoss = true;
    rounds.lose();
  }

  function receive({ userId: source, cmdId, seq, data }: TrtcEvents["custom-message"][0]): void {
    if (cmdId !== FROM_BOT) return;
    // The room vouches for `source`. The `sender` inside is whatever its author wrote.
    if (source !== botUserId) return void (looksLikeBot(data) && report("untrusted", "custom-message"));
    if (seq === lastSeq) return;
    if (lastSeq !== undefined && seq !== lastSeq + 1) {
      report("lost", "custom-message");
      lose();
    }
    lastSeq = seq;

    const message = readMessage(data, report);
    if (message === "unreadable") lose();
    if (typeof message !== "object") return;
    if (message.kind === "failure") rounds.fail(message.roundId, message.reason);
    else if (message.kind === "state") rounds.botState(message.roundId, message.state, followsLoss);
    else if (message.speaker === botUserId) rounds.botSubtitle(message, followsLoss);
    else if (message.speaker === userId) rounds.userSubtitle(message);
    else report("unknown", "subtitle", "speaker");
    followsLoss = false;
  }

  const handlers: { [Name in keyof TrtcEvents]: (...event: TrtcEvents[Name]) => void } = {
    "custom-message": receive,
    "connection-state-changed"({ state }) {
      if (!state.endsWith("CONNECTING")) setPresent(userId, state !== "DISCONNECTED");
    },
    "kicked-out": () => setPresent(userId, false),
    "remote-user-enter": (remote) => remote.userId === botUserId && setPresent(botUserId, true),
    "remote-user-exit"(remote) {
      if (remote.userId !== botUserId) return;
      lastSeq = undefined;
      setPresent(botUserId, false);
    },
  };
  const listeners = Object.entries(handlers) as [keyof TrtcEvents, (event: unknown) => void][];
  for (const [name, handler] of listeners) trtc.on(name, handler);
  const stopEffects = session.onEffect((effect) => rounds.perform(effect));

  return {
    close() {
      stopEffects();
      for (const [name, handler] of listeners) trtc.off(name, handler);
    },
  };
}
