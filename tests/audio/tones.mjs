// A stand-in voice whose words are bursts of tone, so that a tap on the output can count them.

export const RATE = 24_000;
export const GAP_MS = 80;

/** 400 Hz. It dies away in its last half millisecond, so that its end is no click. @param {number} ms */
export function tone(ms, sampleRate = RATE) {
  const length = Math.round((ms * sampleRate) / 1000);
  const sampleAt = (/** @type {number} */ at) =>
    Math.sin((at * 800 * Math.PI) / sampleRate) * Math.min(0.5, (length - at) / 24);
  return Float32Array.from({ length }, (_, at) => sampleAt(at));
}

/** Each word is 60 ms of tone a letter, and then a gap. @param {string} text */
export function speakTones(text, { sampleRate = RATE } = {}) {
  const parts = [];
  const times = [];
  let ms = 0;
  for (const { 0: word, index } of text.matchAll(/\S+/g)) {
    const wordMs = 60 * word.replace(/\p{P}/gu, "").length;
    parts.push({ at: Math.round((ms * sampleRate) / 1000), burst: tone(wordMs, sampleRate) });
    times.push({ end: index + word.length, atMs: ms + wordMs });
    ms += wordMs + GAP_MS;
  }
  const samples = new Float32Array(Math.round((ms * sampleRate) / 1000));
  for (const { at, burst } of parts) samples.set(burst, at);
  return { samples, sampleRate, times };
}

/**
 * The stretches of sound in a recording, as `[fromMs, toMs]`. Two milliseconds of silence end one.
 * @param {Float32Array} samples @param {number} sampleRate
 */
export function burstsOf(samples, sampleRate) {
  /** @type {[number, number][]} */
  const bursts = [];
  for (const [at, sample] of samples.entries()) {
    if (Math.abs(sample) < 0.001) continue;
    const ms = (at * 1000) / sampleRate;
    const last = bursts[bursts.length - 1];
    if (last && ms - last[1] < 2) last[1] = ms;
    else bursts.push([ms, ms]);
  }
  return bursts;
}
