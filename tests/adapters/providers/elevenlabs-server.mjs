// A scripted stand-in for ElevenLabs' answers. tsc checks each line against the official type.

/** @typedef {import("@elevenlabs/elevenlabs-js/serialization/types/StreamingAudioChunkWithTimestampsResponse").StreamingAudioChunkWithTimestampsResponse.Raw} Chunk */

const CHARACTER_SECONDS = 0.05;

/**
 * One line for each part of a text. Each character lasts 50 ms, and is a tone at 24 kHz.
 * @param {string[]} parts
 */
export function speechLines(...parts) {
  let said = 0;
  return parts.map((part) => {
    const characters = Array.from(part);
    const starts = characters.map(() => said++ * CHARACTER_SECONDS);
    const samples = Int16Array.from({ length: characters.length * 1200 }, (_, at) => 9000 * Math.sin(at / 8));
    /** @type {Chunk} */
    const chunk = {
      audio_base64: Buffer.from(samples.buffer).toString("base64"),
      alignment: {
        characters,
        character_start_times_seconds: starts,
        character_end_times_seconds: starts.map((start) => start + CHARACTER_SECONDS),
      },
    };
    return `${JSON.stringify(chunk)}\n`;
  });
}
