import { generateText, jsonSchema, stepCountIs, type ToolSet } from "ai";
import type { DraftRequest, DraftResult, ModelPort } from "../../dm/ports.js";
import { DRAFTING_SHAPE, type DraftingOptions, HAND_OFF, handOffTool, readHandOff } from "../shared/drafting.js";
import { checkFields } from "../shared/fields.js";
import { checkFinish, serverError } from "../shared/model-error.js";
import { fromChat, inStrictOrder } from "../shared/prompt.js";
import { ThinkFilter } from "../shared/think-tags.js";
import { checkSettings, withoutText } from "./call.js";
import { OWN_SETTINGS, toModelMessages, urlTest } from "./provider.js";

/** The settings of the SDK's `generateText`, such as `model` and `system`, and when the model should hand off. */
export type DraftingConfig = Omit<Parameters<typeof generateText>[0], (typeof OWN_SETTINGS)[number] | "tools"> &
  DraftingOptions & {
    /** The app's tools, which the SDK runs. A function gives them for one conversation, such as its user's orders. */
    tools?: ToolSet | ((request: DraftRequest) => ToolSet | Promise<ToolSet>);
  };

type Result = Awaited<ReturnType<typeof generateText<ToolSet>>>;

const MAX_STEPS = 8;

/** Drafts DM replies with an AI SDK model, which may use the app's tools and may recommend a person. */
export function createDraftingModel(config: DraftingConfig): ModelPort {
  checkSettings(config, "doGenerate", OWN_SETTINGS);
  checkFields(config, { ...DRAFTING_SHAPE, tools: "object or function?" });
  const { handOffWhen: _, queues: __, pictures, tools: appTools, ...settings } = config;
  const tool = handOffTool(config);
  const handOff = tool && { [HAND_OFF]: { description: tool.description, inputSchema: jsonSchema(tool.parameters) } };

  async function generate(request: DraftRequest): Promise<Result> {
    const tools: ToolSet = { ...(typeof appTools === "function" ? await appTools(request) : appTools), ...handOff };
    const isFetched = await urlTest(settings.model);
    const prompt = inStrictOrder(request.context.map((message) => fromChat(message, pictures !== false)));
    const messages = prompt.flatMap((message) => toModelMessages(message, isFetched));
    return generateText({
      stopWhen: stepCountIs(MAX_STEPS),
      ...settings,
      tools,
      messages,
      abortSignal: request.signal,
      // The SDK would download each URL that the model does not take, from this server. `null` passes it on.
      experimental_download: async (urls) => urls.map(() => null),
    });
  }

  return {
    async draft(request) {
      const result = await generate(request).catch((error) =>
        Promise.reject(withoutText(error, request.signal, config)),
      );
      return readDraft(result, config);
    },
  };
}

function readDraft({ steps }: Result, config: DraftingOptions): DraftResult {
  const handOff = steps.flatMap(({ toolCalls }) => toolCalls).find(({ toolName }) => toolName === HAND_OFF);
  if (handOff) return readHandOff(handOff.input, config);
  for (const step of steps)
    checkFinish((step.finishReason === "other" && step.rawFinishReason) || step.finishReason, "draft");
  const { content = [], toolCalls = [], text: written = "" } = steps[steps.length - 1] ?? {};
  const calls = toolCalls.filter((call) => !call.providerExecuted);
  const isAnswered = (id: string) =>
    content.some((part) => (part.type === "tool-result" || part.type === "tool-error") && part.toolCallId === id);
  // A call that awaits approval, or has no `execute`, is for a person to decide.
  if (calls.some(({ toolCallId }) => !isAnswered(toolCallId))) return { recommendHuman: true };
  if (calls.length > 0) throw serverError("was still calling tools at its last step");
  const filter = new ThinkFilter(true);
  const text = filter.push(written) + (filter.end() ?? "");
  if (!text) throw serverError("gave no draft");
  return { text };
}
