import { createAlarm } from "../core/alarm.js";
import { shielded } from "../core/report.js";
import type { Message } from "../generated/voice.js";
import type { VoiceSessionConfig } from "./api.js";
import type { Host } from "./host.js";
import type { ModelPort, ToolRequest } from "./ports.js";
import type { Tools } from "./tools.js";

/** After this long without text, the reducer is told, so that a finished sentence need not wait for the next. */
const SILENCE_MS = 300;

/** Runs requests to the model. */
export function createModelRunner(
  { clock, send, view, read, newId, report, closing }: Host,
  model: ModelPort,
  tools: Tools,
  { context, onModelText }: VoiceSessionConfig,
) {
  const running = new Map<string, AbortController>();
  closing.addEventListener("abort", () => {
    for (const request of running.values()) request.abort();
  });

  async function ask(ids: { turnId: string; requestId: string }, messages: Message[], signal: AbortSignal) {
    const setSilence = createAlarm(clock, () => send({ type: "MODEL_SILENT", ...ids }));
    const endSilence = () => setSilence(Infinity);
    const calls = new Set<string>();

    function write(type: "MODEL_DELTA" | "MODEL_COMPLETED", text: string): boolean {
      if (!send({ type, ...ids, text })) return false;
      shielded(
        () => onModelText?.({ ...ids, text }),
        (error) => report(error, { source: "listener", ...ids }),
      );
      return true;
    }

    function call(request: ToolRequest): unknown {
      // The very same call twice in one response is a repeated delivery, and must not run twice.
      const whole = JSON.stringify([request.callId, request.name, request.arguments]);
      if (calls.has(whole)) return;
      calls.add(whole);
      return tools.request(ids, request);
    }

    const onActivity = () => void (signal.aborted || send({ type: "MODEL_ACTIVE", ...ids }));
    const offered = view().toolsExhausted ? [] : tools.definitions;
    const reply = await model.complete({ ...ids, messages, tools: offered, signal, onActivity });
    if (typeof reply === "string") return void write("MODEL_COMPLETED", reply);
    signal.addEventListener("abort", endSilence);
    try {
      for await (const piece of reply) {
        if (typeof piece !== "string") await call(piece);
        else if (piece && !write("MODEL_DELTA", piece)) return;
        if (signal.aborted) return;
        if (typeof piece === "string" && piece.trim()) setSilence(clock.now() + SILENCE_MS);
      }
    } finally {
      endSilence();
      signal.removeEventListener("abort", endSilence);
    }
    send({ type: "MODEL_COMPLETED", ...ids });
  }

  async function run(ids: { turnId: string; requestId: string }, isSpeculative?: boolean): Promise<void> {
    const controller = new AbortController();
    const { signal } = controller;
    let isStarted = false;
    running.set(ids.requestId, controller);
    try {
      isStarted = send({ type: isSpeculative ? "SPECULATION_STARTED" : "MODEL_STARTED", ...ids });
      // A listener may have cancelled it already.
      if (!isStarted || signal.aborted) return;
      const messages = read((store) => store.context(context, isSpeculative ? ids.turnId : undefined));
      await ask(ids, messages, signal);
    } catch (error) {
      if (signal.aborted) return;
      if (isStarted) send({ type: "FAILED", ...ids, reason: "model_error" });
      else if (!isSpeculative) send({ type: "FAILED", turnId: ids.turnId, reason: "model_error" });
      report(error, { source: "model", ...ids });
    } finally {
      running.delete(ids.requestId);
    }
  }

  return {
    start(turnId: string, isSpeculative?: boolean): string {
      const requestId = newId();
      run({ turnId, requestId }, isSpeculative);
      return requestId;
    },
    cancel(requestId: string): void {
      running.get(requestId)?.abort();
      running.delete(requestId);
    },
  };
}
