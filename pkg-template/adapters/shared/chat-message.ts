// Our messages on a chat service. The text suits any client, and a stamp and extras beside it let ours read the rest back.

import { findWrongField } from "../../core/shape.js";
import type { Attachment, Content } from "../../dm/message.js";
import type { OutgoingMessage } from "../../dm/ports.js";
import type { Author, StatusCode } from "../../generated/dm.js";

/** What a message says, apart from who wrote it. */
export interface MessageBody extends Content {
  /** Blank if the message is only its attachments. */
  text: string;
  /** On a notice: the change of authority that it tells of. */
  code?: StatusCode;
}

/** What travels beside the text. It stays in the service's history, so its fields never change. */
interface Extras extends Omit<MessageBody, "text"> {
  /** How much of the text is the author's, before the links. */
  textLength: number;
}

/** The longest name and media type that a conversation takes. */
const MAX_LABEL = 255;

export function textWithLinks({ text, attachments = [] }: OutgoingMessage): string {
  return [text, ...attachments.map(({ url }) => url)].filter(Boolean).join("\n");
}

/** Gives nothing for a message that is only text. */
export function extrasOf({ text, attachments, metadata, code }: OutgoingMessage): Extras | undefined {
  if (!attachments?.length && metadata === undefined && !code) return undefined;
  return { textLength: text.length, attachments, metadata, code };
}

function withExtras(body: MessageBody, extras: unknown): MessageBody {
  if (findWrongField(extras, { textLength: "number", attachments: "object?", code: "string?" })) return body;
  const { textLength, ...content } = extras as Extras;
  return { text: body.text.slice(0, textLength), ...content };
}

/** A file that a user sent. Its sender chose the name and the type, so they are cut to what a conversation takes. */
export function toAttachment(url: string, mediaType: unknown, name?: unknown): Attachment {
  const type = /^[\w.+-]{1,100}\/[\w.+-]{1,100}/.exec(typeof mediaType === "string" ? mediaType : "")?.[0];
  const attachment = { url, mediaType: type ?? "application/octet-stream" };
  return typeof name === "string" && name.trim() ? { ...attachment, name: name.slice(0, MAX_LABEL) } : attachment;
}

/** What we attach to a message in a chat service. It stays in the service's history, so its fields never change. */
export type Stamp = Pick<OutgoingMessage, "conversationId" | "clientMessageId" | "author" | "epoch">;

/** A message from a chat service. */
export interface IncomingMessage extends MessageBody {
  /** Our id for one of our own messages, and otherwise the service's. */
  messageId: string;
  /** `user` for anything that the service account did not send, whatever it claims. */
  author: Author;
}

const AUTHORS: readonly Author[] = ["user", "ai", "human", "system"];

export function stampOf({ conversationId, clientMessageId, author, epoch }: OutgoingMessage): Stamp {
  return { conversationId, clientMessageId, author, epoch };
}

export function isStamp(value: unknown): value is Stamp {
  const shape = { conversationId: "string", clientMessageId: "string", epoch: "number" } as const;
  return !findWrongField(value, shape) && AUTHORS.includes((value as Stamp).author);
}

/** Whether `value` is the stamp of this very message. */
export function isStampOf(value: unknown, conversationId: string, clientMessageId: string): boolean {
  return isStamp(value) && value.conversationId === conversationId && value.clientMessageId === clientMessageId;
}

/** A user's message. Gives nothing for a blank one, which a conversation would refuse. */
export function fromUser(id: string, body: MessageBody): IncomingMessage | undefined {
  return body.text.trim() || body.attachments ? { messageId: id, author: "user", ...body } : undefined;
}

/** Anyone can write a stamp, so only the service account's counts. Its unstamped messages were typed by a person. */
export function fromService(id: string, body: MessageBody, stamp: unknown, extras: unknown): IncomingMessage {
  if (!isStamp(stamp)) return { messageId: id, author: "human", ...body };
  return { ...withExtras(body, extras), messageId: stamp.clientMessageId, author: stamp.author };
}
