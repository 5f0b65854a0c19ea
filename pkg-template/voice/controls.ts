import type { VoiceControls } from "./api.js";
import type { Host } from "./host.js";
import type { ActionResult } from "./ports.js";
import type { Event } from "./types.js";

/** Each control as its event. One that is not on offer gets the reducer's rejection. */
export function createControls(
  { view, newId, send }: Host,
  dispatch: (event: Event) => ActionResult,
  listen: (isWanted: boolean) => void,
  isDisconnected: () => boolean | undefined,
): VoiceControls {
  const turn = () => ({ turnId: view().turnId ?? "none" });

  return {
    start() {
      if (isDisconnected()) {
        listen(false);
        dispatch({ type: "RECONNECTED" });
      }
      listen(true);
    },
    stop() {
      if (view().actions.includes("interrupt")) send({ type: "INTERRUPTED", ...turn() });
      for (const turnId of view().listening) send({ type: "INTERRUPTED", turnId });
      listen(false);
    },
    say: (text) => dispatch({ type: "USER_FINAL", turnId: newId(), text, typed: true }),
    greet: () => dispatch({ type: "TURN_OPENED", turnId: newId(), by: "assistant" }),
    interrupt: () => dispatch({ type: "INTERRUPTED", ...turn() }),
    mute: () => dispatch({ type: "MUTED" }),
    unmute: () => dispatch({ type: "UNMUTED" }),
    leave: () => dispatch({ type: "LEFT" }),
    confirmTool: (callId) => dispatch({ type: "TOOL_CONFIRMED", ...turn(), callId }),
    declineTool: (callId) => dispatch({ type: "TOOL_DECLINED", ...turn(), callId }),
    retryModel: () => dispatch({ type: "RETRY_MODEL", ...turn() }),
    retrySpeech: () => dispatch({ type: "RETRY_SPEECH", ...turn(), requestId: newId() }),
    showText: () => dispatch({ type: "TEXT_DELIVERED", ...turn(), requestId: view().requestId ?? "none" }),
    forget: (turnId) => dispatch({ type: "FORGET", turnId }),
  };
}
