import { requireOptionalNativeModule } from "expo";
import type { ExpoSpeechRecognitionModule } from "expo-speech-recognition";
import type { RecognitionPort, RecognitionRequest } from "floorkeeper/voice";

type Recognizer = typeof ExpoSpeechRecognitionModule;

/** Expo Go lacks this module, and importing its package there would throw. */
const recognizer = requireOptionalNativeModule<Recognizer>("ExpoSpeechRecognition");

/** The errors that only say that nobody spoke, or that we stopped it. */
const HARMLESS = ["no-speech", "speech-timeout", "aborted"];

/** There is one recognizer, so a new run waits for the last one's `end`. */
let lastUtterance: Promise<unknown> = Promise.resolve();

export const recognition: RecognitionPort | undefined = recognizer
  ? {
      async start(request) {
        await lastUtterance;
        while (!request.signal.aborted) {
          const utterance = hearUtterance(recognizer, request);
          lastUtterance = utterance.catch(() => {});
          await utterance;
        }
      },
    }
  : undefined;

export async function requestMicrophone(): Promise<boolean> {
  return (await recognizer?.requestPermissionsAsync())?.granted ?? false;
}

/** One run of the recognizer is at most one turn. `end` is always its last event, also after an error. */
async function hearUtterance(recognizer: Recognizer, { emit, newTurnId, signal }: RecognitionRequest): Promise<void> {
  let turnId: string | undefined;
  let failure: string | undefined;
  const abort = () => recognizer.abort();
  const subscriptions = [
    recognizer.addListener("result", ({ results, isFinal }) => {
      const text = results[0]?.transcript;
      if (!text?.trim()) return;
      if (!turnId) {
        turnId = newTurnId();
        emit({ type: "TURN_OPENED", turnId });
      }
      emit({ type: isFinal ? "USER_FINAL" : "USER_PARTIAL", turnId, text });
      if (isFinal) turnId = undefined;
    }),
    recognizer.addListener("error", ({ error }) => {
      if (!HARMLESS.includes(error)) failure = error;
    }),
  ];
  signal.addEventListener("abort", abort);
  try {
    await new Promise((resolve) => {
      subscriptions.push(recognizer.addListener("end", resolve));
      recognizer.start({ interimResults: true, continuous: false, iosVoiceProcessingEnabled: true });
    });
  } finally {
    signal.removeEventListener("abort", abort);
    for (const subscription of subscriptions) subscription.remove();
  }
  if (failure && !signal.aborted) throw new Error(`Speech recognition failed (${failure})`);
  // A partial with no final commits nothing.
  if (turnId) emit({ type: "INTERRUPTED", turnId });
}
