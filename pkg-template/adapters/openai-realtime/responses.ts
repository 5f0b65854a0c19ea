// Which turn each response answers. The server starts a response to speech by itself, and is asked for all others.
import type { Effect } from "../../generated/voice.js";
import type { RealtimeResponse, Settings } from "./events.js";
import { type BufferChange, type Connection, Reply, type ReplyHost } from "./reply.js";

/** The key of `metadata` that names the turn of a response that we asked for. */
const TURN_KEY = "floorkeeper_turn";

export class Responses {
  private readonly host: ReplyHost;
  private readonly replies = new Map<string, Reply>();
  /** The response that is being written. The server refuses a request for another meanwhile. */
  private generating: string | undefined;
  /** The response in the server's audio buffer. */
  private buffered: string | undefined;
  /** The turn of the newest audio item, which the server's next response answers. */
  private unanswered: string | undefined;
  /** The turn that we will ask a response for once the server is free. */
  private waiting: string | undefined;
  /** The request that the server has not answered yet. */
  private asked: { turnId: string; eventId: string } | undefined;
  private requests = 0;

  /** `known` holds the turns whose user's words the server has, and gains each that it hears or is told of. */
  constructor(
    connection: Connection,
    private readonly known: Set<string>,
  ) {
    this.host = {
      ...connection,
      hasBuffer: (responseId) => this.buffered === responseId,
      release: (responseId) => void this.replies.delete(responseId),
    };
  }

  reply(responseId: string): Reply | undefined {
    return this.replies.get(responseId);
  }

  /** The server has a new item of the user's audio. `isDue`: it would answer that by itself, were it not busy. */
  heard(turnId: string, isDue: boolean): void {
    this.known.add(turnId);
    this.unanswered = turnId;
    if (isDue && this.generating) this.waiting = turnId;
  }

  /** The user has begun to speak, and the server is set to stop its reply for that. */
  userInterrupts(): void {
    for (const reply of this.replies.values()) reply.userInterrupts();
  }

  created({ id: requestId = "", conversation_id, metadata, audio }: RealtimeResponse, settings: Settings): void {
    if (conversation_id === null || this.replies.has(requestId)) return;
    this.generating = requestId;
    const askedFor = metadata?.[TURN_KEY];
    const turnId = askedFor ?? this.turnOfUnasked(requestId);
    if (askedFor || this.asked?.turnId === turnId) this.asked = undefined;
    if (!askedFor || this.unanswered === turnId) this.unanswered = undefined;
    if (this.waiting === turnId) this.waiting = undefined;
    this.known.add(turnId);
    const format = audio?.output?.format?.type ?? settings.format;
    const reply = new Reply(this.host, { turnId, requestId }, { ...settings, format });
    this.replies.set(requestId, reply);
    if (!this.host.mirror.dispatch({ type: "MODEL_STARTED", turnId, requestId, early: true })) reply.cancel();
  }

  done(response: RealtimeResponse): void {
    this.replies.get(response.id ?? "")?.done(response);
    if (this.generating === response.id) this.generating = undefined;
    this.askIfFree();
  }

  buffer(responseId: string, change: BufferChange): void {
    if (change === "started") this.buffered = responseId;
    else if (this.buffered === responseId) this.buffered = undefined;
    this.replies.get(responseId)?.buffer(change);
  }

  /** Takes an error. Says whether it is harmless, and only shows that one of our events crossed one of the server's. */
  refused({ code, event_id }: { code?: string | null; event_id?: string | null }): boolean {
    const { asked } = this;
    const isBusy = code === "conversation_already_has_active_response" && this.generating !== undefined;
    if (!asked || asked.eventId !== event_id) {
      return code === "response_cancel_not_active" || (isBusy && event_id === `floorkeeper_${this.requests}`);
    }
    if (isBusy) [this.waiting, this.asked] = [this.waiting ?? asked.turnId, undefined];
    else this.giveUp(asked.turnId);
    return isBusy;
  }

  perform(effect: Effect): void {
    const { type, turnId } = effect;
    const reply = "requestId" in effect ? this.replies.get(effect.requestId) : undefined;
    if (type === "GENERATE") this.generate(turnId);
    else if (type === "CANCEL_MODEL" || type === "CANCEL_SPEECH") reply?.cancel();
    else if (type === "SPEAK" && reply) reply.handOut(effect.end);
    // The server cannot play a reply again.
    else if (type === "SPEAK") this.host.mirror.refuse(effect);
  }

  close(): void {
    for (const reply of this.replies.values()) reply.close();
  }

  private phaseOf(turnId: string) {
    return this.host.mirror.turn(turnId)?.phase;
  }

  private generate(turnId: string): void {
    const { mirror, send } = this.host;
    const { asked } = this;
    const isKnown = this.known.has(turnId);
    this.known.add(turnId);
    if (mirror.isFollowing(turnId)) return;
    // A request that timed out must not hold up the next.
    if (asked && (asked.turnId === turnId || this.phaseOf(asked.turnId) === "failed")) this.asked = undefined;
    const text = isKnown ? undefined : mirror.turn(turnId)?.userText;
    if (text) {
      const content = [{ type: "input_text" as const, text }];
      send({ type: "conversation.item.create", item: { type: "message", role: "user", content } });
    }
    this.waiting = turnId;
    this.askIfFree();
  }

  private askIfFree(): void {
    const turnId = this.waiting;
    if (this.generating || this.asked || !turnId) return;
    this.waiting = undefined;
    // A turn is still listening while its transcript is on its way, which the model does not need.
    if (this.phaseOf(turnId) !== "thinking" && this.phaseOf(turnId) !== "listening") return;
    const eventId = `floorkeeper_${++this.requests}`;
    this.asked = { turnId, eventId };
    const response = {
      metadata: { [TURN_KEY]: turnId },
      ...(this.host.mirror.areToolsExhausted() && { tool_choice: "none" as const }),
    };
    if (!this.host.send({ type: "response.create", event_id: eventId, response })) this.giveUp(turnId);
  }

  private giveUp(turnId: string): void {
    this.asked = undefined;
    this.host.mirror.dispatch({ type: "FAILED", turnId, reason: "model_error" });
    this.askIfFree();
  }

  /** The turn of a response that we did not ask for: the user's unanswered one, unless that has failed, or a new one. */
  private turnOfUnasked(responseId: string): string {
    if (this.unanswered && this.phaseOf(this.unanswered) !== "failed") return this.unanswered;
    this.host.mirror.follow({ type: "TURN_OPENED", turnId: responseId, by: "assistant" });
    return responseId;
  }
}
