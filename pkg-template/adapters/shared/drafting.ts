// The `model` of a conversation, on any provider.
import { requireOption } from "../../core/config.js";
import type { ModelPort } from "../../dm/ports.js";
import { parseJson, type Shape } from "./fields.js";
import { Model, type Provider } from "./model.js";
import { checkFinish, serverError } from "./model-error.js";
import { fromChat, type PromptMessage } from "./prompt.js";

/** What a drafting model may do besides writing a reply. */
export interface DraftingOptions {
  /** Tells the model when to recommend a person. `false` offers it no tool for that, for a model that calls none. */
  handOffWhen?: string | false;
  /** The queues that the model may choose from. Default: it chooses none. */
  queues?: readonly string[];
  /** `false` only describes pictures, for a model that cannot see them. */
  pictures?: boolean;
}

export const DRAFTING_SHAPE: Shape = { handOffWhen: "string or boolean?", queues: "object?", pictures: "boolean?" };

export const HAND_OFF = "hand_off_to_person";
const HAND_OFF_WHEN = "Call this instead of replying if the user needs a person, or if you cannot answer reliably.";

/** Leaves time for the request itself within the default `modelMs` of a conversation. */
const PATIENCE_MS = 20_000;

export function toDraftingModel<Kept>(provider: Provider<Kept>, options: DraftingOptions, system?: string): ModelPort {
  const model = new Model(provider, false);
  const tool = handOffTool(options);
  const opening: PromptMessage[] = system ? [{ role: "system", text: system }] : [];
  return {
    async draft({ context, conversationId, signal }) {
      const messages = [...opening, ...context.map((message) => fromChat(message, options.pictures !== false))];
      const tools = tool ? [tool] : [];
      const answer = model.ask({ messages, tools, stream: false, signal, conversationId, patienceMs: PATIENCE_MS });
      let text = "";
      let step = await answer.next();
      for (; !step.done; step = await answer.next()) text += step.value;
      const { reason, rest, hasText, calls, refusal } = step.value;
      const handOff = calls.find(({ name }) => name === HAND_OFF);
      if (handOff || refusal) return readHandOff(parseJson(handOff?.arguments), options);
      checkFinish(reason, "draft");
      if (calls.length > 0) throw serverError("called a tool that this port cannot run");
      if (!hasText) throw serverError("gave no draft");
      return { text: text + rest };
    },
  };
}

export function handOffTool({ handOffWhen, queues = [] }: DraftingOptions) {
  const isNamed = Array.isArray(queues) && queues.every((queue) => queue && typeof queue === "string");
  requireOption(isNamed, "queues", "must be a list of names");
  if (handOffWhen === false) return undefined;
  const text = (description: string) => ({ type: "string" as const, description });
  const properties = {
    say: text("One sentence for the user, in their language, to tell them that a person will take over."),
    summary: text("For that person only: what the user wants, and what has been tried."),
    ...(queues.length > 0 && { queue: { ...text("The team that should take over."), enum: [...queues] } }),
  };
  const description = typeof handOffWhen === "string" ? handOffWhen : HAND_OFF_WHEN;
  return { name: HAND_OFF, description, parameters: { type: "object" as const, properties } };
}

/** Reads the tool's arguments. Whatever is wrong with them, the conversation is still handed off. */
export function readHandOff(input: unknown, { queues = [] }: DraftingOptions) {
  const { say, summary, queue } = Object(input);
  const isText = (value: unknown) => typeof value === "string" && value.trim() !== "";
  const handOff = {
    ...(isText(say) && { say }),
    ...(isText(summary) && { summary }),
    ...(queues.includes(queue) && { queue }),
  };
  return { recommendHuman: true as const, ...(Object.keys(handOff).length > 0 && { handOff }) };
}
