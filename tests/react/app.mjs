// Rendered on the server and in the browser.
import { useCall, useConversation, useInbox, useVoiceSession } from "floorkeeper/react";
import { createElement as h } from "react";

export function Voice({ source, deps, onRender }) {
  const voice = useVoiceSession(source, deps);
  onRender?.(voice);
  if (!voice) return h("p", null, "Loading");
  const { view, say } = voice;
  const said = view.transcript.map(({ userText }) => userText).join();
  return h("p", null, `${view.status.code}:${said}`, h("button", { type: "button", onClick: () => say("Hi") }));
}

export function Desk({ source, conversationId }) {
  const inbox = useInbox(source);
  if (!inbox) return h("p", null, "Loading");
  const { view, open } = inbox;
  const chat = h(Chat, { source: () => open(conversationId), deps: [open, conversationId] });
  return h("div", null, `${view.waiting.map((row) => row.conversationId)}:`, chat);
}

export function Caller({ source, callIn }) {
  const chat = useConversation(source);
  return chat ? h(CallButton, { chat, callIn }) : h("p", null, "Loading");
}

function CallButton({ chat, callIn }) {
  const call = useCall(() => callIn(chat), [chat.line]);
  const label = `${call?.view.active}:${Boolean(chat.view.call)}`;
  return h("button", { type: "button", onClick: call?.start }, label);
}

export function Chat({ source, deps }) {
  const chat = useConversation(source, deps);
  if (!chat) return h("p", null, "Loading");
  return h("p", null, chat.view.mode, h("button", { type: "button", onClick: () => chat.requestHuman() }));
}
