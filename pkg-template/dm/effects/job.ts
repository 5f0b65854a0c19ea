import type { Effect } from "../../generated/dm.js";
import type { StoredMessage } from "../message.js";
import type { Settings } from "../settings.js";
import type { State } from "../types.js";

/** Work for the ports. A server stores it as JSON until it is done. */
export type Job =
  | Exclude<Effect, { type: "SHOW_STATUS" | "NOTIFY_HUMANS" }>
  | { type: "NOTIFY_HUMANS"; epoch: number }
  | { type: "SEND_REPLY"; message: StoredMessage }
  | { type: "TRANSLATE"; message: StoredMessage; language: string };

export type JobOf<Type extends Job["type"]> = Extract<Job, { type: Type }>;

/** A conversation as its jobs see it, in memory or in a database. */
export interface Host {
  state(): State | Promise<State>;
  /** The newest messages, oldest first: of every author, or only of the user and the AI. */
  newest(count: number, of: "all" | "dialogue"): readonly StoredMessage[] | Promise<readonly StoredMessage[]>;
  amend(messageId: string, change: (message: StoredMessage) => StoredMessage): void | Promise<void>;
}

/** One run of a job. */
export interface Run {
  conversationId: string;
  settings: Settings;
  host: Host;
  signal: AbortSignal;
  /** An earlier run may have reached the port before its process stopped. */
  isResumed: boolean;
}

/** The jobs of one event, which left the conversation at `epoch`. */
export function jobsOf(effects: readonly Effect[], added: readonly StoredMessage[], epoch: number): Job[] {
  const jobs: Job[] = [];
  for (const effect of effects) {
    if (effect.type === "NOTIFY_HUMANS") jobs.push({ type: effect.type, epoch });
    else if (effect.type !== "SHOW_STATUS") jobs.push(effect);
  }
  for (const message of added) if (message.delivery === "sending") jobs.push({ type: "SEND_REPLY", message });
  return jobs;
}

/** Whether the state still waits for this job. One that it does not wait for is not begun, or is aborted. */
export function isAwaited(job: Job, { mode, epoch, send, pendingAgentId }: State): boolean {
  switch (job.type) {
    case "GENERATE":
      return mode === "ai_generating" && epoch === job.epoch;
    case "MODERATE":
      return mode === "moderating" && epoch === job.epoch;
    case "SEND_BOT":
      return send?.epoch === job.epoch && send.sends === job.attempt && !send.lookups;
    case "RECONCILE_DELIVERY":
      return send?.epoch === job.epoch && send.lookups === job.attempt;
    case "NOTIFY_HUMANS":
      return epoch === job.epoch && pendingAgentId === undefined;
    default:
      return true;
  }
}
