import type { SendResult } from "../../dm/ports.js";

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
export function resultOfError(code: unknown): SendResult {
  if (typeof code !== "number") return { outcome: "unknown" };
  if (NOT_YET.includes(code)) return { outcome: "failed", retryable: true };
  return REFUSED.includes(code) || isWebhookCode(code)
    ? { outcome: "failed", retryable: false }
    : { outcome: "unknown" };
}
