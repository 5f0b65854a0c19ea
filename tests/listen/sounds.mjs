// Made-up sounds for the real detector, the same in every run.

export const RATE = 16_000;

/** The first two formants of "ah", "ee" and "oo". */
const VOWELS = [
  [730, 1090],
  [300, 2200],
  [330, 900],
];

/** A voice that glides from vowel to vowel, five times a second. @param {number} ms */
export function babble(ms, rate = RATE) {
  let phase = 0;
  return Float32Array.from({ length: Math.round((ms * rate) / 1000) }, (_, at) => {
    const time = at / rate;
    const pitch = 190 + 25 * Math.sin(time * 9);
    const [from = [], to = []] = [0, 1].map((step) => VOWELS[(Math.floor(time * 5) + step) % VOWELS.length]);
    const [low = 0, high = 0] = from.map((hz, index) => hz + ((to[index] ?? hz) - hz) * ((time * 5) % 1));
    phase += (2 * Math.PI * pitch) / rate;
    let sample = 0;
    for (let harmonic = 1; harmonic <= 20; harmonic++) {
      const hz = harmonic * pitch;
      sample +=
        Math.sin(harmonic * phase) *
        (1.5 / harmonic + 1 / (1 + ((hz - low) / 90) ** 2) + 0.4 / (1 + ((hz - high) / 120) ** 2));
    }
    return 0.1 * sample * (1 - 0.8 * Math.cos(time * 10 * Math.PI));
  });
}

/** The faint hiss of a quiet room. @param {number} ms */
export function hush(ms, rate = RATE) {
  let seed = 1;
  return Float32Array.from({ length: Math.round((ms * rate) / 1000) }, () => {
    seed = (seed * 48_271) % 0x7fffffff;
    return (seed / 0x7fffffff - 0.5) * 0.001;
  });
}
