// The bot's side of one round: its subtitles and states as the reducer's model and speech events.
import { type Mirror, spacedAfter } from "../shared/mirror.js";
import type { Reporter } from "../shared/report.js";
import type { BotState, Subtitle } from "./messages.js";

export interface Reply {
  readonly turnId: string;
  readonly requestId: string;
  /** The bot has ended it, or has been told to. */
  readonly isOver: boolean;
  subtitle(subtitle: Subtitle): void;
  state(state: BotState): void;
  /** A message went missing at this point. */
  lose(): void;
  /** The reducer handed out a sentence, so speech events now apply. */
  speakable(): void;
  /** The reducer stopped it. */
  cancel(): void;
}

export function createReply(
  { dispatch }: Mirror,
  report: Reporter,
  subtitleMode: 0 | 1,
  ids: { turnId: string; requestId: string },
): Reply {
  let text = "";
  /** The length of `text` when a message went missing, which may have been a sentence or an interruption. */
  let sureLength: number | undefined;
  let [isSpeaking, isSpeakable, isWritten, isPlayed] = [false, false, false, false];
  let [isOver, isCut, isSilent, owesStop] = [false, false, false, false];

  function startSpeech(): void {
    if (isSpeaking && isSpeakable) dispatch({ type: "SPEECH_STARTED", ...ids });
  }

  function complete(): void {
    if (!isWritten) dispatch({ type: "MODEL_COMPLETED", ...ids });
    isWritten = true;
  }

  function acknowledgeStop(): void {
    if (!owesStop || !isSilent) return;
    owesStop = false;
    dispatch({ type: "SPEECH_STOPPED", ...ids });
  }

  function end(wasPlayed: boolean): void {
    const wasOver = isOver;
    isOver = isSilent = true;
    if (!wasOver && wasPlayed && sureLength === undefined) {
      complete();
      dispatch({ type: "SPEECH_FINISHED", ...ids, end: text.length });
    } else if (!wasOver) dispatch({ type: "INTERRUPTED", turnId: ids.turnId });
    text = "";
    acknowledgeStop();
  }

  function extend(piece: string): void {
    text += piece;
    if (piece) dispatch({ type: "MODEL_DELTA", ...ids, text: piece });
  }

  /** Mode 0: all that the model has written, ahead of the audio. It makes up for any subtitle that was lost. */
  function cumulative(whole: string): void {
    if (!whole.startsWith(text) || (isWritten && whole !== text)) {
      report("unsupported", "subtitle", "rewritten");
      sureLength = 0;
      return;
    }
    sureLength = undefined;
    extend(whole.slice(text.length));
  }

  /** Mode 1: the sentence that starts to play, which is sent once the one before it has been played. */
  function sentence(piece: string): void {
    const spaced = spacedAfter(text, piece);
    const played = text.length + spaced.length - spaced.trimStart().length;
    extend(spaced);
    state("speaking");
    if (isSpeakable) dispatch({ type: "SPEECH_PROGRESS", ...ids, heard: Math.min(played, sureLength ?? played) });
  }

  function state(next: BotState): void {
    if (next === "speaking" && !isSpeaking) {
      isSpeaking = true;
      startSpeech();
    }
    if (next === "completed") isPlayed = true;
    if (next === "interrupted") end(false);
    else if ((next === "listening" && isSpeaking) || (isPlayed && isWritten)) end(true);
  }

  return {
    ...ids,
    get isOver() {
      return isOver;
    },
    subtitle({ text: piece, isEnd }) {
      if (isOver) return;
      if (piece && subtitleMode === 0) cumulative(piece);
      else if (piece) sentence(piece);
      // In mode 1 `end` may close just a sentence, and only an empty one closes the reply.
      if (isEnd && (subtitleMode === 0 || !piece)) complete();
      if (isPlayed && isWritten) end(true);
    },
    state,
    lose() {
      sureLength ??= text.length;
    },
    speakable() {
      if (isSpeakable) return;
      isSpeakable = true;
      startSpeech();
    },
    cancel() {
      if (isCut) return;
      isCut = isOver = true;
      text = "";
      owesStop = isSpeakable;
      acknowledgeStop();
    },
  };
}
