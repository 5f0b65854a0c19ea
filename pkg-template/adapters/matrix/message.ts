import { checkConfig, fieldAt, findWrongField, parseJson } from "../../core/shape.js";
import type { OutgoingMessage } from "../../dm/ports.js";
import {
  extrasOf,
  fromService,
  fromUser,
  type IncomingMessage,
  type MessageBody,
  stampOf,
  textWithLinks,
  toAttachment,
} from "../shared/chat-message.js";
import { createReporter, REPORTING_SHAPE, type ReportingConfig } from "../shared/report.js";

export const STAMP_KEY = "floorkeeper.stamp";
/** Holds JSON as a string, because a homeserver refuses an event with a fraction in it, which metadata may have. */
const EXTRAS_KEY = "floorkeeper.extras";
const MEDIA_TYPES = ["m.image", "m.video", "m.audio", "m.file"];
/** A file in the homeserver's own store. No other URL may stand in a media event. */
const MXC = /^mxc:\/\/[\w.:[\]-]{1,255}\/[\w-]{1,255}$/;

interface EventContent {
  msgtype?: string;
  body?: unknown;
  url?: unknown;
  filename?: unknown;
  "m.relates_to"?: { rel_type?: string; "m.in_reply_to"?: unknown };
  [STAMP_KEY]?: unknown;
  [EXTRAS_KEY]?: unknown;
}

export interface RoomEvent {
  event_id: string;
  sender: string;
  type: string;
  content: EventContent;
}

/** Always one event, so that a message lands whole or not at all. */
export function contentOf(message: OutgoingMessage): object {
  return {
    ...shownPart(message),
    // Without it, "@room" or a name in the text would ring phones.
    "m.mentions": {},
    [STAMP_KEY]: stampOf(message),
    [EXTRAS_KEY]: JSON.stringify(extrasOf(message)),
  };
}

function shownPart(message: OutgoingMessage): object {
  const [file, ...more] = message.attachments ?? [];
  if (!file || more.length > 0 || !MXC.test(file.url)) {
    // Other bots must not answer a notice, which keeps two of them from talking for ever.
    const isBot = message.author === "ai" || message.author === "system";
    return { msgtype: isBot ? "m.notice" : "m.text", body: textWithLinks(message) };
  }
  const { url, mediaType, name: filename = "file" } = file;
  const msgtype = MEDIA_TYPES.find((type) => mediaType.startsWith(`${type.slice(2)}/`)) ?? "m.file";
  return { msgtype, url, filename, body: message.text || filename, info: { mimetype: mediaType } };
}

/** How to read a room's events. */
export interface MatrixReadConfig extends ReportingConfig {
  /** The account that `createMatrixChat` sends from, such as `@support:example.org`. */
  serviceUserId: string;
}

/** Reads a room event's JSON. Gives nothing unless it is a new text, picture or file. */
export function readMatrixMessage(event: object, config: MatrixReadConfig): IncomingMessage | undefined {
  checkConfig(config, { ...REPORTING_SHAPE, serviceUserId: "string" });
  const report = createReporter("matrix", config);
  const field = findWrongField(event, {
    type: "string",
    event_id: "string",
    sender: "string",
    "content.msgtype": "string?",
  });
  if (field) return void report("malformed", "event", field);

  const { type, event_id, sender, content = {} } = event as RoomEvent;
  if (type === "m.room.encrypted") return void report("unsupported", type);
  // A redacted message has no content left.
  if (type !== "m.room.message" || !content?.msgtype) return undefined;
  const { msgtype, body, url } = content;
  const isFromService = sender === config.serviceUserId;
  if (content["m.relates_to"]?.rel_type === "m.replace") return void report("unsupported", "m.replace");
  const isFile = MEDIA_TYPES.includes(msgtype) && typeof url === "string" && MXC.test(url);
  // A file cannot be a notice, so another bot's is known by its stamp. A user who forges that hides only their own file.
  const isFromBot = isFile ? fieldAt(content[STAMP_KEY], "author") === "ai" : msgtype === "m.notice";
  if (isFromBot && !isFromService) return undefined;
  if (!isFile && msgtype !== "m.text" && msgtype !== "m.notice") {
    return void report("unsupported", type, msgtype.startsWith("m.") && msgtype);
  }
  if (typeof body !== "string") return void report("malformed", type, "content.body");

  const text = content["m.relates_to"]?.["m.in_reply_to"] ? withoutFallback(body) : body;
  const said = isFile ? readFile(url, text, content) : { text };
  if (!isFromService) return fromUser(event_id, said);
  return fromService(event_id, said, content[STAMP_KEY], parseJson(content[EXTRAS_KEY]));
}

/** The body is a caption only if the event names its file apart from it. */
function readFile(url: string, body: string, content: EventContent): MessageBody {
  const name = content.filename ?? body;
  return { text: name === body ? "" : body, attachments: [toAttachment(url, fieldAt(content, "info.mimetype"), name)] };
}

/** A reply may open with a quote of the message that it answers. The sender did not write that, and it may be false. */
function withoutFallback(body: string): string {
  return body.replace(/^> (\* )?<@[^\n]*(\n> [^\n]*)*(\r?\n){0,2}/, "");
}
