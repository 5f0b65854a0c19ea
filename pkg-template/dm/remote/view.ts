// The view that a client shows: what the server has stored, with what it expects of its outbox.
import { share } from "../../core/data.js";
import { createListeners } from "../../core/listeners.js";
import { reword, type StatusTexts } from "../../core/status.js";
import type { StatusCode, View } from "../../generated/dm.js";
import { isSafeUrl } from "../content.js";
import { compact, type Message } from "../message.js";
import { step, view, viewFor } from "../pure.js";
import type { Event, State } from "../types.js";
import type { RemoteView, UnsentMessage } from "./api.js";
import { type Entry, isInTranscript, isMessage, isUsers, type MessageCommand } from "./entry.js";
import type { Command, Self } from "./protocol.js";
import type { Replica } from "./replica.js";

/**
 * Only this many of the newest pending messages are run through the reducer, so that a view costs the same however
 * many wait. By then the reply's restarts are used up, and one more message only takes the place of the last.
 */
const PREDICTED_MESSAGES = 8;

/** A view and its listeners. It stays the same object until one of its fields changes. */
export function createShown<Shown extends object>(shown: Shown) {
  const listeners = createListeners();
  return {
    subscribe: listeners.add,
    close: listeners.close,
    getView: () => shown,
    show(next: Shown): void {
      const keys = Object.keys({ ...shown, ...next }) as (keyof Shown)[];
      if (keys.every((key) => shown[key] === next[key])) return;
      shown = next;
      listeners.tell();
    },
  };
}

/** `previous` if it holds the same items, so that a list keeps its identity. */
export function sameOr<Item>(previous: readonly Item[], next: readonly Item[]): readonly Item[] {
  return previous.length === next.length && next.every((item, at) => item === previous[at]) ? previous : next;
}

/** The state if the server accepts a command. It throws for a malformed one. */
export function after(state: State, command: Command, by?: Self): State {
  return command.type === "TRANSLATE" ? state : step(state, { ...command, by, requiresHuman: false } as Event).state;
}

/** Only the server can say who won a conversation, so a claim, transfer or release is never shown early. */
function predicted(entries: Entry[]): Entry[] {
  const shown = entries.filter(({ command, cause }) => !cause && (isUsers(command) || command.type === "END"));
  let skipped = shown.filter(({ command }) => isMessage(command)).length - PREDICTED_MESSAGES;
  return shown.filter(({ command }) => !isMessage(command) || skipped-- <= 0);
}

function asMessage({ command, at, cause }: Entry, epoch: number, self: Self | undefined): Message {
  const { type, messageId, text, attachments, metadata, revision } = command as MessageCommand;
  const agent = self?.role === "agent" ? self : undefined;
  return compact({
    messageId,
    author: type === "USER_MESSAGE" ? "user" : "human",
    text,
    epoch,
    at,
    // The server has not checked these yet, and a page links them.
    attachments: attachments?.filter?.((attachment) => isSafeUrl(attachment?.url)),
    metadata,
    agentId: agent?.agentId,
    agentLabel: agent?.agentLabel,
    note: type === "NOTE_ADDED" || undefined,
    spoken: revision !== undefined || undefined,
    delivery: cause ? "failed" : "sending",
    consentedForAi: false,
    cause,
  } as Message);
}

/** The stored messages, and then those that are on their way. A later one takes the place of one with its id. */
function withSending(stored: Message[], sending: Message[], replica: Replica): Message[] {
  const newest = new Map(sending.map((message) => [message.messageId, message]));
  const added = [...newest.values()].filter(({ messageId }) => !replica.get(messageId));
  const isAnyRevised = added.length < newest.size;
  return (isAnyRevised ? stored.map((message) => newest.get(message.messageId) ?? message) : stored).concat(added);
}

/** Gives a function that makes each view. The parts that have not changed since the last keep their identity. */
export function createViewer(initial: State, texts?: StatusTexts<StatusCode>) {
  const shown = new WeakMap<Entry, { message: Message; self: Self | undefined }>();
  let present: View | undefined;
  let messages: readonly Message[] = [];
  let unsent: readonly UnsentMessage[] = [];

  function messageOf(entry: Entry, epoch: number, self: Self | undefined): Message {
    const known = shown.get(entry);
    if (known && known.self === self) return known.message;
    const message = share(known?.message, asMessage(entry, epoch, entry.by === true ? undefined : self));
    shown.set(entry, { message, self });
    return message;
  }

  return (replica: Replica, all: Entry[], self: Self | undefined, isLive: boolean): Omit<RemoteView, "connection"> => {
    const entries = all.filter(({ command }) => !isMessage(command) || !isInTranscript(command, replica));
    let state = replica.state ?? initial;
    for (const { command } of predicted(entries)) state = after(state, command, self);
    const next = self ? viewFor(state, self) : view(state);
    reword(next.status, texts);
    // During an outage, nothing would say that the typing has stopped.
    present = share(present, isLive ? next : { ...next, typing: [] });
    const own = entries.filter(({ command }) => isMessage(command)).map((entry) => messageOf(entry, state.epoch, self));
    const sending = own.filter((message) => !("cause" in message));
    messages = sameOr(messages, withSending(replica.messages(present), sending, replica));
    unsent = sameOr(unsent, own.filter((message) => "cause" in message) as UnsentMessage[]);
    const { queuePosition } = replica.cursor;
    return { ...present, messages, unsent, hasOlder: replica.olderBefore !== undefined, queuePosition, self };
  };
}
