// What an app keeps if it stores the recognizer's latest words and all that the model writes.
import type { VoiceStep } from "../inspector/rows.js";

interface NaiveMessage {
  key: number;
  role: "user" | "assistant";
  turnId: string;
  text: string;
  /** How much of `text` is also in floorkeeper's context. */
  kept: number;
}

/** So many words in a row count as a quotation. */
const QUOTED_WORDS = 3;

export function naiveTranscript(steps: readonly VoiceStep[]): NaiveMessage[] {
  const messages = new Map<string, Omit<NaiveMessage, "kept"> & { committed(): string | undefined }>();
  const finished = new Set<string>();
  /** A retry of the audio plays the same text under a new request id. This maps the writer's id to the player's. */
  const playedAs = new Map<string, string | undefined>();
  const turns = steps.at(-1)?.state.turns ?? {};

  for (const { event, rejected, state, line: key } of steps) {
    if (event.type === "USER_PARTIAL" || event.type === "USER_FINAL") {
      const { turnId, text } = event;
      // Typed text that was refused is back in its field. It has no turn by which it could be forgotten.
      if (rejected && !state.turns[turnId]) continue;
      const isRepeat = finished.has(turnId);
      const committed = () => (isRepeat ? "" : turns[turnId]?.userText);
      messages.set(isRepeat ? `again ${key}` : `said ${turnId}`, { key, role: "user", turnId, text, committed });
      if (event.type === "USER_FINAL") finished.add(turnId);
    } else if (event.type === "MODEL_DELTA") {
      const { turnId, requestId } = event;
      const committed = () => heardOf(steps, turnId, playedAs.get(requestId) ?? requestId);
      const reply = messages.get(requestId) ?? { key, role: "assistant", turnId, text: "", committed };
      messages.set(requestId, { ...reply, text: reply.text + event.text });
    } else if (event.type === "RETRY_SPEECH" && !rejected) {
      const [writer] =
        [...messages].findLast(([, { role, turnId }]) => role === "assistant" && turnId === event.turnId) ?? [];
      if (writer) playedAs.set(writer, state.turns[event.turnId]?.requestId);
    }
  }

  return [...messages.values()]
    .filter(({ turnId }) => !turns[turnId]?.forgotten)
    .map(({ committed, ...message }) => {
      const text = message.text.trim();
      return { ...message, text, kept: keptLength(text, committed()?.trim() ?? "") };
    });
}

/** What the user was given of one request's reply. A retry replaces the request, so its last state is looked up. */
function heardOf(steps: readonly VoiceStep[], turnId: string, requestId: string): string | undefined {
  const turn = steps.findLast(({ state }) => state.turns[turnId]?.requestId === requestId)?.state.turns[turnId];
  // A reply that still plays has committed nothing yet, so it shows what an interruption now would keep.
  return turn?.deliveredAssistantText ?? turn?.assistantDraft?.slice(0, turn.reply?.heard ?? 0);
}

/** How much of `text` was committed. A model's markdown is not spoken, so the words are looked for one by one. */
function keptLength(text: string, committed: string): number {
  if (text.startsWith(committed)) return committed.length;
  let end = 0;
  for (const word of committed.match(/[\p{L}\p{N}]+/gu) ?? []) {
    const at = text.indexOf(word, end);
    if (at < 0) return 0;
    end = at + word.length;
  }
  return end + text.slice(end).search(/\s|$/);
}

/** The other turns that repeat words of this one. Forgetting it would leave those words on the page. */
export function turnsQuoting(steps: readonly VoiceStep[], turnId: string): string[] {
  const messages = naiveTranscript(steps);
  // What was kept is a source of its own, because a reply that was cut early is quoted by fewer words.
  const sources = messages
    .filter((message) => message.turnId === turnId)
    .flatMap(({ text, kept }) => [wordsOf(text), wordsOf(text.slice(0, kept))])
    .filter((words) => words.length > 0);
  const quotes = (text: string) =>
    sources.some((source) => {
      const length = Math.min(QUOTED_WORDS, source.length);
      const runs = new Set(runsOf(source, length));
      return runsOf(wordsOf(text), length).some((run) => runs.has(run));
    });
  const others = messages.filter((message) => message.turnId !== turnId && quotes(message.text));
  return [...new Set(others.map((message) => message.turnId))];
}

function wordsOf(text: string): string[] {
  const segments = new Intl.Segmenter(undefined, { granularity: "word" }).segment(text.toLowerCase());
  return [...segments].filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment);
}

const runsOf = (words: string[], length: number) =>
  words.slice(length - 1).map((_, start) => words.slice(start, start + length).join(" "));
