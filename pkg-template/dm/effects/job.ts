import type { Effect, Standing } from "../../generated/dm.js";
import type { StoredMessage } from "../message.js";
import type { Settings } from "../settings.js";
import type { State } from "../types.js";
import { call } from "../wasm.js";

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

export function standing(job: Job, state: State): Standing {
  return call((wasm) => wasm.standing(job, state));
}

export function isAwaited(job: Job, state: State): boolean {
  return standing(job, state) !== "over";
}
