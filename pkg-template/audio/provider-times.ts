// Turns a provider's word or character times into times for whole words of the text.
import { requireOption } from "../core/config.js";
import type { ProviderTime, WordTime } from "./types.js";

/**
 * A provider may leave a word out, or spell "$120" as "one hundred and twenty dollars", whose "and" is not the one that
 * the text has later. Only the words that follow tell which it was, so the best few alignments are kept, by these scores.
 */
const MATCH = 1;
const NOT_IN_TEXT = -1;
const LEFT_OUT = -1.5;
const ALIGNMENTS = 8;
/** How far ahead in the text a word is looked for, in UTF-16 units. */
const REACH = 200;

/** A word that a voice may say as any number of others. */
const SPELLED_OUT = /[\d$%&+=@/°£¥€]|[A-Z]{2}|\.\w/;
/** The punctuation that closes a word, and has no sound. */
const CLOSING = /[^\P{P}%]*$/u;
const LETTER = /[\p{L}\p{N}]/u;

interface Word {
  end: number;
  /** Where its last letter ends. */
  soundEnd: number;
  isSpelledOut: boolean;
}

/** One way to lay the times so far on the text. */
interface Alignment {
  score: number;
  /** The offset that it has reached, and the index of the first word that does not end before it. */
  at: number;
  word: number;
  /** The words that it has timed, latest first. */
  timed?: { time: WordTime; before: Alignment["timed"] } | undefined;
}

/** Makes a function that takes the next times of a piece, and gives all of its timed words. `ends` are its words' ends. */
export function createTimePlacer(text: string, ends: number[]): (times: ProviderTime[]) => WordTime[] {
  const folded = fold(text);
  const words = ends.map((end, index): Word => {
    const spelling = text.slice(ends[index - 1] ?? 0, end);
    return { end, soundEnd: end - (CLOSING.exec(spelling)?.[0].length ?? 0), isSpelledOut: SPELLED_OUT.test(spelling) };
  });
  let alignments: Alignment[] = [{ score: 0, at: 0, word: 0 }];

  function advance(alignment: Alignment, at: number, atMs: number): Alignment {
    let { word, timed } = alignment;
    while ((words[word]?.soundEnd ?? Infinity) <= at) word++;
    const end = ends[word - 1];
    if (end !== undefined && word > alignment.word) timed = { time: { end, atMs }, before: timed };
    return { score: alignment.score, at, word, timed };
  }

  function find(spoken: string, from: number): number | undefined {
    const ahead = folded.slice(from, from + REACH + spoken.length);
    for (let at = ahead.indexOf(spoken); at >= 0; at = ahead.indexOf(spoken, at + 1)) {
      const beginsWord = at === 0 || !LETTER.test(ahead.charAt(at - 1)) || ends.includes(from + at);
      if (beginsWord) return from + at;
    }
    return undefined;
  }

  /** The alignment in which `spoken` is not in the text, and the one in which it is. */
  function branch(alignment: Alignment, spoken: string, atMs: number): Alignment[] {
    const missed = { ...alignment, score: alignment.score + (words[alignment.word]?.isSpelledOut ? 0 : NOT_IN_TEXT) };
    const at = find(spoken, alignment.at);
    if (at === undefined) return [missed];
    const found = advance(alignment, at + spoken.length, atMs);
    const leftOut = words.slice(alignment.word, found.word).filter((word) => word.soundEnd <= at && !word.isSpelledOut);
    return [{ ...found, score: found.score + MATCH + LEFT_OUT * leftOut.length }, missed];
  }

  function add(time: ProviderTime): void {
    const isValid = time?.atMs >= 0 && ("word" in time ? typeof time.word === "string" : time.end >= 0);
    requireOption(isValid, "times", "must each have atMs, and end or word");
    if (!("word" in time)) {
      alignments = alignments.map((alignment) => advance(alignment, time.end, time.atMs));
      return;
    }
    const spoken = fold(time.word.trim().replace(CLOSING, ""));
    if (spoken === "") return;
    alignments = alignments
      .flatMap((alignment) => branch(alignment, spoken, time.atMs))
      .sort((a, b) => b.score - a.score || a.at - b.at)
      .filter(({ at }, index, all) => all.findIndex((other) => other.at === at) === index)
      .slice(0, ALIGNMENTS);
  }

  return (times) => {
    for (const time of times) add(time);
    const placed = [];
    for (let timed = alignments[0]?.timed; timed; timed = timed.before) placed.push(timed.time);
    return placed.reverse();
  };
}

/** Drops the differences of case and of apostrophes, and moves no offset: "İ" alone gets longer in lower case. */
const fold = (text: string) => text.replaceAll("İ", "i").toLowerCase().replaceAll("’", "'");
