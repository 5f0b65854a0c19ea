// Tells the server how each function call ended. The reducer says whether it runs, and the session runs it.

import { parseArguments } from "../../core/tools.js";
import type { VoiceSession } from "../../voice/api.js";
import type { Event } from "../../voice/types.js";
import type { Mirror } from "../shared/mirror.js";
import type { ReplyIds } from "../shared/mirrored-reply.js";
import type { OutputItem, Send } from "./events.js";

export interface Calls {
  request(item: OutputItem, ids: ReplyIds): void;
  /** Answers the calls that have ended, also those whose turn was stopped meanwhile. */
  flush(): void;
}

const DECLINED = "The user declined this call, so it did not run.";

/** Nobody is asked to confirm arguments that are not JSON: the model is told of them instead. */
function toEvent(call: ReplyIds & { callId: string; name: string }, text: string): Event {
  const isBroken = parseArguments(text) === undefined;
  return isBroken
    ? { type: "TOOL_INVALID", ...call, problem: "bad_arguments" }
    : { type: "TOOL_REQUESTED", ...call, arguments: text };
}

export function createCalls(session: VoiceSession, { dispatch }: Mirror, send: Send): Calls {
  const open = new Map<string, { turnId: string; itemId: string | undefined }>();
  const seen = new Set<string>();
  const remove = (itemId: string | undefined) => itemId && send({ type: "conversation.item.delete", item_id: itemId });

  return {
    request({ id: itemId, call_id: callId = "", name = "", arguments: text = "", status }, ids) {
      if (seen.has(callId)) return;
      seen.add(callId);
      // A cancelled response ends its call as `incomplete`, with half of its arguments.
      if (status === "completed" && dispatch(toEvent({ ...ids, callId, name }, text))) {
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
