import { requireKeys } from "../core/config.js";
import { shielded } from "../core/report.js";
import type { VoiceControls } from "./api.js";
import type { Host } from "./host.js";
import type { ActionResult, SpeechPort } from "./ports.js";
import type { Event } from "./types.js";

/** Each control as its event. One that is not on offer gets the reducer's rejection. */
export function createControls(
  { view, read, newId, send, dispatch, report, closing }: Host,
  recognizer: { start(): void; stop(): void } | undefined,
  speech: SpeechPort | undefined,
) {
  const isDisconnected = () => read((store) => store.header().floor.disconnected);
  const turn = () => ({ turnId: view().turnId ?? "none" });
  /** The fixed lines that wait for the floor, oldest first. */
  const lines: Event[] = [];
  let isStopped = false;

  /** Lets the speech port use the gesture that a control is called in. */
  const unlock = () =>
    shielded(
      () => closing.aborted || speech?.unlock?.(),
      (error) => report(error, { source: "speech" }),
    );

  /** Dispatches an event that can lead to speech. */
  function prompt(event: Event): ActionResult {
    unlock();
    return dispatch(event);
  }

  const cutReply = () => view().actions.includes("interrupt") && send({ type: "INTERRUPTED", ...turn() });

  const controls: VoiceControls = {
    start() {
      if (isDisconnected()) {
        recognizer?.stop();
        dispatch({ type: "RECONNECTED" });
      }
      unlock();
      isStopped = false;
      recognizer?.start();
    },
    stop() {
      isStopped = true;
      lines.length = 0;
      cutReply();
      // Words that waited behind an uninterruptible line have just been committed, and must get no reply either.
      cutReply();
      for (const turnId of view().listening) send({ type: "INTERRUPTED", turnId });
      recognizer?.stop();
    },
    speak(text, options = {}) {
      requireKeys(options, "options", ["interruptible"], "");
      const line: Event = { type: "LINE_STARTED", turnId: newId(), requestId: newId(), text, ...options };
      const result = prompt(line);
      if (result.rejected?.reason !== "wrong_phase") return result;
      lines.push(line);
      return { effects: [] };
    },
    say: (text) => prompt({ type: "USER_FINAL", turnId: newId(), text, typed: true }),
    greet: () => prompt({ type: "TURN_OPENED", turnId: newId(), by: "assistant" }),
    interrupt: () => dispatch({ type: "INTERRUPTED", ...turn() }),
    mute: () => dispatch({ type: "MUTED" }),
    unmute: () => prompt({ type: "UNMUTED" }),
    leave: () => dispatch({ type: "LEFT" }),
    confirmTool: (callId) => prompt({ type: "TOOL_CONFIRMED", ...turn(), callId }),
    declineTool: (callId) => prompt({ type: "TOOL_DECLINED", ...turn(), callId }),
    retryModel: () => prompt({ type: "RETRY_MODEL", ...turn() }),
    retrySpeech: () => prompt({ type: "RETRY_SPEECH", ...turn(), requestId: newId() }),
    continueReply: () => prompt({ type: "CONTINUE_REPLY", ...turn() }),
    showText: () => dispatch({ type: "TEXT_DELIVERED", ...turn(), requestId: view().requestId ?? "none" }),
    forget: (turnId) => dispatch({ type: "FORGET", turnId }),
  };

  return {
    controls,
    /** While stopped, the assistant says nothing unasked. */
    tellResult: () => isStopped || send({ type: "TELL_RESULT", turnId: newId() }),
    /** To be called after each accepted event. */
    speakWaitingLine(): void {
      while (lines.length > 0 && view().floor === "nobody" && !isDisconnected()) send(lines.shift() as Event);
    },
  };
}
