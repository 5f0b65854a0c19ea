// What every call to the SDK shares: the check of its settings, and how it fails.
import { requireObject, requireOption } from "../../core/config.js";
import { fieldAt } from "../../core/shape.js";
import { serverError } from "../shared/model-error.js";
import { nameOf } from "../shared/report.js";

/** The SDK's own settings pass unchecked, since each of its versions adds some. */
export function checkSettings(config: unknown, method: string, refused: readonly string[]): void {
  requireObject(config, "config");
  const model = fieldAt(config, "model");
  const isModel = typeof model === "string" ? model !== "" : typeof fieldAt(model, method) === "function";
  requireOption(isModel, "model", "must be an AI SDK model or its id");
  for (const name of refused) requireOption(fieldAt(config, name) === undefined, name, "is set by the adapter");
}

export interface RetrySettings {
  /** If the app sets it, the SDK does the retrying. Otherwise the adapter does, by the rule that all adapters share. */
  maxRetries?: number | undefined;
}

/** The SDK's errors hold the request, and so the conversation. This keeps only their names and codes. */
export function withoutText(error: unknown, signal: AbortSignal, { maxRetries }: RetrySettings): unknown {
  if (signal.aborted) return signal.reason;
  const last = fieldAt(error, "lastError") ?? error;
  const { name, message, code, type, statusCode: status, responseHeaders, isRetryable, data } = Object(last);
  const names = [name, status].filter(nameOf).join(" ");
  const own = { code, type, message, ...Object(data?.error) };
  const headers = { get: (header: string) => responseHeaders?.[header] ?? null };
  // The SDK marks a connection that failed as retryable, and gives it no status.
  const kind = isRetryable && !(status >= 400) ? "passing" : undefined;
  const failure = serverError(names ? `failed with ${names}` : "failed", own, { status, headers, kind });
  return failure.kind === "passing" && maxRetries !== undefined ? Object.assign(failure, { kind: "lasting" }) : failure;
}
