// Sends a conversation's outbox: one entry at a time, in order, and only under the name of whoever made it.

import { newId } from "../../core/data.js";
import { within } from "../../core/wait.js";
import { type Attachment, compact } from "../message.js";
import { view } from "../pure.js";
import type { State } from "../types.js";
import type { RemoteResult } from "./api.js";
import { type Entry, isInTranscript, isMessage, isOptOut, isUsers, isWorthStoring, UNKNOWN_WRITER } from "./entry.js";
import { asFailure, type ClientSettings, LONGEST_TRANSFER_MS } from "./http.js";
import { causeOf, type Link } from "./link.js";
import { Outbox } from "./outbox.js";
import { type Command, Refusal } from "./protocol.js";
import type { Replicator } from "./replica.js";

/** The pause before a refused opt-out is sent again, unless the server names one. */
const OPT_OUT_PAUSE_MS = 5000;

/** Ends an attempt whose entry is no longer the next: another tab has sent it, or has stored one ahead of it. */
const PASSED_OVER = Symbol();

interface Caller {
  resolve(result: RemoteResult): void;
  reject(error: unknown): void;
}

interface SenderOwner {
  /** Throws for a malformed command. */
  check(command: Command): void;
  onChange(): void;
  /** The server says that the credentials are no longer the writer's. */
  onOtherSignIn(): void;
}

/** The same action, as if it were taken on this state. */
function rebind(command: Command, state: State): Command {
  const { epoch, unansweredMessageId } = view(state);
  const covered = command.type === "USER_OPTED_IN" && { messageId: unansweredMessageId };
  return "epoch" in command ? ({ ...command, epoch, ...covered } as Command) : command;
}

const isUrgent = ({ command }: Entry) => command.type === "USER_OPTED_OUT" || command.type === "REQUEST_HUMAN";

export class Sender {
  readonly outbox: Outbox;
  /** Who waits for each entry that was made here. */
  private readonly callers = new Map<string, Caller>();
  /** For each entry that was made here by someone not yet named: whether they are the one whom the server names. */
  private readonly witnesses = new Map<string, () => boolean>();
  /** By request id. */
  private readonly uploads = new Map<string, "running" | "done">();
  private leaving: Entry | undefined;

  constructor(
    private readonly settings: ClientSettings,
    conversationId: string,
    private readonly link: Link,
    private readonly replicator: Replicator,
    private readonly owner: SenderOwner,
  ) {
    this.outbox = new Outbox(settings, conversationId, { ...owner, isAwaited: (id) => this.callers.has(id) });
  }

  /** The entries of whoever is signed in, and those of an unknown writer that they may see. Oldest first. */
  entries(): Entry[] {
    const { signIn, carrier } = this.link;
    // Until the server has answered, `connect` shows the user's entries. An inbox is never the user's.
    const name = signIn.name ?? (carrier ? undefined : "");
    const isAdmittedAgent = Boolean(name) && this.replicator.replica.state !== undefined;
    const isShownUnnamed = (id: string) => isAdmittedAgent || (this.witnesses.has(id) && !signIn.isConfirmed);
    return [...this.outbox.entries.values()].filter(({ id, by }) => by === name || (by === true && isShownUnnamed(id)));
  }

  /** Whether the conversation's state is needed: to send something, or to learn whether this agent may see it. */
  needsState(): boolean {
    const hasState = this.replicator.replica.state !== undefined;
    return [...this.outbox.entries.values()].some(({ by, cause }) =>
      by === true ? !hasState || !cause : by === this.link.signIn.name && !(cause && hasState),
    );
  }

  /** Queues a command, in the place of the unsent message that it repeats. A new request id avoids the old rejection. */
  submit(command: Command, repeated?: Entry): Promise<RemoteResult> {
    const { signIn } = this.link;
    const id = repeated?.id ?? newId();
    const isUnbound = repeated !== undefined || !this.replicator.replica.state;
    const by = signIn.isConfirmed ? (signIn.name as string) : isUsers(command) ? "" : true;
    if (by === true) this.witnesses.set(id, signIn.witness(this.settings));
    const instance = this.instanceFor(command);
    const result = new Promise<RemoteResult>((resolve, reject) => this.callers.set(id, { resolve, reject }));
    // A refused message shows in `unsent`, so a page need not handle its promise.
    if (isMessage(command)) result.catch(() => {});
    this.outbox.add({ id, requestId: newId(), command, at: this.settings.clock.now(), by, instance, isUnbound });
    return result;
  }

  /** Settles the entries that cannot leave, and starts the next that can. */
  advance(): void {
    for (const entry of [...this.outbox.entries.values()]) if (entry.id !== this.leaving?.id) this.review(entry);
    this.dropSuperseded();
    const next = this.leaving ? undefined : this.next();
    if (next) this.deliver(next);
  }

  /** What is in storage stays there, to leave after a reload. */
  close(error: unknown): void {
    for (const caller of this.callers.values()) caller.reject(error);
    this.callers.clear();
    this.outbox.sync();
  }

  private review(entry: Entry): void {
    const { id, by, command, cause } = entry;
    const { signIn, ending } = this.link;
    const isAwaited = this.callers.has(id);
    if (!isAwaited && this.isStored(entry)) this.outbox.remove(id);
    else if (cause) return;
    else if (ending) {
      // An action that an earlier page left has nobody to tell, so it waits for `reconnect`.
      if (isAwaited || (isMessage(command) && by === (signIn.name ?? ""))) this.fail(entry, ending);
    } else if (isAwaited && signIn.isConfirmed && by !== signIn.name) this.attribute(entry);
  }

  /** The life of the conversation to which a command belongs, once that is known. An opt-out holds in every life. */
  private instanceFor({ type }: Command): string | undefined {
    return type === "USER_OPTED_OUT" ? undefined : this.replicator.replica.cursor.instance;
  }

  /** Whether another tab has sent this message, or an attempt whose answer was lost. */
  private isStored({ by, command }: Entry): boolean {
    const isOwn = by === true || by === this.link.signIn.name;
    return isOwn && isMessage(command) && isInTranscript(command, this.replicator.replica);
  }

  /** An unsent message goes when a later one has its id, as the further words of a spoken turn do. */
  private dropSuperseded(): void {
    const later = new Set<string>();
    for (const { id, command, cause } of this.entries().reverse()) {
      if (!isMessage(command)) continue;
      if (cause && later.has(command.messageId)) this.outbox.remove(id);
      later.add(command.messageId);
    }
  }

  /** Names the writer of an entry that was made here, or sets it aside because someone else is signed in now. */
  private attribute(entry: Entry): void {
    if (entry.by !== true) {
      this.answer(entry)?.reject(new Refusal(409, "another person has signed in: this is kept for its writer"));
      if (!isWorthStoring(entry)) this.outbox.remove(entry.id);
    } else if (this.witnesses.get(entry.id)?.()) {
      this.witnesses.delete(entry.id);
      this.outbox.replace({ ...entry, by: this.link.signIn.name as string });
    } else this.fail(entry, new Refusal(409, UNKNOWN_WRITER.message));
  }

  private next(): Entry | undefined {
    const { signIn, ending } = this.link;
    if (ending || !signIn.isConfirmed || !this.replicator.isCurrent || !this.outbox.isRestored) return undefined;
    const pending = this.entries().filter(({ cause }) => !cause);
    const [first] = pending;
    if (!first || first.by === true) return undefined;
    if (this.isUploaded(first)) return first;
    const action = pending.find(({ command }) => !isMessage(command));
    return action && isUrgent(action) ? action : undefined;
  }

  /** Starts the upload of a message's files, if it has any and that has not begun. */
  private isUploaded(entry: Entry): boolean {
    const { attachments } = entry.command as { attachments?: readonly Attachment[] };
    if (!this.settings.upload || !attachments?.length) return true;
    if (!this.uploads.has(entry.requestId)) this.upload(entry, attachments);
    return this.uploads.get(entry.requestId) === "done";
  }

  private async upload(entry: Entry, attachments: readonly Attachment[]): Promise<void> {
    const { clock, upload } = this.settings;
    this.uploads.set(entry.requestId, "running");
    try {
      for (const attachment of attachments) {
        const verdict = await this.link.persist("action", (signal) =>
          within(clock, LONGEST_TRANSFER_MS, signal, (own) => upload?.(attachment, { signal: own })).catch((error) => {
            throw asFailure(error);
          }),
        );
        if (verdict?.refuse !== undefined) throw new Refusal(422, verdict.refuse);
      }
      this.uploads.set(entry.requestId, "done");
    } catch (error) {
      this.uploads.delete(entry.requestId);
      if (this.isPending(entry)) this.fail(entry, error as Error);
    }
    this.owner.onChange();
  }

  private async deliver(entry: Entry): Promise<void> {
    const { id, requestId, command, isUnbound, instance = this.instanceFor(command) } = entry;
    const event = isUnbound ? rebind(command, this.replicator.replica.state as State) : command;
    this.leaving = entry;
    // Storage learns the instance before the request leaves. If the answer is lost and the conversation is then erased,
    // a later page cannot send the text into a new one.
    if (instance !== entry.instance) this.outbox.replace({ ...entry, instance });
    try {
      const prepare = async () => {
        await this.outbox.sync();
        if (this.next()?.requestId !== requestId) throw PASSED_OVER;
        return { requestId, event, sender: entry.by as string };
      };
      const { rejected } = await this.replicator.exchange("action", prepare, instance);
      // A duplicate is in the transcript already.
      const reason = rejected?.reason === "duplicate" ? undefined : rejected?.reason;
      const cause = reason && { reason, message: `the message was rejected: ${reason}` };
      if (cause && isMessage(command)) this.outbox.replace({ ...entry, cause });
      else this.outbox.remove(id);
      this.answer(entry)?.resolve(compact({ rejected }));
    } catch (error) {
      if (error !== PASSED_OVER && this.isPending(entry)) await this.recover(entry, error as Refusal);
    }
    this.leaving = undefined;
    this.owner.onChange();
  }

  private async recover(entry: Entry, error: Refusal): Promise<void> {
    // `review` deals with an ending, as it does for the entries behind this one.
    if (error === this.link.ending) return;
    if (error.status === 409) this.owner.onOtherSignIn();
    else if (!isOptOut(entry)) this.fail(entry, error);
    else {
      // Nothing may overtake it, so the messages behind it are told why they do not leave.
      for (const other of this.entries()) if (isMessage(other.command) && !other.cause) this.fail(other, error);
      this.owner.onChange();
      await this.link.pause(error.retryAfterMs ?? OPT_OUT_PAUSE_MS);
    }
  }

  private isPending({ id, requestId }: Entry): boolean {
    const entry = this.outbox.entries.get(id);
    return !this.link.isClosed && entry?.requestId === requestId && !entry.cause;
  }

  /** A message becomes unsent, and an opt-out stays until the server has it. Any other action is dropped. */
  private fail(entry: Entry, error: Error): void {
    if (isMessage(entry.command)) this.outbox.replace({ ...entry, cause: causeOf(error) });
    else if (!isOptOut(entry)) this.outbox.remove(entry.id);
    this.answer(entry)?.reject(error);
  }

  private answer({ id, requestId }: Entry): Caller | undefined {
    const caller = this.callers.get(id);
    this.callers.delete(id);
    this.uploads.delete(requestId);
    return caller;
  }
}
