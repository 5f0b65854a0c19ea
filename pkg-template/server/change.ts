// What one commit will write, worked out in memory from the conversation as it was read.
import { once } from "../core/binding.js";
import type { ConversationEvent } from "../dm/api.js";
import { type Job, jobsOf } from "../dm/effects/job.js";
import { duplicate, isMessage, namesMessage, transcribe } from "../dm/intake.js";
import { compact, type StoredMessage } from "../dm/message.js";
import { describeStep } from "../dm/observation.js";
import { Refusal } from "../dm/remote/protocol.js";
import type { State } from "../dm/types.js";
import { apply, call } from "../dm/wasm.js";
import type { Applied, DmStore, Options } from "../generated/dm.js";
import type { Actor } from "./api.js";
import type { Changes, Head, Placed, Row } from "./tables.js";

const MINUTE_MS = 60_000;

export interface Rules {
  options: Options;
  hasChat: boolean;
}

export interface Change {
  /** The message that the read asked for, if it exists. */
  readonly found: StoredMessage | undefined;
  apply(event: ConversationEvent, actor: Actor): Applied;
  /** Replaces the message that was found. */
  amend(message: StoredMessage, job?: Job): void;
  /** Counts a request, or refuses it. */
  count(party: string, perMinute: number): void;
}

export type Drafted = Omit<Changes, "heldUntil" | "request" | "finished">;

/** Fires the deadlines that are due, and then lets `write` make its change. */
export function draftChange<Result>(
  conversationId: string,
  row: Row | undefined,
  { options, hasChat }: Rules,
  now: number,
  write: (change: Change) => Result,
): { result: Result; drafted: Drafted } {
  const loaded = call(({ DmStore }) =>
    row ? DmStore.restore(row.head.state, options) : DmStore.create(conversationId, options),
  );
  let { outgoing, messageCount = 0, rates = [] }: Partial<Head> = row?.head ?? {};
  const found = row?.found;
  let version = row?.version ?? 0;
  let waitingSince = row?.waitingSince ?? null;
  const { messages, audit, jobs }: Pick<Changes, "messages" | "audit" | "jobs"> = { messages: [], audit: [], jobs: [] };

  function applyTo(store: DmStore, event: ConversationEvent, actor: Actor): Applied {
    const message = isMessage(event) ? event : undefined;
    const applied =
      found && namesMessage(event) ? duplicate(event, conversationId, store.view()) : apply(store, event, now);
    const after = store.view();
    const written = applied.rejected ? undefined : transcribe(message, applied, after, outgoing, now, hasChat);
    audit.push({
      version: ++version,
      actor,
      ...describeStep(event, applied, after, written?.outgoing ?? outgoing, now),
    });
    if (!written) return applied;

    outgoing = written.outgoing;
    waitingSince = after.actions.agent.includes("claim") ? (waitingSince ?? now) : null;
    for (const added of written.added) messages.push({ version: ++version, position: messageCount++, message: added });
    for (const job of jobsOf(applied.effects, written.added, after.epoch)) {
      if (job.type !== "SEND_BOT" || hasChat) jobs.push({ version: ++version, job });
      // The reply commits with its approval, behind the same compare-and-set: that is the fence.
      else applyTo(store, { type: "BOT_DELIVERED", epoch: job.epoch, turnId: job.turnId }, { role: "authority" });
    }
    return applied;
  }

  function count(party: string, perMinute: number): void {
    const current = rates.filter(({ since }) => Math.abs(now - since) < MINUTE_MS);
    const rate = current.find((other) => other.party === party) ?? { party, since: now, count: 0 };
    if (rate.count >= perMinute) {
      throw new Refusal(429, `more than ${perMinute} requests in a minute`, rate.since + MINUTE_MS - now);
    }
    rates = [...current.filter((other) => other !== rate), { ...rate, count: rate.count + 1 }];
  }

  return once(loaded, (store) => {
    if (store.nextDeadline() <= now) applyTo(store, { type: "TICK", at: now }, { role: "authority" });
    const result = write({
      found: found?.message,
      apply: (event, actor) => applyTo(store, event, actor),
      amend(message, job) {
        messages.push({ version: ++version, position: (found as Placed).position, message });
        if (job) jobs.push({ version: ++version, job });
      },
      count(party, perMinute) {
        count(party, perMinute);
        version++;
      },
    });
    const head = { state: withoutStoredIds(store.snapshot(), messages), outgoing, messageCount, rates };
    const deadline = store.nextDeadline() === Infinity ? null : store.nextDeadline();
    return { result, drafted: { version, head, deadline, waitingSince, messages, audit, jobs } };
  });
}

/** The messages table remembers its ids for good, so the state carries only those of messages kept elsewhere. */
function withoutStoredIds(state: State, written: Changes["messages"]): State {
  function unstored(ids: string[] = []): string[] | undefined {
    const kept = ids.filter((id) => !written.some(({ message }) => message.messageId === id));
    return kept.length > 0 ? kept : undefined;
  }
  return compact({
    ...state,
    userMessageIds: unstored(state.userMessageIds),
    agentMessageIds: unstored(state.agentMessageIds),
  });
}
