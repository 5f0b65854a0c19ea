// The connection to Deepgram's Flux: one WebSocket for each run of the listener.
import { systemClock } from "../../core/clock.js";
import { requireOption } from "../../core/config.js";
import { checkConfig, fieldAt, findWrongField, parseJson } from "../../core/shape.js";
import { within } from "../../core/wait.js";
import type { Recognize, StreamingRequest } from "../../listen/types.js";
import { withRetries } from "../shared/http.js";
import { serverError } from "../shared/model-error.js";
import { encodePcm } from "../shared/wav.js";
import { type FluxMessage, Turns } from "./turns.js";

type Parameter = string | number | boolean;

/** Where Flux is, and how it listens. */
export interface RecognizerConfig {
  /** Deepgram's `/v2/listen` as a `wss:` URL, or a WebSocket route of your own backend. */
  url: string;
  /** Gives a short-lived access token from your backend. It is asked before each connection. */
  token?(request: { signal: AbortSignal }): string | Promise<string>;
  /** Only for backend code: a key in a page or an app is public. */
  apiKey?: string;
  /** Default: `flux-general-en`. */
  model?: string;
  /** More of Flux's parameters, such as `keyterm` and `eot_threshold`. A list repeats its parameter. */
  query?: Readonly<Record<string, Parameter | readonly Parameter[]>>;
}

/** Deepgram recommends chunks of this length. */
const CHUNK_MS = 80;
/** Flux answers each quarter second of audio, so a connection that is silent for this long is dead. */
const SILENCE_MS = 10_000;
/** The wait for the last words, once the run has been stopped. */
const CLOSING_MS = 2_000;
/** The eager threshold must not exceed `eot_threshold`, and this is the lowest value of that which Flux takes. */
const EAGER_THRESHOLD = 0.5;
/** Flux's default for `eot_timeout_ms`. */
const TURN_TIMEOUT_MS = 5_000;

/** Gives `createListener` its `recognize`: words as they are spoken, and Flux's judgement of where a turn ends. */
export function createRecognizer(config: RecognizerConfig): Recognize {
  checkConfig(config, { url: "string", token: "function?", apiKey: "string?", model: "string?", query: "object?" });
  requireOption(/^wss?:\/\//i.test(config.url), "url", "must start with wss:// or ws://");
  requireOption(!config.token || !config.apiKey, "apiKey", "has no effect with token. Leave one of them out");
  for (const name of ["encoding", "sample_rate"]) {
    requireOption(config.query?.[name] === undefined, `query.${name}`, "is set by the adapter");
  }

  return async (request) => {
    const audio = new AudioQueue(request);
    const holdMs = Number(config.query?.eot_timeout_ms ?? TURN_TIMEOUT_MS) + CLOSING_MS;
    const onOpen = (socket: WebSocket) => listen(socket, audio, new Turns(request, holdMs), request.signal);
    // The limit also bounds the audio that waits for the connection.
    const { listening } = await within(systemClock, SILENCE_MS, request.signal, (signal) =>
      withRetries(signal, () => open(config, request.sampleRate, signal, onOpen)),
    );
    await listening;
  };
}

/** Calls `onOpen` inside the event, because the package `ws` may give the first messages before a promise settles. */
async function open(
  config: RecognizerConfig,
  sampleRate: number,
  signal: AbortSignal,
  onOpen: (socket: WebSocket) => Promise<void>,
): Promise<{ listening: Promise<void> }> {
  if (typeof WebSocket === "undefined") {
    throw new Error("There is no global WebSocket. Use Node 22 or later, or set globalThis.WebSocket to that of `ws`");
  }
  const { url, model = "flux-general-en", query } = config;
  const own = { model, eager_eot_threshold: EAGER_THRESHOLD, ...query, encoding: "linear16", sample_rate: sampleRate };
  const pairs = Object.entries(own).flatMap(([name, values]) =>
    [values].flat().map((value) => `${encodeURIComponent(name)}=${encodeURIComponent(value)}`),
  );
  const protocols = await credentialsOf(config, signal);
  if (signal.aborted) throw signal.reason;
  const socket = new WebSocket(`${url}${url.includes("?") ? "&" : "?"}${pairs.join("&")}`, protocols);
  return new Promise((resolve, reject) => {
    const giveUp = () => socket.close();
    signal.addEventListener("abort", giveUp);
    // A browser is not told why a connection was refused.
    socket.onerror = socket.onclose = () =>
      reject(serverError("refused the connection. Check the url, the token and the query", {}, { kind: "passing" }));
    socket.onopen = () => {
      signal.removeEventListener("abort", giveUp);
      resolve({ listening: onOpen(socket) });
    };
  });
}

/** A browser cannot set a WebSocket's headers, so Deepgram reads its subprotocols. */
async function credentialsOf(config: RecognizerConfig, signal: AbortSignal): Promise<string[]> {
  if (!config.token && !config.apiKey) return [];
  const secret: unknown = config.token ? await config.token({ signal }) : config.apiKey;
  // `WebSocket` would refuse anything else with an error that quotes it.
  const isToken = typeof secret === "string" && /^[\w.~+-]+$/.test(secret.trim());
  requireOption(isToken, config.token ? "token" : "apiKey", "must give the bare token or key, as a string");
  return [config.token ? "bearer" : "token", secret.trim()];
}

/** Resolves once the run has been stopped and its last words are in. Rejects if the connection ends before that. */
function listen(socket: WebSocket, audio: AudioQueue, turns: Turns, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    /** Present while audio is unanswered, or while the connection is closing. */
    let cancelWait: (() => void) | undefined;

    function finish(problem: string, code?: unknown): void {
      cancelWait?.();
      signal.removeEventListener("abort", stop);
      audio.sendTo(() => {});
      socket.onmessage = socket.onclose = null;
      socket.close();
      if (signal.aborted) resolve(turns.end());
      else reject(serverError(`${problem}. Call start() to listen again`, { code }));
    }

    function stop(): void {
      audio.flush();
      audio.sendTo(() => {});
      socket.send(JSON.stringify({ type: "CloseStream" }));
      cancelWait?.();
      cancelWait = systemClock.setTimer(() => finish("did not close"), CLOSING_MS);
    }

    socket.onclose = ({ code }) => finish("dropped the connection", code);
    socket.onmessage = ({ data }) => {
      if (!signal.aborted) {
        cancelWait?.();
        cancelWait = undefined;
      }
      const message = parseJson(data);
      const type = fieldAt(message, "type");
      if (type === "Error") finish("reported an error", fieldAt(message, "code"));
      else if (type === "TurnInfo" && isTurnInfo(message)) turns.take(message);
      else if (type === "TurnInfo" || type === "Results") finish("does not speak as Flux does, at /v2/listen");
    };
    audio.sendTo((chunk) => {
      socket.send(chunk);
      cancelWait ??= systemClock.setTimer(() => finish("stopped answering"), SILENCE_MS);
    });
    if (signal.aborted) stop();
    else signal.addEventListener("abort", stop);
  });
}

function isTurnInfo(message: unknown): message is Extract<FluxMessage, { type: "TurnInfo" }> {
  return (
    !findWrongField(message, { event: "string", transcript: "string" }) && Array.isArray(fieldAt(message, "words"))
  );
}

/** Cuts the listener's audio into chunks of PCM, and keeps them until there is a connection. */
class AudioQueue {
  private readonly frame: Float32Array;
  private filled = 0;
  private readonly waiting: Uint8Array<ArrayBuffer>[] = [];
  private send = (chunk: Uint8Array<ArrayBuffer>): void => void this.waiting.push(chunk);

  constructor({ sampleRate, onAudio }: StreamingRequest) {
    this.frame = new Float32Array((sampleRate * CHUNK_MS) / 1000);
    onAudio((samples) => {
      for (const sample of samples) {
        this.frame[this.filled++] = sample;
        if (this.filled === this.frame.length) this.flush();
      }
    });
  }

  sendTo(send: (chunk: Uint8Array<ArrayBuffer>) => void): void {
    this.send = send;
    for (const chunk of this.waiting.splice(0)) send(chunk);
  }

  /** Sends the chunk in progress, unless it is empty. */
  flush(): void {
    if (this.filled > 0) this.send(encodePcm(this.frame.subarray(0, this.filled)));
    this.filled = 0;
  }
}
