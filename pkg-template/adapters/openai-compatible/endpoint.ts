import { FloorkeeperError } from "../../core/error.js";

type Fields<Value> = Readonly<Record<string, Value>>;

/** Where an OpenAI-compatible API is, and what every request to it carries. */
export interface EndpointConfig {
  /** Such as `https://example.com/v1`. In a browser or an app, a route of your own backend. */
  baseUrl: string;
  /** Leave it out if the server chooses. */
  model?: string;
  /** Sent as a bearer token. Only for backend code: a key in a page or an app is public. */
  apiKey?: string;
  /** More headers. A function is asked before each request, so that it can refresh a token. */
  headers?: Fields<string> | (() => Fields<string> | Promise<Fields<string>>);
  /** More fields for each request, such as `temperature`. */
  body?: Fields<unknown>;
  /** Default: the global one. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
}

const ENDPOINT_FIELDS = {
  baseUrl: ["string"],
  model: ["string"],
  apiKey: ["string"],
  headers: ["object", "function"],
  body: ["object"],
  fetch: ["function"],
};

/** Gives a function that posts to `path`, and throws unless the answer is a success. */
export function createEndpoint(config: EndpointConfig, path: string, ownFields: Fields<string[]> = {}) {
  check(config, new Map(Object.entries({ ...ENDPOINT_FIELDS, ...ownFields })));
  const { baseUrl, model, apiKey, headers, body, fetch: send } = config;
  // Azure's base URL ends in a query.
  const url = baseUrl.trim().replace(/\/?(\?|$)/, `/${path}$1`);

  return async (fields: object, signal: AbortSignal, requestId?: string): Promise<Response> => {
    const allHeaders = new Headers({ "content-type": "application/json" });
    if (apiKey) allHeaders.set("authorization", `Bearer ${apiKey.trim()}`);
    if (requestId) allHeaders.set("x-client-request-id", encodeURIComponent(requestId));
    const more = typeof headers === "function" ? await headers() : headers;
    for (const [name, value] of Object.entries(more ?? {})) allHeaders.set(name, value);

    const init = { method: "POST", headers: allHeaders, body: JSON.stringify({ model, ...body, ...fields }), signal };
    const response = await (send ?? fetch)(url, init);
    if (response.ok) return response;
    const answer: { error?: unknown } | null = await response.json().catch(() => null);
    throw serverError(`answered ${path} with ${response.status}`, answer?.error);
  };
}

function check(config: EndpointConfig, types: Map<string, string[]>): void {
  for (const [field, value] of Object.entries(config ?? {})) {
    const allowed = types.get(field);
    if (!allowed) throw new FloorkeeperError("invalid_options", field, "is not an option");
    if (value !== undefined && !allowed.includes(typeof value)) {
      throw new FloorkeeperError("invalid_options", field, `must be of type ${allowed.join(" or ")}`);
    }
  }
  if (!/^\s*(https?:\/\/|\/)/i.test(config?.baseUrl ?? "")) {
    throw new FloorkeeperError("invalid_options", "baseUrl", "must start with https://, http:// or /");
  }
  // `Headers` would refuse it with an error that quotes it.
  if (/[^ -~]/.test(config.apiKey?.trim() ?? "")) {
    throw new FloorkeeperError("invalid_options", "apiKey", "must be one line of ASCII");
  }
}

/** Keeps only the code of the server's error, because its message may quote the conversation. */
export function serverError(problem: string, error?: unknown): Error {
  const { code, type } = Object(error);
  const name = [code, type].find((word) => typeof word === "string" && /^[\w.-]{1,64}$/.test(word));
  return new Error(`The model server ${problem}${name ? ` (${name})` : ""}`);
}

export function parseAnswer<Answer extends object>(json: string): Answer {
  let answer: { error?: unknown };
  try {
    answer = Object(JSON.parse(json));
  } catch {
    // The parser's own message quotes the text.
    throw serverError("sent something that is not JSON");
  }
  if (answer.error) throw serverError("reported an error", answer.error);
  return answer as Answer;
}
