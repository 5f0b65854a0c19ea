// A reply's audio: who plays it, and how far it has got. The API ties no word to a time, so that is only a guess.
import { UNSPACED } from "../shared/mirror.js";

/** PCM is 24 kHz at 16 bits, and G.711 is 8 kHz at 8. */
export function durationMs(base64: string, format: string): number {
  const padding = base64.endsWith("==") ? 2 : base64.endsWith("=") ? 1 : 0;
  const bytes = (base64.length * 3) / 4 - padding;
  return bytes / (format === "audio/pcmu" || format === "audio/pcma" ? 8 : 48);
}

/** A slow speaker's pace, so that the guess errs on the short side. */
const msToSay = (unit: string) => (UNSPACED.test(unit) ? 250 : 75);

/** How long the text takes to say at a Realtime session's `speed`. */
export function estimateMs(text: string, speed = 1): number {
  return text.split("").reduce((sum, unit) => sum + msToSay(unit), 0) / speed;
}

/** The end of the last whole word within this share of the text's time. */
export function estimateHeard(text: string, share: number): number {
  let [heard, leftMs] = [0, share * estimateMs(text)];
  for (let at = 0; at < text.length; at++) {
    const unit = text.charAt(at);
    leftMs -= msToSay(unit);
    if (leftMs < 0) break;
    if (UNSPACED.test(unit) || /\s/.test(text.charAt(at + 1))) heard = at + 1;
  }
  return heard;
}
