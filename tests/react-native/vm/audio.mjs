// Runs on Hermes: a reply through `floorkeeper/audio` and `react-native-audio-api`, in the form that `INPUT` names.
import "./globals.mjs";
import { createAudioSpeech } from "floorkeeper/audio";
import { createVoiceSession } from "floorkeeper/voice";
import { burstsOf, RATE, speakTones } from "../../audio/tones.mjs";
import { DEVICE_RATE, device, nativeSide } from "./native-audio.mjs";

Object.assign(globalThis, nativeSide);
// The package's index also loads its views, which need all of React Native.
const { default: AudioContext } = require("react-native-audio-api/src/core/AudioContext");
const { form, reply, cutMs, silenceMs } = globalThis.INPUT;

const pcmOf = (text) => Int16Array.from(speakTones(text).samples, (sample) => sample * 32767);

const FORMS = {
  samples: (text) => ({ samples: pcmOf(text), sampleRate: RATE }),
  file(text) {
    const pcm = new Uint8Array(pcmOf(text).buffer);
    const file = new Uint8Array(44 + pcm.length);
    new DataView(file.buffer).setUint32(24, RATE, true);
    file.set(pcm, 44);
    return file.buffer;
  },
  stream(text) {
    const bytes = new Uint8Array(pcmOf(text).buffer);
    async function* stream() {
      for (let at = 0; at < bytes.length; at += 9001) yield bytes.subarray(at, at + 9001);
    }
    return { stream: stream(), sampleRate: RATE };
  },
};

async function run() {
  const [errors, aligned] = [[], []];
  const speech = createAudioSpeech({
    context: new AudioContext({ sampleRate: DEVICE_RATE }),
    synthesize: ({ text }) => FORMS[form](text),
    onAudio: ({ text }) => aligned.push(text),
  });
  const session = createVoiceSession({
    speech,
    model: { complete: () => reply },
    // This VM's `setTimeout` ignores the delay, so every deadline would pass at once.
    clock: { now: () => 0, setTimer: () => () => {} },
    onError: (error) => errors.push(error.stack),
  });
  if (silenceMs) speech.silenceAfter(silenceMs);
  session.say("Go on");
  let otherTasks = 0;
  for (; aligned.join("") !== reply && errors.length === 0 && otherTasks < 10_000; otherTasks++) {
    await new Promise((resolve) => setTimeout(resolve, 0));
  }
  await device.playUntil(cutMs);
  session.interrupt();
  await device.playUntil(cutMs + 300);
  return {
    errors,
    otherTasks,
    hasBlob: typeof Blob !== "undefined",
    said: session.context({ system: false })[1]?.content,
    bursts: burstsOf(device.recording(4000), 4000),
    leakedNodes: device.leakedNodes(),
  };
}

run().then(
  (result) => globalThis.print(JSON.stringify(result)),
  (error) => globalThis.print(JSON.stringify({ errors: [error.stack] })),
);
