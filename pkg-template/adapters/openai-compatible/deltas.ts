// Reads the answer of `/chat/completions`, streamed or whole, in the forms that servers really send.
import { createParser } from "eventsource-parser";
import { readText, transfer } from "../shared/http.js";
import type { ProviderOutput } from "../shared/model.js";
import { parseAnswer } from "./endpoint.js";

/**
 * The fields in which servers stream a model's reasoning as text: DeepSeek's, Moonshot's and llama.cpp's; Ollama's,
 * Groq's, vLLM's and OpenRouter's; and Copilot's two. Each server wants it back under the same name.
 */
const REASONING_TEXTS = ["reasoning_content", "reasoning", "reasoning_text", "reasoning_opaque"] as const;

/** One of OpenRouter's blocks, which hold the signatures of the provider behind it. */
interface Block {
  type?: string;
  index?: number;
  text?: string;
  summary?: string;
}

type Reasoning = Partial<Record<(typeof REASONING_TEXTS)[number], string | null>> & {
  reasoning_details?: Block[] | null;
};

/** What a server wants back with a call. */
export interface Kept {
  reasoning: Reasoning;
  /** The call's fields that OpenAI does not define, such as Gemini's `extra_content`. */
  extras: object;
}

interface CallDelta {
  index?: number | null;
  id?: string | null;
  type?: string | null;
  function?: { name?: string | null; arguments?: unknown } | null;
}

interface Delta extends Reasoning {
  /** Mistral's reasoning models send a list, whose other parts are their thinking. */
  content?: string | { type?: string; text?: string }[] | null;
  refusal?: string | null;
  tool_calls?: CallDelta[] | null;
}

interface Chunk {
  choices?: { index?: number; finish_reason?: string | null; delta?: Delta | null; message?: Delta | null }[];
}

interface Call {
  index: CallDelta["index"];
  id: string;
  name: string;
  arguments: string;
  extras: object;
}

export async function* readAnswer(
  response: Response,
  isStream: boolean,
  signal: AbortSignal,
): AsyncGenerator<ProviderOutput<Kept>> {
  const calls: Call[] = [];
  const reasoning: Reasoning = {};
  let refusal = "";
  // An answer that is not streamed has arrived whole, even if it names no reason.
  let reason = isStream ? undefined : "stop";

  const chunks = isStream ? readEvents(response, signal) : [await transfer(signal, () => response.text())];
  for await (const data of chunks) {
    const choice = data === KEEP_ALIVE ? undefined : parseAnswer<Chunk>(data).choices?.find(({ index }) => !index);
    const delta = (isStream ? choice?.delta : choice?.message) ?? {};
    reason = choice?.finish_reason || reason;
    refusal += delta.refusal ?? "";
    addReasoning(reasoning, delta);
    for (const [at, call] of (delta.tool_calls ?? []).entries())
      addCall(calls, isStream ? call : { ...call, index: at });
    const text = textOf(delta);
    if (text) yield { type: "text", text };
    else yield { type: showsWork(delta) ? "working" : "keep-alive" };
  }

  if (!reason) return;
  const whole = calls.map(({ id: callId, name, arguments: json, extras }) => ({
    callId,
    name,
    arguments: json || "{}",
    kept: { reasoning, extras },
  }));
  yield { type: "end", reason, calls: whole, refusal };
}

const KEEP_ALIVE = Symbol();

/** The data of each server-sent event, up to `[DONE]`. A comment or an empty event is a keep-alive. */
async function* readEvents(response: Response, signal: AbortSignal): AsyncGenerator<string | typeof KEEP_ALIVE> {
  const events: string[] = [];
  const parser = createParser({ onEvent: ({ data }) => events.push(data.trim()), onComment: () => events.push("") });
  for await (const text of readText(response, signal)) {
    parser.feed(text);
    for (const data of events.splice(0)) {
      if (data === "[DONE]") return;
      yield data || KEEP_ALIVE;
    }
  }
}

function textOf({ content }: Delta): string {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content.map((part) => (part?.type === "text" ? part.text : "")).join("");
}

/** Whether a delta with no text for the user still shows the model at work. White space does not. */
function showsWork(delta: Delta): boolean {
  const { content, refusal, reasoning_details, tool_calls } = delta;
  const texts = [refusal, ...REASONING_TEXTS.map((field) => delta[field]), ...(tool_calls ?? []).map(argumentsOf)];
  return Boolean(content?.length || reasoning_details?.length) || texts.some((text) => /\S/.test(text ?? ""));
}

function addReasoning(whole: Reasoning, piece: Reasoning): void {
  for (const field of REASONING_TEXTS) if (piece[field]) whole[field] = (whole[field] ?? "") + piece[field];
  for (const block of piece.reasoning_details ?? []) {
    whole.reasoning_details ??= [];
    addBlock(whole.reasoning_details, block);
  }
}

/** A block's text arrives in pieces, and its signature, which covers all of them, with the last. */
function addBlock(blocks: Block[], block: Block): void {
  const last = blocks[blocks.length - 1];
  const field = block.type === "reasoning.text" ? "text" : block.type === "reasoning.summary" ? "summary" : undefined;
  if (!field || !last || last.type !== block.type || last.index !== block.index) blocks.push({ ...block });
  else Object.assign(last, block, { [field]: (last[field] ?? "") + (block[field] ?? "") });
}

/** Some servers send the arguments parsed. */
function argumentsOf(call: CallDelta): string {
  const written = call.function?.arguments ?? "";
  return typeof written === "string" ? written : JSON.stringify(written);
}

/** Adds a piece to the call that it continues, or starts a new call. */
function addCall(calls: Call[], delta: CallDelta): void {
  const { index, id, type: _, function: named, ...extras } = delta;
  let call = findContinued(calls, delta);
  if (!call) {
    call = { index, id: "", name: "", arguments: "", extras: {} };
    calls.push(call);
  }
  call.id ||= id ?? "";
  call.name ||= named?.name ?? "";
  call.arguments += argumentsOf(delta);
  call.extras = { ...call.extras, ...extras };
}

/** Servers leave out the index, the id or both, and some give every call the index 0. */
function findContinued(calls: Call[], { index, id, function: named }: CallDelta): Call | undefined {
  const isIndexed = typeof index === "number";
  const candidates = isIndexed ? calls.filter((call) => call.index === index) : calls;
  const last = candidates[candidates.length - 1];
  if (!named?.name) return candidates.find((call) => id && call.id === id) ?? last;
  if (id) return candidates.find((call) => call.id === id);
  return isIndexed ? last : undefined;
}
