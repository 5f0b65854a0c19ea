import { systemClock } from "../../core/clock.js";
import { checkConfig, fieldAt } from "../../core/shape.js";
import { sleep } from "../../core/wait.js";
import type { ChatPort, OutgoingMessage, SendResult } from "../../dm/ports.js";
import { isStampOf } from "../shared/chat-message.js";
import { createReporter, REPORTING_SHAPE, type Reporter, type ReportingConfig } from "../shared/report.js";
import { contentOf, type RoomEvent, STAMP_KEY } from "./message.js";

/** The part of `matrix-js-sdk`'s `MatrixClient` that the adapter uses. */
export interface MatrixClientLike {
  getSafeUserId(): string;
  http: {
    authedRequest(
      method: string,
      path: string,
      query?: Record<string, unknown>,
      body?: unknown,
      options?: { abortSignal?: AbortSignal },
    ): Promise<unknown>;
  };
}

/** How to reach the conversations' rooms. */
export interface MatrixChatConfig extends ReportingConfig {
  /** A client that is logged in as the service account. It need not be started. */
  client: MatrixClientLike;
  /** A conversation's room. Default: its id is the room's id. */
  roomOf?(conversationId: string): string | Promise<string>;
}

/** Half of the default `sendMs`, and the longest wait that Synapse's default message limit asks for. */
const MAX_BACKOFF_MS = 5_000;
/** A look-up reads this many of the service account's own messages, in at most this many requests. */
const LOOKUP_DEPTH = 100;
const LOOKUP_PAGES = 10;

/** The chat port over unencrypted Matrix rooms. */
export function createMatrixChat(config: MatrixChatConfig): ChatPort {
  checkConfig(config, {
    ...REPORTING_SHAPE,
    "client.getSafeUserId": "function",
    "client.http.authedRequest": "function",
    roomOf: "function?",
  });
  const report = createReporter("matrix", config);
  return {
    send: (message, { signal }) => send(openRoom(config, message.conversationId, signal), message, report),
    async findByClientMessageId(conversationId, clientMessageId, { signal }) {
      const isWanted = (event: Partial<RoomEvent> | null) =>
        isStampOf(event?.content?.[STAMP_KEY], conversationId, clientMessageId);
      // It never answers `false`: a request that is still on its way looks the same as one that was lost.
      return { delivered: (await hasSent(openRoom(config, conversationId, signal), isWanted, report)) || null };
    },
  };
}

/** One conversation's room, for the length of one port call. */
interface Room {
  signal: AbortSignal;
  selfId(): string;
  request(method: "GET" | "PUT", path: string, query: Record<string, unknown>, body?: object): Promise<unknown>;
}

function openRoom({ client, roomOf }: MatrixChatConfig, conversationId: string, signal: AbortSignal): Room {
  let roomId: string | undefined;
  return {
    signal,
    selfId: () => client.getSafeUserId(),
    async request(method, path, query, body) {
      roomId ??= roomOf ? await roomOf(conversationId) : conversationId;
      // The signal ends a call at `sendMs`. The SDK's `localTimeoutMs` would leave a timer running after each request.
      const options = { abortSignal: signal };
      return client.http.authedRequest(method, `/rooms/${encodeURIComponent(roomId)}/${path}`, query, body, options);
    },
  };
}

async function send(room: Room, message: OutgoingMessage, report: Reporter): Promise<SendResult> {
  try {
    if (await isEncrypted(room)) {
      report("unsupported", "m.room.encryption");
      return { outcome: "failed", retryable: false };
    }
  } catch (error) {
    report("call_failed", "send", codeOf(error));
    return notSent(error, room.signal);
  }
  try {
    // `sendMessage` would queue and retry by itself, and so could post a stale reply after a handoff.
    const answer = await room.request("PUT", `send/m.room.message/${transactionOf(message)}`, {}, contentOf(message));
    const serverMessageId = fieldAt(answer, "event_id");
    if (typeof serverMessageId === "string") return { outcome: "delivered", serverMessageId };
    report("malformed", "send", "event_id");
  } catch (error) {
    report("call_failed", "send", codeOf(error));
    if (isRefusal(error) || statusOf(error) === 429) return notSent(error, room.signal);
  }
  return { outcome: "unknown" };
}

async function isEncrypted(room: Room): Promise<boolean> {
  try {
    await room.request("GET", "state/m.room.encryption/", {});
    return true;
  } catch (error) {
    if (fieldAt(error, "errcode") === "M_NOT_FOUND") return false;
    throw error;
  }
}

/** Waits out a rate limit before it answers, so that the reducer decides on a retry with the authority of that moment. */
async function notSent(error: unknown, signal: AbortSignal): Promise<SendResult> {
  if (statusOf(error) !== 429) return { outcome: "failed", retryable: !isRefusal(error) };
  const waitMs = retryAfterMs(error);
  if (waitMs > MAX_BACKOFF_MS) return { outcome: "failed", retryable: false };
  await sleep(systemClock, Math.max(waitMs, 0), signal);
  return { outcome: "failed", retryable: true };
}

/** Searches the service account's newest messages. To repeat the transaction would deliver one that had not landed. */
async function hasSent(room: Room, isWanted: (event: Partial<RoomEvent> | null) => boolean, report: Reporter) {
  try {
    const selfId = room.selfId();
    const filter = JSON.stringify({ senders: [selfId], types: ["m.room.message"] });
    let from: unknown;
    for (let page = 0, limit = LOOKUP_DEPTH; page < LOOKUP_PAGES && limit > 0; page++) {
      const answer = await room.request("GET", "messages", { dir: "b", limit, filter, from });
      const events = fieldAt(answer, "chunk");
      if (!Array.isArray(events)) {
        report("malformed", "messages", "chunk");
        break;
      }
      if (events.some((event) => event?.sender === selfId && isWanted(event))) return true;
      limit -= events.length;
      // A short or empty page is not the last: only the lack of `end` says so.
      from = fieldAt(answer, "end");
      if (!from) break;
    }
  } catch (error) {
    report("call_failed", "messages", codeOf(error));
  }
  return false;
}

const statusOf = (error: unknown) => Number(fieldAt(error, "httpStatus") ?? 0);
const codeOf = (error: unknown) => fieldAt(error, "errcode") ?? (statusOf(error) || fieldAt(error, "name"));

/** A homeserver's refusal has an `errcode`. A 4xx without one is a proxy's page, and counts as an outage. */
function isRefusal(error: unknown): boolean {
  return statusOf(error) >= 400 && statusOf(error) < 500 && fieldAt(error, "errcode") !== undefined;
}

/** A homeserver drops a repeated transaction silently, and a message's id is unique only within its conversation. */
function transactionOf({ conversationId, clientMessageId }: OutgoingMessage): string {
  return encodeURIComponent(`floorkeeper.${conversationId}.${clientMessageId}`);
}

function retryAfterMs(error: unknown): number {
  try {
    return (error as { getRetryAfterMs(): number | null }).getRetryAfterMs() ?? 0;
  } catch {
    // The SDK throws for a wait that it cannot read. The message was still refused.
    return 0;
  }
}
