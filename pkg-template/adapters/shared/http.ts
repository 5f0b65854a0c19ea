// Requests to a provider, and the one rule for repeating them.
import { systemClock } from "../../core/clock.js";
import { requireOption } from "../../core/config.js";
import { checkConfig, fieldAt, parseJson, type Shape } from "../../core/shape.js";
import { backOffMs, sleep } from "../../core/wait.js";
import { ServerError, serverError } from "./model-error.js";

export type Fields<Value> = Readonly<Record<string, Value>>;

/** Where a provider's API is, and what every request to it carries. */
export interface EndpointConfig {
  /** Such as `https://example.com/v1`. In a browser or an app, a route of your own backend. */
  baseUrl: string;
  /** Leave it out if the server chooses. */
  model?: string;
  /** Only for backend code: a key in a page or an app is public. */
  apiKey?: string;
  /** More headers. A function is asked before each request, so that it can refresh a token. */
  headers?: Fields<string> | (() => Fields<string> | Promise<Fields<string>>);
  /** More fields for each request, such as `temperature`. */
  body?: Fields<unknown>;
  /** Default: the global one. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
}

const ENDPOINT_SHAPE: Shape = {
  baseUrl: "string",
  model: "string?",
  apiKey: "string?",
  headers: "object or function?",
  body: "object?",
  fetch: "function?",
};

export function checkEndpoint(config: EndpointConfig, ownFields?: Shape): void {
  checkConfig(config, { ...ENDPOINT_SHAPE, ...ownFields });
  requireOption(/^\s*(https?:\/\/|\/)/i.test(config.baseUrl), "baseUrl", "must start with https://, http:// or /");
  // `Headers` would refuse it with an error that quotes it.
  requireOption(!/[^ -~]/.test(config.apiKey?.trim() ?? ""), "apiKey", "must be one line of ASCII");
}

export interface PostRequest {
  /** What follows `baseUrl`. It may have a query, which joins that of `baseUrl`. */
  path: string;
  /** JSON text, or a form. */
  content: string | FormData;
  /** The app's own headers replace these. */
  headers: Fields<string | undefined>;
  signal: AbortSignal;
}

/** Posts once, and throws unless the answer is a success. */
export async function post(config: EndpointConfig, request: PostRequest): Promise<Response> {
  const { content: body, signal } = request;
  const headers = new Headers(typeof body === "string" ? { "content-type": "application/json" } : {});
  const own = typeof config.headers === "function" ? await config.headers() : config.headers;
  for (const [name, value] of Object.entries({ ...request.headers, ...own })) if (value) headers.set(name, value);

  // Azure's base URL ends in a query.
  const [base = "", baseQuery] = config.baseUrl.trim().split(/\?(.*)/);
  const [path, ownQuery] = request.path.split("?");
  const query = [baseQuery, ownQuery].filter(Boolean).join("&");
  const url = `${base.replace(/\/$/, "")}/${path}${query && `?${query}`}`;
  const response = await transfer(signal, () =>
    (config.fetch ?? fetch)(url, { method: "POST", headers, body, signal }),
  );
  if (response.ok) return response;

  const text = await response.text().catch(() => "");
  const answer = parseJson(text) ?? text;
  // Gemini wraps the error in a list, ElevenLabs calls it `detail`, and Mistral does not wrap it at all.
  const error = fieldAt(answer, "error") ?? fieldAt(answer, "0.error") ?? fieldAt(answer, "detail") ?? answer;
  const { status } = response;
  throw serverError(`answered ${path} with ${status}`, error, { status, headers: response.headers });
}

/** Runs a step that uses the network. A connection that fails or breaks counts as a passing failure. */
export async function transfer<Result>(signal: AbortSignal, step: () => Promise<Result>): Promise<Result> {
  try {
    return await step();
  } catch (error) {
    if (signal.aborted) throw error;
    const code = fieldAt(error, "cause.code") ?? fieldAt(error, "name");
    throw serverError("could not be reached, or dropped the connection", { code }, { kind: "passing" });
  }
}

/** The text of an answer as it arrives. */
export async function* readText(response: Response, signal: AbortSignal): AsyncGenerator<string> {
  const reader = response.body?.getReader();
  if (!reader) {
    // React Native's `fetch` has no `body`, so the answer comes whole.
    yield await transfer(signal, () => response.text());
    return;
  }
  const decoder = new TextDecoder();
  try {
    for (;;) {
      const { done, value } = await transfer(signal, () => reader.read());
      if (done) return;
      yield decoder.decode(value, { stream: true });
    }
  } finally {
    reader.cancel().catch(() => {});
  }
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0));
}

const MAX_ATTEMPTS = 3;
/** Leaves time for the call itself within the default deadlines of speech, transcription and moderation. */
const DEFAULT_PATIENCE_MS = 8_000;

/**
 * Makes the function that follows each failure of one call. It waits until the call may be repeated, or throws the
 * error if that is pointless. The waits come to `patienceMs` at most, and the call's deadline ends them by its signal.
 */
export function createBackOff(signal: AbortSignal, patienceMs = DEFAULT_PATIENCE_MS) {
  let attempts = 1;
  let leftMs = patienceMs;
  return async (error: unknown): Promise<void> => {
    if (!(error instanceof ServerError) || error.kind !== "passing" || ++attempts > MAX_ATTEMPTS) throw error;
    // The random share keeps calls that failed together from coming back together.
    const waitMs = Math.max(error.retryAfterMs ?? backOffMs(attempts) * (0.5 + Math.random() / 2), 0);
    leftMs -= waitMs;
    if (leftMs < 0) throw error;
    await sleep(systemClock, waitMs, signal);
    if (signal.aborted) throw error;
  };
}

/** Makes a call, and repeats it after a passing failure. */
export async function withRetries<Result>(signal: AbortSignal, call: () => Promise<Result>): Promise<Result> {
  const backOff = createBackOff(signal);
  for (;;) {
    try {
      return await call();
    } catch (error) {
      await backOff(error);
    }
  }
}
