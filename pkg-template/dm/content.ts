// What a message may hold: text, attachments and metadata, within limits and well-formed.
import { MAX_TEXT, requireField, requireWithin } from "../core/error.js";
import { type Attachment, type Content, compact, type Json } from "./message.js";
import { call } from "./wasm.js";

/** Lengths are in UTF-16 units. */
const MAX_ATTACHMENTS = 10;
const MAX_URL = 8192;
const MAX_NAME = 255;
const MAX_QUEUE = 256;
const MAX_METADATA = 16_384;
const MAX_METADATA_DEPTH = 32;

/** Only what a page can link or load without running it. `mxc` is Matrix's scheme for media. */
const SAFE_URL = /^((https?|mxc):\/\/|\/(?![/\\]))\S+$/i;

export const isSafeUrl = (url: unknown): boolean => typeof url === "string" && SAFE_URL.test(url);

/** Replaces each lone surrogate, which databases and models refuse. */
export const wellFormed = (text: string): string => text.replace(/[\ud800-\udfff]/gu, "\ufffd");

/** Whether the text has nothing that can be seen, by the reducer's own rule. */
export const isBlank = (text: string): boolean => call((wasm) => wasm.isBlank(text));

export function readText(text: unknown, field = "text", limit = MAX_TEXT): string {
  requireField(typeof text === "string", field, "must be a string");
  requireWithin(text.length, limit, field);
  return wellFormed(text);
}

export function readOptionalText(text: unknown, field: string, limit?: number): string | undefined {
  return text === undefined ? undefined : readText(text, field, limit);
}

function readAttachment(given: unknown, index: number): Attachment {
  const field = `attachments.${index}`;
  const { url, mediaType, name } = Object(given);
  const attachment = compact({
    url: readText(url, `${field}.url`, MAX_URL),
    mediaType: readText(mediaType, `${field}.mediaType`, MAX_NAME),
    name: readOptionalText(name, `${field}.name`, MAX_NAME),
  });
  requireField(isSafeUrl(url), `${field}.url`, "must start with https://, http://, mxc:// or one /, and hold no space");
  requireField(/^[\w.+-]+\/[\w.+-]+(;.*)?$/.test(mediaType), `${field}.mediaType`, "must be like image/png");
  return attachment;
}

function readMetadata(metadata: unknown): Json {
  let size = 0;
  function copy(value: unknown, depth: number): Json {
    // This is counted on the way, so that a huge value is refused quickly.
    size += typeof value === "string" ? value.length + 1 : 1;
    requireWithin(size, MAX_METADATA, "metadata");
    if (typeof value === "string") return wellFormed(value);
    if (value === null || typeof value === "boolean" || Number.isFinite(value)) return value as Json;
    requireWithin(depth, MAX_METADATA_DEPTH, "metadata", "levels");
    if (Array.isArray(value)) return Array.from(value, (item) => copy(item, depth + 1));
    requireField({}.toString.call(value) === "[object Object]", "metadata", "must be plain JSON");
    const entries = Object.entries(value as object).filter(([, item]) => item !== undefined);
    return Object.fromEntries(entries.map(([key, item]) => [copy(key, depth), copy(item, depth + 1)]));
  }
  const copied = copy(metadata, 1);
  requireWithin(JSON.stringify(copied).length, MAX_METADATA, "metadata");
  return copied;
}

/** Checks a message or a draft, and gives a copy. With attachments it needs no text. */
export function readContent({ text, attachments = [], metadata }: { text?: unknown } & Content): {
  text: string;
} & Content {
  requireField(Array.isArray(attachments), "attachments", "must be an array");
  requireWithin(attachments.length, MAX_ATTACHMENTS, "attachments", "items");
  const hasAttachments = attachments.length > 0;
  return compact({
    text: readText(text === undefined && hasAttachments ? "" : text),
    attachments: hasAttachments ? Array.from(attachments, readAttachment) : undefined,
    metadata: metadata === undefined ? undefined : readMetadata(metadata),
  });
}

export const contentOf = ({ attachments, metadata }: Content): Content => compact({ attachments, metadata });

export function readQueue(queue: unknown, field: string): string | undefined {
  return readOptionalText(queue ?? undefined, field, MAX_QUEUE) || undefined;
}
