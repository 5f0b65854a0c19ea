// Draws each reply's audio word by word, and how far it was played.
import type { SynthesizedPiece } from "floorkeeper/audio";
import type { Playback, Sentence } from "floorkeeper/voice";
import { Card } from "../shared/layout.js";

/** The reply that was cut stays in sight while the next one plays. */
const KEPT_REPLIES = 2;
const BAR_MS = 12;
const PIXELS_A_MS = 0.17;

interface DrawnWord {
  text: string;
  /** Its end offset in its piece. */
  end: number;
  ms: number;
  /** The peak of each stretch of its audio, from 0 to 1. */
  peaks: number[];
}

export interface DrawnPiece extends Sentence {
  words?: DrawnWord[];
  heard: number;
}

export function createWaveformStore(onChange: (replies: DrawnPiece[][]) => void) {
  let pieces: DrawnPiece[] = [];

  function publish(): void {
    const requestIds = [...new Set(pieces.map(({ requestId }) => requestId))].slice(-KEPT_REPLIES);
    const replies = requestIds.map((id) => pieces.filter(({ requestId }) => requestId === id));
    pieces = replies.flat();
    onChange(replies);
  }

  return {
    /** Holds the piece's place, since audio may arrive in any order. */
    expect(sentence: Sentence): void {
      pieces.push({ ...sentence, heard: 0 });
      sentence.signal.addEventListener("abort", publish);
    },
    draw(audio: SynthesizedPiece): void {
      const piece = pieces.find(
        ({ requestId, text, words }) => requestId === audio.requestId && text === audio.text && !words,
      );
      if (piece) piece.words = drawWords(audio);
      publish();
    },
    hear({ signal }: Playback, heard: number): void {
      for (const piece of pieces) if (piece.signal === signal) piece.heard = heard;
      publish();
    },
    forget(turnId: string): void {
      pieces = pieces.filter((piece) => piece.turnId !== turnId);
      publish();
    },
  };
}

function drawWords({ text, samples, sampleRate, words }: SynthesizedPiece): DrawnWord[] {
  const peakAt = (ms: number) =>
    samples
      .subarray((ms * sampleRate) / 1000, ((ms + BAR_MS) * sampleRate) / 1000)
      .reduce((peak, sample) => Math.max(peak, Math.abs(sample)), 0);
  return words.map(({ end, atMs }, index) => {
    const before = words[index - 1] ?? { end: 0, atMs: 0 };
    const ms = atMs - before.atMs;
    const peaks = Array.from({ length: Math.max(1, ms / BAR_MS) }, (_, bar) => peakAt(before.atMs + bar * BAR_MS));
    return { text: text.slice(before.end, end).trim(), end, ms, peaks };
  });
}

export function Waveform({ replies }: { replies: DrawnPiece[][] }) {
  return (
    <Card
      title="The words in the audio"
      aside={<span className="note">Found in the sound alone, with no times from the voice</span>}
    >
      {replies.length === 0 && <p className="empty">A reply’s waveform appears here, word by word.</p>}
      {replies.map((pieces) => (
        <Reply key={pieces[0]?.requestId} pieces={pieces} />
      ))}
    </Card>
  );
}

function Reply({ pieces }: { pieces: DrawnPiece[] }) {
  const words = pieces.flatMap(({ words = [], heard }, piece) =>
    words.map((word) => ({ key: `${piece} ${word.end}`, word, isSaid: word.end <= heard })),
  );
  const said = words.filter(({ isSaid }) => isSaid).length;
  const cells = words.map(({ key, ...props }) => <Word key={key} {...props} />);
  return (
    <p className="waveform">
      {cells.slice(0, said)}
      {pieces.some(({ signal }) => signal.aborted) && <b className="cut">Cut</b>}
      {cells.slice(said)}
    </p>
  );
}

function Word({ word: { text, ms, peaks }, isSaid }: { word: DrawnWord; isSaid: boolean }) {
  const bars = peaks.map((peak, bar) => `M${bar + 0.5} ${(-peak - 0.02).toFixed(2)}V${(peak + 0.02).toFixed(2)}`);
  return (
    <span className={isSaid ? "word said" : "word"} style={{ width: ms * PIXELS_A_MS }}>
      <svg viewBox={`0 -1 ${peaks.length} 2`} preserveAspectRatio="none" aria-hidden="true">
        <path d={bars.join("")} />
      </svg>
      {text}
    </span>
  );
}
