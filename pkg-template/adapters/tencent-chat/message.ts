import { checkConfig, fieldAt, findWrongField, parseJson } from "../../core/shape.js";
import type { OutgoingMessage } from "../../dm/ports.js";
import {
  extrasOf,
  fromService,
  fromUser,
  type IncomingMessage,
  type MessageBody,
  stampOf,
  toAttachment,
} from "../shared/chat-message.js";
import { createReporter, REPORTING_SHAPE, type ReportingConfig } from "../shared/report.js";

/** The part of `@tencentcloud/chat`'s `Message` that the adapter uses. */
export interface TencentMessage {
  ID: string;
  type: string | number;
  from: string;
  status: string;
  payload: unknown;
  isRevoked?: boolean;
  cloudCustomData?: string;
}

/** The service lets no caller choose a message's id, so ours travels in `cloudCustomData`. */
export function customDataOf(message: OutgoingMessage): string {
  return JSON.stringify({ floorkeeper: stampOf(message), floorkeeperExtras: extrasOf(message) });
}

export function stampIn(customData: unknown): unknown {
  return fieldAt(parseJson(customData), "floorkeeper");
}

/** How to read messages. */
export interface TencentReadConfig extends ReportingConfig {
  /** The account that `createTencentChat` sends from. */
  serviceUserId: string;
}

/** Reads a message of `MESSAGE_RECEIVED` or of the history. Gives nothing unless it is a text or a file that arrived and stands. */
export function readTencentMessage(message: TencentMessage, config: TencentReadConfig): IncomingMessage | undefined {
  checkConfig(config, { ...REPORTING_SHAPE, serviceUserId: "string" });
  const report = createReporter("tencent-chat", config);
  const field = findWrongField(message, { ID: "string", type: "string", from: "string", status: "string" });
  if (field) return void report("malformed", "message", field);
  if (message.status !== "success" || message.isRevoked) return undefined;
  const body = message.type === "TIMTextElem" ? { text: fieldAt(message, "payload.text") } : readFile(message);
  if (!body) return void report("unsupported", message.type);
  if (typeof body.text !== "string") return void report("malformed", message.type, "payload.text");
  const said = body as MessageBody;
  if (message.from !== config.serviceUserId) return fromUser(message.ID, said);
  const { floorkeeper, floorkeeperExtras } = Object(parseJson(message.cloudCustomData));
  return fromService(message.ID, said, floorkeeper, floorkeeperExtras);
}

/** Where each kind of message has its file's URL. The first of a picture's three sizes is the original. */
const URL_PATHS: Record<string, string> = {
  TIMImageElem: "imageInfoArray.0.url",
  TIMFileElem: "fileUrl",
  TIMSoundElem: "url",
  TIMVideoFileElem: "videoUrl",
};
const IMAGE_FORMATS: Record<number, string> = { 1: "image/jpeg", 2: "image/gif", 3: "image/png", 4: "image/bmp" };

/** The service tells a picture's and a video's format, and no other file's. */
function readFile({ type, payload }: TencentMessage): MessageBody | undefined {
  const url = fieldAt(payload, `${URL_PATHS[type]}`);
  if (typeof url !== "string" || !/^https?:\/\/\S+$/.test(url)) return undefined;
  const { imageFormat, videoFormat, fileName } = Object(payload);
  const mediaType = videoFormat ? `video/${videoFormat}` : IMAGE_FORMATS[imageFormat];
  return { text: "", attachments: [toAttachment(url, mediaType, fileName)] };
}
