import type { RecognitionPort, RecognitionRequest } from "../../voice/ports.js";
import { type Stage, sleep, words } from "./stage.js";

export function scriptRecognition({ clock, timing, faults }: Stage) {
  let run: (RecognitionRequest & { crash(error: Error): void }) | undefined;

  const port: RecognitionPort = {
    start: (request) =>
      new Promise((_, crash) => {
        run = { ...request, crash };
      }),
  };

  async function speak(text: string, { final = text }: { final?: string } = {}): Promise<void> {
    if (!run || run.signal.aborted) return;
    const { emit, signal, crash } = run;
    const turnId = run.newTurnId();
    const fault = faults.recognition.shift();
    let partial = "";
    emit({ type: "TURN_OPENED", turnId });
    try {
      for (const word of words(text)) {
        await sleep(clock, timing.userWordMs, signal);
        partial += word;
        emit({ type: "USER_PARTIAL", turnId, text: partial.trim() });
      }
      emit({ type: "USER_SPEECH_ENDED", turnId });
      await sleep(clock, timing.finalMs, signal);
    } catch {
      return emit({ type: "INTERRUPTED", turnId });
    }
    if (fault === "hang") return;
    if (fault === "throw") return crash(new Error("a scripted failure"));
    if (fault === "disconnect") return emit({ type: "DISCONNECTED" });
    emit(final.trim() ? { type: "USER_FINAL", turnId, text: final } : { type: "INTERRUPTED", turnId });
    if (fault === "double_final") emit({ type: "USER_FINAL", turnId, text: final });
    if (fault === "late_partial") emit({ type: "USER_PARTIAL", turnId, text: partial });
  }

  return { port, speak, isListening: () => run?.signal.aborted === false };
}
