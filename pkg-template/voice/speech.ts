import { shielded } from "../core/report.js";
import type { EffectOf, Host } from "./host.js";
import type { Sentence, SpeechPort } from "./ports.js";

/** The piece that plays, and two more: a short one is over before the next could be synthesized. */
const PREPARED_AT_ONCE = 3;

type Ids = { turnId: string; requestId: string };
type SpeechEffect = EffectOf<
  "PREPARE_SPEECH" | "DISCARD_SPEECH" | "SPEAK" | "CANCEL_SPEECH" | "PAUSE_SPEECH" | "RESUME_SPEECH"
>;

interface Piece {
  /** Each piece has its own signal, so that a listener left on one that has played never fires. */
  controller: AbortController;
  sentence: Sentence;
  start: number;
  audio?: "preparing" | "playing" | { prepared: unknown } | { error: unknown };
  onPrepared?(): void;
}

const endOf = ({ start, sentence }: Piece) => start + sentence.text.length;

function pieceOf({ turnId, requestId, text, start }: EffectOf<"PREPARE_SPEECH" | "SPEAK">, before?: Piece): Piece {
  const controller = new AbortController();
  const previousText = before ? before.sentence.previousText + before.sentence.text : "";
  return { controller, start, sentence: { turnId, requestId, text, previousText, signal: controller.signal } };
}

async function prepare(speech: SpeechPort, piece: Piece): Promise<void> {
  piece.audio = "preparing";
  const preparing = async () => speech.prepare?.({ ...piece.sentence });
  // A failure counts when the piece's turn comes, so that those before it are still heard.
  piece.audio = await preparing().then(
    (prepared) => ({ prepared }),
    (error) => ({ error }),
  );
  piece.onPrepared?.();
}

/** Performs the effects that concern audio. */
export function createSpeaker(host: Host, speech: SpeechPort) {
  /** By request, the pieces that were synthesized while the user's turn was held, and await their `SPEAK`. */
  const held = new Map<string, Piece[]>();
  let player: ReturnType<typeof createPlayer> | undefined;
  let lastSpoken: Piece | undefined;

  const keyOf = ({ turnId, requestId }: Ids) => JSON.stringify([turnId, requestId]);
  const playerOf = ({ turnId, requestId }: Ids) =>
    player?.turnId === turnId && player.requestId === requestId ? player : undefined;

  function prepareHeld(effect: EffectOf<"PREPARE_SPEECH">): void {
    const pieces = held.get(keyOf(effect)) ?? [];
    const piece = pieceOf(effect, pieces[pieces.length - 1]);
    held.set(keyOf(effect), [...pieces, piece]);
    prepare(speech, piece);
  }

  function discard(key: string): void {
    for (const { controller } of held.get(key) ?? []) controller.abort();
    held.delete(key);
  }

  function speak(effect: EffectOf<"SPEAK">): void {
    if (!playerOf(effect)) {
      player?.silence();
      player = createPlayer(host, speech, effect);
      lastSpoken = undefined;
    }
    const pieces = held.get(keyOf(effect));
    lastSpoken = pieces?.shift() ?? pieceOf(effect, lastSpoken);
    if (pieces?.length === 0) held.delete(keyOf(effect));
    player?.add(lastSpoken);
  }

  host.closing.addEventListener("abort", () => {
    for (const key of held.keys()) discard(key);
    player?.silence();
  });
  return (effect: SpeechEffect): void => {
    if (effect.type === "PREPARE_SPEECH") prepareHeld(effect);
    else if (effect.type === "DISCARD_SPEECH") discard(keyOf(effect));
    else if (effect.type === "SPEAK") speak(effect);
    else if (effect.type === "CANCEL_SPEECH") playerOf(effect)?.cancel();
    else if (effect.type === "PAUSE_SPEECH") playerOf(effect)?.pause();
    else playerOf(effect)?.resume();
  };
}

/**
 * - `quiet`: the port has no piece of this reply, and none waits behind one. `held`: and none may start.
 * - `running`: the port is working through the queue. `paused`: and it was told to pause.
 * - `stopping`: a piece was aborted, and the reducer awaits the place where it fell silent.
 */
type State = "quiet" | "held" | "running" | "paused" | "stopping" | "over";

/** Plays the pieces of one request, in order. */
function createPlayer({ send, report }: Host, speech: SpeechPort, { turnId, requestId }: Ids) {
  const ids = { turnId, requestId };
  const queue: Piece[] = [];
  let state: State = "quiet";
  /** The furthest place that the port has reported. Absent until its audio begins. */
  let reached: { heard: number; estimated: boolean } | undefined;

  const isLive = () => state !== "stopping" && state !== "over";
  const mayPlay = () => state === "quiet" || state === "running";
  const reportFault = (error: unknown) => report(error, { source: "speech", ...ids });
  const resumePort = () => shielded(() => speech.resume?.(), reportFault);

  function fail(error: unknown): void {
    if (!isLive()) return;
    send({ type: "FAILED", ...ids, reason: "speech_error" });
    reportFault(error);
  }

  function advance(): void {
    for (const piece of queue.slice(0, PREPARED_AT_ONCE)) if (!piece.audio && isLive()) prepare(speech, piece);
    const [next] = queue;
    const audio = next?.audio;
    if (!next || !mayPlay() || typeof audio !== "object") return;
    if ("error" in audio) {
      fail(audio.error);
      return;
    }
    next.audio = "playing";
    // A listener may pause or cut the reply even as the reducer agrees.
    if (send({ type: "SPEECH_PLAYING", ...ids }) && mayPlay()) {
      play(next, audio.prepared).catch(reportFault);
    } else {
      next.audio = audio;
      reportStop();
    }
  }

  async function play(piece: Piece, prepared: unknown): Promise<void> {
    const { sentence, start } = piece;
    let isSettled = false;

    function onStart(): void {
      if (isSettled || reached) return;
      reached = { heard: 0, estimated: false };
      if (isLive()) send({ type: "SPEECH_STARTED", ...ids });
    }

    function onProgress(units: number, options?: { estimated?: boolean; ahead?: number }): void {
      if (isSettled || !(units >= 0)) return;
      const played = Math.min(units, sentence.text.length) + Math.max(0, options?.ahead || 0);
      const place = { heard: start + Math.floor(played), estimated: !!options?.estimated };
      onStart();
      if (place.heard > (reached?.heard ?? 0) || (reached?.estimated && !place.estimated)) reached = place;
      if (isLive()) send({ type: "SPEECH_PROGRESS", ...ids, ...place });
    }

    state = "running";
    const playing = async () => speech.play({ ...sentence, prepared, onStart, onProgress });
    const failure = await playing().then(
      () => undefined,
      (error) => ({ error }),
    );
    isSettled = true;
    queue.shift();
    if (!isLive()) reportStop();
    else if (failure) fail(failure.error);
    else reportPlayed(endOf(piece));
  }

  function reportQueued(piece: Piece): void {
    const unpausable = !(speech.pause && speech.resume);
    send({ type: "SPEECH_QUEUED", ...ids, end: endOf(piece), ...(unpausable && { unpausable }) });
  }

  function reportPlayed(end: number): void {
    const [next] = queue;
    if (next) {
      send({ type: "SPEECH_PROGRESS", ...ids, heard: end });
      if (isLive()) reportQueued(next);
      advance();
      return;
    }
    const wasPaused = state === "paused";
    state = wasPaused ? "held" : "quiet";
    if (wasPaused) resumePort();
    send({ type: "SPEECH_FINISHED", ...ids, end });
  }

  function silence(next: "stopping" | "over"): void {
    const wasPaused = state === "paused";
    state = next;
    for (const { controller } of queue.splice(0)) controller.abort();
    // The port resumes only after the abort, or it would sound once more.
    if (wasPaused) resumePort();
  }

  function reportStop(): void {
    if (state !== "stopping") return;
    state = "over";
    send({ type: "SPEECH_STOPPED", ...ids, ...reached });
  }

  return {
    ...ids,
    /** A player that is stopping still reports where it fell silent. */
    silence: () => isLive() && silence("over"),
    add(piece: Piece): void {
      piece.onPrepared = advance;
      if (queue.push(piece) === 1) reportQueued(piece);
      advance();
    },
    pause(): void {
      if (state === "quiet") state = "held";
      if (state !== "running") return;
      state = "paused";
      shielded(() => speech.pause?.(), reportFault);
    },
    resume(): void {
      if (state === "held") state = "quiet";
      if (state === "paused") {
        state = "running";
        resumePort();
      }
      advance();
    },
    cancel(): void {
      const [isSounding, before] = [queue[0]?.audio === "playing", reached];
      silence("stopping");
      // A port that tells at once where it stopped gets those words into the very next request.
      if (!isSounding || (reached?.heard ?? 0) > (before?.heard ?? 0)) reportStop();
    },
  };
}
