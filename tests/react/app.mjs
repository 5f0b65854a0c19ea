// Rendered on the server and in the browser.
import { useConversation, useVoiceSession } from "floorkeeper/react";
import { createElement as h } from "react";

export function Voice({ source, deps, onRender }) {
  const voice = useVoiceSession(source, deps);
  onRender?.(voice);
  if (!voice) return h("p", null, "Loading");
  const { view, say } = voice;
  const said = view.transcript.map(({ userText }) => userText).join();
  return h("p", null, `${view.status.code}:${said}`, h("button", { type: "button", onClick: () => say("Hi") }));
}

export function Chat({ source }) {
  const chat = useConversation(source);
  if (!chat) return h("p", null, "Loading");
  return h("p", null, chat.view.mode, h("button", { type: "button", onClick: () => chat.requestHuman() }));
}
