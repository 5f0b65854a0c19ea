// The ports on Tencent Chat's SDK.

import { checkConfig, fieldAt } from "../../core/shape.js";
import type { ChatPort, SendResult, TranslatePort } from "../../dm/ports.js";
import { isStampOf, textWithLinks } from "../shared/chat-message.js";
import { createReporter, REPORTING_SHAPE, type ReportingConfig } from "../shared/report.js";
import { customDataOf, stampIn, type TencentMessage } from "./message.js";

/** The part of `@tencentcloud/chat`'s `ChatSDK` that the chat port uses. */
export interface TencentChatLike {
  isReady(): boolean;
  getLoginUser(): unknown;
  createTextMessage(options: {
    to: string;
    conversationType: string | number;
    payload: { text: string };
    cloudCustomData?: string;
  }): TencentMessage;
  sendMessage(message: TencentMessage): Promise<unknown>;
  getMessageListHopping(options: { conversationID: string; time?: number; direction?: number }): Promise<unknown>;
}

/** How to reach the conversations' users. */
export interface TencentChatConfig extends ReportingConfig {
  /** An SDK instance that is logged in as the service account. */
  client: TencentChatLike;
  /** The `userID` of a conversation's user. Default: the conversation's id. */
  userOf?(conversationId: string): string | Promise<string>;
}

/** Of 15 messages each, newest first. */
const LOOKUP_PAGES = 7;

/** The chat port over Tencent Chat's one-to-one conversations. */
export function createTencentChat(config: TencentChatConfig): ChatPort {
  checkConfig(config, {
    ...REPORTING_SHAPE,
    "client.isReady": "function",
    "client.getLoginUser": "function",
    "client.createTextMessage": "function",
    "client.sendMessage": "function",
    "client.getMessageListHopping": "function",
    userOf: "function?",
  });
  const { client, userOf = (conversationId) => conversationId } = config;
  const report = createReporter("tencent-chat", config);

  return {
    async send(outgoing, { signal }) {
      let message: TencentMessage;
      try {
        const to = await userOf(outgoing.conversationId);
        // Before it is ready, `createTextMessage` gives a rejected promise in place of a message.
        if (!client.isReady()) throw { code: "not_ready" };
        const [payload, cloudCustomData] = [{ text: textWithLinks(outgoing) }, customDataOf(outgoing)];
        message = client.createTextMessage({ to, conversationType: "C2C", payload, cloudCustomData });
      } catch (error) {
        report("call_failed", "createTextMessage", fieldAt(error, "code"));
        return { outcome: "failed", retryable: true };
      }
      // The SDK cannot take a send back, so this is the last moment to drop one that was given up.
      if (signal.aborted) return { outcome: "failed", retryable: false };
      try {
        const serverMessageId = fieldAt(await client.sendMessage(message), "data.message.ID");
        if (typeof serverMessageId === "string") return { outcome: "delivered", serverMessageId };
        report("malformed", "sendMessage", "data.message.ID");
        return { outcome: "unknown" };
      } catch (error) {
        report("call_failed", "sendMessage", fieldAt(error, "code"));
        return resultOfError(fieldAt(error, "code"));
      }
    },

    // `findMessage` sees only this instance's memory, and `getMessageList` would clear the list that a UI shows.
    // It never answers `false`: the SDK repeats an unanswered request when it reconnects.
    async findByClientMessageId(conversationId, clientMessageId, { signal }) {
      try {
        const conversationID = `C2C${await userOf(conversationId)}`;
        const isOurs = (message: Partial<TencentMessage> | null) =>
          message?.status === "success" &&
          message.from === client.getLoginUser() &&
          isStampOf(stampIn(message.cloudCustomData), conversationId, clientMessageId);
        let time: unknown = 0;
        for (let page = 0; page < LOOKUP_PAGES && typeof time === "number" && !signal.aborted; page++) {
          const answer = await client.getMessageListHopping({ conversationID, time, direction: 0 });
          const messages = fieldAt(answer, "data.messageList");
          if (!Array.isArray(messages)) report("malformed", "getMessageListHopping", "data.messageList");
          else if (messages.some(isOurs)) return { delivered: true };
          // After the oldest page it is an empty string.
          time = fieldAt(answer, "data.nextMessageTime");
        }
      } catch (error) {
        report("call_failed", "getMessageListHopping", fieldAt(error, "code"));
      }
      return { delivered: null };
    },
  };
}

/** The SDK raises these before it transmits: not logged in, over its rate limit, not ready. */
const NOT_YET = [2024, 2996, 2999];

const REFUSED = [
  ...[2105, 2106], // not a message; not a conversation type
  ...[3123, 80001, 80002], // the SDK's content filter; the server's; too long
  ...[20003, 20006, 20007], // no such account; the before-send webhook; on the block list
  ...[20009, 20010, 20011, 20012], // not friends; muted
];

/** The codes that an app's own before-send webhook may refuse with. */
const isWebhookCode = (code: number) => code >= 120_001 && code <= 130_000;

/** A network error (2800), a timeout (2801), the catch-all 2100 and any other code leave open whether it landed. */
function resultOfError(code: unknown): SendResult {
  if (typeof code !== "number") return { outcome: "unknown" };
  if (NOT_YET.includes(code)) return { outcome: "failed", retryable: true };
  return REFUSED.includes(code) || isWebhookCode(code)
    ? { outcome: "failed", retryable: false }
    : { outcome: "unknown" };
}

/** How to translate. */
export interface TencentTranslationConfig extends ReportingConfig {
  /** An SDK instance that is logged in, for an app whose edition has translation. */
  client: {
    translateText(options: {
      sourceTextList: string[];
      sourceLanguage: string;
      targetLanguage: string;
    }): Promise<unknown>;
  };
}

/** The translate port over `translateText`. The service detects the source's language. */
export function createTencentTranslation(config: TencentTranslationConfig): TranslatePort {
  checkConfig(config, { ...REPORTING_SHAPE, "client.translateText": "function" });
  const report = createReporter("tencent-chat", config);
  return async (request) => {
    try {
      const options = { sourceTextList: [request.text], sourceLanguage: "auto", targetLanguage: request.language };
      const text = fieldAt(await config.client.translateText(options), "data.translatedTextList.0");
      if (typeof text === "string" && text) return { text };
      report("malformed", "translateText", "data.translatedTextList");
    } catch (error) {
      report("call_failed", "translateText", fieldAt(error, "code"));
    }
    // The service's own message may quote the text.
    throw new Error("Tencent Chat gave no translation");
  };
}
