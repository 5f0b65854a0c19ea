// Sums over a reply's audio. The API ties no word to a time, so how far the text got is only a guess.
import { UNSPACED } from "../shared/mirror.js";

/** PCM is 24 kHz at 16 bits, and G.711 is 8 kHz at 8. */
export function durationMs(base64: string, format: unknown): number {
  const padding = base64.endsWith("==") ? 2 : base64.endsWith("=") ? 1 : 0;
  const bytes = (base64.length * 3) / 4 - padding;
  return bytes / (format === "audio/pcmu" || format === "audio/pcma" ? 8 : 48);
}

/** A slow speaker's pace, so that the guess errs on the short side. */
const msToSay = (unit: string) => (UNSPACED.test(unit) ? 250 : 75);

/** The end of the last whole word that fits in `playedMs`. With `totalMs`, the pace is the reply's own. */
export function estimateHeard(text: string, playedMs: number, totalMs?: number): number {
  const units = text.split("");
  const pace = totalMs ? totalMs / units.reduce((sum, unit) => sum + msToSay(unit), 0) : 1;
  let [heard, elapsedMs] = [0, 0];
  for (const [at, unit] of units.entries()) {
    elapsedMs += msToSay(unit) * pace;
    if (elapsedMs > playedMs) break;
    if (UNSPACED.test(unit) || /\s/.test(units[at + 1] ?? "")) heard = at + 1;
  }
  return heard;
}
