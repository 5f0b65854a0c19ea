import type { RecognitionFailure, RecognitionPort, RecognitionRequest } from "../../voice/ports.js";

/** How to listen. It is read before each utterance. */
export interface RecognitionConfig {
  /** A BCP 47 tag, such as `en-GB`. Default: the page's language. */
  lang?: string;
}

/** TypeScript's DOM library has no `SpeechRecognition`. */
interface Recognizer {
  lang: string;
  interimResults: boolean;
  onspeechstart(): void;
  onspeechend(): void;
  onresult(event: { results: SpeechRecognitionResultList }): void;
  onerror(event: { error: string }): void;
  onend(): void;
  start(): void;
  stop(): void;
  abort(): void;
}

/** A recognizer that keeps ending at once would otherwise be restarted in a tight loop. */
const BRIEF_RUN_MS = 250;
const MAX_BRIEF_RUNS = 5;

/** Listens with the browser's `SpeechRecognition`, which may send the audio to the browser's maker. */
export function createRecognition(config: RecognitionConfig = {}): RecognitionPort {
  return {
    async start(request) {
      const scope = globalThis as Partial<Record<`${"" | "webkit"}SpeechRecognition`, new () => Recognizer>>;
      const Recognizer = scope.SpeechRecognition ?? scope.webkitSpeechRecognition;
      if (!Recognizer) throw new Error("This browser has no speech recognition. Use floorkeeper/listen here");

      for (let briefRuns = 0; !request.signal.aborted; ) {
        const recognizer = new Recognizer();
        if (config.lang) recognizer.lang = config.lang;
        const began = Date.now();
        const hadWords = await hearUtterance(recognizer, request);
        briefRuns = hadWords || Date.now() - began >= BRIEF_RUN_MS ? 0 : briefRuns + 1;
        if (briefRuns === MAX_BRIEF_RUNS) throw new Error("Speech recognition keeps ending as soon as it starts");
      }
    },
  };
}

/** One run is one turn, and only its end commits: on Android a result marked final may still grow or come again. */
function hearUtterance(recognizer: Recognizer, { emit, newTurnId, signal }: RecognitionRequest): Promise<boolean> {
  return new Promise((resolve, reject) => {
    let turnId: string | undefined;
    let heard: Hypothesis = { text: "", isFinal: false };
    let isOver = false;

    // Both release the microphone, and `stop` still gives the words so far.
    const release = () => (turnId ? recognizer.stop() : recognizer.abort());

    function openTurn(): string {
      if (!turnId) {
        turnId = newTurnId();
        emit({ type: "TURN_OPENED", turnId });
      }
      return turnId;
    }

    function finish(): void {
      isOver = true;
      signal.removeEventListener("abort", release);
    }

    recognizer.interimResults = true;
    recognizer.onspeechstart = () => void (isOver || openTurn());
    recognizer.onspeechend = () => {
      if (turnId && !isOver) emit({ type: "USER_SPEECH_ENDED", turnId });
    };
    recognizer.onresult = ({ results }) => {
      const [before, now] = [heard.text, readResults(results)];
      if (isOver || !now.text) return;
      heard = now;
      if (now.text !== before) emit({ type: "USER_PARTIAL", turnId: openTurn(), text: now.text });
    };
    recognizer.onerror = ({ error }) => {
      // Safari reports a run with no speech as `aborted`.
      if (isOver || error === "no-speech" || (error === "aborted" && !heard.text)) return;
      finish();
      recognizer.abort();
      // The session ignores the failure of a run that it has stopped, so the open turn is ended here.
      if (turnId && signal.aborted) emit({ type: "INTERRUPTED", turnId });
      reject(failureOf(error));
    };
    recognizer.onend = () => {
      if (isOver) return;
      finish();
      if (turnId && heard.isFinal) emit({ type: "USER_FINAL", turnId, text: heard.text });
      else if (turnId && heard.text && !signal.aborted) emit({ type: "FAILED", turnId, reason: "recognition_timeout" });
      else if (turnId) emit({ type: "INTERRUPTED", turnId });
      resolve(heard.text !== "");
    };
    recognizer.start();
    signal.addEventListener("abort", release);
  });
}

const MICROPHONE_FAILURES = new Map<string, RecognitionFailure["reason"]>([
  ["not-allowed", "microphone_denied"],
  ["audio-capture", "microphone_unavailable"],
]);

function failureOf(code: string): Error {
  return Object.assign(new Error(`Speech recognition failed (${code})`), { reason: MICROPHONE_FAILURES.get(code) });
}

/** All that the recognizer makes of one utterance so far. */
interface Hypothesis {
  text: string;
  isFinal: boolean;
}

/** Reads the whole list, because Android's `resultIndex` goes back to results that it has already given. */
function readResults(results: SpeechRecognitionResultList): Hypothesis {
  const pieces: (Hypothesis & { isGuess: boolean })[] = [];
  for (const result of Array.from(results)) {
    const { transcript: text = "", confidence } = result[0] ?? {};
    if (!text.trim()) continue;
    const last = pieces[pieces.length - 1];
    // Android lists each version of the utterance as a final of its own, and gives its guesses confidence 0.
    if (last?.isFinal && (last.isGuess || comparable(text).startsWith(comparable(last.text)))) pieces.pop();
    pieces.push({ text, isFinal: result.isFinal, isGuess: confidence === 0 });
  }
  // A transcript brings the spaces that its language needs.
  const text = pieces.map((piece) => piece.text).join("");
  return { text: text.trim(), isFinal: pieces.every((piece) => piece.isFinal) };
}

const comparable = (text: string) => text.trim().toLowerCase();
