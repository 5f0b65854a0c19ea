// One response, from its creation until it has been played or cut.
import type { Clock } from "../../core/clock.js";
import { fieldAt } from "../shared/fields.js";
import { type Mirror, spacedAfter } from "../shared/mirror.js";
import type { Reporter } from "../shared/report.js";
import { durationMs, estimateHeard } from "./audio.js";
import type { RealtimeResponse, Send } from "./events.js";

/** Plays the audio that arrives over a WebSocket. */
export interface RealtimePlayer {
  /** Queues a piece of a response's audio: base64, in the session's output format. */
  play(responseId: string, audio: string): void;
  /** Resolves once all that was queued for the response has been played. */
  drained(responseId: string): Promise<unknown>;
  /** Silences the response and drops its queue. Gives how many milliseconds of it were played. */
  stop(responseId: string): number;
}

export interface Surroundings {
  mirror: Mirror;
  send: Send;
  report: Reporter;
  clock: Clock;
  /** Absent on WebRTC, where the server plays the audio and truncates what it did not play. */
  player: RealtimePlayer | undefined;
  /** Whether the server's one audio buffer holds this response. */
  hasBuffer(responseId: string): boolean;
  /** Nothing more can happen to the response. */
  release(responseId: string): void;
}

export interface Reply {
  readonly ids: { turnId: string; requestId: string };
  text(itemId: string, delta: string, isSpoken: boolean): void;
  audio(itemId: string, delta: string): void;
  buffer(change: "started" | "stopped" | "cleared"): void;
  done(response: RealtimeResponse): void;
  /** The reducer handed out a sentence, so speech events now apply. */
  speakable(): void;
  /** The reducer stopped it, or would not start it. */
  cancel(): void;
}

export function createReply(around: Surroundings, ids: Reply["ids"], format: unknown): Reply {
  const { mirror, send, report, clock, player } = around;
  const { dispatch } = mirror;
  const { turnId, requestId: responseId } = ids;
  /** Each message item, in order, with the milliseconds of audio that have arrived for it. */
  const items = new Map<string, number>();
  let text = "";
  let textItemId: string | undefined;
  let startedAt: number | undefined;
  /** Set once the audio is silent after a cut. */
  let playedMs: number | undefined;
  let [isSpoken, isSpeakable, isDone, isWhole, isDrained] = [false, false, false, false, false];
  let [isCut, owesStop] = [false, false];

  const totalMs = () => Array.from(items.values()).reduce((sum, ms) => sum + ms, 0);

  function startSpeech(): void {
    if (startedAt !== undefined && isSpeakable) dispatch({ type: "SPEECH_STARTED", ...ids });
  }

  function audioBegan(): void {
    if (startedAt !== undefined) return;
    startedAt = clock.now();
    startSpeech();
  }

  function playerFailed(call: string, error: unknown): void {
    report("call_failed", `player.${call}`, fieldAt(error, "name"));
    if (!isCut) dispatch({ type: "FAILED", ...ids, reason: "speech_error" });
  }

  function finishIfPlayed(): void {
    if (isCut || !isDone || (isSpoken && !isDrained)) return;
    around.release(responseId);
    if (!isSpeakable) return;
    // The reducer shows no draft that made a call, so such a text ends as if it had been played.
    const isShown = !isSpoken && dispatch({ type: "TEXT_DELIVERED", ...ids });
    dispatch(isShown ? { type: "SPEECH_STOPPED", ...ids } : { type: "SPEECH_FINISHED", ...ids, end: text.length });
  }

  /** Takes what was never played out of the server's context, which refuses a truncation at 0 or past the end. */
  function trimItems(ms: number): void {
    if (mirror.turn(turnId)?.deliveredVia === "text") return;
    let leftMs = ms;
    for (const [item_id, itemMs] of items) {
      const audio_end_ms = Math.floor(leftMs);
      if (audio_end_ms < 1) send({ type: "conversation.item.delete", item_id });
      else if (audio_end_ms < Math.floor(itemMs)) {
        send({ type: "conversation.item.truncate", item_id, content_index: 0, audio_end_ms });
      }
      leftMs -= itemMs;
    }
  }

  function settleCut(): void {
    if (playedMs === undefined) return;
    if (owesStop) {
      owesStop = false;
      const heard = estimateHeard(text, playedMs, isWhole ? totalMs() : undefined);
      dispatch({ type: "SPEECH_STOPPED", ...ids, heard, estimated: true });
    }
    // Until the response is done, the server may still add to its items.
    if (!isDone) return;
    if (player || startedAt === undefined) trimItems(playedMs);
    items.clear();
    around.release(responseId);
  }

  function silence(): void {
    if (player) {
      playedMs = 0;
      try {
        playedMs = Math.min(player.stop(responseId) || 0, totalMs());
      } catch (error) {
        playerFailed("stop", error);
      }
    } else if (around.hasBuffer(responseId)) send({ type: "output_audio_buffer.clear" });
    else playedMs ??= startedAt === undefined ? 0 : clock.now() - startedAt;
  }

  return {
    ids,
    text(itemId, delta, hasAudio) {
      isSpoken ||= hasAudio;
      items.set(itemId, items.get(itemId) ?? 0);
      if (isCut) return;
      const piece = itemId === textItemId ? delta : spacedAfter(text, delta);
      textItemId = itemId;
      text += piece;
      dispatch({ type: "MODEL_DELTA", ...ids, text: piece });
    },
    audio(itemId, delta) {
      isSpoken = true;
      items.set(itemId, (items.get(itemId) ?? 0) + durationMs(delta, format));
      if (isCut) return;
      try {
        player?.play(responseId, delta);
        audioBegan();
      } catch (error) {
        playerFailed("play", error);
      }
    },
    buffer(change) {
      isDrained = change === "stopped";
      if (change === "started") {
        audioBegan();
        // Its audio was already on its way when it was cancelled.
        if (isCut) silence();
        return;
      }
      if (isCut || change === "cleared") playedMs ??= clock.now() - (startedAt ?? clock.now());
      if (isCut) settleCut();
      else if (change === "cleared") dispatch({ type: "INTERRUPTED", turnId });
      else finishIfPlayed();
    },
    done({ status, status_details }) {
      isDone = true;
      isWhole = status === "completed" || status_details?.reason === "max_output_tokens";
      if (isCut) return settleCut();
      if (status === "cancelled") return void dispatch({ type: "INTERRUPTED", turnId });
      if (!isWhole) {
        report("provider_error", "response.done", status_details?.error?.code ?? status_details?.reason);
        return void dispatch({ type: "FAILED", ...ids, reason: "model_error" });
      }
      // Generation has ended. Playback may go on for a long time.
      dispatch({ type: "MODEL_COMPLETED", ...ids });
      if (!player || !isSpoken) return finishIfPlayed();
      new Promise((resolve) => resolve(player.drained(responseId))).then(
        () => {
          isDrained = true;
          finishIfPlayed();
        },
        (error) => isCut || playerFailed("drained", error),
      );
    },
    speakable() {
      if (isSpeakable) return;
      isSpeakable = true;
      startSpeech();
    },
    cancel() {
      if (isCut) return;
      isCut = true;
      owesStop = isSpeakable;
      if (!isDone) send({ type: "response.cancel", response_id: responseId });
      silence();
      settleCut();
    },
  };
}
