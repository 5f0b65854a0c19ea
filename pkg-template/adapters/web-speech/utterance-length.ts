/** Chrome's remote voices stop after about 14 s. This many Latin letters take about 11 s. */
const MAX_LETTERS = 160;
/** A digit, or a character of Han, Kana or Hangul, takes about as long as three letters. */
const SLOW = /[\d\u3040-\u9fff\uac00-\ud7af]/;

/** How much of a sentence to speak as one utterance: all of it, or up to the last clause or word that fits. */
export function utteranceLength(text: string, rate = 1): number {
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
