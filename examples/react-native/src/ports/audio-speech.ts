import { createSynthesizer } from "floorkeeper/adapters/openai-compatible";
import { type AudioSpeech, createAudioSpeech } from "floorkeeper/audio";
import type { AudioContext } from "react-native-audio-api";

let context: AudioContext | undefined;

/** The app's one context. Expo Go lacks this module, and importing its package there would throw. */
function openContext(): AudioContext {
  const audio: typeof import("react-native-audio-api") = require("react-native-audio-api");
  // On iOS the default session only plays, and would take the microphone from the recognizer.
  audio.AudioManager.setAudioSessionOptions({
    iosCategory: "playAndRecord",
    iosMode: "voiceChat",
    iosOptions: ["defaultToSpeaker", "allowBluetoothHFP"],
  });
  return new audio.AudioContext();
}

/** The voice of a speech service. floorkeeper finds the words in its audio, so a cut reply keeps those that were heard. */
export function audioSpeech(baseUrl: string): AudioSpeech {
  context ??= openContext();
  return createAudioSpeech({ context, synthesize: createSynthesizer({ baseUrl }) });
}
