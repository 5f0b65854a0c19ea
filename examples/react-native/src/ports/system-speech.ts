import * as Speech from "expo-speech";
import type { SpeechPort } from "floorkeeper/voice";

/** The phone's own voice, which needs no server and runs in Expo Go. */
export const systemSpeech: SpeechPort = {
  play({ text, signal, onStart, onProgress }) {
    const stop = () => void Speech.stop();
    signal.addEventListener("abort", stop);
    return new Promise<void>((resolve, reject) => {
      Speech.speak(text, {
        onStart,
        // The word at `charIndex` is about to be spoken, so only the text before it has been heard.
        onBoundary: ({ charIndex }: { charIndex: number }) => onProgress(charIndex),
        onDone: () => resolve(),
        // Also when something else stopped it, so this is never a finished sentence.
        onStopped: () => reject(new Error("The speech was stopped")),
        onError: reject,
      });
    }).finally(() => signal.removeEventListener("abort", stop));
  },
};
