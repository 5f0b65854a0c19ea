// Each of the service's rounds is one turn, under its `roundid`.
import type { Effect } from "../../generated/voice.js";
import type { Mirror } from "../shared/mirror.js";
import type { Reporter } from "../shared/report.js";
import type { BotFailure, BotState, Subtitle } from "./messages.js";
import { createReply, type Reply } from "./reply.js";

export class Rounds {
  private readonly replies = new Map<string, Reply>();
  /** The rounds in which the bot has thought or spoken. */
  private readonly begun = new Set<string>();
  /** The reply of the last round that the bot began. */
  private current: Reply | undefined;
  /** The round that an interruption would hit. The bot moves on to a round once the user has finished a sentence in it. */
  private target: string | undefined;
  /** The turn of the user's newest partial. */
  private talking: string | undefined;
  /** The second turn of each round that needed one. */
  private readonly reopened = new Map<string, string>();
  private idsMade = 0;

  constructor(
    private readonly mirror: Mirror,
    private readonly report: Reporter,
    private readonly subtitleMode: 0 | 1,
    private readonly interruptBot: () => void,
  ) {}

  userSubtitle({ roundId, text, isEnd }: Subtitle): void {
    const { dispatch, turn } = this.mirror;
    const turnId = text.trim() ? this.liveTurnIdOf(roundId) : this.turnIdOf(roundId);
    if (!text.trim()) {
      if (isEnd && turn(turnId)?.phase === "listening") dispatch({ type: "INTERRUPTED", turnId });
    } else if (isEnd) this.userFinal(turnId, text);
    else {
      if (!turn(turnId)) {
        this.stopTalking();
        if (dispatch({ type: "USER_SPEECH_STARTED", turnId })) this.talking = turnId;
      }
      dispatch({ type: "USER_PARTIAL", turnId, text });
    }
  }

  botSubtitle(subtitle: Subtitle, followsLoss: boolean): void {
    if (!subtitle.text && !this.replies.has(this.turnIdOf(subtitle.roundId))) return;
    const reply = this.begin(subtitle.roundId);
    if (followsLoss) reply.lose();
    reply.subtitle(subtitle);
  }

  botState(roundId: string, state: BotState, followsLoss: boolean): void {
    if (state !== "thinking" && state !== "speaking") {
      // The state that ends a reply may carry the next round's id. So an id that is not known means the current reply.
      const turnId = this.turnIdOf(roundId);
      (this.begun.has(turnId) ? this.replies.get(turnId) : this.current)?.state(state);
    } else if (roundId) {
      const reply = this.begin(roundId);
      if (followsLoss && state === "speaking") reply.lose();
      reply.state(state);
    }
  }

  fail(roundId: string, reason: BotFailure): void {
    const turnId = this.turnIdOf(roundId);
    const phase = this.mirror.turn(turnId)?.phase;
    // A recognizer's failure never cuts a reply.
    const applies = reason !== "recognition_error" || phase === "listening";
    if (phase && applies) this.mirror.dispatch({ type: "FAILED", turnId, reason });
  }

  /** A message went missing. */
  lose(): void {
    this.stopTalking();
    this.current?.lose();
  }

  perform(effect: Effect): void {
    const { type, turnId } = effect;
    const reply = this.replies.get(turnId);
    const isOurs = "requestId" in effect && reply?.requestId === effect.requestId;
    if (type === "GENERATE" && this.mirror.isFollowing(turnId)) {
      const next = this.startReply(turnId);
      if (this.current?.turnId === turnId) this.current = next;
    } else if (type === "GENERATE" || (type === "SPEAK" && !isOurs)) {
      // Typed text, a greeting or a retry: the bot answers only what it heard itself.
      this.mirror.refuse(effect);
    } else if (type === "SPEAK") reply?.handOut(effect.end);
    else if (reply && isOurs && (type === "CANCEL_MODEL" || type === "CANCEL_SPEECH")) this.stop(reply);
  }

  private turnIdOf(roundId: string): string {
    return this.reopened.get(roundId) ?? roundId;
  }

  /** As `turnIdOf`, but a round whose turn ended as mere noise gets a new turn, since it has gone on after all. */
  private liveTurnIdOf(roundId: string): string {
    const turn = this.mirror.turn(this.turnIdOf(roundId));
    if (turn && turn.phase !== "listening" && !turn.userText && !turn.forgotten && !this.replies.has(turn.id)) {
      this.reopened.set(roundId, `${roundId}:${++this.idsMade}`);
    }
    return this.turnIdOf(roundId);
  }

  private userFinal(turnId: string, text: string): void {
    // A round's later final may repeat the earlier ones.
    const said = this.mirror.turn(turnId)?.userText ?? "";
    const piece = text.trim().startsWith(said) ? text.trim().slice(said.length) : text;
    if (!piece) return;
    const nextTarget = !this.begun.has(turnId) || this.target === turnId ? turnId : this.target;
    // The bot has itself dropped the reply that this final replaces, so the reducer's cancel must not interrupt it.
    this.target = undefined;
    this.mirror.follow({ type: "USER_FINAL", turnId, text: piece, segmentId: `trtc:${++this.idsMade}` });
    this.target = nextTarget;
  }

  /** The service does not say when speech ends, and the final that shows it can be lost. */
  private stopTalking(): void {
    const { talking: turnId, mirror } = this;
    if (turnId && mirror.turn(turnId)?.phase === "listening") mirror.dispatch({ type: "USER_SPEECH_ENDED", turnId });
    this.talking = undefined;
  }

  /** The reply of a round in which the bot is at work. With no subtitle of the user's it is a greeting. */
  private begin(roundId: string): Reply {
    const { dispatch, follow, turn } = this.mirror;
    const turnId = this.liveTurnIdOf(roundId);
    const isNew = !this.begun.has(turnId);
    if (isNew) this.target = turnId;
    if (!this.replies.has(turnId) && !turn(turnId) && !follow({ type: "TURN_OPENED", turnId, by: "assistant" })) {
      dispatch({ type: "TURN_OPENED", turnId });
    }
    const reply = this.replies.get(turnId) ?? this.startReply(turnId);
    if (isNew) this.current?.state("interrupted");
    if (isNew || this.current?.turnId === turnId) this.current = reply;
    this.begun.add(turnId);
    return reply;
  }

  private startReply(turnId: string): Reply {
    const ids = { turnId, requestId: `trtc:${++this.idsMade}` };
    const reply = createReply(this.mirror, this.report, this.subtitleMode, ids);
    this.replies.set(turnId, reply);
    if (!this.mirror.dispatch({ type: "MODEL_STARTED", ...ids, early: true })) this.stop(reply);
    return reply;
  }

  private stop(reply: Reply): void {
    if (reply.cut() && this.target === reply.turnId) this.interruptBot();
  }
}
