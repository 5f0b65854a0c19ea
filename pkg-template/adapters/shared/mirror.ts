// For a provider that runs the model and the voice by itself. The session mirrors what it does, and keeps the record.

import { fieldAt, type Shape } from "../../core/shape.js";
import type { Dispatched } from "../../core/store.js";
import type { Effect, Rejection, TranscriptTurn } from "../../generated/voice.js";
import type { VoiceSession } from "../../voice/api.js";
import type { Event } from "../../voice/types.js";
import type { Reporter } from "./report.js";

export const SESSION_SHAPE: Shape = { "session.dispatch": "function", "session.onEffect": "function" };

export interface Mirror {
  /** Says whether the event applied. One that the reducer finds malformed is reported and skipped. */
  dispatch(event: Event): boolean;
  /** As `dispatch`, for an event that the provider is already answering. */
  follow(event: Event & { turnId: string }): boolean;
  /** Whether this turn's `GENERATE` comes from `follow`, and so asks for nothing new. */
  isFollowing(turnId: string): boolean;
  /** Fails the turn of an effect that the provider cannot perform. */
  refuse(effect: Effect): void;
  turn(turnId: string): TranscriptTurn | undefined;
  /** The text of the live reply. */
  draft(): string | undefined;
  /** Whether the model has used up `maxToolRounds`, and must now answer without tools. */
  areToolsExhausted(): boolean;
}

export function createMirror(session: VoiceSession, report: Reporter): Mirror {
  let followed: string | undefined;

  function dispatch(event: Event): boolean {
    let outcome: Dispatched<Effect, Rejection>;
    try {
      outcome = session.dispatch(event);
    } catch (error) {
      const problem = fieldAt(error, "code") === "invalid_state" ? "call_failed" : "malformed";
      report(problem, event.type, fieldAt(error, "field"));
      return false;
    }
    return !outcome.rejected;
  }

  return {
    dispatch,
    follow(event) {
      followed = event.turnId;
      const hasApplied = dispatch(event);
      followed = undefined;
      return hasApplied;
    },
    isFollowing: (turnId) => followed === turnId,
    refuse({ type, turnId }) {
      const reason = type === "SPEAK" ? "speech_error" : "model_error";
      if (dispatch({ type: "FAILED", turnId, reason })) report("unsupported", type);
    },
    draft: () => session.getView().draft?.text,
    areToolsExhausted: () => session.getView().toolsExhausted === true,
    turn(turnId) {
      const { transcript } = session.getView();
      for (let at = transcript.length; at--; ) if (transcript[at]?.id === turnId) return transcript[at];
      return undefined;
    },
  };
}

/** Thai, kana, Han and their punctuation, which are written without spaces. */
export const UNSPACED = /[\u0e00-\u0e7f\u3001-\u30ff\u3400-\u9fff\uff00-\uffef]/;

/** `piece`, with a space before it if it would otherwise run into the word or sentence that `last` ends. */
export function spacedAfter(last: string, piece: string): string {
  const seam = last.slice(-1) + piece.slice(0, 1);
  return seam.length < 2 || /\s/.test(seam) || UNSPACED.test(seam) ? piece : ` ${piece}`;
}
