// Smart Turn's input: Whisper's log-mel spectrogram of the last eight seconds. The model was trained on exactly these
// steps, and tests/smart-turn compares them with its makers' own.

export const SAMPLE_RATE = 16_000;
export const BANDS = 80;
export const FRAMES = 800;
const HOP = 160;
const WINDOW = 400;
const BINS = WINDOW / 2 + 1;
const LENGTH = FRAMES * HOP;

/** Gives `BANDS` rows of `FRAMES` values. */
export function logMelFeatures(samples: Float32Array): Float32Array {
  const audio = standardize(samples);
  const [filters, powerOf] = [melFilters(), createSpectrum()];
  const frame = new Float64Array(WINDOW);
  const features = new Float32Array(BANDS * FRAMES);
  for (let column = 0; column < FRAMES; column++) {
    for (let at = 0; at < WINDOW; at++) {
      // Frames are centred, and the audio is mirrored at both ends.
      const place = Math.abs(column * HOP + at - WINDOW / 2);
      frame[at] = audio[Math.min(place, 2 * (LENGTH - 1) - place)] ?? 0;
    }
    const power = powerOf(frame);
    filters.forEach(({ first, weights }, band) => {
      const energy = weights.reduce((sum, weight, at) => sum + weight * (power[first + at] ?? 0), 0);
      features[band * FRAMES + column] = Math.log10(Math.max(energy, 1e-10));
    });
  }
  const floor = features.reduce((most, value) => Math.max(most, value)) - 8;
  return features.map((value) => (Math.max(value, floor) + 4) / 4);
}

/** The end of the audio, with zeros in front if it is short, brought to a mean of 0 and a variance of 1. */
function standardize(samples: Float32Array): Float32Array {
  const audio = new Float32Array(LENGTH);
  const end = samples.subarray(-LENGTH);
  audio.set(end, LENGTH - end.length);
  const mean = audio.reduce((sum, sample) => sum + sample, 0) / LENGTH;
  const variance = audio.reduce((sum, sample) => sum + (sample - mean) ** 2, 0) / LENGTH;
  const deviation = Math.sqrt(variance + 1e-7);
  return audio.map((sample) => (sample - mean) / deviation);
}

/** Triangles of equal area on Slaney's mel scale, which is linear up to 1 kHz (15 mel) and logarithmic above. */
function melFilters(): { first: number; weights: number[] }[] {
  const melsPerLog = 27 / Math.log(6.4);
  const topMel = 15 + Math.log(SAMPLE_RATE / 2 / 1000) * melsPerLog;
  function cornerHz(index: number): number {
    const mel = (topMel * index) / (BANDS + 1);
    return 1000 * (mel < 15 ? mel / 15 : Math.exp((mel - 15) / melsPerLog));
  }
  const binHz = SAMPLE_RATE / WINDOW;
  return Array.from({ length: BANDS }, (_, band) => {
    const [low, peak, high] = [cornerHz(band), cornerHz(band + 1), cornerHz(band + 2)];
    const first = Math.ceil(low / binHz);
    const weights = Array.from({ length: Math.floor(high / binHz) - first + 1 }, (_, at) => {
      const hz = (first + at) * binHz;
      return (Math.min((hz - low) / (peak - low), (high - hz) / (high - peak)) * 2) / (high - low);
    });
    return { first, weights };
  });
}

/**
 * Makes the function that gives a frame's power spectrum, under a Hann window. The usual FFT needs a power of two, but
 * 400 is 20 × 20, so it takes two rounds of transforms of 20 points.
 */
function createSpectrum(): (frame: Float64Array) => Float64Array {
  const SIDE = 20;
  const table = (value: (angle: number) => number) =>
    Float64Array.from({ length: WINDOW }, (_, at) => value((2 * Math.PI * at) / WINDOW));
  const [cos, sin, hann] = [table(Math.cos), table(Math.sin), table((angle) => (1 - Math.cos(angle)) / 2)];
  const [real, imaginary, power] = [new Float64Array(WINDOW), new Float64Array(WINDOW), new Float64Array(BINS)];

  return (frame) => {
    // One transform for each run of every twentieth sample.
    for (let slot = 0; slot < WINDOW; slot++) {
      const bin = slot % SIDE;
      let re = 0;
      let im = 0;
      for (let at = (slot - bin) / SIDE, turn = 0; at < WINDOW; at += SIDE, turn = (turn + bin * SIDE) % WINDOW) {
        const sample = (frame[at] ?? 0) * (hann[at] ?? 0);
        re += sample * (cos[turn] ?? 0);
        im -= sample * (sin[turn] ?? 0);
      }
      real[slot] = re;
      imaginary[slot] = im;
    }
    // Each bin sums those, turned by how late their run begins.
    for (let bin = 0; bin < BINS; bin++) {
      let re = 0;
      let im = 0;
      for (let slot = bin % SIDE, turn = 0; slot < WINDOW; slot += SIDE, turn = (turn + bin) % WINDOW) {
        re += (real[slot] ?? 0) * (cos[turn] ?? 0) + (imaginary[slot] ?? 0) * (sin[turn] ?? 0);
        im += (imaginary[slot] ?? 0) * (cos[turn] ?? 0) - (real[slot] ?? 0) * (sin[turn] ?? 0);
      }
      power[bin] = re * re + im * im;
    }
    return power;
  };
}
