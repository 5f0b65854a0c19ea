// An entry of the outbox, and how each kind of command is kept.
import { maySend } from "../pure.js";
import type { FailureCause } from "./api.js";
import type { Command } from "./protocol.js";
import type { Replica } from "./replica.js";

/** It is stored as JSON, with its `order`, and later releases must read that. An entry is replaced, never changed. */
export interface Entry {
  id: string;
  /** A retry gets a new one. */
  requestId: string;
  command: Command;
  at: number;
  /** Who made it: the user (`""`), an agent's id, or someone whom the server had not yet named (`true`). */
  by: string | true;
  /** The life of the conversation in which it was made. The server takes it into no other. */
  instance?: string;
  /** It takes the epoch of the moment at which it leaves, because it was made before the state was known, or retried. */
  isUnbound?: boolean;
  /** Present on a message that is not to leave until it is retried. */
  cause?: FailureCause;
}

const MESSAGES = ["USER_MESSAGE", "HUMAN_MESSAGE", "NOTE_ADDED"] as const;

/**
 * The actions that are stored beside the messages, so that no message overtakes an opt-out. An agent's claim, an answer
 * to a confirmation and the events of a call would be out of date after a reload.
 */
const LASTING_ACTIONS: readonly Command["type"][] = [
  "USER_OPTED_IN",
  "USER_OPTED_OUT",
  "USER_CANCELLED_REPLY",
  "REQUEST_HUMAN",
  "USER_CANCELLED_REQUEST",
  "REOPENED",
  "MESSAGE_ERASED",
];

export type MessageCommand = Extract<Command, { type: (typeof MESSAGES)[number]; text: string }> & {
  revision?: number;
};

export const UNKNOWN_WRITER: FailureCause = {
  message: "it is not known who was signed in when this was written: retry it if it is yours",
};

export const isMessage = (command: Command): command is MessageCommand =>
  MESSAGES.some((type) => type === command.type);
export const isOptOut = ({ command, by }: Entry): boolean => command.type === "USER_OPTED_OUT" && by === "";

/** The reducer's answers, which every change of the view would otherwise ask for each entry. */
const usersOnly = new Map<string, boolean>();

/** Whether only the user sends this command. */
export function isUsers({ type }: Command): boolean {
  if (!usersOnly.has(type)) {
    usersOnly.set(type, maySend(type, { role: "user" }) && !maySend(type, { role: "agent", agentId: "any" }));
  }
  return usersOnly.get(type) === true;
}

/** Whether the transcript has this message. Further spoken words keep their message's id, and change its text. */
export function isInTranscript({ messageId, text, revision }: MessageCommand, replica: Replica): boolean {
  const stored = replica.get(messageId);
  return stored !== undefined && (revision === undefined || stored.text === text || stored.erased === true);
}

/** What was written in a conversation that has been erased does not stay on the device. */
export function isWorthStoring({ command, cause, by }: Entry): boolean {
  return isMessage(command) ? cause?.status !== 410 : by !== true && LASTING_ACTIONS.includes(command.type);
}

/** A stored entry as a client other than its writer's may use it. */
export function adopted(entry: Entry): Entry {
  // An old opt-in must not take today's epoch, or it would undo an opt-out made on another device.
  if (!isMessage(entry.command)) return { ...entry, isUnbound: false };
  // This client is not in the writer's call. With no report the message ends that call, and is answered as text.
  const command = { ...entry.command, report: undefined };
  return { ...entry, command, cause: entry.cause ?? (entry.by === true ? UNKNOWN_WRITER : undefined) };
}
