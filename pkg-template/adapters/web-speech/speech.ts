import type { Playback, SpeechPort } from "../../voice/ports.js";

/** How to speak. It is read before each utterance, so a voice can be set once the browser has loaded its voices. */
export type SpeechConfig = Partial<Pick<SpeechSynthesisUtterance, "lang" | "voice" | "rate" | "pitch" | "volume">>;

const SETTINGS = ["lang", "voice", "rate", "pitch", "volume"] as const;
const IDLE_CHECK_MS = 250;

/** Speaks with the browser's `speechSynthesis`. A page has one queue, so let nothing else speak meanwhile. */
export function createSpeech(config: SpeechConfig = {}): SpeechPort {
  let isPaused = false;
  let hasSpoken = false;
  /** Ends the current utterance or pause, so that `play` reads `isPaused` again. */
  let wake: (() => void) | undefined;

  async function play({ text, signal, onStart, onProgress }: Playback): Promise<void> {
    if (typeof speechSynthesis === "undefined") throw new Error("This browser has no speech synthesis");
    let heard = 0;
    let step = new AbortController();
    const endStep = () => step.abort();
    function onSound(): void {
      hasSpoken = true;
      onStart();
    }
    wake = endStep;
    signal.addEventListener("abort", endStep);
    try {
      while (text.slice(heard).trim()) {
        if (signal.aborted) throw new Error("The speech was cancelled");
        step = new AbortController();
        if (isPaused) {
          await new Promise((resolve) => step.signal.addEventListener("abort", resolve));
          continue;
        }
        const start = heard;
        const piece = text.slice(start, start + utteranceLength(text.slice(start), config.rate));
        await utter(piece, config, step.signal, onSound, (units) => {
          heard = Math.max(heard, start + units);
          if (heard < text.length) onProgress(heard);
        });
      }
    } finally {
      signal.removeEventListener("abort", endStep);
    }
  }

  // On Android `speechSynthesis.pause()` cancels. So a pause is always a cancel, and speech goes on from its last word.
  function setPaused(wanted: boolean): void {
    if (isPaused === wanted) return;
    isPaused = wanted;
    wake?.();
  }

  // iOS ignores `speak()` until one call is made inside a gesture. It does not say which call that was, so only sound proves it.
  function unlock(): void {
    if (hasSpoken || typeof speechSynthesis === "undefined" || speechSynthesis.speaking) return;
    speechSynthesis.speak(new SpeechSynthesisUtterance(""));
  }

  return { play, unlock, pause: () => setPaused(true), resume: () => setPaused(false) };
}

/** Resolves when the text has been spoken or the signal has cut it. Only `onHeard` tells how far it got. */
function utter(
  text: string,
  config: SpeechConfig,
  signal: AbortSignal,
  onStart: () => void,
  onHeard: (units: number) => void,
): Promise<void> {
  return new Promise((resolve, reject) => {
    const utterance = new SpeechSynthesisUtterance(text);
    for (const name of SETTINGS) if (config[name] !== undefined) Object.assign(utterance, { [name]: config[name] });
    let watchdog: ReturnType<typeof setInterval> | undefined;
    let lastWordAt: number | undefined;

    function settle(problem?: string): void {
      clearInterval(watchdog);
      signal.removeEventListener("abort", cancel);
      // `cancel()` may give `end` as well as `error`.
      utterance.onstart = utterance.onboundary = utterance.onend = utterance.onerror = null;
      if (problem) reject(new Error(`Speech synthesis failed (${problem})`));
      else resolve();
    }

    function cancel(): void {
      settle();
      speechSynthesis.cancel();
    }

    function finish(): void {
      onHeard(text.length);
      settle();
    }

    utterance.onstart = () => {
      let idleChecks = 0;
      // `end` may never fire. The second check leaves time for an `error` that is on its way.
      watchdog ??= setInterval(() => {
        idleChecks = speechSynthesis.speaking ? 0 : idleChecks + 1;
        if (idleChecks < 2) return;
        if (lastWordAt !== undefined && /\s/.test(text.slice(lastWordAt).trim())) settle("stopped early");
        else finish();
      }, IDLE_CHECK_MS);
      onStart();
    };
    // `charIndex` is where a word begins, so only the text before it has been heard.
    utterance.onboundary = ({ name, charIndex }) => {
      if (!(charIndex >= 0 && charIndex < text.length)) return;
      if (name === "word") lastWordAt = charIndex;
      onHeard(charIndex);
    };
    utterance.onend = finish;
    utterance.onerror = ({ error }) => settle(error ?? "unknown");
    signal.addEventListener("abort", cancel);
    speechSynthesis.speak(utterance);
  });
}

/** Chrome's remote voices stop after about 14 s. This many Latin letters take about 11 s. */
const MAX_LETTERS = 160;
/** A digit, or a character of Han, Kana or Hangul, takes about as long as three letters. */
const SLOW = /[\d\u3040-\u9fff\uac00-\ud7af]/;

/** How much of a sentence to speak as one utterance: all of it, or up to the last clause or word that fits. */
function utteranceLength(text: string, rate = 1): number {
  let [length, letters, clauseEnd, wordEnd] = [0, 0, 0, 0];
  for (const character of text) {
    letters += SLOW.test(character) ? 3 : 1;
    if (length > 0 && letters > MAX_LETTERS * rate) return clauseEnd > length / 2 ? clauseEnd : wordEnd || length;
    length += character.length;
    if (/\s/.test(character)) wordEnd = length;
    if (/[,;:]\s$|[、，；]$/.test(text.slice(Math.max(0, length - 2), length))) clauseEnd = length;
  }
  return length;
}
