import { FloorkeeperError } from "../../core/error.js";
import type { RecognitionPort, RecognitionRequest } from "../../voice/ports.js";
import { type Stage, sleep, words } from "./stage.js";
import type { ScriptedVoice } from "./types.js";

interface Run extends RecognitionRequest {
  crash(error: Error): void;
  /** The utterances under way. One listener on the run's signal stops them all, however many there are. */
  utterances: Set<AbortController>;
}

/** An utterance, as far as the recognizer has heard it. */
interface Utterance {
  turnId: string;
  heard: string;
  fault: string | undefined;
  /** With an early recognizer, it is one segment of its turn. */
  segment: { segmentId: string } | undefined;
}

export function scriptRecognition({ clock, timing, faults, recognizer = "streaming" }: Stage) {
  if (!["streaming", "batch", "early"].includes(recognizer)) {
    throw new FloorkeeperError("invalid_options", "recognizer", 'must be "streaming", "batch" or "early"');
  }
  const [isBatch, isEarly] = [recognizer !== "streaming", recognizer === "early"];
  /** With an early recognizer, the latest turn, which goes on until the session ends it. */
  let held: { turnId: string; ended: AbortSignal | undefined } | undefined;
  let segments = 0;
  let current: Run | undefined;
  let talking = 0;

  const port: RecognitionPort = {
    start: (request) =>
      new Promise((_, crash) => {
        const utterances = new Set<AbortController>();
        request.signal.addEventListener("abort", () => {
          for (const utterance of utterances) utterance.abort();
        });
        current = { ...request, crash, utterances };
      }),
  };

  /** The turn in which the user begins to talk. */
  function beginTurn({ emit, newTurnId, turnSignal }: Run): string {
    if (held && !held.ended?.aborted) emit({ type: "USER_SPEECH_STARTED", turnId: held.turnId });
    // The session may have found just now that the pause was long enough.
    if (held && !held.ended?.aborted) return held.turnId;
    const turnId = newTurnId();
    emit({ type: isBatch ? "USER_SPEECH_STARTED" : "TURN_OPENED", turnId });
    if (isEarly) held = { turnId, ended: turnSignal?.(turnId) };
    return turnId;
  }

  function open(run: Run): Utterance {
    const segment = isEarly ? { segmentId: `s${++segments}` } : undefined;
    return { fault: faults.recognition.shift(), turnId: beginTurn(run), segment, heard: "" };
  }

  /** The user makes a sound for each of `sounds`, which is a word or, if empty, a noise. */
  async function hear({ emit }: Run, utterance: Utterance, sounds: string[], signal: AbortSignal): Promise<void> {
    const { turnId } = utterance;
    talking++;
    try {
      for (const sound of sounds) {
        await sleep(clock, timing.userWordMs, signal);
        utterance.heard += sound;
        if (sound && !isBatch) emit({ type: "USER_PARTIAL", turnId, text: utterance.heard.trim() });
      }
    } finally {
      talking--;
    }
    emit({ type: "USER_SPEECH_ENDED", turnId, ...utterance.segment });
  }

  function settle({ emit, crash }: Run, { turnId, segment, heard, fault }: Utterance, final: string | undefined): void {
    const finalEvent = {
      type: "USER_FINAL",
      turnId,
      text: final ?? "",
      ...(segment && { ...segment, early: true }),
    } as const;
    if (fault === "throw") crash(new Error("a scripted failure"));
    else if (fault === "disconnect") emit({ type: "DISCONNECTED" });
    else if (fault === "fail_transcription") emit({ type: "FAILED", turnId, reason: "transcription_failed" });
    else if (fault !== "hang") emit(final === undefined && !isEarly ? { type: "INTERRUPTED", turnId } : finalEvent);
    if (fault === "double_final") emit(finalEvent);
    if (fault === "late_partial") emit({ type: "USER_PARTIAL", turnId, text: heard });
  }

  /** A microphone that closes in a pause ends it early. What was said before is kept, as a real detector keeps it. */
  const pause = (ms: number, signal: AbortSignal) => sleep(clock, ms, signal).catch(() => {});

  /** Acts out stretches of sounds, each with the silence after it. `finalOf` gives nothing for a misfire. */
  async function act(stretches: Stretch[], finalOf: (heard: string) => string | undefined): Promise<void> {
    const run = current;
    if (!run || run.signal.aborted) return;
    const stop = new AbortController();
    run.utterances.add(stop);
    let utterance: Utterance | undefined;
    try {
      for (const { sounds, silenceMs } of stretches) {
        if (utterance && isBatch) run.emit({ type: "USER_SPEECH_STARTED", turnId: utterance.turnId });
        utterance ??= open(run);
        await hear(run, utterance, sounds, stop.signal);
        await pause(Math.min(silenceMs, timing.finalMs), stop.signal);
        if (silenceMs < timing.finalMs && !stop.signal.aborted) continue;
        const isLast = silenceMs === Infinity;
        settle(run, utterance, isLast ? finalOf(utterance.heard) : utterance.heard.trim());
        utterance = undefined;
        if (!isLast) await sleep(clock, Math.max(0, silenceMs - timing.finalMs), stop.signal);
      }
    } catch (error) {
      if (!stop.signal.aborted) throw error;
      if (utterance) run.emit({ type: "INTERRUPTED", turnId: utterance.turnId });
    } finally {
      run.utterances.delete(stop);
    }
  }

  const user: Pick<ScriptedVoice, "speak" | "cough" | "isListening" | "isUserTalking"> = {
    speak: (text, options) =>
      act(stretchesOf(text), (heard) => {
        const final = options?.final ?? heard;
        return final.trim() ? final : undefined;
      }),
    cough: () => act([{ sounds: [""], silenceMs: Infinity }], () => ""),
    isListening: () => current?.signal.aborted === false,
    isUserTalking: () => talking > 0,
  };
  return { port, user };
}

interface Stretch {
  sounds: string[];
  silenceMs: number;
}

function stretchesOf(text: string | readonly (string | number)[]): Stretch[] {
  const stretches: Stretch[] = [];
  for (const part of [text].flat()) {
    const last = stretches[stretches.length - 1];
    if (typeof part === "string") {
      if (last) last.sounds.push(`${last.sounds.pop()?.trimEnd() ?? ""} `);
      stretches.push({ sounds: words(part), silenceMs: 0 });
    } else if (last && Number.isFinite(part) && part >= 0) last.silenceMs += part;
    else throw new FloorkeeperError("invalid_options", "text", "must be words, with milliseconds of silence between");
  }
  return stretches.map((stretch, index) => (stretches[index + 1] ? stretch : { ...stretch, silenceMs: Infinity }));
}
