// Reads the transcript of a stored conversation. The reducer validates the rest.
import { reading } from "../core/data.js";
import { FloorkeeperError } from "../core/error.js";
import { contentOf, isSafeUrl } from "./content.js";
import { type ConversationSnapshot, compact, type StoredMessage } from "./message.js";
import type { State } from "./types.js";

const isText = (value: unknown) => typeof value === "string";
const isAttachment = (value: unknown) => isSafeUrl(Object(value).url) && isText(Object(value).mediaType);
const isTranslation = (value: unknown) => isText(Object(value).language) && isText(Object(value).status);

const CHECKS: Partial<Record<keyof StoredMessage, (value: unknown) => boolean>> = {
  messageId: isText,
  author: (value) => ["user", "ai", "human", "system"].includes(value as string),
  text: isText,
  epoch: Number.isSafeInteger,
  at: Number.isFinite,
  note: (value) => value === undefined || value === true,
  call: (value) =>
    value === undefined || ["callId", "name", "arguments", "status"].every((key) => isText(Object(value)[key])),
  history: (value) => [undefined, "conversation", "with_agents"].includes(value as string),
  attachments: (value) => value === undefined || (Array.isArray(value) && value.every(isAttachment)),
  translations: (value) => value === undefined || (Array.isArray(value) && value.every(isTranslation)),
};

function requireStored(isValid: boolean, field: string, problem: string): void {
  if (!isValid) throw new FloorkeeperError("invalid_state", field, problem);
}

export function readMessage(stored: StoredMessage, field: string): StoredMessage {
  const message = reading(field, () => ({ ...stored }));
  for (const [name, isValid] of Object.entries(CHECKS)) {
    requireStored(isValid(message[name as keyof StoredMessage]), `${field}.${name}`, "is missing or malformed");
  }
  return message;
}

type StoredTranscript = Omit<ConversationSnapshot, keyof State>;

/** The fields of a snapshot that are not the reducer's. */
export function transcriptOf({ messages, outgoing, drafted, queuedSends }: ConversationSnapshot): StoredTranscript {
  return compact({ messages, outgoing, drafted, queuedSends });
}

export function readTranscript(stored: unknown): StoredTranscript {
  const { messages, outgoing, drafted, queuedSends } = reading("state", () => transcriptOf(Object(stored)));
  for (const [field, list] of Object.entries({ messages, queuedSends })) {
    requireStored(list === undefined || Array.isArray(list), field, "must be a list");
  }
  const ids = new Set<string>();
  function readNext(given: StoredMessage, index: number): StoredMessage {
    const message = readMessage(given, `messages.${index}`);
    requireStored(!ids.has(message.messageId), `messages.${index}.messageId`, "repeats an earlier one");
    ids.add(message.messageId);
    return message;
  }
  return compact({
    messages: messages && Array.from(messages, readNext),
    outgoing: outgoing === undefined ? undefined : readMessage(outgoing, "outgoing"),
    drafted: drafted && contentOf(drafted),
    queuedSends,
  });
}
