// All that joins the two libraries: a conversation as an external store of assistant-ui.
import { type ThreadMessageLike, useExternalStoreRuntime } from "@assistant-ui/react";
import type { Message, RemoteConversation } from "floorkeeper/dm";
import type { Bound } from "floorkeeper/react";

export type Chat = Bound<RemoteConversation>;

const ROLES = { user: "user", ai: "assistant", human: "assistant", system: "system" } as const;

function statusOf({ delivery, cut }: Message): ThreadMessageLike["status"] {
  if (delivery === "writing") return { type: "running" };
  return cut ? { type: "incomplete", reason: "cancelled" } : { type: "complete", reason: "stop" };
}

function convertMessage(message: Message): ThreadMessageLike {
  const { messageId, author, text, at, call, erased } = message;
  const role = ROLES[author];
  return {
    id: messageId,
    role,
    content: erased ? "Erased" : call ? `${call.name}: ${call.status}` : text,
    createdAt: new Date(at),
    // assistant-ui refuses a status on any other role.
    status: role === "assistant" ? statusOf(message) : undefined,
    metadata: { custom: { message } },
  };
}

/** assistant-ui takes no message during a run, so the wait for a confirmation does not count as one. */
export function isReplying({ actions, confirmations }: Chat["view"]): boolean {
  return actions.user.includes("cancel_reply") && confirmations.length === 0;
}

export function useFloorkeeperRuntime({ view, send, reply, cancelReply }: Chat) {
  const write = view.self?.role === "agent" ? reply : send;
  return useExternalStoreRuntime({
    messages: view.messages,
    convertMessage,
    isLoading: view.connection === "connecting",
    isRunning: isReplying(view),
    // A message that the server does not take shows in `view.unsent`, so nothing waits for it here.
    onNew: async ({ content }) => void write(content.map((part) => (part.type === "text" ? part.text : "")).join("")),
    onCancel: async () => void (await cancelReply()),
  });
}
