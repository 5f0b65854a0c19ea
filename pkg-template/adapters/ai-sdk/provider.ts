// One request to an AI SDK language model. The SDK is given no tool that it could run.
import {
  type AssistantContent,
  generateText,
  jsonSchema,
  type LanguageModel,
  type ModelMessage,
  type ProviderMetadata,
  type StepResult,
  streamText,
  type TextStreamPart,
  type ToolSet,
} from "ai";
import { fieldAt, parseJson } from "../../core/shape.js";
import type { ToolDefinition } from "../../core/tools.js";
import type { Attachment } from "../../dm/message.js";
import type { Provider, ProviderOutput, ProviderRequest } from "../shared/model.js";
import { joinLines, type PromptCall, type PromptMessage } from "../shared/prompt.js";
import { type RetrySettings, withoutText } from "./call.js";

/** The settings of a text call that the adapter sets itself. */
export const OWN_SETTINGS = ["prompt", "messages", "abortSignal", "experimental_download"] as const;

type AssistantPart = Exclude<AssistantContent, string>[number];

/** What the provider wants back with a call: signatures, and the ids of OpenAI's items. */
export interface Kept {
  reasoning: AssistantPart[];
  /** The text that came before the call, as the model wrote it. */
  texts: { type: "text"; text: string; providerOptions: ProviderMetadata | undefined }[];
  providerOptions: ProviderMetadata | undefined;
}

export interface Settings extends RetrySettings {
  /** Version 7's, which only the conversation acts on. */
  toolApproval?: undefined;
  model: LanguageModel;
}

/** `declared` has more tools to offer, and what the provider should know of the request's own, such as `strict`. */
export function createProvider(settings: Settings, declared: ToolSet = {}): Provider<Kept> {
  return async function* (request) {
    // To stop reading the SDK's stream does not end its request, so every way out aborts.
    const controller = new AbortController();
    const abort = () => controller.abort(request.signal.reason);
    if (request.signal.aborted) throw request.signal.reason;
    request.signal.addEventListener("abort", abort);
    try {
      const call = await toCall(settings, declared, request, controller.signal);
      yield* request.stream ? stream(call) : generate(call);
    } catch (error) {
      throw withoutText(error, request.signal, settings);
    } finally {
      request.signal.removeEventListener("abort", abort);
      abort();
    }
  };
}

async function toCall(settings: Settings, declared: ToolSet, request: ProviderRequest<Kept>, abortSignal: AbortSignal) {
  const [system, messages] = withOneSystemMessage(settings, request.messages);
  const tools = { ...declared, ...toToolSet(request.tools, declared) };
  const hasPictures = messages.some((message) => message.role === "user" && message.pictures.length > 0);
  const isFetched = hasPictures ? await urlTest(settings.model) : () => false;
  return {
    ...settings,
    ...system,
    maxRetries: settings.maxRetries ?? 0,
    messages: messages.flatMap((message) => toModelMessages(message, isFetched)),
    allowSystemInMessages: true,
    ...(Object.keys(tools).length > 0 ? { tools } : { tools: undefined, toolChoice: undefined }),
    // The session answers a call that is wrong, where the SDK would take another step by itself.
    stopWhen: () => true,
    abortSignal,
    // The SDK would download each URL that the model does not take, from this server. `null` passes it on.
    experimental_download: async (urls: unknown[]) => urls.map(() => null),
  };
}

/** Strict providers take one system message, so the prompt's joins the one in the settings. */
function withOneSystemMessage(settings: Settings, messages: readonly PromptMessage<Kept>[]) {
  const [first, ...rest] = messages;
  // Version 7 calls it `instructions`.
  const name = ["instructions", "system"].find((name) => typeof fieldAt(settings, name) === "string");
  if (!name || first?.role !== "system") return [{}, messages] as const;
  return [{ [name]: joinLines(fieldAt(settings, name) as string, first.text) }, rest] as const;
}

type Call = Awaited<ReturnType<typeof toCall>>;

async function* generate(call: Call): AsyncGenerator<ProviderOutput<Kept>> {
  const { text, steps } = await generateText(call);
  yield { type: "text", text };
  yield* steps.slice(0, 1).map((step) => endOf(step, call));
}

async function* stream(call: Call): AsyncGenerator<ProviderOutput<Kept>> {
  // The default `onError` prints the error, which holds the conversation.
  const result = streamText({ onError() {}, ...call });
  for await (const part of result.fullStream) {
    // The SDK reports most failures as parts of its stream, and then goes on as if the reply were whole.
    if (part.type === "error") throw part.error;
    // Unless the signal has aborted, this is the SDK's own `timeout`.
    if (part.type === "abort") throw { name: "TimeoutError" };
    if (part.type === "text-delta") yield { type: "text", text: part.text };
    else if (showsWork(part)) yield { type: "working" };
  }
  yield* (await result.steps).slice(0, 1).map((step) => endOf(step, call));
}

function showsWork(part: TextStreamPart<ToolSet>): boolean {
  if (part.type === "reasoning-delta") return /\S/.test(part.text);
  // OpenAI keeps its reasoning to itself, and sends only the start and the end of each item.
  return part.type === "tool-input-delta" ? /\S/.test(part.delta) : part.type.startsWith("reasoning");
}

function endOf(step: StepResult<ToolSet>, { tools = {} }: Call): ProviderOutput<Kept> {
  const partsOf = <Type extends "text" | "reasoning">(type: Type) =>
    step.content.flatMap((part) =>
      (part.type === "text" || part.type === "reasoning") && part.type === type
        ? [{ type, text: part.text, providerOptions: part.providerMetadata }]
        : [],
    );
  const [reasoning, texts] = [partsOf("reasoning"), partsOf("text")];
  const calls = step.toolCalls
    .filter(({ providerExecuted }) => !providerExecuted)
    .map(({ toolCallId: callId, toolName: name, input, invalid, error, providerMetadata: providerOptions }) => ({
      callId,
      // A tool that `activeTools` or `prepareStep` has hidden must not run, so its call gets a name that no tool has.
      name: name in tools && fieldAt(error, "name") === "AI_NoSuchToolError" ? `${name}_unavailable` : name,
      // The SDK leaves arguments that are not JSON as they were written.
      arguments: invalid && typeof input === "string" ? input : JSON.stringify(input),
      kept: { reasoning, texts, providerOptions },
    }));
  // The SDK calls a reason that it does not know `other`, whether it means success or failure.
  const reason = (step.finishReason === "other" && step.rawFinishReason) || step.finishReason;
  return { type: "end", reason, calls };
}

export function toModelMessages(
  message: PromptMessage<Kept>,
  isFetched: (file: Attachment) => boolean,
): ModelMessage[] {
  const { role, text } = message;
  if (role === "system") return [{ role, content: text }];
  if (role === "user") {
    const files = message.pictures
      .filter(isFetched)
      .map(({ url, mediaType }) => ({ type: "file" as const, data: new URL(url), mediaType }));
    return [{ role, content: [{ type: "text", text }, ...files] }];
  }

  const { calls } = message;
  const { reasoning = [], texts = [] } = calls[0]?.kept ?? {};
  // With its id, OpenAI reads the text that it stored. So a text that the user got only part of goes back without.
  const written = texts.map((part) => part.text).join("");
  const said = written.trim() === text.trim() ? texts : [{ type: "text" as const, text }];
  const content = [...reasoning, ...said.filter((part) => part.text), ...calls.map(toCallPart)];
  const results = calls.map(({ callId: toolCallId, name: toolName, result: value }) => ({
    type: "tool-result" as const,
    toolCallId,
    toolName,
    output: { type: "text" as const, value },
  }));
  return [{ role, content }, ...(calls.length > 0 ? [{ role: "tool" as const, content: results }] : [])];
}

function toCallPart({ callId: toolCallId, name: toolName, arguments: json, kept }: PromptCall<Kept>): AssistantPart {
  const input = parseJson(json) ?? {};
  return { type: "tool-call", toolCallId, toolName, input, providerOptions: kept?.providerOptions };
}

/** With no `execute`, the SDK can only pass a call on. */
function toToolSet(tools: readonly ToolDefinition[], declared: ToolSet): ToolSet {
  return Object.fromEntries(
    tools.map(({ name, description, parameters = { type: "object", properties: {} } }) => [
      name,
      { ...declared[name], description, inputSchema: jsonSchema(parameters) },
    ]),
  );
}

/** Says whether the provider fetches a file by itself. The gateway, which an id names, fetches any. */
async function urlTest(model: LanguageModel): Promise<(file: Attachment) => boolean> {
  const supported = Object.entries(typeof model === "string" ? { "*": [/./] } : await model.supportedUrls);
  return ({ url, mediaType }) =>
    URL.canParse(url) &&
    supported.some(
      ([types, patterns]) =>
        mediaType.toLowerCase().startsWith(types.replace(/\*.*/, "")) &&
        patterns.some((pattern) => pattern.test(url.toLowerCase())),
    );
}
