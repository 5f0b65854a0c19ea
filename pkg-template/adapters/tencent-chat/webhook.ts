import { type Clock, systemClock } from "../../core/clock.js";
import { checkConfig, fieldAt, findWrongField, parseJson } from "../../core/shape.js";
import { within } from "../../core/wait.js";
import { isStamp, type Stamp } from "../shared/chat-message.js";
import { createReporter, REPORTING_SHAPE, type ReportingConfig } from "../shared/report.js";
import { stampIn } from "./message.js";

/** How to check a send. */
export interface SendCheckConfig extends ReportingConfig {
  /** The app's `SDKAppID`. */
  sdkAppId: number;
  /** The webhook's authentication token, as set in the console. */
  token: string;
  /** The account that `createTencentChat` sends from. */
  serviceUserId: string;
  /** Whether a message may still be delivered. Pass the answer of an authority's or a conversation's own `mayDeliver`. */
  mayDeliver(conversationId: string, message: Pick<Stamp, "author" | "epoch">): boolean | Promise<boolean>;
  /** The source of time. Default: the system's. */
  clock?: Clock;
}

const COMMAND = "C2C.CallbackBeforeSendMsg";
/** The service waits two seconds, and by default then delivers the message. */
const ANSWER_MS = 1_500;
const ALLOW = 0;
/** The sender gets error 20006. With 2 it would be told that the message had arrived. */
const REFUSE = 1;

const answer = (ErrorCode: number) => Response.json({ ActionStatus: "OK", ErrorInfo: "", ErrorCode });

/**
 * Handles the before-send webhook, and refuses a message that its conversation no longer allows. That narrows the race with a
 * handoff and does not close it, so leave the option `fenced` off.
 */
export function createSendCheck(config: SendCheckConfig): (request: Request) => Promise<Response> {
  checkConfig(config, {
    ...REPORTING_SHAPE,
    sdkAppId: "number",
    token: "string",
    serviceUserId: "string",
    mayDeliver: "function",
    "clock.setTimer": "function?",
  });
  const { clock = systemClock } = config;
  const report = createReporter("tencent-chat", config);

  async function isSigned(query: URLSearchParams): Promise<boolean> {
    const signed = new TextEncoder().encode(config.token + (query.get("RequestTime") ?? ""));
    const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", signed));
    const expected = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
    const given = query.get("Sign") ?? "";
    // Every digit is compared, so that the time taken tells nothing.
    const mismatches = Array.from(expected).reduce((count, digit, at) => count + Number(digit !== given[at]), 0);
    return mismatches === 0 && query.get("SdkAppid") === `${config.sdkAppId}`;
  }

  async function isAllowed({ conversationId, author, epoch }: Stamp, signal: AbortSignal): Promise<boolean> {
    try {
      return (
        (await within(clock, ANSWER_MS, signal, () => config.mayDeliver(conversationId, { author, epoch }))) === true
      );
    } catch (error) {
      report("call_failed", "mayDeliver", fieldAt(error, "name"));
      return false;
    }
  }

  return async (request) => {
    const query = new URL(request.url).searchParams;
    if (!(await isSigned(query))) {
      report("untrusted", "webhook");
      return new Response(null, { status: 403 });
    }
    // All of an app's webhooks go to one URL.
    if (query.get("CallbackCommand") !== COMMAND) return answer(ALLOW);
    const body = parseJson(await request.text());
    const field = findWrongField(body, { From_Account: "string" });
    if (field) report("malformed", COMMAND, field);
    if (fieldAt(body, "From_Account") !== config.serviceUserId) return answer(ALLOW);

    const stamp = stampIn(fieldAt(body, "CloudCustomData"));
    return answer(!isStamp(stamp) || (await isAllowed(stamp, request.signal)) ? ALLOW : REFUSE);
  };
}
