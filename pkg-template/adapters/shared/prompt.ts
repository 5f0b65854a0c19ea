// What a model reads: one form for voice and chat, in an order that strict providers take. Nothing here fetches a file.
import type { ToolRequest } from "../../core/tools.js";
import type { Attachment, Content } from "../../dm/message.js";
import type { ModelMessage } from "../../dm/ports.js";
import type { Message } from "../../generated/voice.js";

/** A call that the model made, and how it ended. */
export interface PromptCall<Kept = never> extends ToolRequest {
  result: string;
  /** The reasoning and the signatures that came with the call, which its provider wants back. */
  kept?: Kept | undefined;
}

export type PromptMessage<Kept = never> =
  | { role: "system"; text: string }
  | { role: "user"; text: string; pictures: Attachment[] }
  | { role: "assistant"; text: string; calls: PromptCall<Kept>[] };

export function fromVoice(messages: readonly Message[]): PromptMessage[] {
  const results = new Map(
    messages.flatMap((said) => (said.role === "tool" ? [[said.tool_call_id, said.content]] : [])),
  );
  return messages.flatMap((message): PromptMessage[] => {
    if (message.role === "tool") return [];
    if (message.role === "system") return [{ role: "system", text: message.content }];
    if (message.role === "user") return [{ role: "user", text: message.content, pictures: [] }];
    const calls = (message.tool_calls ?? []).map(({ id: callId, function: call }) => ({
      ...call,
      callId,
      result: results.get(callId) ?? "",
    }));
    return [{ role: "assistant", text: message.content ?? "", calls }];
  });
}

/** The calls that one request made go back in one message, as the model wrote them. */
export function fromChat(context: readonly ModelMessage[], showsPictures: boolean): PromptMessage[] {
  const messages: PromptMessage[] = [];
  let calls: PromptCall[] = [];
  for (const [at, message] of context.entries()) {
    if (!message.call) {
      messages.push(fromChatMessage(message, showsPictures));
      continue;
    }
    const { callId, name, arguments: json, result, round } = message.call;
    if (context[at - 1]?.call?.round !== round) {
      calls = [];
      messages.push({ role: "assistant", text: "", calls });
    }
    calls.push({ callId, name, arguments: json, result });
  }
  return messages;
}

/** Chat APIs take pictures only from the user. */
function fromChatMessage(message: ModelMessage, showsPictures: boolean): PromptMessage {
  const { author, translatedTo, cut } = message;
  const text = joinLines(
    author === "human" ? "[Written by a person on our team]" : "",
    translatedTo ? `[Machine translation into ${translatedTo}]` : "",
    describe(message.text, message),
    cut ? "[This reply was cut off here. The user got no more of it]" : "",
  );
  return author === "user"
    ? { role: "user", text, pictures: showsPictures ? picturesOf(message) : [] }
    : { role: "assistant", text, calls: [] };
}

/** The formats that vision models have in common. */
const PICTURE = /^image\/(png|jpeg|gif|webp)$/i;

/** The attachments that a model's provider can fetch and look at. */
export function picturesOf({ attachments = [] }: Content): Attachment[] {
  return attachments.filter(({ url, mediaType }) => PICTURE.test(mediaType) && /^https?:/i.test(url));
}

/** The text, and a line for each attachment and for the metadata. They are JSON, so that a name stays one line. */
export function describe(text: string, { attachments = [], metadata }: Content): string {
  const lines = attachments.map((attachment) => `[Attachment: ${JSON.stringify(attachment)}]`);
  if (metadata !== undefined) lines.push(`[Metadata: ${JSON.stringify(metadata)}]`);
  return joinLines(text, ...lines);
}

export const joinLines = (...lines: string[]) => lines.filter(Boolean).join("\n");

// Stand-ins for the messages that strict providers miss.
const NOT_SPOKEN_YET = "(The user has joined, and has not spoken yet.)";
const NOTHING_EARLIER = "(Earlier messages, if there were any, are left out.)";
const NOTHING_SINCE = "(The user has said nothing since.)";
const NO_REPLY = "(No reply followed.)";

/**
 * Puts messages in the order that Bedrock, Mistral and Gemma's template demand: one system message, and then the user
 * and the assistant by turns, from a user's message to a user's message or a tool's result. Nothing is dropped.
 */
export function inStrictOrder(messages: readonly PromptMessage[]): PromptMessage[] {
  const ordered: PromptMessage[] = [];
  const addUser = (text: string) => ordered.push({ role: "user", text, pictures: [] });
  for (const message of messages) {
    if (message.role === "system") continue;
    const last = ordered[ordered.length - 1];
    if (last?.role === "user" && message.role === "user") {
      last.text = joinLines(last.text, message.text);
      last.pictures = [...last.pictures, ...message.pictures];
    } else if (last?.role === "assistant" && message.role === "assistant" && last.calls.length === 0) {
      last.text = joinLines(last.text, message.text);
      last.calls = message.calls;
    } else {
      if (!last && message.role === "assistant") addUser(NOTHING_EARLIER);
      const followsResult = last?.role === "assistant" && last.calls.length > 0;
      if (followsResult && message.role === "user") ordered.push({ role: "assistant", text: NO_REPLY, calls: [] });
      ordered.push({ ...message });
    }
  }
  const last = ordered[ordered.length - 1];
  if (!last) addUser(NOT_SPOKEN_YET);
  else if (last.role === "assistant" && last.calls.length === 0) addUser(NOTHING_SINCE);

  const system = joinLines(...messages.filter(({ role }) => role === "system").map(({ text }) => text));
  return system ? [{ role: "system", text: system }, ...ordered] : ordered;
}

/** About how much of a model's window the conversation takes, in UTF-16 units. */
export function sizeOf(messages: readonly PromptMessage[]): number {
  let size = 0;
  for (const message of messages) {
    if (message.role !== "system") size += message.text.length;
    if (message.role === "assistant")
      for (const call of message.calls) size += call.arguments.length + call.result.length;
  }
  return size;
}

/** The newest turns that fit in `room`. A turn begins at a user's message. The system message and the last turn stay. */
export function newestTurns(messages: readonly PromptMessage[], room: number): readonly PromptMessage[] {
  if (sizeOf(messages) <= room) return messages;
  let start: number | undefined;
  for (let at = messages.length - 1, size = 0; at >= 0; at--) {
    size += sizeOf(messages.slice(at, at + 1));
    if (size > room && start !== undefined) break;
    if (messages[at]?.role === "user") start = at;
  }
  return messages.filter(({ role }, at) => role === "system" || at >= (start ?? 0));
}
