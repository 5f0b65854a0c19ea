// Reads the transcript of a stored conversation. The reducer validates the rest.
import { reading } from "../core/data.js";
import { FloorkeeperError } from "../core/error.js";
import type { ConversationSnapshot, StoredMessage } from "./message.js";
import type { Transcript } from "./transcript.js";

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

/** Fills the transcript, and gives the AI's reply in flight. */
export function readTranscript(stored: unknown, transcript: Transcript): StoredMessage | undefined {
  const { messages = [], outgoing }: ConversationSnapshot = reading("from", () => ({ ...Object(stored) }));
  requireStored(Array.isArray(messages), "messages", "must be a list");
  for (let index = 0; index < messages.length; index++) {
    const message = readMessage(messages[index] as StoredMessage, `messages.${index}`);
    requireStored(!transcript.get(message.messageId), `messages.${index}.messageId`, "repeats an earlier one");
    transcript.put(message);
  }
  return outgoing === undefined ? undefined : readMessage(outgoing, "outgoing");
}
