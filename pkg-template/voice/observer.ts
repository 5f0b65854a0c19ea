import type { Applied } from "../generated/voice.js";
import type { Observation } from "./api.js";
import type { SessionView } from "./engine.js";
import type { Event } from "./types.js";

type Unstamped<Each> = Each extends unknown ? Omit<Each, "sessionId" | "at"> : never;

export type Tell = (observation: Unstamped<Observation>) => void;

/** Tells what one event did, by ids and phases alone. */
export function describe(tell: Tell, applied: Applied, event: Event, view: () => SessionView): void {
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
