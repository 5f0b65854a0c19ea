// Brings each form that `synthesize` may give to one: a row of PCM chunks and times.

import { requireOption } from "../core/config.js";
import type { Output } from "./output.js";
import { checkRate, isArrayOf } from "./pcm.js";
import type { AudioFile, Pcm, PcmStream, ProviderTime, Synthesis } from "./types.js";
import { inSlices, STEP_SAMPLES, type Work } from "./work.js";

/** A WAV file of this size is only a header, which browsers refuse to decode. */
const WAV_HEADER_BYTES = 44;

type Chunk = Pcm | ProviderTime[];

export interface Decoded {
  sampleRate: number;
  chunks: Iterable<Chunk> | AsyncIterable<Chunk>;
  times?: ProviderTime[] | undefined;
}

export async function decode(synthesis: Synthesis, output: Output, signal: AbortSignal): Promise<Decoded> {
  const given: Exclude<Synthesis, AudioFile> = isFile(synthesis) ? { file: synthesis } : Object(synthesis);
  if ("file" in given) return { ...given, ...(await decodeFile(given.file, output.context(), signal)) };
  requireOption(
    "stream" in given || "samples" in given,
    "synthesize",
    "must give a file, or an object with file, samples or stream",
  );
  checkRate(given.sampleRate);
  if ("stream" in given) return { ...given, chunks: iterate(given.stream, signal) };
  requireOption(ArrayBuffer.isView(given.samples), "samples", "must be a Float32Array, an Int16Array or a Uint8Array");
  return { ...given, chunks: [given.samples] };
}

/** React Native may have no `Blob` to compare with. */
const isBlob = (value: unknown): value is Blob => typeof Object(value).arrayBuffer === "function";

function isFile(value: unknown): value is AudioFile {
  return isBlob(value) || value instanceof ArrayBuffer || isArrayOf("Uint8", value);
}

async function decodeFile(file: AudioFile, context: BaseAudioContext, signal: AbortSignal): Promise<Decoded> {
  requireOption(isFile(file), "file", "must be an ArrayBuffer, a Uint8Array or a Blob");
  // Decoding takes the buffer away from its owner, who may have cached it, so this is a copy.
  const bytes = new Uint8Array(isBlob(file) ? await file.arrayBuffer() : file).slice();
  const isHeader = bytes.length === WAV_HEADER_BYTES && String.fromCharCode(...bytes).startsWith("RIFF");
  if (bytes.length === 0 || isHeader) return { sampleRate: context.sampleRate, chunks: [] };
  const audio = await context.decodeAudioData(bytes.buffer).catch((cause) => {
    const remedy = "Ask the service for WAV or MP3, or give raw PCM as { samples, sampleRate }";
    throw new Error(`The audio file could not be decoded. ${remedy}`, { cause });
  });
  const left = audio.getChannelData(0);
  if (audio.numberOfChannels > 1) await inSlices(mixInto(left, audio.getChannelData(1)), signal);
  return { sampleRate: audio.sampleRate, chunks: [left] };
}

function* mixInto(left: Float32Array, right: Float32Array): Work<void> {
  for (let at = 0; at < left.length; at++) {
    left[at] = ((left[at] ?? 0) + (right[at] ?? 0)) / 2;
    if (at % STEP_SAMPLES === 0) yield;
  }
}

/** Safari cannot iterate over a `ReadableStream`. */
async function* iterate(stream: PcmStream, signal: AbortSignal): AsyncIterable<Chunk> {
  if (!("getReader" in stream)) return yield* stream;
  const reader = stream.getReader();
  const cancel = () => reader.cancel().catch(() => {});
  signal.addEventListener("abort", cancel);
  try {
    for (let read = await reader.read(); !read.done; read = await reader.read()) yield read.value;
  } finally {
    void cancel();
  }
}
