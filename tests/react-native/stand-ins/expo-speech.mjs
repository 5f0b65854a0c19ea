// A scripted stand-in for `expo-speech`. The test plays `globalThis.utterance` by calling its callbacks.

export function speak(text, callbacks) {
  globalThis.utterance = { text, ...callbacks };
}

export async function stop() {
  const { onStopped } = globalThis.utterance;
  globalThis.utterance = undefined;
  setTimeout(onStopped);
}
