// Read, reduce, compare-and-set, and again if another writer came first.
import type { ConversationEvent } from "../dm/api.js";
import { requestTranslation } from "../dm/effects/translate.js";
import { admit, isMessage, namesMessage, requireField } from "../dm/intake.js";
import { compact } from "../dm/message.js";
import { type Command, Refusal } from "../dm/remote/protocol.js";
import type { Settings } from "../dm/settings.js";
import type { Outcome } from "../dm/types.js";
import type { Actor } from "./api.js";
import { type Change, type Drafted, draftChange, type Rules } from "./change.js";
import type { Tables } from "./tables.js";

export interface Target {
  conversationId: string;
  /** Refuse unless it is this instance of the conversation. Without it, a missing conversation is created. */
  instance?: string;
  /** Read this message with the conversation. */
  messageId?: string;
  /** Unique for its actor. */
  requestId?: string;
  /** The version of the job that this write finishes. */
  finished?: number;
}

export const gone = () => new Refusal(410, "the conversation was deleted");

type Verdict = Omit<Outcome, "state">;
export type Writer = ReturnType<typeof createWriter>;

export function createWriter(
  tables: Tables,
  settings: Settings,
  rules: Rules & { takeoverMs: number },
  onCommit: (conversationId: string, instance: string, drafted: Drafted, finished?: number) => void,
) {
  // Only an economy: writers of one process that take turns do not make each other start over.
  const turns = new Map<string, Promise<unknown>>();

  async function attempt(target: Target, edit: (change: Change) => Verdict | undefined): Promise<Outcome> {
    const { conversationId, messageId, requestId, finished } = target;
    for (;;) {
      const row = await tables.read(conversationId, messageId, requestId);
      if (target.instance !== undefined && target.instance !== row?.instance) throw gone();
      if (row?.receipt) return { state: row.head.state, effects: [], ...row.receipt };
      const now = settings.clock.now();
      const { result, drafted } = draftChange(conversationId, row, rules, now, edit);
      const receipt = compact({ rejected: result?.rejected });
      const outcome = { state: drafted.head.state, effects: result?.effects ?? [], ...receipt };
      // New options can turn a stored deadline off, which is a change too.
      if (drafted.version === row?.version) drafted.version++;
      const request = requestId === undefined ? undefined : { id: requestId, receipt };
      const heldUntil = now + rules.takeoverMs;
      const instance = await tables.commit(conversationId, row, { ...drafted, heldUntil, request, finished });
      if (instance === undefined) continue;
      onCommit(conversationId, instance, drafted, finished);
      return outcome;
    }
  }

  function write(target: Target, edit: (change: Change) => Verdict | undefined): Promise<Outcome> {
    const { conversationId } = target;
    const written = (turns.get(conversationId) ?? Promise.resolve()).then(() => attempt(target, edit));
    const release = () => turns.get(conversationId) === turn && turns.delete(conversationId);
    const turn: Promise<unknown> = written.then(release, release);
    turns.set(conversationId, turn);
    return written;
  }

  /** Stores an event or a request for a translation. With `perMinute`, it counts against its actor's rate. */
  function submit(target: Target, given: Command, actor: Actor, perMinute?: number): Promise<Outcome> {
    const party = actor.role === "agent" ? `agent ${actor.agentId}` : actor.role;
    const { conversationId, requestId } = target;
    if (requestId !== undefined) {
      const isId = typeof requestId === "string" && requestId !== "" && requestId.length <= 256;
      requireField(isId, "requestId", "must be a string of 1 to 256 UTF-16 units");
    }
    requireField(typeof given === "object" && given !== null, "event", "must be an object");
    const timed = { ...given, at: given.type === "TICK" ? settings.clock.now() : undefined } as Command;
    const command = timed.type !== "TRANSLATE" && isMessage(timed) ? admit(timed, conversationId, settings) : timed;
    const named = command.type === "TRANSLATE" || namesMessage(command) ? command : undefined;
    const messageId = named?.messageId;
    if (named) requireField(typeof messageId === "string", "messageId", "must be a string");

    return write({ ...target, messageId, requestId: requestId && JSON.stringify([party, requestId]) }, (change) => {
      if (perMinute !== undefined) change.count(party, perMinute);
      if (command.type === "END" && actor.role === "agent") {
        // `END` names no agent, so a renewal asks the reducer whether this one is the owner.
        const renewal = { type: "LEASE_RENEWED", agentId: actor.agentId, epoch: command.epoch as number } as const;
        const { rejected } = change.apply(renewal, actor);
        if (rejected) return { effects: [], rejected: { ...rejected, eventType: command.type } };
      }
      if (command.type !== "TRANSLATE") return change.apply(command as ConversationEvent, actor);
      const requested = requestTranslation(change.found, command.language, settings);
      if (requested) change.amend(requested.pending, requested.job);
      return undefined;
    });
  }

  return { write, submit, idle: () => Promise.all(turns.values()) };
}
