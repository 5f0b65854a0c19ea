// Tells the server how each function call ended. The reducer says whether it runs, and the session runs it.
import type { VoiceSession } from "../../voice/api.js";
import type { Mirror } from "../shared/mirror.js";
import type { OutputItem, Send } from "./events.js";

export interface Calls {
  request(item: OutputItem, ids: { turnId: string; requestId: string }): void;
  /** Answers the calls that have ended, also those whose turn was stopped meanwhile. */
  flush(): void;
}

const DECLINED = "The user declined this call, so it did not run.";

export function createCalls(session: VoiceSession, { dispatch }: Mirror, send: Send): Calls {
  const open = new Map<string, { turnId: string; itemId: string | undefined }>();
  const seen = new Set<string>();
  const remove = (itemId: string | undefined) => itemId && send({ type: "conversation.item.delete", item_id: itemId });

  return {
    request({ id: itemId, call_id: callId = "", name = "", arguments: text = "", status }, ids) {
      if (seen.has(callId)) return;
      seen.add(callId);
      // A cancelled response ends its call as `incomplete`, with half of its arguments.
      if (status === "completed" && dispatch({ type: "TOOL_REQUESTED", ...ids, callId, name, arguments: text })) {
        open.set(callId, { turnId: ids.turnId, itemId });
        this.flush();
      } else remove(itemId);
    },
    flush() {
      if (open.size === 0) return;
      const { turns } = session.snapshot();
      for (const [callId, { turnId, itemId }] of open) {
        const call = turns[turnId]?.calls?.find((made) => made.callId === callId);
        if (call?.status === "unconfirmed" || call?.status === "running") continue;
        open.delete(callId);
        const output = call?.status === "declined" ? DECLINED : call?.result;
        if (output === undefined) remove(itemId);
        else
          send({ type: "conversation.item.create", item: { type: "function_call_output", call_id: callId, output } });
      }
    },
  };
}
