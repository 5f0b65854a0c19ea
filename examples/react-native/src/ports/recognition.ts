import { requireOptionalNativeModule } from "expo";
import type { ExpoSpeechRecognitionModule } from "expo-speech-recognition";
import type { RecognitionPort, RecognitionRequest } from "floorkeeper/voice";
import { Alert, Platform } from "react-native";

type Recognizer = typeof ExpoSpeechRecognitionModule;

/** Expo Go lacks this module, and importing its package there would throw. */
const recognizer = requireOptionalNativeModule<Recognizer>("ExpoSpeechRecognition");

/** The errors that only say that nobody spoke, or that we stopped it. */
const HARMLESS = ["no-speech", "speech-timeout", "aborted"];

/**
 * Android beeps at each start and end of a run, unless the run is continuous, which needs Android 13 (API level 33).
 * Elsewhere a run is one utterance: iOS 17 gives a continuous run no final until it is stopped.
 */
const continuous = Platform.OS === "android" && Platform.Version >= 33;

/** There is one recognizer, so a new run waits for the last one's `end`. */
let lastRun: Promise<unknown> = Promise.resolve();

export const recognition: RecognitionPort | undefined = recognizer
  ? {
      async start(request) {
        await lastRun;
        while (!request.signal.aborted) {
          const run = listen(recognizer, request);
          lastRun = run.catch(() => {});
          await run;
        }
      },
    }
  : undefined;

/** Android's recognizer hears the phone's own speaker. On iOS, voice processing takes that sound out. */
export const listeningOptions = { ignoreEcho: Platform.OS === "android" };

/** Call it before `start`, because Android's dialog sends the app to the background. */
export async function requestMicrophone(): Promise<boolean> {
  const isGranted = (await recognizer?.requestPermissionsAsync())?.granted ?? false;
  if (!isGranted) Alert.alert("No microphone", "Allow it in the system's settings, or type instead.");
  return isGranted;
}

/** One run of the recognizer, in which each final ends a turn. `end` is always its last event, also after an error. */
async function listen(recognizer: Recognizer, { emit, newTurnId, signal }: RecognitionRequest): Promise<void> {
  let turnId: string | undefined;
  let failure: string | undefined;
  const abort = () => recognizer.abort();
  // A partial with no final commits nothing.
  function dropUtterance(): void {
    if (turnId) emit({ type: "INTERRUPTED", turnId });
    turnId = undefined;
  }
  const subscriptions = [
    recognizer.addListener("nomatch", dropUtterance),
    recognizer.addListener("result", ({ results, isFinal }) => {
      const text = results[0]?.transcript;
      if (!text?.trim()) return isFinal ? dropUtterance() : undefined;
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
      recognizer.start({ interimResults: true, continuous, iosVoiceProcessingEnabled: true });
    });
  } finally {
    signal.removeEventListener("abort", abort);
    for (const subscription of subscriptions) subscription.remove();
  }
  if (failure && !signal.aborted) throw new Error(`Speech recognition failed (${failure})`);
  dropUtterance();
}
