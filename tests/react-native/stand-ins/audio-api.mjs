// A stand-in for `react-native-audio-api`: the browser's own Web Audio. `audio.test.mjs` runs the package's real classes.

export const { AudioContext } = globalThis;

export const AudioManager = { setAudioSessionOptions() {} };
