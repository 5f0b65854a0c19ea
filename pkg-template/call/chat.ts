// Tells a device what changes in its conversation. It imports only types of `dm`, so it brings none of that wasm.
import type { ConversationView } from "../dm/api.js";
import type { Message } from "../dm/message.js";
import type { UnsentMessage } from "../dm/remote/api.js";
import type { CallDevice, ChatView } from "../generated/voice.js";

type View = ConversationView & { unsent?: readonly UnsentMessage[] };

export function outlineOf({ mode, status, confirmations, call, messages }: View): ChatView {
  const textOf = (id: string) => messages.find(({ messageId }) => messageId === id)?.text ?? "";
  const replies = call?.replies.map((reply) => ({ ...reply, text: textOf(reply.messageId) })) ?? [];
  return { mode, statusText: status.text, confirming: confirmations[0]?.callId, call: call && { ...call, replies } };
}

function added(before: readonly Message[], after: readonly Message[]): readonly Message[] {
  if (before === after) return [];
  const known = new Set(before.map(({ messageId }) => messageId));
  return after.filter(({ messageId }) => !known.has(messageId));
}

export function tellChanges(device: CallDevice, before: View, after: View): void {
  for (const message of added(before.messages, after.messages)) device.messageArrived(message);
  for (const { messageId, cause } of after.unsent ?? []) {
    if (!before.unsent?.some((known) => known.messageId === messageId)) device.notSent(cause.message);
  }
  device.chatChanged(outlineOf(after));
}
