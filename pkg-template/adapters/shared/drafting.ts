// The `model` of a conversation, on any provider.
import { requireOption } from "../../core/config.js";
import { parseJson, type Shape } from "../../core/shape.js";
import type { ToolDefinition, ToolRequest } from "../../core/tools.js";
import type { DraftItem, DraftRequest, DraftResult, ModelPort } from "../../dm/ports.js";
import { type Ending, Model, type Provider } from "./model.js";
import { checkFinish, serverError } from "./model-error.js";
import { fromChat, joinLines } from "./prompt.js";

/** What a drafting model may do besides writing a reply. */
export interface DraftingOptions {
  /** Tells the model when to recommend a person. `false` offers it no tool for that, for a model that calls none. */
  handOffWhen?: string | false;
  /** The queues that the model may choose from. Default: it chooses none. */
  queues?: readonly string[];
  /** Tells the model when a message needs no answer, such as a last "thanks". Default: it answers every message. */
  silentWhen?: string;
  /** `false` only describes pictures, for a model that cannot see them. Default `true`. */
  pictures?: boolean;
}

export const DRAFTING_SHAPE: Shape = {
  handOffWhen: "string or boolean?",
  queues: "object?",
  silentWhen: "string?",
  pictures: "boolean?",
};

export const HAND_OFF = "hand_off_to_person";
const STAY_SILENT = "stay_silent";
const HAND_OFF_WHEN = "Call this instead of replying if the user needs a person, or if you cannot answer reliably.";
const SPOKEN =
  "The user is on a call, and your reply will be read aloud. Keep it short, in plain sentences with no lists, tables, links or markdown.";

/** Leaves time for the request itself within the default `modelMs` of a conversation. */
const PATIENCE_MS = 20_000;

export function toDraftingModel<Kept>(
  providerFor: (request: DraftRequest) => Provider<Kept> | Promise<Provider<Kept>>,
  options: DraftingOptions,
  system = "",
): ModelPort {
  const model = new Model<Kept>(false);
  const ownTools = toolsFor(options);

  async function* write(request: DraftRequest): AsyncGenerator<DraftItem> {
    const { context, conversationId, tools = [], stream = false, spoken, signal } = request;
    const messages = [
      { role: "system" as const, text: joinLines(system, spoken ? SPOKEN : "") },
      ...fromChat(context, options.pictures !== false),
    ];
    const question = { messages, tools: [...tools, ...ownTools], stream, signal, conversationId };
    for await (const piece of model.ask(await providerFor(request), { ...question, patienceMs: PATIENCE_MS })) {
      yield* typeof piece === "string" ? [piece] : lastItems(piece, options);
    }
  }

  return { draft: (request) => (request.stream ? write(request) : collect(write(request))) };
}

/** Throws if the answer cannot be used. */
function lastItems({ reason, rest, hasText, calls, refusal }: Ending, options: DraftingOptions): DraftItem[] {
  const handOff = calls.find(({ name }) => name === HAND_OFF);
  if (handOff || refusal) return [readHandOff(parseJson(handOff?.arguments), options)];
  checkFinish(reason, "draft");
  const realCalls = calls.filter(({ name }) => name !== STAY_SILENT || !options.silentWhen);
  // A model that also writes or calls something has not stayed silent.
  if (hasText || realCalls.length > 0) return [rest, ...realCalls].filter(Boolean);
  if (calls.length > 0) return [{ silent: true }];
  throw serverError("gave no draft");
}

async function collect(items: AsyncIterable<DraftItem>): Promise<DraftResult> {
  let text = "";
  const calls: ToolRequest[] = [];
  for await (const item of items) {
    if (typeof item === "string") text += item;
    else if ("callId" in item) calls.push(item);
    else return item;
  }
  // "One moment" ahead of a call helps only someone who watches the reply being written.
  return calls.length > 0 ? { calls } : { text };
}

/** The tools with which the model decides not to reply. */
function toolsFor({ handOffWhen, queues = [], silentWhen }: DraftingOptions): ToolDefinition[] {
  const isNamed = Array.isArray(queues) && queues.every((queue) => queue && typeof queue === "string");
  requireOption(isNamed, "queues", "must be a list of names");
  const text = (description: string) => ({ type: "string", description });
  const properties = {
    say: text("One sentence for the user, in their language, to tell them that a person will take over."),
    summary: text("For that person only: what the user wants, and what has been tried."),
    ...(queues.length > 0 && { queue: { ...text("The team that should take over."), enum: [...queues] } }),
  };
  const description = typeof handOffWhen === "string" ? handOffWhen : HAND_OFF_WHEN;
  const handOff = { name: HAND_OFF, description, parameters: { type: "object", properties } };
  const silence = { name: STAY_SILENT, description: silentWhen, parameters: { type: "object", properties: {} } };
  return [...(handOffWhen === false ? [] : [handOff]), ...(silentWhen ? [silence] : [])];
}

/** Reads the tool's arguments. Whatever is wrong with them, the conversation is still handed off. */
function readHandOff(input: unknown, { queues = [] }: DraftingOptions) {
  const { say, summary, queue } = Object(input);
  const isText = (value: unknown) => typeof value === "string" && value.trim() !== "";
  const handOff = {
    ...(isText(say) && { say }),
    ...(isText(summary) && { summary }),
    ...(queues.includes(queue) && { queue }),
  };
  return { recommendHuman: true as const, ...(Object.keys(handOff).length > 0 && { handOff }) };
}
