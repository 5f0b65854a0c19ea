import type { Message } from "../../generated/voice.js";
import type { ModelPort } from "../../voice/ports.js";
import { createEndpoint, type EndpointConfig, parseAnswer, serverError } from "./endpoint.js";
import { readEvents } from "./stream.js";
import { addDelta, type CallDelta, type StreamedCall } from "./tool-calls.js";

interface Chunk {
  choices?: {
    index?: number;
    finish_reason?: string | null;
    delta?: { content?: string | null; refusal?: string | null; tool_calls?: CallDelta[] | null } | null;
  }[];
}

const REMEMBERED_CALLS = 1000;

/** Streams a voice session's replies and tool calls from `/chat/completions`. */
export function createVoiceModel(config: EndpointConfig): ModelPort {
  const post = createEndpoint(config, "chat/completions");
  /** Gemini refuses a context whose tool calls lack the fields that it put on them. */
  const extrasById = new Map<string, object>();

  function withExtras(message: Message) {
    if (message.role !== "assistant" || !message.tool_calls) return message;
    return { ...message, tool_calls: message.tool_calls.map((call) => ({ ...extrasById.get(call.id), ...call })) };
  }

  /** Gives the call an id under which its extras can be found again. */
  function remember({ id, extras }: StreamedCall, ownId: string): string {
    const callId = id && !extrasById.has(id) ? id : ownId;
    extrasById.set(callId, extras);
    if (extrasById.size > REMEMBERED_CALLS) extrasById.delete(extrasById.keys().next().value as string);
    return callId;
  }

  return {
    async *complete({ requestId, messages, tools, signal }) {
      // OpenAI refuses an empty list.
      const offered = tools.length > 0 ? tools.map((tool) => ({ type: "function", function: tool })) : undefined;
      const fields = { messages: messages.map(withExtras), tools: offered, stream: true };
      const calls: StreamedCall[] = [];
      let finish: string | null | undefined;

      for await (const data of readEvents(await post(fields, signal, requestId))) {
        const { delta, finish_reason } = parseAnswer<Chunk>(data).choices?.find(({ index }) => !index) ?? {};
        const text = delta?.content || delta?.refusal;
        if (text) yield text;
        for (const piece of delta?.tool_calls ?? []) addDelta(calls, piece);
        finish = finish_reason || finish;
      }

      if (!finish) throw serverError("ended its stream with no finish reason");
      if (finish === "content_filter" || finish === "error" || (finish === "length" && calls.length > 0)) {
        throw serverError("cut the reply short", { code: finish });
      }
      for (const [index, call] of calls.entries()) {
        yield { callId: remember(call, `${requestId}_${index}`), name: call.name, arguments: call.arguments || "{}" };
      }
    },
  };
}
