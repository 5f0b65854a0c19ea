// Asking a language model, whichever API it is behind. An adapter supplies a `Provider`, which makes one request.
import type { ToolDefinition, ToolRequest } from "../../core/tools.js";
import type { ModelPort } from "../../voice/ports.js";
import { createBackOff } from "./http.js";
import { checkFinish, ServerError, serverError } from "./model-error.js";
import { fromVoice, inStrictOrder, newestTurns, type PromptMessage, sizeOf } from "./prompt.js";
import { ThinkFilter } from "./think-tags.js";

export interface ProviderRequest<Kept> {
  messages: readonly PromptMessage<Kept>[];
  tools: readonly ToolDefinition[];
  stream: boolean;
  signal: AbortSignal;
  requestId?: string | undefined;
}

/** `working` is reasoning or a call's arguments. A `keep-alive` shows only that the connection stands. */
export type ProviderOutput<Kept> =
  | { type: "text"; text: string }
  | { type: "working" | "keep-alive" }
  | { type: "end"; reason: string; calls: (ToolRequest & { kept: Kept })[]; refusal?: string };

/** Makes one request, and throws a `ServerError` if it fails. A stream that broke off gives no `end`. */
export type Provider<Kept> = (request: ProviderRequest<Kept>) => AsyncIterable<ProviderOutput<Kept>>;

export interface Question extends ProviderRequest<never> {
  /** Keeps apart the calls of the conversations that share this model. */
  conversationId?: string;
  /** The most time to spend waiting between attempts. */
  patienceMs: number;
}

/** How an answer ended. The caller judges `reason` before it uses the rest. */
export interface Ending {
  reason: string;
  /** The last of the text, which was held back. */
  rest: string;
  hasText: boolean;
  calls: ToolRequest[];
  refusal: string | undefined;
}

/** Keep-alives renew the session's deadline for this long after the model last showed any work. */
const KEEP_ALIVE_MS = 120_000;
const REMEMBERED_CALLS = 1000;
/** The share of a conversation that is sent after the whole was too long. */
const SHORTENED = 0.6;

export class Model<Kept> {
  /** What came with each call. A session stores no reasoning, so it is lost with the process. */
  private readonly keptByCall = new Map<string, Kept>();
  /** Whether the last reply began inside its reasoning, in which case the next is held until that ends. */
  private beginsInside = false;
  /** How much of a conversation is sent. It shrinks when a shorter request succeeds where a longer one did not. */
  private room = Infinity;

  /** `learnsRoom` is for prompts of text alone. A picture takes many tokens that its size here does not show. */
  constructor(private readonly learnsRoom: boolean) {}

  /**
   * Gives the answer's text as it comes, an empty text for each other sign of life, and last how it ended. Until there
   * is some text, a failed request is mended or repeated.
   */
  async *ask(provider: Provider<Kept>, question: Question): AsyncGenerator<string | Ending> {
    const { tools, stream, signal, requestId } = question;
    const backOff = createBackOff(signal, question.patienceMs);
    const progress = { hasText: false };
    let { room } = this;
    let sendsKept = true;
    for (;;) {
      const turns = newestTurns(question.messages, room);
      const plain = inStrictOrder(turns);
      const messages = sendsKept ? this.withKept(plain, question) : plain;
      try {
        const ending = yield* this.read(provider({ messages, tools, stream, signal, requestId }), question, progress);
        if (this.learnsRoom) this.room = room;
        return yield ending;
      } catch (error) {
        if (progress.hasText || !(error instanceof ServerError)) throw error;
        if (error.kind === "too_long") {
          room = sizeOf(turns) * SHORTENED;
          if (newestTurns(turns, room).length === turns.length) throw error;
        } else if (error.kind === "bad_request" && messages !== plain) {
          // Claude refuses its signed reasoning once anything ahead of it has changed, such as the list of tools.
          sendsKept = false;
        } else await backOff(error);
      }
    }
  }

  private async *read(
    outputs: AsyncIterable<ProviderOutput<Kept>>,
    question: Question,
    progress: { hasText: boolean },
  ): AsyncGenerator<string, Ending> {
    const filter = new ThinkFilter(!question.stream || this.beginsInside);
    let workedAt = Date.now();
    for await (const output of outputs) {
      if (output.type === "end") {
        const { reason, refusal } = output;
        const rest = filter.end();
        if (rest === undefined) throw serverError("ended its reply inside the reasoning", { code: reason });
        if (progress.hasText || rest) this.beginsInside = filter.beganInside;
        const calls = output.calls.map((call) => this.keep(call, question));
        return { reason, rest, hasText: progress.hasText || rest !== "", calls, refusal };
      }
      const text = output.type === "text" ? filter.push(output.text) : "";
      if (output.type === "working" || (output.type === "text" && output.text.trim())) workedAt = Date.now();
      progress.hasText ||= text !== "";
      if (text) yield text;
      if (!text.trim() && Date.now() - workedAt < KEEP_ALIVE_MS) yield "";
    }
    throw serverError("ended its reply with no finish reason", undefined, { kind: "passing" });
  }

  /** Remembers what came with a call. The call keeps the provider's id, unless that is blank or has been used. */
  private keep({ kept, ...call }: ToolRequest & { kept: Kept }, question: Question): ToolRequest {
    const isInContext = question.messages.some(
      (message) => message.role === "assistant" && message.calls.some(({ callId }) => callId === call.callId),
    );
    if (!call.callId || isInContext || this.keptByCall.has(keyOf(call, question))) call.callId = newCallId();
    this.keptByCall.set(keyOf(call, question), kept);
    if (this.keptByCall.size > REMEMBERED_CALLS) this.keptByCall.delete(this.keptByCall.keys().next().value as string);
    return call;
  }

  /**
   * Gives the calls of the turn in progress their reasoning back, and gives `messages` itself if there is none. No
   * provider needs an earlier turn's, which could quote words that have since been erased.
   */
  private withKept(messages: PromptMessage[], question: Question): PromptMessage<Kept>[] {
    const turnStart = messages.map(({ role }) => role).lastIndexOf("user");
    let hasKept = false;
    const restored = messages.map((message, at) => {
      if (at < turnStart || message.role !== "assistant") return message;
      const calls = message.calls.map((call) => ({ ...call, kept: this.keptByCall.get(keyOf(call, question)) }));
      hasKept ||= calls.some(({ kept }) => kept !== undefined);
      return { ...message, calls };
    });
    return hasKept ? restored : messages;
  }
}

const keyOf = ({ callId }: ToolRequest, { conversationId }: Question) => JSON.stringify([conversationId, callId]);

/** Mistral takes only ids of nine letters and digits, which suit every other provider too. */
const newCallId = () => Array.from({ length: 9 }, () => Math.floor(Math.random() * 36).toString(36)).join("");

/** Leaves time for the request itself within the default `modelMs` of a voice session. */
const VOICE_PATIENCE_MS = 15_000;

/** The `model` of a voice session. */
export function toVoiceModel<Kept>(provider: Provider<Kept>): ModelPort {
  const model = new Model<Kept>(true);
  return {
    async *complete(request) {
      const question = {
        ...request,
        messages: fromVoice(request.messages),
        stream: true,
        patienceMs: VOICE_PATIENCE_MS,
      };
      for await (const piece of model.ask(provider, question)) {
        if (typeof piece !== "string") yield* lastPieces(piece);
        else if (piece) yield piece;
        else request.onActivity?.();
      }
    },
  };
}

function lastPieces({ reason, rest, hasText, calls, refusal }: Ending): (string | ToolRequest)[] {
  // What has been said cannot be taken back, so a text that only ran out of tokens stands.
  checkFinish(reason, "reply", hasText && calls.length === 0);
  return [rest, refusal ?? "", ...calls].filter(Boolean);
}
