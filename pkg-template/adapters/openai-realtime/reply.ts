// One response, from its creation until it has been played or cut.

import type { RealtimePlayer } from "../../audio/types.js";
import type { Clock } from "../../core/clock.js";
import { fieldAt } from "../../core/shape.js";
import { type Mirror, spacedAfter } from "../shared/mirror.js";
import { createMirroredReply, type MirroredReply, type ReplyIds } from "../shared/mirrored-reply.js";
import type { Reporter } from "../shared/report.js";
import type { RealtimeResponse, Send, Settings } from "./events.js";
import { durationMs, estimateHeard, estimateMs } from "./player.js";

/** What every part of one link works with. */
export interface Connection {
  mirror: Mirror;
  send: Send;
  report: Reporter;
  clock: Clock;
  /** Absent on WebRTC, where the server plays the audio and truncates what it did not play. */
  player: RealtimePlayer | undefined;
}

export interface ReplyHost extends Connection {
  /** Whether the server's one audio buffer holds this response. */
  hasBuffer(responseId: string): boolean;
  /** Nothing more can happen to the response. */
  release(responseId: string): void;
}

export type BufferChange = "started" | "stopped" | "cleared";

/** How often a playing reply tells the session that its audio goes on. */
const PULSE_MS = 1000;

export class Reply {
  private readonly mirrored: MirroredReply;
  /** Each message item, in order, with the milliseconds of audio that have arrived for it. */
  private readonly items = new Map<string, number>();
  private generation: "running" | "cancelling" | "whole" | "broken" = "running";
  private medium: "text" | "audio" = "text";
  private lastText = { itemId: "", delta: "" };
  private startedAt: number | undefined;
  /** How much was played, once the audio is silent after a cut. */
  private stoppedMs: number | undefined;
  /** Present while the pulse runs. It ends when the audio stands still, and more audio starts it again. */
  private stopPulse: (() => void) | undefined;

  constructor(
    private readonly host: ReplyHost,
    readonly ids: ReplyIds,
    private readonly settings: Settings,
  ) {
    this.mirrored = createMirroredReply(host.mirror, ids);
  }

  handOut(end: number): void {
    this.mirrored.handOut(end);
  }

  text(itemId: string, delta: string, isSpoken: boolean): void {
    if (isSpoken) this.medium = "audio";
    this.items.set(itemId, this.items.get(itemId) ?? 0);
    if (!delta) return;
    this.mirrored.write(itemId === this.lastText.itemId ? delta : spacedAfter(this.lastText.delta, delta));
    this.lastText = { itemId, delta };
  }

  audio(itemId: string, delta: string): void {
    const { format } = this.settings;
    this.medium = "audio";
    this.items.set(itemId, (this.items.get(itemId) ?? 0) + durationMs(delta, format));
    if (this.isLive) this.askPlayer("play", (player) => player.play(this.ids.requestId, delta, format));
    if (this.isLive) this.audioBegan();
  }

  buffer(change: BufferChange): void {
    if (change === "started") {
      this.audioBegan();
      // Its audio was already on its way when it was cancelled.
      if (!this.isLive) this.silence();
    } else if (change === "stopped" && this.isLive) this.audioEnded();
    else {
      this.stoppedMs ??= this.elapsedMs;
      if (this.isLive) this.interrupted();
      else this.settleCut();
    }
  }

  done({ status, status_details: details }: RealtimeResponse): void {
    this.generation = status === "completed" || details?.reason === "max_output_tokens" ? "whole" : "broken";
    if (!this.isLive) this.settleCut();
    else if (this.generation === "whole") this.complete();
    else if (status === "cancelled") this.interrupted();
    else {
      this.host.report("provider_error", "response.done", details?.error?.code ?? details?.reason);
      this.host.mirror.dispatch({ type: "FAILED", ...this.ids, reason: "model_error" });
    }
  }

  userInterrupts(): void {
    // The server is cancelling it unasked, so a cancel of ours would earn an error.
    if (this.generation === "running") this.generation = "cancelling";
    // On WebRTC the server also stops the audio, but it cannot reach what a player has queued.
    if (this.host.player && this.isLive && this.startedAt !== undefined) this.interrupted();
  }

  /** The reducer stopped it, or would not start it. */
  cancel(): void {
    if (!this.mirrored.cut()) return;
    this.stopPulse?.();
    if (this.generation === "running") this.host.send({ type: "response.cancel", response_id: this.ids.requestId });
    this.silence();
    this.settleCut();
  }

  close(): void {
    this.stopPulse?.();
  }

  private get isLive(): boolean {
    return this.mirrored.state.phase === "live";
  }

  private get totalMs(): number {
    return Array.from(this.items.values()).reduce((sum, ms) => sum + ms, 0);
  }

  private get elapsedMs(): number {
    return this.startedAt === undefined ? 0 : this.host.clock.now() - this.startedAt;
  }

  private interrupted(): void {
    this.host.mirror.dispatch({ type: "INTERRUPTED", turnId: this.ids.turnId });
  }

  /** Generation has ended. Playback may go on for a long time. */
  private complete(): void {
    const { player } = this.host;
    this.mirrored.complete();
    if (this.medium === "text") this.mirrored.show();
    // A reply that the reducer cut just now is released once it is silent.
    if (this.mirrored.state.phase === "over") this.release();
    if (!player || !this.isLive) return;
    new Promise((resolve) => resolve(player.drained(this.ids.requestId))).then(
      () => this.isLive && this.audioEnded(),
      (error) => this.isLive && this.playerFailed("drained", error),
    );
  }

  private audioBegan(): void {
    if (!this.stopPulse && this.isLive) this.pulse(0);
    this.startedAt ??= this.host.clock.now();
    this.mirrored.audioBegan();
  }

  private audioEnded(): void {
    this.mirrored.audioEnded();
    if (!this.isLive) this.release();
  }

  /** Renews the session's deadline while the audio advances. It may be four times as slow as the reducer expects. */
  private pulse(lastMs: number): void {
    this.stopPulse = this.host.clock.setTimer(() => {
      const lengthMs = this.host.player ? this.totalMs : estimateMs(this.mirrored.draft, this.settings.speed);
      const reportedMs = this.askPlayer("playedMsOf", (player) => player.playedMsOf?.(this.ids.requestId));
      const playedMs = reportedMs ?? Math.min(this.elapsedMs, lengthMs);
      this.stopPulse = undefined;
      if (playedMs > lastMs && this.mirrored.keepAlive()) this.pulse(playedMs);
    }, PULSE_MS);
  }

  private silence(): void {
    const { requestId } = this.ids;
    if (this.host.player) {
      this.stoppedMs = Math.min(this.askPlayer("stop", (player) => player.stop(requestId)) || 0, this.totalMs);
    } else if (this.host.hasBuffer(requestId)) this.host.send({ type: "output_audio_buffer.clear" });
    else this.stoppedMs ??= this.elapsedMs;
  }

  /** Once a cut reply is silent, tells the session and then the server how much of it was heard. */
  private settleCut(): void {
    const { stoppedMs, generation } = this;
    if (stoppedMs === undefined) return;
    const { draft } = this.mirrored;
    const lengthMs = (generation === "whole" && this.totalMs) || estimateMs(draft, this.settings.speed);
    this.mirrored.silenced(estimateHeard(draft, stoppedMs / lengthMs));
    // Until the response is done, the server may still add to its items.
    if (generation !== "whole" && generation !== "broken") return;
    if (this.host.player || this.startedAt === undefined) this.trimItems(stoppedMs);
    this.release();
  }

  /** Takes what was never played out of the server's context, which refuses a truncation at 0 or past the end. */
  private trimItems(playedMs: number): void {
    const { mirror, send } = this.host;
    if (mirror.turn(this.ids.turnId)?.deliveredVia === "text") return;
    let leftMs = playedMs;
    for (const [item_id, itemMs] of this.items) {
      const audio_end_ms = Math.floor(leftMs);
      if (audio_end_ms < 1) send({ type: "conversation.item.delete", item_id });
      else if (audio_end_ms < Math.floor(itemMs)) {
        send({ type: "conversation.item.truncate", item_id, content_index: 0, audio_end_ms });
      }
      leftMs -= itemMs;
    }
  }

  private release(): void {
    this.stopPulse?.();
    this.items.clear();
    this.host.release(this.ids.requestId);
  }

  /** Gives nothing on WebRTC, or if the player throws, which fails the turn. */
  private askPlayer<Result>(call: string, ask: (player: RealtimePlayer) => Result): Result | undefined {
    try {
      return this.host.player && ask(this.host.player);
    } catch (error) {
      return void this.playerFailed(call, error);
    }
  }

  private playerFailed(call: string, error: unknown): void {
    this.host.report("call_failed", `player.${call}`, fieldAt(error, "name"));
    if (this.isLive) this.host.mirror.dispatch({ type: "FAILED", ...this.ids, reason: "speech_error" });
  }
}
