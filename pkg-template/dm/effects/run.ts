// What a job is lent while it runs.
import type { Excerpt } from "../../generated/dm.js";
import type { Verdict } from "../commit/changes.js";
import type { EventInput, Input } from "../commit/input.js";
import type { StoredMessage } from "../message.js";
import type { Fault } from "../observation.js";
import type { Settings } from "../settings.js";
import type { Event, State } from "../types.js";

/** A conversation as one job sees it, in memory or in a database. */
export interface Host {
  state(): State | Promise<State>;
  /** The newest messages, oldest first, without the agents' notes: of every author, or only of the user and the AI. */
  newest(count: number, of: "all" | "dialogue"): readonly StoredMessage[] | Promise<readonly StoredMessage[]>;
  /** That part of a message's text, or less if the message has been cut or erased. */
  textOf(excerpt: Excerpt): string | Promise<string>;
  /** Commits an input without finishing the job. A send that lands late calls this after its job is over. */
  submit(input: Input): Pick<Verdict, "rejected"> | Promise<Pick<Verdict, "rejected">>;
  /**
   * Records that this send or tool call has begun, once it is its turn. Gives the state as of then, and the port is called at
   * once. `begun_before` says that an earlier run may have reached the port, and `lost` that this run must stop.
   */
  begin(): Promise<{ state: State } | "begun_before" | "lost">;
  /** Pauses before the job's next attempt. A host may abort this run instead, and start another later. */
  retryLater(): Promise<void>;
}

/** One run of a job. */
export interface Run {
  conversationId: string;
  settings: Settings;
  host: Host;
  signal: AbortSignal;
}

export const answer = (event: Event): EventInput => ({ kind: "event", event });

/** Gives what a port answers, or reports what it throws and gives nothing. */
export async function ask<Answer>(
  { conversationId, settings, signal }: Run,
  source: Fault["source"],
  call: () => Promise<Answer>,
): Promise<Answer | undefined> {
  if (signal.aborted) return undefined;
  try {
    return await call();
  } catch (error) {
    if (!signal.aborted) settings.report(error, { source, conversationId });
    return undefined;
  }
}
