// Reads the transcript of a stored conversation. The reducer validates the rest.
import { reading } from "../core/data.js";
import { FloorkeeperError } from "../core/error.js";
import { type ConversationSnapshot, compact, type StoredMessage } from "./message.js";

const isText = (value: unknown) => typeof value === "string";
const isTranslation = (value: unknown) => isText(Object(value).language) && isText(Object(value).status);

const CHECKS: Partial<Record<keyof StoredMessage, (value: unknown) => boolean>> = {
  messageId: isText,
  author: (value) => ["user", "ai", "human", "system"].includes(value as string),
  text: isText,
  epoch: Number.isSafeInteger,
  at: Number.isFinite,
  translations: (value) => value === undefined || (Array.isArray(value) && value.every(isTranslation)),
};

function requireStored(isValid: boolean, field: string, problem: string): void {
  if (!isValid) throw new FloorkeeperError("invalid_state", field, problem);
}

function readMessage(stored: StoredMessage, field: string): StoredMessage {
  const message = reading(field, () => ({ ...stored }));
  for (const [name, isValid] of Object.entries(CHECKS)) {
    requireStored(isValid(message[name as keyof StoredMessage]), `${field}.${name}`, "is missing or malformed");
  }
  return message;
}

export function readTranscript(stored: unknown): Pick<ConversationSnapshot, "messages" | "outgoing"> {
  const { messages, outgoing }: ConversationSnapshot = reading("state", () => ({ ...Object(stored) }));
  requireStored(messages === undefined || Array.isArray(messages), "messages", "must be a list");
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
  });
}
