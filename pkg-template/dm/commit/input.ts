// What a commit takes in. Each is checked once, however often its commit is tried.
import { requireField } from "../../core/error.js";
import type { CallReport, SendReport } from "../../generated/dm.js";
import type { ConversationEvent } from "../api.js";
import { readContent, readOptionalText, readText, wellFormed } from "../content.js";
import type { SendJob } from "../effects/job.js";
import { type Content, compact, type StoredMessage, type Translation } from "../message.js";
import { requiresHuman } from "../pure.js";
import { isLanguage, type Settings } from "../settings.js";
import type { Event, Party } from "../types.js";

export interface EventInput {
  kind: "event";
  event: Event;
  /** The id of the message that the event brings or names. */
  messageId?: string;
  /** The author of the message that it brings, with or without its text. */
  author?: StoredMessage["author"];
  /** What joins the transcript if the event is accepted. */
  message?: Omit<StoredMessage, "epoch" | "at">;
  /** The attachments and metadata of the draft that the event brings. */
  drafted?: Content;
  /** The call's report that the event carries. */
  report?: CallReport;
}

export type Input =
  | EventInput
  | { kind: "translate"; messageId: string; language: string; by?: Party }
  | { kind: "translated"; messageId: string; translation: Translation }
  | { kind: "sent"; messageId: string; job: SendJob; report: SendReport };

export type InputOf<Kind extends Input["kind"]> = Extract<Input, { kind: Kind }>;

type EventFields = Record<"type" | "messageId" | "agentId" | "agentLabel" | "text", string> &
  Content & {
    tags?: string[];
    requiresHuman?: boolean;
    epoch?: number;
    at?: number;
    by?: Party;
    author?: unknown;
    revision?: number;
    report?: CallReport;
    callId?: string;
  };

const AUTHORS = new Map<unknown, StoredMessage["author"]>([
  ["USER_MESSAGE", "user"],
  ["HUMAN_MESSAGE", "human"],
  ["NOTE_ADDED", "human"],
  ["NOTICE_POSTED", "system"],
]);

const NAMING_A_MESSAGE: unknown[] = ["USER_OPTED_IN", "MARK_READ", "MESSAGE_ERASED"];
const ANSWERS: unknown[] = ["TOOL_CONFIRMED", "TOOL_DECLINED"];
const OF_A_CALL: unknown[] = [...ANSWERS, "CALL_STARTED", "CALL_REPORTED", "CALL_ENDED"];

/** The most UTF-16 units of a spoken yes or no. */
const MAX_ANSWER = 500;

const CONTENT = ["messageId", "text", "attachments", "metadata"];

/** The fields that a party may fill in. Whether the party may send the event is for the reducer to say. */
const PARTY_FIELDS = new Map<unknown, string[]>(
  Object.entries({
    USER_MESSAGE: [...CONTENT, "tags", "revision", "report"],
    USER_OPTED_IN: ["epoch", "messageId"],
    USER_CANCELLED_REPLY: ["epoch"],
    USER_CANCELLED_REQUEST: ["epoch"],
    TOOL_CONFIRMED: ["callId", "report", "messageId", "text"],
    TOOL_DECLINED: ["callId", "report", "messageId", "text"],
    CALL_STARTED: ["callId"],
    CALL_REPORTED: ["report"],
    CALL_ENDED: ["report"],
    HUMAN_CLAIMED: ["epoch", "takeover"],
    HUMAN_MESSAGE: ["epoch", ...CONTENT],
    NOTE_ADDED: CONTENT,
    LEASE_RENEWED: ["epoch"],
    HUMAN_TRANSFERRED: ["epoch", "toAgentId", "agentLabel"],
    HUMAN_REQUEUED: ["epoch", "queue"],
    HUMAN_RELEASED: ["epoch"],
    END: ["epoch"],
    TYPING: ["note"],
    MARK_READ: ["messageId"],
    MESSAGE_ERASED: ["messageId"],
  }),
);

/** The stored message that the commit of this input must be given as `found`. */
export function namedMessageId(input: Input): string | undefined {
  return input.messageId;
}

/** Reads each field once, so that a getter cannot show the checks one value and the reducer another. */
function copyIfAboutMessage(event: ConversationEvent): EventFields | undefined {
  try {
    const { type } = event;
    if (!AUTHORS.has(type) && !NAMING_A_MESSAGE.includes(type) && !OF_A_CALL.includes(type)) return undefined;
    const { messageId, agentId, agentLabel, requiresHuman, epoch, at, by } = event as EventFields;
    const { text, attachments, metadata, tags, author, revision, report, callId } = event as EventFields;
    const content = { text, attachments, metadata, tags, author, revision, report, callId };
    return { type, messageId, agentId, agentLabel, requiresHuman, epoch, at, by, ...content };
  } catch {
    // The reducer says what is wrong with it.
    return undefined;
  }
}

/** Takes what a party sent, which is not trusted. Who they are comes from `sender` alone. */
export function partyInput(
  given: unknown,
  sender: Party & { agentLabel?: string },
  conversationId: string,
  settings: Settings,
): Input {
  requireField(typeof given === "object" && given !== null, "event", "must be an object");
  const sent = given as Record<string, string>;
  const { type } = sent;
  const by: Party =
    sender.role === "agent"
      ? { role: "agent", agentId: sender.agentId, supervisor: sender.supervisor === true, queues: sender.queues }
      : { role: "user" };
  if (type === "TRANSLATE") return translationInput(sent.messageId as string, sent.language as string, settings, by);
  const fields = PARTY_FIELDS.get(type) ?? [];
  if (fields.includes("epoch")) requireField(Number.isInteger(sent.epoch), "epoch", "must be a whole number");
  const identity = by.role === "agent" && { agentId: by.agentId, agentLabel: sender.agentLabel };
  const event = { ...identity, ...Object.fromEntries(fields.map((name) => [name, sent[name]])), type, by };
  return eventInput(event as ConversationEvent, conversationId, settings);
}

/** Checks the message that an event brings, and applies the escalation rules to a user's. */
export function eventInput(given: ConversationEvent, conversationId: string, settings: Settings): EventInput {
  const copy = copyIfAboutMessage(given);
  if (!copy) return { kind: "event", event: given as Event };
  if (OF_A_CALL.includes(copy.type)) return callInput(copy, settings);
  const { type, messageId, agentId, epoch, at, by, revision, report } = copy;
  const event = { type, messageId, agentId, epoch, at, by, revision, report, requiresHuman: copy.requiresHuman };
  if (type === "USER_OPTED_IN" && !(settings.history && typeof messageId === "string")) {
    return { kind: "event", event: event as Event };
  }
  requireField(typeof messageId === "string", "messageId", messageId === undefined ? "is missing" : "must be a string");
  const author = AUTHORS.get(type);
  const input: EventInput = { kind: "event", event: event as Event, messageId, author, report };
  if (!author) return input;
  const isPostedAsOther = type === "NOTICE_POSTED" && (copy.author ?? author) !== author;
  requireField(!isPostedAsOther, "author", "cannot be chosen, because a post is a system message: leave it out");
  const isUsers = type === "USER_MESSAGE";
  // The reducer's own event comes from an app that keeps the text itself, and is no message to store.
  const isBare = !isUsers || copy.requiresHuman !== undefined || !settings.hasPorts;
  if (isBare && copy.text === undefined && copy.attachments === undefined) return input;

  requireOwnId(messageId);
  const message = { messageId, author, ...readContent(copy) };
  input.message = message;
  if (isUsers) {
    event.requiresHuman = needsPerson(message.text, copy, conversationId, settings);
    if (revision !== undefined) input.message.spoken = true;
    if (copy.tags?.length) input.message.tags = copy.tags.map(wellFormed);
  } else if (type === "NOTE_ADDED") {
    const agentLabel = readOptionalText(copy.agentLabel, "agentLabel");
    input.message = compact({ ...message, note: true, agentId, agentLabel });
  }
  return input;
}

function requireOwnId(messageId: string): void {
  requireField(!/^(ai|system):/.test(messageId), "messageId", "must not start with ai: or system:");
}

/** An event of a call's device, or an answer to a confirmation, which brings its words if it was spoken. */
function callInput({ type, callId, report, at, by, ...words }: EventFields, settings: Settings): EventInput {
  const problem = "cannot start in a conversation with a chat port, whose service carries the replies as text";
  requireField(type !== "CALL_STARTED" || !settings.chat, "a call", problem);
  const input: EventInput = { kind: "event", event: { type, callId, report, at, by } as Event, report };
  if (!ANSWERS.includes(type) || !report || words.text === undefined) return input;
  const messageId = readText(words.messageId, "messageId", 256);
  requireOwnId(messageId);
  return {
    ...input,
    message: { messageId, author: "user", text: readText(words.text, "text", MAX_ANSWER), spoken: true },
  };
}

function needsPerson(text: string, event: EventFields, conversationId: string, settings: Settings): boolean {
  const { requiresHuman: isFlagged = false, tags = [] } = event;
  requireField(typeof isFlagged === "boolean", "requiresHuman", "must be true or false");
  if (requiresHuman({ text, tags }, settings.rules) || isFlagged) return true;
  try {
    return Boolean(settings.when?.({ text, tags: [...tags] }));
  } catch (error) {
    settings.report(error, { source: "escalation", conversationId });
    return true;
  }
}

export function translationInput(messageId: string, language: string, settings: Settings, by?: Party): Input {
  requireField(settings.translate, "translate", "is not configured");
  requireField(typeof messageId === "string", "messageId", "must be a string");
  requireField(isLanguage(language), "language", "must be a language tag");
  return { kind: "translate", messageId, language, by };
}
