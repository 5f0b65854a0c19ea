// A Chromium whose microphone is a file, in which Piper or a recorded person speaks for the user.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { encodeWav } from "../../pkg/esm/adapters/shared/wav.js";
import { VOICES } from "../../scripts/services/speech.mjs";
import { launchChromium } from "../support/browser.mjs";
import { temporaryFolder } from "../support/programs.mjs";
import { RATE, readRecordings, textOf } from "./recordings.mjs";

/** It differs from the reply's. */
const USER_VOICE = VOICES[1];

const recordings = process.env.FLOORKEEPER_RECORDINGS;
/** One whole sentence from each of several speakers. */
const recorded = recordings ? readRecordings(recordings).turns.filter(({ kind }) => kind === "order") : [];
const people = [...new Map(recorded.map((turn) => [turn.speaker, turn])).values()];

/** What the user says: `text` in Piper's voice or, given FLOORKEEPER_RECORDINGS, what person number `index` said. */
export function anyQuestion(text, index = 0) {
  const turn = people[index % people.length];
  if (!turn) return { text };
  const [from, to] = [turn.words[0][1] - 100, turn.end_ms + 100].map((ms) => (ms * RATE) / 1000);
  return { text: textOf(turn), audio: { samples: turn.samples.subarray(from, to), sampleRate: RATE } };
}

/** Chromium reads the file each time that a page opens the microphone, and plays it in a loop. */
export async function launchWithMicrophone(speech) {
  const file = join(temporaryFolder(), "microphone.wav");
  const browser = await launchChromium(
    "--use-fake-device-for-media-stream",
    `--use-file-for-fake-audio-capture=${file}`,
  );

  async function speak(text) {
    const { samples, sampleRate } = await speech.speak(text, { voice: USER_VOICE });
    // At half of full scale, as a microphone would give it.
    return { samples: samples.map((sample) => sample / 2), sampleRate };
  }

  /** Each part is a text, what `anyQuestion` gave, or a pause in seconds. Piper and people cannot share a file. */
  async function record(parts) {
    const sounds = [];
    for (const part of parts)
      sounds.push(typeof part === "number" ? part : (part.audio ?? (await speak(part.text ?? part))));
    const { sampleRate } = sounds.find((sound) => sound.samples);
    const chunks = sounds.map((sound) => sound.samples ?? new Float32Array(Math.round(sound * sampleRate)));
    writeFileSync(file, encodeWav(new Float32Array(await new Blob(chunks).arrayBuffer()), sampleRate));
  }

  return { browser, record };
}
