import type { Effect, HandoffReason, Standing } from "../../generated/dm.js";
import { contentOf } from "../content.js";
import { type Content, compact, type StoredMessage } from "../message.js";
import type { State } from "../types.js";
import { call } from "../wasm.js";

/** Work for the ports. A server stores it as JSON until it is done. */
export type Job =
  | Effect.GENERATE
  | (Effect.MODERATE & Content)
  | (Effect.SEND_BOT & Content & Pick<StoredMessage, "history">)
  | Effect.RECONCILE_DELIVERY
  | Effect.RUN_TOOL
  /** With `escalation`, the conversation was waiting already, and now has this graver reason. */
  | { type: "NOTIFY_HUMANS"; epoch: number; reminder?: boolean; escalation?: HandoffReason }
  /** One send of a stored message or, with `lookups`, one look-up of it. */
  | { type: "SEND_REPLY"; message: StoredMessage; attempt?: number; lookups?: number }
  | { type: "TRANSLATE"; message: StoredMessage; language: string };

export type JobOf<Type extends Job["type"]> = Extract<Job, { type: Type }>;

/** One call of the chat service. */
export type SendJob = JobOf<"SEND_BOT" | "RECONCILE_DELIVERY" | "SEND_REPLY">;

export function standing(job: Job, state: State): Standing {
  return call((wasm) => wasm.standing(job, state));
}

export function isAwaited(job: Job, state: State): boolean {
  return standing(job, state) !== "over";
}

/**
 * A conversation's messages leave one at a time, lowest place first. A first send stands at its `sequence`, which counts
 * from 1, and a retry or a look-up at 0. Any other job has no place.
 */
export function placeOf(job: Job, sequence: number): number | undefined {
  return call((wasm) => wasm.placeOf(job, sequence));
}

/** The message that this job sends. */
export function replyOf(job: JobOf<"SEND_BOT">, at: number): StoredMessage {
  const { clientMessageId: messageId, text, epoch, history } = job;
  const replyToMessageId = job.turnId.slice("turn:".length);
  return compact({ messageId, author: "ai", text, epoch, at, replyToMessageId, ...contentOf(job), history });
}
