import { attempt, type EffectOf, type Host } from "./host.js";
import type { SpeechPort } from "./ports.js";

/** The sentence that plays, and two more: a short one is over before the next could be synthesized. */
const PREPARED_AT_ONCE = 3;

type Speak = EffectOf<"SPEAK">;

/** Plays the sentences of one request, in order. */
export function createPlayer({ send, view, report }: Host, speech: SpeechPort, { turnId, requestId }: Speak) {
  const ids = { turnId, requestId };
  const controller = new AbortController();
  const { signal } = controller;
  const queue: { sentence: Speak; audio?: Promise<unknown> }[] = [];
  let heard = 0;
  let isDraining = false;
  let isPlaying = false;
  let isPaused = false;
  let hasStarted = false;
  let owesStop = false;

  const reportFault = (error: unknown) => report(error, { source: "speech", ...ids });

  function fail(error: unknown): void {
    if (signal.aborted) return;
    send({ type: "FAILED", ...ids, reason: "speech_error" });
    reportFault(error);
  }

  function prepareAhead(): void {
    for (const entry of queue.slice(0, PREPARED_AT_ONCE)) {
      if (entry.audio) continue;
      entry.audio = (async () => speech.prepare?.({ ...ids, text: entry.sentence.text, signal }))();
      // Its failure counts when its turn comes, so that the sentences before it are still heard.
      entry.audio.catch(() => {});
    }
  }

  function onStart(): void {
    if (hasStarted || signal.aborted) return;
    hasStarted = true;
    send({ type: "SPEECH_STARTED", ...ids });
  }

  async function play({ text, start }: Speak, prepared: unknown): Promise<void> {
    let isOver = false;
    function onProgress(units: number, { estimated }: { estimated?: boolean } = {}): void {
      if (isOver || !(units >= 0)) return;
      const offset = start + Math.floor(Math.min(units, text.length));
      if (!estimated) heard = Math.max(heard, offset);
      onStart();
      if (!signal.aborted) send({ type: "SPEECH_PROGRESS", ...ids, heard: offset, estimated: !!estimated });
    }
    isPlaying = true;
    try {
      await speech.play({ ...ids, text, prepared, signal, onProgress, onStart: () => void (isOver || onStart()) });
    } finally {
      isOver = true;
      isPlaying = false;
      reportStop();
    }
  }

  async function drain(): Promise<void> {
    if (isDraining) return;
    isDraining = true;
    for (let next = queue[0]; next; next = queue[0]) {
      const prepared = await next.audio;
      if (signal.aborted || isPaused) break;
      await play(next.sentence, prepared);
      if (signal.aborted) break;
      queue.shift();
      heard = next.sentence.end;
      // While the model writes, the draft always reaches past the last `SPEAK`.
      const isLast = heard === view().draft?.text.length;
      if (isLast) setPaused(false);
      const applied = send(
        isLast ? { type: "SPEECH_FINISHED", ...ids, end: heard } : { type: "SPEECH_PROGRESS", ...ids, heard },
      );
      if (!applied) silence();
      if (!signal.aborted) prepareAhead();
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
    queue.length = 0;
    controller.abort();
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
      queue.push({ sentence });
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
