import { requireOption } from "../core/config.js";
import { type AudioOutput, type AudioOutputConfig, createOutput } from "./output.js";
import { createPcmReader } from "./pcm.js";
import { createTrack, type Track } from "./track.js";
import type { RealtimePlayer } from "./types.js";

/** How often `drained` looks whether its response was stopped, in seconds. */
const TICK = 0.1;

/** ITU-T G.711: each byte is a sign, a 3-bit exponent and a 4-bit step, with some bits inverted. */
const G711: Record<string, (byte: number) => number> = {
  "audio/pcmu"(byte) {
    const code = ~byte;
    const size = ((((code & 15) << 3) + 132) << ((code >> 4) & 7)) - 132;
    return code & 128 ? -size : size;
  },
  "audio/pcma"(byte) {
    const code = byte ^ 0x55;
    const [exponent, step] = [(code >> 4) & 7, ((code & 15) << 4) + 8];
    const size = exponent ? (step + 256) << (exponent - 1) : step;
    return code & 128 ? size : -size;
  },
};

/** Plays the audio of OpenAI's Realtime API over a WebSocket. Give it to `connectOpenAiRealtime` as `playback`. */
export function createRealtimePlayer(config: AudioOutputConfig = {}): Required<RealtimePlayer> & AudioOutput {
  const output = createOutput(config);
  const responses = new Map<string, { track: Track; read: ReturnType<typeof createPcmReader> }>();
  const isSounding = (track: Track) => track.endsAt() !== undefined && track.remaining() > 0;
  const playedMsOf = (responseId: string) => (responses.get(responseId)?.track.played() ?? 0) * 1000;

  /** A response follows those that still sound. The others are over, and are forgotten. */
  function begin(responseId: string) {
    let notBefore = 0;
    for (const [id, { track }] of responses) {
      if (isSounding(track)) notBefore = Math.max(notBefore, track.endsAt() ?? 0);
      else responses.delete(id);
    }
    const response = { track: createTrack(output), read: createPcmReader() };
    response.track.start(0, notBefore);
    responses.set(responseId, response);
    return response;
  }

  return {
    play(responseId: string, audio: string, format = "audio/pcm") {
      const expand = G711[format];
      requireOption(
        expand !== undefined || format === "audio/pcm",
        "format",
        "must be audio/pcm, audio/pcmu or audio/pcma",
      );
      const bytes = Uint8Array.from(atob(audio), (byte) => byte.charCodeAt(0));
      const { track, read } = responses.get(responseId) ?? begin(responseId);
      track.append(read(expand ? Int16Array.from(bytes, expand) : bytes), expand ? 8000 : 24_000);
    },
    async drained(responseId) {
      const track = responses.get(responseId)?.track;
      while (track && isSounding(track)) {
        await new Promise<void>((resolve) => output.after(Math.min(TICK, track.remaining()), resolve));
      }
    },
    stop(responseId) {
      responses.get(responseId)?.track.stop();
      return playedMsOf(responseId);
    },
    playedMsOf,
    unlock: output.unlock,
    level: output.level,
    close() {
      for (const { track } of responses.values()) track.stop();
      output.close();
    },
  };
}
