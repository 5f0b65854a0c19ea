// One request to the handler, and what its answer means.
import { type Clock, systemClock } from "../../core/clock.js";
import { requireKeys, requireOption, requirePort } from "../../core/config.js";
import { parseJson } from "../../core/shape.js";
import type { ClientConfig, Endpoint, WaitingConversation } from "./api.js";
import { PROTOCOL, Refusal, type RefusalBody } from "./protocol.js";

/** A request is given up when nothing has arrived for this long. */
const SILENCE_MS = 15_000;
/** An answer that keeps trickling in is given up after this long, and so is an upload. */
export const LONGEST_TRANSFER_MS = 600_000;
/** `fetch` reports no progress while it sends, so a long body gets the time that a slow uplink needs. */
const UNITS_PER_MS = 2;

export type ClientSettings = ClientConfig & { clock: Clock };

/** One request. With a `body` it is a POST. */
export interface RouteCall {
  route: string;
  query: Record<string, string | number | undefined>;
  body?: object;
}

interface Attempt {
  signal: AbortSignal;
  /** How many times the usual silence to bear before the answer begins. */
  patience?: number;
  /** Gets the headers that the request carries, as `credentialsOf` gives them. */
  onCredentials?(credentials: string): void;
}

/** The handler gave no verdict, so asking again may help. `status` is that of whatever answered in its place. */
export class Outage extends Error {
  override readonly name = "Outage";
  readonly status?: number;

  constructor(message: string, status?: number) {
    super(message);
    this.status = status;
  }
}

/** Anything but a refusal is an outage: the network, a time limit, or a function of the app's that threw. */
export function asFailure(error: unknown): Refusal | Outage {
  if (error instanceof Refusal || error instanceof Outage) return error;
  return new Outage(error instanceof Error ? error.message : "the request failed");
}

function checkEndpoint(endpoint: Endpoint, ownKeys: readonly string[]): void {
  requireKeys(endpoint, "config", ["url", "headers", "fetch", ...ownKeys]);
  const { url, headers = {} } = endpoint;
  requireOption(typeof url === "string" && !/[?#]/.test(url), "url", "must be a string with no query or fragment");
  requireOption(Object(headers) === headers, "headers", "must be an object or a function");
  requirePort(endpoint.fetch, "fetch");
}

export function readClientConfig(config: ClientConfig, ...ownKeys: string[]): ClientSettings {
  checkEndpoint(config, ["outbox", "upload", "olderMessages", "statusTexts", "clock", ...ownKeys]);
  const { clock = systemClock, olderMessages = "automatic" } = config;
  requirePort(clock, "clock", "now", "setTimer");
  requirePort(config.outbox, "outbox", "getItem", "setItem", "removeItem");
  requirePort(config.upload, "upload");
  requireOption(/^(automatic|on_request)$/.test(olderMessages), "olderMessages", "must be automatic or on_request");
  // No copy, because `headers` may be a getter, or be replaced later.
  return Object.create(config, { clock: { value: clock } });
}

const headersOf = async ({ headers = {} }: Endpoint) => (typeof headers === "function" ? headers() : { ...headers });

/** The headers that a request would carry now, as text to compare. */
export const credentialsOf = async (endpoint: Endpoint) => JSON.stringify(await headersOf(endpoint));

function addressOf({ url }: Endpoint, { route, query }: RouteCall): string {
  const pairs = Object.entries({ ...query, protocol: PROTOCOL }).filter(([, value]) => value !== undefined);
  const search = pairs.map(([name, value]) => `${name}=${encodeURIComponent(value as string | number)}`).join("&");
  return `${url.replace(/\/$/, "")}/${route}?${search}`;
}

/** React Native's `fetch` has no stream: it resolves only once the body is whole. */
async function readBody(response: Response, onData: () => void): Promise<string> {
  onData();
  if (!response.body) return response.text();
  const [reader, decoder] = [response.body.getReader(), new TextDecoder()];
  let text = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    onData();
    text += decoder.decode(part.value, { stream: true });
  }
  return text + decoder.decode();
}

/** Gives the handler's answer, which has the field `proof`. What a proxy or a login page says is an outage. */
function interpret(status: number, text: string, proof: string): unknown {
  const body: Partial<RefusalBody> = Object(parseJson(text));
  if (status === 200 && proof in body) return body;
  if (body.refusedBy !== "floorkeeper") {
    throw new Outage(`the answer (${status}) is not from a floorkeeper handler: check url and any proxy`, status);
  }
  const cause = String(body.error);
  throw status >= 500 ? new Outage(cause, status) : new Refusal(status, cause, body.retryAfterMs);
}

/** Throws a `Refusal` if the handler turned the request down, and an `Outage` for any other failure. */
export async function request<Answer>(settings: ClientSettings, call: RouteCall, attempt: Attempt): Promise<Answer> {
  const { clock, fetch: send = fetch } = settings;
  const { signal, patience = 1, onCredentials } = attempt;
  const body = call.body && JSON.stringify(call.body);
  const startedAt = clock.now();
  let cancelTimer = () => {};
  let breakOff = (_: Outage) => {};
  let isOver = false;

  function allowSilence(ms: number): void {
    if (isOver || clock.now() - startedAt > LONGEST_TRANSFER_MS) return;
    cancelTimer();
    cancelTimer = clock.setTimer(() => breakOff(new Outage("the server did not answer in time")), ms);
  }

  async function exchange(own: AbortSignal): Promise<Answer> {
    const given = await headersOf(settings);
    onCredentials?.(JSON.stringify(given));
    const headers = body ? { ...given, "content-type": "application/json" } : given;
    const response = await send(addressOf(settings, call), {
      method: body ? "POST" : "GET",
      headers,
      body,
      signal: own,
    });
    const text = await readBody(response, () => allowSilence(SILENCE_MS));
    return interpret(response.status, text, call.route === "waiting" ? "waiting" : "self") as Answer;
  }

  const stop = new AbortController();
  const abort = () => breakOff(new Outage("the request was broken off"));
  signal.addEventListener("abort", abort);
  try {
    return await new Promise<Answer>((resolve, reject) => {
      breakOff = (outage) => {
        reject(outage);
        stop.abort();
      };
      if (signal.aborted) return abort();
      allowSilence(SILENCE_MS * patience + Number(call.query.waitMs ?? 0) + (body?.length ?? 0) / UNITS_PER_MS);
      exchange(stop.signal).then(resolve, (error) => reject(asFailure(error)));
    });
  } finally {
    isOver = true;
    cancelTimer();
    signal.removeEventListener("abort", abort);
  }
}

/** For an agent: the conversations that wait for a person, oldest first. `limit` is 100 unless given, and at most 1,000. */
export async function listWaiting(config: Endpoint & { limit?: number }): Promise<WaitingConversation[]> {
  checkEndpoint(config, ["limit"]);
  const call = { route: "waiting", query: { limit: config.limit } };
  const attempt = { signal: new AbortController().signal };
  return (await request<{ waiting: WaitingConversation[] }>({ ...config, clock: systemClock }, call, attempt)).waiting;
}
