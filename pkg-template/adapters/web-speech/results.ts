/** All that the recognizer makes of one utterance so far. */
export interface Hypothesis {
  text: string;
  isFinal: boolean;
}

/** Reads the whole list, because Android's `resultIndex` goes back to results that it has already given. */
export function readResults(results: SpeechRecognitionResultList): Hypothesis {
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
