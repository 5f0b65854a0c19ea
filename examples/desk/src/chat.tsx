import type { Message, RemoteConversation } from "floorkeeper/dm";
import type { Bound } from "floorkeeper/react";
import { type FormEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { dropPhoto, identity } from "./session.js";

const AUTHORS: Record<string, string> = { user: "Customer", ai: "AI" };

export function Transcript({ chat: { view, retry, discard, markRead } }: { chat: Bound<RemoteConversation> }) {
  const newest = view.messages.findLast(({ delivery }) => !delivery);
  async function drop({ messageId, attachments = [] }: Message) {
    discard(messageId);
    await Promise.all(attachments.map(dropPhoto));
  }
  return (
    <>
      <output>{view.connection === "live" ? view.status.text : (view.refusal?.message ?? "Connecting…")}</output>
      <ol>
        {view.messages.map((message) => (
          <li key={message.messageId} className={message.note ? "note" : message.author}>
            <b>{message.note ? "Note" : (message.agentLabel ?? AUTHORS[message.author])}</b> <Content {...message} />
            {message.delivery === "sending" && " (sending…)"}
          </li>
        ))}
        {view.unsent.map((message) => (
          <li key={message.messageId}>
            <Content {...message} delivery="failed" /> (not sent: {message.cause.message}){" "}
            <Action run={() => retry(message.messageId)}>Try again</Action>
            <Action run={() => drop(message)}>Discard</Action>
          </li>
        ))}
      </ol>
      {newest && <ReadMark messageId={newest.messageId} markRead={markRead} />}
    </>
  );
}

/** Stands after the newest message, and marks that as read once it is in sight. */
function ReadMark({ messageId, markRead }: { messageId: string; markRead: RemoteConversation["markRead"] }) {
  const ref = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // Browsers report nothing to a hidden tab.
    const observer = new IntersectionObserver((entries) => {
      if (entries.some(({ isIntersecting }) => isIntersecting)) markRead(messageId);
    });
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, [messageId, markRead]);
  return <div ref={ref} />;
}

function Content({ text, attachments = [], delivery }: Message) {
  // A sender chooses the URL, so only this app's own files are loaded. One that is on its way is only named.
  const isStored = (url: string) => !delivery && /^\/photos\/[\w.-]+$/.test(url);
  return [text, ...attachments.map(({ url, name }) => (isStored(url) ? <img key={url} src={url} alt={name} /> : name))];
}

/** What is typed is kept until it is sent, so a closed tab or a look at another chat loses nothing. */
export function Composer({ label, chatId, onSend }: { label: string; chatId: string; onSend(text: string): unknown }) {
  const key = `draft:${identity}:${chatId}:${label}`;
  const [text, setText] = useState(() => localStorage.getItem(key) ?? "");
  function change(next: string) {
    setText(next);
    localStorage.setItem(key, next);
  }
  function send(event: FormEvent) {
    event.preventDefault();
    onSend(text);
    change("");
  }
  return (
    <form onSubmit={send}>
      <input
        aria-label={label}
        placeholder={label}
        required
        pattern=".*\S.*"
        value={text}
        onChange={({ target }) => change(target.value)}
      />
    </form>
  );
}

/** The second click of a double-click is ignored, since another button may have moved under it. */
export function Action({ run, children }: { run(): Promise<unknown>; children: ReactNode }) {
  return (
    <button type="button" onClick={({ detail }) => detail < 2 && run().catch(alert)}>
      {children}
    </button>
  );
}
