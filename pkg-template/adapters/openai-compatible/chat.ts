// The voice model and the drafting model, on `/chat/completions`.

import { fieldAt, parseJson } from "../../core/shape.js";
import type { ToolDefinition } from "../../core/tools.js";
import type { ModelPort as DraftingPort } from "../../dm/ports.js";
import type { ModelPort } from "../../voice/ports.js";
import { DRAFTING_SHAPE, type DraftingOptions, toDraftingModel } from "../shared/drafting.js";
import { checkEndpoint, type EndpointConfig } from "../shared/http.js";
import { type Provider, type ProviderRequest, toVoiceModel } from "../shared/model.js";
import { ServerError } from "../shared/model-error.js";
import type { PromptMessage } from "../shared/prompt.js";
import { type Kept, readAnswer } from "./deltas.js";
import { imagePart, postFields } from "./endpoint.js";

/** Streams a voice session's replies and tool calls from `/chat/completions`. */
export function createVoiceModel(config: EndpointConfig): ModelPort {
  checkEndpoint(config);
  return toVoiceModel(createProvider(config));
}

/** An endpoint, and what its model is told. */
export interface DraftingConfig extends EndpointConfig, DraftingOptions {
  /** The system message. Default: none. */
  system?: string;
}

/** Drafts DM replies with `/chat/completions`. The model recommends a person by calling a tool, or by refusing. */
export function createDraftingModel(config: DraftingConfig): DraftingPort {
  checkEndpoint(config, { ...DRAFTING_SHAPE, system: "string?" });
  const provider = createProvider(config);
  return toDraftingModel(() => provider, config, config.system);
}

/**
 * What stands in for reasoning that was not kept. Strict servers refuse these fields, so each is sent only once a server
 * has asked for it. DeepSeek and Moonshot take a space, and Google publishes a signature that skips Gemini's check.
 */
const STAND_INS: Record<string, Partial<Kept>> = {
  reasoning_content: { reasoning: { reasoning_content: " " } },
  thought_signature: {
    extras: { extra_content: { google: { thought_signature: "skip_thought_signature_validator" } } },
  },
};

function createProvider(config: EndpointConfig): Provider<Kept> {
  let standIns: Partial<Kept> = {};
  let sendsId = true;

  /** Learns what this server needs from its refusals, and keeps a lesson only if the next request succeeds. */
  async function send(request: ProviderRequest<Kept>): Promise<Response> {
    const { messages, tools, stream, signal, requestId } = request;
    function post(filled: Partial<Kept>, withId: boolean): Promise<Response> {
      const sent = messages.flatMap((message) => toChatMessages(message, filled));
      const fields = { messages: sent, ...toolFields(tools, config), stream };
      return postFields(config, "chat/completions", fields, signal, withId ? requestId : undefined);
    }
    try {
      return await post(standIns, sendsId);
    } catch (error) {
      if (!(error instanceof ServerError)) throw error;
      const asked = error.kind === "bad_request" ? STAND_INS[error.field ?? ""] : undefined;
      // A browser does not say why a request to another origin failed. Ollama's CORS list lacks the id's header.
      const blamesId = sendsId && requestId !== undefined && !error.status && isOtherOrigin(config.baseUrl);
      if (!asked && !blamesId) throw error;
      const lesson = [{ ...standIns, ...asked }, sendsId && !blamesId] as const;
      const response = await post(...lesson);
      [standIns, sendsId] = lesson;
      return response;
    }
  }

  return async function* (request) {
    const response = await send(request);
    // A proxy that cannot stream answers with the whole reply.
    const isStream = request.stream && !/application\/json/i.test(response.headers?.get("content-type") ?? "");
    yield* readAnswer(response, isStream, request.signal);
  };
}

function isOtherOrigin(baseUrl: string): boolean {
  const page: string | undefined = globalThis.location?.origin;
  return page !== undefined && !`${baseUrl.trim()}/`.startsWith(`${page}/`) && !/^\s*\/(?!\/)/.test(baseUrl);
}

function toChatMessages(message: PromptMessage<Kept>, standIns: Partial<Kept>): object[] {
  const { role, text } = message;
  if (role === "user" && message.pictures.length > 0) {
    return [{ role, content: [{ type: "text", text }, ...message.pictures.map(imagePart)] }];
  }
  if (role !== "assistant") return [{ role, content: text }];

  const { calls } = message;
  const tool_calls = calls.map(({ callId: id, name, arguments: json, kept }) => ({
    ...(kept ?? standIns).extras,
    id,
    type: "function",
    // Servers that render a chat template parse these, and refuse the request if they cannot.
    function: { name, arguments: parseJson(json) === undefined ? "{}" : json },
  }));
  const reasoning = { ...standIns.reasoning, ...calls[0]?.kept?.reasoning };
  return [
    { ...reasoning, role, content: text || null, ...(calls.length > 0 && { tool_calls }) },
    ...calls.map(({ callId, result }) => ({ role: "tool", tool_call_id: callId, content: result })),
  ];
}

function toolFields(offered: readonly ToolDefinition[], { body }: EndpointConfig): object {
  const isOffered = (tool: unknown) => offered.some(({ name }) => name === fieldAt(tool, "function.name"));
  const appTools = [body?.tools ?? []].flat().filter((tool) => !isOffered(tool));
  const tools = [...appTools, ...offered.map((tool) => ({ type: "function", function: tool }))];
  // OpenAI refuses an empty list, and the settings for tools without one.
  return tools.length > 0 ? { tools } : { tools: undefined, tool_choice: undefined, parallel_tool_calls: undefined };
}
