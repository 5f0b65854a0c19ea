// The SDK's own tools as a conversation's. The conversation decides whether a call runs, so the SDK never gets `execute`.
import * as ai from "ai";
import { fieldAt } from "../../core/shape.js";
import type { ToolSchema } from "../../core/tools.js";
import type { DraftRequest, ModelTool, ToolRun } from "../../dm/ports.js";
import { fromChat } from "../shared/prompt.js";
import { toModelMessages } from "./provider.js";

/** The question that a conversation wants the tools for. */
export type ToolsRequest = Omit<DraftRequest, "tools" | "stream">;

type SdkTool = ai.ToolSet[string];

/** What the SDK is told of each tool. One that could run is left out once the conversation offers it no more. */
export function declarationsOf(tools: ai.ToolSet, { tools: offered = [] }: DraftRequest): ai.ToolSet {
  return Object.fromEntries(
    Object.entries(tools).flatMap(([name, { execute, needsApproval: _, toModelOutput: __, ...declaration }]) =>
      execute && !offered.some((tool) => tool.name === name) ? [] : [[name, declaration]],
    ),
  );
}

/** The tools that have an `execute`. */
export async function toModelTools(
  tools: ai.ToolSet,
  settings: object,
  { context }: ToolsRequest,
): Promise<Record<string, ModelTool>> {
  const messages = fromChat(context, false).flatMap((message) => toModelMessages(message, () => false));
  const runnable = Object.entries(tools).filter(([, tool]) => tool.execute);
  const converted = runnable.map(async ([name, tool]) => [
    name,
    await toModelTool(name, tool, { settings, tools, messages }),
  ]);
  return Object.fromEntries(await Promise.all(converted));
}

interface Surroundings {
  settings: object;
  tools: ai.ToolSet;
  messages: ai.ModelMessage[];
}

async function toModelTool(name: string, tool: SdkTool, around: Surroundings): Promise<ModelTool> {
  const { experimental_context, toolsContext } = Object(around.settings);
  // Version 7 gives each tool a `context` of its own.
  const options = { messages: around.messages, experimental_context, context: toolsContext?.[name] };
  const schema = ai.asSchema(tool.inputSchema as ai.FlexibleSchema);
  const jsonSchema = { ...(await schema.jsonSchema) };

  const parse = async (value: unknown) => (await schema.validate?.(value)) ?? { success: true as const, value };

  const validate: ToolSchema["~standard"]["validate"] = async (value) => {
    const checked = await parse(value);
    if (!checked.success) return { issues: [{ message: checked.error.message }] };
    const { type, reason = "This call is not allowed." } = await askToolApproval(name, checked.value, "", around);
    return type === "denied" ? { issues: [{ message: reason }] } : { value: checked.value };
  };

  return {
    description: tool.description,
    parameters: { "~standard": { validate, jsonSchema: { input: () => jsonSchema } } },
    async needsApproval(written, { callId: toolCallId }) {
      // The app judges what would run, which has the schema's defaults and conversions.
      const checked = await parse(written);
      if (!checked.success) return true;
      const input = checked.value;
      const { type } = await askToolApproval(name, input, toolCallId, around);
      if (type) return type !== "approved" && type !== "not-applicable";
      const { needsApproval = false } = tool;
      return typeof needsApproval === "function"
        ? needsApproval(input as never, { ...options, toolCallId })
        : needsApproval;
    },
    run: (input, run) => execute(tool, input, run, options),
  };
}

/** What version 7's setting `toolApproval` says of a call. It has no `type` if the setting leaves that to the tool. */
async function askToolApproval(
  toolName: string,
  input: unknown,
  toolCallId: string,
  { settings, tools, messages }: Surroundings,
): Promise<{ type?: string; reason?: string }> {
  const { toolApproval, toolsContext = {}, runtimeContext = {} } = Object(settings);
  let status = toolApproval?.[toolName];
  if (typeof toolApproval === "function") {
    const toolCall = { type: "tool-call", toolCallId, toolName, input };
    status = await toolApproval({ toolCall, tools, toolsContext, messages, runtimeContext });
  } else if (typeof status === "function") {
    status = await status(input, { toolCallId, messages, toolContext: toolsContext[toolName], runtimeContext });
  }
  return typeof status === "string" ? { type: status } : (status ?? {});
}

/** Gives what the model reads, by the SDK's rules: an error's message, the last of a stream, or `toModelOutput`'s value. */
async function execute(tool: SdkTool, input: unknown, run: ToolRun, options: { messages: ai.ModelMessage[] }) {
  const { callId: toolCallId, signal: abortSignal } = run;
  let output: unknown;
  try {
    const result = await tool.execute?.(input as never, { ...options, toolCallId, abortSignal });
    if (Symbol.asyncIterator in Object(result)) for await (output of result);
    else output = result;
  } catch (error) {
    return `The call failed: ${fieldAt(error, "message") ?? error}`;
  }
  if (!tool.toModelOutput) return output;
  // Version 5, which has no `ToolLoopAgent`, passes the bare output.
  const given = "ToolLoopAgent" in ai ? { toolCallId, input, output } : output;
  const shown = await tool.toModelOutput(given as never);
  // A conversation stores only text, so the pictures and files of a result are left out.
  if (shown.type === "content")
    return shown.value.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
  return "value" in shown ? shown.value : shown.reason;
}
