// Turns the messages of Deepgram's Flux into a voice session's events. Flux decides when a turn is over.
import type { RecognitionRequest } from "../../voice/ports.js";

/** The part of Flux's messages that the adapter reads. */
export type FluxMessage =
  | { type: "Connected" }
  | { type: "Error"; code: string }
  | {
      type: "TurnInfo";
      /** `Update`, `StartOfTurn`, `EagerEndOfTurn`, `TurnResumed` or `EndOfTurn`. */
      event: string;
      /** The whole turn so far. */
      transcript: string;
      words: { confidence: number }[];
    };

type TurnInfo = Extract<FluxMessage, { type: "TurnInfo" }>;

/** Each final has the whole turn, so all share one id, and each replaces the one before. */
const segmentId = "flux";

/** Follows the turns of one connection. */
export class Turns {
  /** `paused` is the time between an eager end of turn and Flux's verdict on it. */
  private turn: { id: string; phase: "speaking" | "paused"; info: TurnInfo } | undefined;

  /** The session holds an early reply for `holdMs` at most, which must outlast Flux's own wait. */
  constructor(
    private readonly request: RecognitionRequest,
    private readonly holdMs: number,
  ) {}

  take(info: TurnInfo): void {
    const { emit } = this.request;
    const { event, transcript: text } = info;
    if (event === "StartOfTurn" || event === "TurnResumed") this.begin(info);
    const { turn } = this;
    if (!turn) return;
    const isNew = text !== turn.info.transcript || event === "StartOfTurn" || event === "TurnResumed";
    turn.info = info;
    if (event === "EndOfTurn") this.end();
    else if (event === "EagerEndOfTurn") {
      turn.phase = "paused";
      emit({ type: "USER_SPEECH_ENDED", turnId: turn.id });
      emit({ type: "TURN_HOLD", turnId: turn.id, holdMs: this.holdMs });
      emit({ type: "USER_FINAL", turnId: turn.id, segmentId, text, early: true, evidence: evidenceOf(info) });
    } else if (isNew && text && turn.phase === "speaking") emit({ type: "USER_PARTIAL", turnId: turn.id, text });
  }

  /** Ends the open turn with its latest words. When a stream is closed, Flux sends no end of turn of its own. */
  end(): void {
    const { turn } = this;
    if (!turn) return;
    this.turn = undefined;
    const { id: turnId, phase, info } = turn;
    if (phase === "speaking") this.request.emit({ type: "USER_SPEECH_ENDED", turnId });
    this.request.emit({ type: "USER_FINAL", turnId, segmentId, text: info.transcript, evidence: evidenceOf(info) });
  }

  private begin(info: TurnInfo): void {
    const { emit, newTurnId, turnSignal } = this.request;
    // The session may have ended the turn meanwhile, as it does for "mm-hm".
    const id = this.turn && !turnSignal?.(this.turn.id).aborted ? this.turn.id : newTurnId();
    this.turn = { id, phase: "speaking", info };
    emit({ type: "USER_SPEECH_STARTED", turnId: id });
  }
}

function evidenceOf({ words }: TurnInfo): { confidence?: number } {
  const confidence = words.reduce((sum, word) => sum + word.confidence, 0) / words.length;
  return confidence >= 0 && confidence <= 1 ? { confidence } : {};
}
