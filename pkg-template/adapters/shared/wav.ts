const HEADER_BYTES = 44;

/** Samples from -1 to 1 as 16-bit little-endian PCM. */
export function encodePcm(samples: Float32Array): Uint8Array<ArrayBuffer> {
  const view = new DataView(new ArrayBuffer(samples.length * 2));
  samples.forEach((sample, index) => {
    view.setInt16(index * 2, Math.round(Math.max(-1, Math.min(1, sample)) * 0x7fff), true);
  });
  return new Uint8Array(view.buffer);
}

/** Mono samples from -1 to 1 as a 16-bit WAV file, which every transcription service takes. */
export function encodeWav(samples: Float32Array, sampleRate: number): Uint8Array<ArrayBuffer> {
  const file = new Uint8Array(HEADER_BYTES + samples.length * 2);
  const view = new DataView(file.buffer);
  // The dots are the numbers that are set below.
  file.set(new TextEncoder().encode("RIFF....WAVEfmt ....................data"));
  view.setUint32(4, file.length - 8, true);
  view.setUint32(16, 16, true); // The size of the format chunk
  view.setUint16(20, 1, true); // Integer PCM
  view.setUint16(22, 1, true); // Channels
  view.setUint32(24, sampleRate, true);
  view.setUint32(28, sampleRate * 2, true); // Bytes a second
  view.setUint16(32, 2, true); // Bytes a sample
  view.setUint16(34, 16, true); // Bits a sample
  view.setUint32(40, samples.length * 2, true);
  file.set(encodePcm(samples), HEADER_BYTES);
  return file;
}
