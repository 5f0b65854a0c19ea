// Which turn each response answers. The server starts those for speech by itself, and is asked for all others.
import type { Effect } from "../../generated/voice.js";
import type { RealtimeResponse } from "./events.js";
import type { Input } from "./input.js";
import { createReply, type Reply, type Surroundings } from "./reply.js";

export interface Responses {
  reply(responseId: string): Reply | undefined;
  created(response: RealtimeResponse, format: unknown): void;
  done(response: RealtimeResponse): void;
  buffer(responseId: string, change: "started" | "stopped" | "cleared"): void;
  /** Takes an error. Says whether it only shows that one of our events crossed one of the server's. */
  refused(error: { code?: string | null; event_id?: string | null }): boolean;
  perform(effect: Effect): void;
}

/** The key of `metadata` that names the turn of a response that we asked for. */
const TURN_KEY = "floorkeeper_turn";

export function createResponses(base: Omit<Surroundings, "hasBuffer" | "release">, input: Input): Responses {
  const { mirror, send, report } = base;
  const { dispatch } = mirror;
  const replies = new Map<string, Reply>();
  /** The turns that the server has heard or been told of. */
  const known = new Set<string>();
  /** The server writes one response at a time, and refuses a request for another meanwhile. */
  let generating: string | undefined;
  let asked: { turnId: string; eventId: string } | undefined;
  let waiting: string | undefined;
  let buffered: string | undefined;
  let requests = 0;
  const around: Surroundings = {
    ...base,
    hasBuffer: (responseId) => buffered === responseId,
    release: (responseId) => void replies.delete(responseId),
  };

  function askIfFree(): void {
    if (generating || asked || !waiting) return;
    const turnId = waiting;
    waiting = undefined;
    if (mirror.turn(turnId)?.phase !== "thinking") return;
    asked = { turnId, eventId: `floorkeeper_${++requests}` };
    const response = { metadata: { [TURN_KEY]: turnId } };
    if (!send({ type: "response.create", event_id: asked.eventId, response })) giveUp(turnId);
  }

  function giveUp(turnId: string): void {
    asked = undefined;
    dispatch({ type: "FAILED", turnId, reason: "model_error" });
    askIfFree();
  }

  function generate(turnId: string): void {
    const isKnown = known.has(turnId);
    known.add(turnId);
    if (mirror.isFollowing(turnId)) return;
    // A request that timed out must not hold up the next.
    if (asked && (asked.turnId === turnId || mirror.turn(asked.turnId)?.phase === "failed")) asked = undefined;
    const text = isKnown ? undefined : mirror.turn(turnId)?.userText;
    if (text) {
      const content = [{ type: "input_text" as const, text }];
      send({ type: "conversation.item.create", item: { type: "message", role: "user", content } });
    }
    waiting = turnId;
    askIfFree();
  }

  return {
    reply: (responseId) => replies.get(responseId),

    created({ id: requestId = "", conversation_id, metadata }, format) {
      if (conversation_id === null || replies.has(requestId)) return;
      generating = requestId;
      const askedFor = metadata?.[TURN_KEY];
      if (askedFor) asked = undefined;
      const turnId = askedFor ?? input.takeUnanswered() ?? requestId;
      if (turnId === requestId) mirror.follow({ type: "TURN_OPENED", turnId, by: "assistant" });
      known.add(turnId);
      const reply = createReply(around, { turnId, requestId }, format);
      replies.set(requestId, reply);
      if (!dispatch({ type: "MODEL_STARTED", turnId, requestId, early: true })) reply.cancel();
    },

    done(response) {
      replies.get(response.id ?? "")?.done(response);
      if (generating === response.id) generating = undefined;
      askIfFree();
    },

    buffer(responseId, change) {
      if (change === "started") buffered = responseId;
      else if (buffered === responseId) buffered = undefined;
      replies.get(responseId)?.buffer(change);
    },

    refused({ code, event_id }) {
      if (!asked || asked.eventId !== event_id) return code === "response_cancel_not_active";
      const isBusy = code === "conversation_already_has_active_response" && generating !== undefined;
      if (isBusy) [waiting, asked] = [waiting ?? asked.turnId, undefined];
      else giveUp(asked.turnId);
      return isBusy;
    },

    perform(effect) {
      const { type, turnId } = effect;
      const reply = "requestId" in effect ? replies.get(effect.requestId) : undefined;
      if (type === "GENERATE") generate(turnId);
      else if (type === "CANCEL_MODEL" || type === "CANCEL_SPEECH") reply?.cancel();
      else if (type === "SPEAK" && reply) reply.speakable();
      // The server cannot play a reply again.
      else if (type === "SPEAK" && dispatch({ type: "FAILED", turnId, reason: "speech_error" })) {
        report("unsupported", type);
      }
    },
  };
}
