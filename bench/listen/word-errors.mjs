const DIGITS = "zero one two three four five six seven eight nine".split(" ");

/** Whisper writes "J-E-A-N" and "4, 7" where the labels have "j e a n" and "four seven". @param {string} text */
function wordsOf(text) {
  const spelledOut = text.replace(/\b[A-Z]{2,}\b/g, (letters) => [...letters].join(" "));
  return (spelledOut.toLowerCase().match(/[a-z']+|\d/g) ?? []).map((word) => DIGITS[Number(word)] ?? word);
}

/** The fewest words to insert, delete or replace. @param {string[]} wanted @param {string[]} heard */
function distance(wanted, heard) {
  let row = Array.from({ length: heard.length + 1 }, (_, at) => at);
  for (const word of wanted) {
    const next = [(row[0] ?? 0) + 1];
    heard.forEach((other, at) => {
      next.push(Math.min((row[at] ?? 0) + Number(word !== other), (row[at + 1] ?? 0) + 1, (next[at] ?? 0) + 1));
    });
    row = next;
  }
  return row.at(-1) ?? 0;
}

/** In percent of the words said. A runaway repeat counts as no worse than silence. @param {[said: string, heard: string][]} pairs */
export function wordErrors(pairs) {
  let [errors, words] = [0, 0];
  for (const [said, heard] of pairs) {
    const wanted = wordsOf(said);
    errors += Math.min(wanted.length, distance(wanted, wordsOf(heard)));
    words += wanted.length;
  }
  return (100 * errors) / words;
}
