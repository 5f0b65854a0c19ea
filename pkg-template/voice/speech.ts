import { attempt, type EffectOf, type Host } from "./host.js";
import type { SpeechPort } from "./ports.js";

/** The sentence that plays, and two more: a short one is over before the next could be synthesized. */
const PREPARED_AT_ONCE = 3;

type Speak = EffectOf<"SPEAK">;

/** Each sentence has its own signal, so that a listener left on one that has played never fires. */
interface Queued extends Speak {
  controller: AbortController;
  audio?: Promise<unknown>;
}

/** Plays the sentences of one request, in order. */
export function createPlayer({ send, view, report }: Host, speech: SpeechPort, { turnId, requestId }: Speak) {
  const ids = { turnId, requestId };
  const queue: Queued[] = [];
  let heard = 0;
  let isDraining = false;
  let isPlaying = false;
  let isPaused = false;
  let isSilenced = false;
  let hasStarted = false;
  let owesStop = false;

  const reportFault = (error: unknown) => report(error, { source: "speech", ...ids });

  function fail(error: unknown): void {
    if (isSilenced) return;
    send({ type: "FAILED", ...ids, reason: "speech_error" });
    reportFault(error);
  }

  function prepareAhead(): void {
    for (const next of queue.slice(0, PREPARED_AT_ONCE)) {
      if (next.audio || isSilenced) continue;
      next.audio = (async () => speech.prepare?.({ ...ids, text: next.text, signal: next.controller.signal }))();
      // Its failure counts when its turn comes, so that the sentences before it are still heard.
      next.audio.catch(() => {});
    }
  }

  async function play({ text, start, controller: { signal } }: Queued, prepared: unknown): Promise<void> {
    let isOver = false;

    function onStart(): void {
      if (hasStarted || isOver || isSilenced) return;
      hasStarted = true;
      send({ type: "SPEECH_STARTED", ...ids });
    }

    function onProgress(units: number, options?: { estimated?: boolean }): void {
      if (isOver || !(units >= 0)) return;
      const offset = start + Math.floor(Math.min(units, text.length));
      const estimated = Boolean(options?.estimated);
      if (!estimated) heard = Math.max(heard, offset);
      onStart();
      if (!isSilenced) send({ type: "SPEECH_PROGRESS", ...ids, heard: offset, estimated });
    }

    isPlaying = true;
    try {
      await speech.play({ ...ids, text, prepared, signal, onStart, onProgress });
    } finally {
      isOver = true;
      isPlaying = false;
      reportStop();
    }
  }

  function reportPlayed({ end }: Queued): void {
    heard = end;
    // While the model writes, the draft always reaches past the last `SPEAK`.
    const isLast = end === view().draft?.text.length;
    const applied = send(
      isLast ? { type: "SPEECH_FINISHED", ...ids, end } : { type: "SPEECH_PROGRESS", ...ids, heard },
    );
    if (isLast || !applied) silence();
  }

  async function drain(): Promise<void> {
    if (isDraining) return;
    isDraining = true;
    for (let next = queue[0]; next; next = queue[0]) {
      const prepared = await next.audio;
      if (isSilenced || isPaused) break;
      await play(next, prepared);
      if (isSilenced) break;
      queue.shift();
      prepareAhead();
      reportPlayed(next);
    }
    isDraining = false;
  }

  function setPaused(wanted: boolean): void {
    if (isPaused === wanted) return;
    isPaused = wanted;
    attempt(() => (wanted ? speech.pause?.() : speech.resume?.()), reportFault);
    if (!wanted) attempt(drain, fail);
  }

  function silence(): void {
    isSilenced = true;
    for (const { controller } of queue.splice(0)) controller.abort();
    setPaused(false);
  }

  function reportStop(): void {
    if (!owesStop) return;
    owesStop = false;
    send({ type: "SPEECH_STOPPED", ...ids, heard });
  }

  return {
    ...ids,
    setPaused,
    silence,
    add(sentence: Speak): void {
      queue.push({ ...sentence, controller: new AbortController() });
      prepareAhead();
      attempt(drain, fail);
    },
    cancel(): void {
      const before = heard;
      owesStop = true;
      silence();
      // A port that tells at once where it stopped gets those words into the very next request.
      if (!isPlaying || heard > before) reportStop();
    },
  };
}
