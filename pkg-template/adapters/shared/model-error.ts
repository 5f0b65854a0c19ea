// Why a call to a provider failed, and whether another call could succeed.
import { nameOf } from "./report.js";

/**
 * - `passing`: the same request may succeed a moment later.
 * - `too_long`: the model cannot read this much.
 * - `bad_request`: the server refused something else in the request.
 * - `lasting`: no request would do better.
 */
export type FailureKind = "passing" | "too_long" | "bad_request" | "lasting";

/** What is known of a failure, apart from the server's own error. */
export interface Circumstances {
  status?: number | undefined;
  headers?: Pick<Headers, "get"> | undefined;
  /** Set where neither the status nor the error tells it. */
  kind?: FailureKind | undefined;
}

/** It never holds the server's message, which may quote the conversation. */
export class ServerError extends Error {
  constructor(
    message: string,
    readonly kind: FailureKind,
    readonly status?: number,
    /** How long the server asked to be left alone. */
    readonly retryAfterMs?: number,
    /** The field of a request that the server's message names, if it is one that an adapter can add or drop. */
    readonly field?: string,
  ) {
    super(message);
  }
}

/** Providers share no code for it. These are the words of OpenAI, Anthropic, Bedrock, Gemini, xAI, vLLM, llama.cpp and others. */
const TOO_LONG =
  /context[ _](length|size|window)|(prompt|input)( is)? too long|prompt length|input (token count|length)|reduce the length|token limit|too many tokens/i;
/** Errors inside a stream have a name and no status. */
const BUSY = /server_error|overloaded|rate_limit|unavailable/i;
/** OpenAI answers 429 to an account with no credit. */
const OUT_OF_CREDIT = /insufficient_quota/;
const FIELD = /reasoning_content|thought_signature|previous_text/;

/** Makes the error for a failed call. `error` is the server's own, of which only a code is kept. */
export function serverError(problem: string, error?: unknown, circumstances: Circumstances = {}): ServerError {
  const { code, type, status: ownStatus } = Object(error);
  const names = [code, type, ownStatus].filter(nameOf);
  // Some servers repeat the HTTP status as `code`, and name the cause in another field.
  const name = names.find((word) => typeof word === "string") ?? names[0];
  const status = circumstances.status ?? names.find((word) => typeof word === "number");
  const words = wordsOf(error);
  const kind = circumstances.kind ?? kindOf(status, names.join(), words);
  const message = `The model server ${problem}${name ? ` (${name})` : ""}${remedyFor(kind, status)}`;
  return new ServerError(message, kind, status, retryAfterMs(circumstances.headers), FIELD.exec(words)?.[0]);
}

function wordsOf(error: unknown): string {
  const { message, code, type, metadata } = Object(error);
  // OpenRouter has the words of the provider behind it in `metadata.raw`.
  return [error, message, code, type, metadata?.raw].filter((part) => typeof part === "string").join(" ");
}

function kindOf(status: number | undefined, names: string, words: string): FailureKind {
  if (status === 429) return OUT_OF_CREDIT.test(names) ? "lasting" : "passing";
  if (status === 413 || TOO_LONG.test(words)) return "too_long";
  if (status === undefined) return BUSY.test(names) ? "passing" : "lasting";
  if (status === 408 || status === 409 || (status >= 500 && status !== 501)) return "passing";
  return status === 400 || status === 422 ? "bad_request" : "lasting";
}

function remedyFor(kind: FailureKind, status: number | undefined): string {
  if (kind === "too_long") return ". The input is too long for this model: shorten it, or use a model that takes more";
  if (status === 401 || status === 403) return ". Check the key, and what it may use";
  return status === 404 ? ". Check the base URL and the model's name" : "";
}

/** `Retry-After` is seconds or a date. OpenAI and Azure add a finer header of their own. */
function retryAfterMs(headers: Circumstances["headers"]): number | undefined {
  const [ms, after] = [headers?.get("retry-after-ms"), headers?.get("retry-after")];
  const readings = [ms && Number(ms), after && Number(after) * 1000, after && Date.parse(after) - Date.now()];
  return readings.find((reading): reading is number => Number.isFinite(reading));
}

/** OpenAI's reasons, then Together's, TGI's, and those that proxies pass on from Anthropic. */
const FINISHED = /^(stop|tool[_-]calls?|function_call|eos|eos_token|stop_sequence|end_turn|tool_use)$/i;
const OUT_OF_TOKENS = /^(length|model_length|max_tokens)$/i;

/**
 * Throws unless the finish reason says that the reply is whole. Servers keep inventing reasons for failure, so one
 * that is not known counts as a failure. `mayBeCut` lets a reply pass that only ran out of tokens.
 */
export function checkFinish(reason: string, subject: "reply" | "draft", mayBeCut = false): void {
  if (FINISHED.test(reason) || (mayBeCut && OUT_OF_TOKENS.test(reason))) return;
  throw serverError(`cut the ${subject} short`, { code: reason });
}
