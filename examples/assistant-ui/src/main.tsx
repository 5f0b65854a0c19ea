import { AssistantRuntimeProvider, ComposerPrimitive, MessagePrimitive, ThreadPrimitive } from "@assistant-ui/react";
import { connect, type Message } from "floorkeeper/dm";
import { useConversation } from "floorkeeper/react";
import { type ReactNode, StrictMode, useEffect } from "react";
import { createRoot } from "react-dom/client";
import { type Chat, isReplying, useFloorkeeperRuntime } from "./runtime.js";

const role = location.search === "?agent" ? "agent" : "user";
const conversation = connect({
  url: "/dm",
  conversationId: "first",
  headers: { "x-role": role },
  outbox: localStorage,
});

function Button({ onPress, children }: { onPress(): unknown; children: ReactNode }) {
  return (
    <button type="button" onClick={() => onPress()}>
      {children}
    </button>
  );
}

function Bubble({ chat, message }: { chat: Chat; message: Message }) {
  const { messageId, author, agentLabel, cut, erased, delivery } = message;
  const isOwn = author === (role === "agent" ? "human" : "user");
  return (
    <MessagePrimitive.Root role="listitem" className={isOwn ? "own" : author}>
      {author !== "system" && <b>{{ user: "Customer", ai: "AI", human: agentLabel }[author]} </b>}
      <MessagePrimitive.Parts />
      {cut && <small>Cut short</small>}
      {isOwn && chat.view.readUpTo === messageId && <small>Seen</small>}
      {isOwn && !erased && !delivery && <Button onPress={() => chat.erase(messageId)}>Erase</Button>}
    </MessagePrimitive.Root>
  );
}

/** What assistant-ui has no part for: consent, the handoff, confirmations and unsent messages. */
function Controls({ chat }: { chat: Chat }) {
  const { status, actions, confirmations, unsent, typing } = chat.view;
  return (
    <aside>
      {confirmations.map(({ callId, name, arguments: given }) => (
        <p key={callId}>
          Run {name} with <code>{given}</code>? <Button onPress={() => chat.confirmTool(callId)}>Confirm</Button>
          <Button onPress={() => chat.declineTool(callId)}>Decline</Button>
        </p>
      ))}
      {unsent.map(({ messageId, text, cause }) => (
        <p key={messageId}>
          Not sent: {text} ({cause.message}) <Button onPress={() => chat.retry(messageId)}>Retry</Button>
          <Button onPress={() => chat.discard(messageId)}>Discard</Button>
        </p>
      ))}
      <p role="status">
        {status.text} {typing.length > 0 && <i>Typing…</i>}
      </p>
      {actions.user.includes("opt_in") && <Button onPress={chat.optIn}>Let the AI answer</Button>}
      {actions.user.includes("request_human") && <Button onPress={chat.requestHuman}>Ask for a person</Button>}
      {actions.agent.includes("claim") && <Button onPress={chat.claim}>Claim</Button>}
      {actions.agent.includes("take_over") && <Button onPress={chat.takeOver}>Take over</Button>}
      {actions.agent.includes("release") && <Button onPress={chat.release}>Release</Button>}
    </aside>
  );
}

function App() {
  const chat = useConversation(conversation);
  const { view, markRead } = chat;
  const newestId = view.messages.findLast(({ delivery }) => !delivery)?.messageId;
  useEffect(() => void (newestId && markRead(newestId)), [newestId, markRead]);
  return (
    <AssistantRuntimeProvider runtime={useFloorkeeperRuntime(chat)}>
      <ThreadPrimitive.Root className="thread">
        <ThreadPrimitive.Viewport role="list">
          <ThreadPrimitive.Messages>
            {({ message: { metadata } }) =>
              // assistant-ui adds a message of its own while the reply has no text yet.
              metadata.custom.message ? <Bubble chat={chat} message={metadata.custom.message as Message} /> : "…"
            }
          </ThreadPrimitive.Messages>
        </ThreadPrimitive.Viewport>
        <Controls chat={chat} />
        <ComposerPrimitive.Root>
          <ComposerPrimitive.Input aria-label="Message" onInput={() => chat.typing()} />
          <ComposerPrimitive.Send>Send</ComposerPrimitive.Send>
          {isReplying(view) && <ComposerPrimitive.Cancel>Stop</ComposerPrimitive.Cancel>}
        </ComposerPrimitive.Root>
      </ThreadPrimitive.Root>
    </AssistantRuntimeProvider>
  );
}

createRoot(document.querySelector("main") as HTMLElement).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
