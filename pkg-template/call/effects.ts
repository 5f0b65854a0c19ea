// Performs a device's effects on the conversation, the voice session and the speaker.
import { shielded } from "../core/report.js";
import type { CallReport } from "../generated/dm.js";
import type { CallDevice, CallEffect } from "../generated/voice.js";
import type { VoiceSession } from "../voice/api.js";
import type { Event } from "../voice/types.js";
import type { CallConfig } from "./api.js";
import type { Gate } from "./gate.js";

interface CallParts {
  device: CallDevice;
  session: VoiceSession;
  gate: Gate;
  /** Tells the device what has happened, and performs all the work that follows. */
  run(tell?: (device: CallDevice) => unknown): void;
  isClosed(): boolean;
  report(error: unknown): void;
}

export function createPerformer(config: CallConfig, { device, session, gate, run, isClosed, report }: CallParts) {
  const { chat } = config;

  /** Tells the device how the conversation answered, once its view shows that. */
  async function ask(act: () => unknown, tell: (device: CallDevice, isAccepted: boolean) => unknown): Promise<void> {
    let isAccepted = false;
    try {
      isAccepted = !Object(await act()).rejected;
    } catch (error) {
      if (!isClosed()) report(error);
    }
    run();
    run((device) => tell(device, isAccepted));
  }

  function judge(text: string, callId: string): boolean | undefined {
    const confirmation = chat.getView().confirmations.find((waiting) => waiting.callId === callId);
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
          if (isClosed()) return;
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

  return { ask, perform };
}
