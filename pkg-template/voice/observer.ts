// What the app's `observe` and `onError` are told.
import type { Clock } from "../core/clock.js";
import { createReporter } from "../core/report.js";
import type { Applied } from "../generated/voice.js";
import type { Fault, Observation, VoiceSessionConfig } from "./api.js";
import type { SessionView } from "./engine.js";
import type { Event } from "./types.js";

type Unstamped<Each> = Each extends unknown ? Omit<Each, "sessionId" | "at"> : never;

export function createObserver(config: VoiceSessionConfig, sessionId: string, clock: Clock) {
  const stamp = () => ({ sessionId, at: clock.now() });
  const reporter = createReporter<Observation, Fault>(config, { source: "listener" }, (fault) => ({
    ...stamp(),
    kind: "error",
    ...fault,
  }));
  const tell = (observation: Unstamped<Observation>) => reporter.observe({ ...stamp(), ...observation });

  /** Tells what one event did, by ids and phases alone. */
  function describe(applied: Applied, event: Event, view: () => SessionView): void {
    if (applied.rejected) {
      tell({ kind: "rejection", ...applied.rejected });
      return;
    }
    const callId = event.type.startsWith("TOOL_") && { callId: (event as { callId: string }).callId };
    const transition = { kind: "transition", eventType: event.type, ...callId } as const;
    if (!applied.changes) tell(transition);
    for (const change of applied.changes ?? []) {
      const failed = change.to === "failed" && view().transcript.find(({ id }) => id === change.turnId);
      tell({ ...transition, ...change, ...(failed && { failureReason: failed.failureReason }) });
    }
    for (const latency of applied.latencies ?? []) tell({ kind: "latency", ...latency });
  }

  return { describe, report: (error: unknown, fault: Fault = { source: "listener" }) => reporter.report(error, fault) };
}
