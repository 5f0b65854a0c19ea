import type { VoiceSessionConfig } from "./api.js";
import type { Host } from "./host.js";
import type { RecognitionEvent } from "./ports.js";

/** Lets the app's policy turn a final into the answer to a call. */
export function createSpokenConfirmation({ send, view, report }: Host, policy: VoiceSessionConfig["confirmBySpeech"]) {
  let begunBefore: readonly string[] = [];

  /** Whether the event was used up as an answer. */
  function answers(event: RecognitionEvent): boolean {
    if (!policy || event.type !== "USER_FINAL" || !view().confirmations[0]) return false;
    const { turnId, text } = event;
    if (!text.trim() || begunBefore.includes(turnId)) return false;
    // The utterance gets a turn, which then ends, so that a repeated callback cannot answer the next call too.
    if (!view().listening.includes(turnId) && !send({ type: "TURN_OPENED", turnId })) return false;
    const { confirmations, turnId: asker = turnId } = view();
    const call = confirmations[0];
    let verdict: unknown;
    try {
      verdict = call && policy(text, call);
    } catch (error) {
      report(error, { source: "listener", turnId });
    }
    if (!call || (verdict !== "confirm" && verdict !== "decline")) return false;
    send({ type: verdict === "confirm" ? "TOOL_CONFIRMED" : "TOOL_DECLINED", turnId: asker, callId: call.callId });
    send({ type: "INTERRUPTED", turnId });
    return true;
  }

  return {
    deliver: (event: RecognitionEvent) => answers(event) || send(event),
    /** A "yes" that was already under way answers something else. */
    asked(): void {
      begunBefore = view().listening;
    },
  };
}
