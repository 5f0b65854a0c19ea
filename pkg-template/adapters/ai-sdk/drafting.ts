import type { generateText, ToolSet } from "ai";
import { checkFields, parseJson } from "../../core/shape.js";
import type { DraftRequest, ModelMessage, ModelPort } from "../../dm/ports.js";
import { DRAFTING_SHAPE, type DraftingOptions, HAND_OFF, toDraftingModel } from "../shared/drafting.js";
import type { Provider } from "../shared/model.js";
import { serverError } from "../shared/model-error.js";
import { checkSettings } from "./call.js";
import { createProvider, type Kept, OWN_SETTINGS } from "./provider.js";
import { declarationsOf, type ToolsRequest, toModelTools } from "./tools.js";

/** The settings of the SDK's `generateText`, such as `model` and `system`, and when the model should hand off. */
export type DraftingConfig = Omit<Parameters<typeof generateText>[0], (typeof OWN_SETTINGS)[number] | "tools"> &
  DraftingOptions & {
    /** The SDK's tools, which the conversation runs. A function gives them for one conversation, such as its user's. */
    tools?: ToolSet | ((request: ToolsRequest) => ToolSet | Promise<ToolSet>);
  };

/** Drafts DM replies with an AI SDK model, which may use tools and may recommend a person. The SDK never runs a tool. */
export function createDraftingModel(config: DraftingConfig): ModelPort {
  checkSettings(config, "doGenerate", OWN_SETTINGS);
  checkFields(config, { ...DRAFTING_SHAPE, tools: "object or function?" });
  const { handOffWhen, queues, silentWhen, pictures, tools, activeTools, stopWhen, ...settings } = config;
  /** One draft needs the tools twice, and the app's function may read a database. */
  const toolsByContext = new WeakMap<object, Promise<ToolSet>>();

  async function loadTools(request: ToolsRequest): Promise<ToolSet> {
    const all = Object.entries((typeof tools === "function" ? await tools(request) : tools) ?? {});
    return Object.fromEntries(all.filter(([name]) => activeTools?.includes(name) ?? true));
  }

  async function providerFor(request: DraftRequest): Promise<Provider<Kept>> {
    if (await hasStopped(stopWhen, request.context)) throw serverError("was still calling tools at its last step");
    const appTools = await (toolsByContext.get(request.context) ?? loadTools(request));
    const provider = createProvider({ ...settings, toolApproval: undefined }, declarationsOf(appTools, request));
    // Nothing can run a tool that has no `execute`, so its call is for a person to decide.
    const needsPerson = ({ name }: { name: string }) => appTools[name] && !appTools[name].execute;
    return async function* (asked) {
      for await (const output of provider(asked)) {
        if (output.type !== "end") yield output;
        else {
          const handOffs = output.calls.filter(needsPerson).map((call) => ({ ...call, name: HAND_OFF, arguments: "" }));
          yield { ...output, calls: [...output.calls, ...handOffs] };
        }
      }
    };
  }

  return {
    ...toDraftingModel(providerFor, { handOffWhen, queues, silentWhen, pictures }),
    async tools(request) {
      const loading = loadTools(request);
      toolsByContext.set(request.context, loading);
      return toModelTools(await loading, settings, request);
    },
  };
}

/** Asks the app's `stopWhen` about the rounds of calls since the user's last message. Each round is one step. */
async function hasStopped(stopWhen: DraftingConfig["stopWhen"], context: readonly ModelMessage[]): Promise<boolean> {
  const turn = context.slice(context.map(({ author }) => author).lastIndexOf("user") + 1);
  const calls = turn.flatMap(({ call }) => call ?? []);
  const steps = Array.from(new Set(calls.map(({ round }) => round)), (round) => {
    const toolCalls = calls
      .filter((call) => call.round === round)
      .map((call) => ({ toolCallId: call.callId, toolName: call.name, input: parseJson(call.arguments) }));
    return { text: "", content: [], toolCalls, toolResults: [], usage: {} };
  });
  if (!stopWhen || steps.length === 0) return false;
  const answers = await Promise.all([stopWhen].flat().map((condition) => condition({ steps: steps as never })));
  return answers.includes(true);
}
