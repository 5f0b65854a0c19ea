import type { CallView } from "floorkeeper/call";
import type { Message, RemoteView, UnsentMessage } from "floorkeeper/dm";
import { useEffect, useRef, useState } from "react";
import { Button, Problem, Status } from "../shared/controls.js";
import { Scroller } from "../shared/layout.js";
import { Attachments, deletePictures } from "./pictures.js";
import type { Party } from "./use-party.js";
import { describeFailure } from "./words.js";

const TONES = { nobody: "quiet", ai: "ai", agent: "person" } as const;
const LANGUAGE = "en";
const DELIVERIES = { sending: "sending", writing: "writing", failed: "not delivered", unknown: "may not have arrived" };

const isWrittenBy = (self: RemoteView["self"], { author, agentId }: Message) =>
  self?.role === "agent" ? agentId === self.agentId : author === "user";

interface Props {
  party: Party;
  label: string;
  /** What the caller's own device knows ahead of the server: the words being said, and how far a reply has played. */
  speaking?: Pick<CallView, "partial" | "draft">;
}

/** The status, the messages, and what went wrong. */
export function Transcript({ party, label, speaking }: Props) {
  const { status, responder, connection, refusal, messages, unsent, typing, queuePosition, readUpTo, self } =
    party.view;
  // When the newest notice already gives the status, the bar says who answers instead of repeating it.
  const notice = messages.findLast(({ code }) => code);
  const isTold = notice?.code === status.code;
  const read = messages.slice(0, messages.findIndex(({ messageId }) => messageId === readUpTo) + 1);
  const lastSeen = read.findLast((message) => !message.note && isWrittenBy(self, message));
  const answerer =
    responder.type === "agent" ? responder.agentLabel : { ai: "the AI", nobody: "nobody" }[responder.type];
  const headline = {
    live: isTold ? `Who answers: ${answerer}` : status.text,
    connecting: "Connecting…",
    reconnecting: "Reconnecting…",
    refused: refusal && describeFailure(refusal),
  }[connection];

  return (
    <>
      <div className="row">
        <Status tone={connection === "reconnecting" || connection === "refused" ? "alarm" : TONES[responder.type]}>
          {headline}
          {queuePosition && ` · You are number ${queuePosition} in the queue.`}
        </Status>
        {refusal && <Button onClick={party.reconnect}>{refusal.status === 410 ? "Start it anew" : "Try again"}</Button>}
      </div>
      <Scroller
        label={`Messages of ${label}`}
        role="log"
        className="messages"
        jumpOn={messages.findLast(({ delivery }) => delivery === "sending")?.messageId}
      >
        {messages.length + unsent.length === 0 && <p className="empty">No messages yet.</p>}
        {messages.map((message) =>
          message.author === "system" ? (
            <p key={message.messageId} className={`message system ${isTold && message === notice ? "current" : ""}`}>
              {message.text}
            </p>
          ) : message.call ? (
            <p key={message.messageId} className="message private">
              <span className="author">Tool, {message.call.status}: </span>
              <code>{[message.call.name, message.call.arguments, message.call.result].join(" ")}</code>
            </p>
          ) : (
            <Bubble
              key={message.messageId}
              message={message}
              party={party}
              draft={speaking?.draft}
              isSeen={message === lastSeen}
            />
          ),
        )}
        <ReadMark party={party} />
        {unsent.map((message) => (
          <UnsentBubble key={message.messageId} message={message} party={party} />
        ))}
        {speaking?.partial && (
          <div className="message own partial">
            <span className="author">Still on this device</span>
            <p>{speaking.partial}</p>
          </div>
        )}
      </Scroller>
      <p className="note typists">
        {typing.map((typist) => `${typist.role === "agent" ? typist.agentLabel : "The user"} is typing…`).join(" ")}
      </p>
      <Problem>{party.problem}</Problem>
    </>
  );
}

/** Stands after the newest message, and marks that as read while it is in sight in a visible tab. */
function ReadMark({ party: { view, markRead } }: { party: Party }) {
  const ref = useRef<HTMLSpanElement>(null);
  const [isInSight, setInSight] = useState(false);
  const newestId = view.messages.findLast(({ code, delivery }) => !code && delivery !== "sending")?.messageId;

  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setInSight(entries.at(-1)?.isIntersecting === true));
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);

  useEffect(() => {
    if (!isInSight || !newestId) return;
    const mark = () => document.hidden || markRead(newestId);
    mark();
    document.addEventListener("visibilitychange", mark);
    return () => document.removeEventListener("visibilitychange", mark);
  }, [isInSight, newestId, markRead]);

  return <span ref={ref} className="read-mark" />;
}

function captionOf({ author, note, agentLabel, delivery, attachments, cut, spoken, heard }: Message): string {
  const name = { ai: "AI", user: "User" }[author as string] ?? `${note ? "Note for agents" : "Person"}: ${agentLabel}`;
  if (cut) return `${name}, cut off`;
  if (heard !== undefined) return `${name}, heard so far`;
  if (!delivery) return spoken ? `${name}, spoken` : name;
  return `${name} (${delivery === "sending" && attachments ? "uploading" : DELIVERIES[delivery]})`;
}

/** A reply that still plays has its heard words lit. An agent is given no others. */
function Words({ message: { text, heard }, draft }: { message: Message; draft: CallView["draft"] }) {
  if (heard === undefined) return text;
  const lit = draft && text.startsWith(draft.text) ? Math.max(heard, draft.heard) : heard;
  return (
    <>
      <span className="heard">{text.slice(0, lit)}</span>
      <span className="unheard">{text.slice(lit)}</span>
    </>
  );
}

interface BubbleProps {
  message: Message;
  party: Party;
  draft: CallView["draft"];
  isSeen: boolean;
}

function Bubble({ message, party, draft, isSeen }: BubbleProps) {
  const { messageId, author, text, note, delivery, attachments, translations = [] } = message;
  const isAgent = party.view.self?.role === "agent";
  const isOwn = isWrittenBy(party.view.self, message);
  if (message.erased) return <p className="message system">This message was erased.</p>;

  async function erase() {
    const result = await party.erase(messageId);
    if (!result.rejected) await deletePictures(attachments);
    return result;
  }

  return (
    <div className={`message ${note ? "private" : author} ${isOwn ? "own" : ""}`}>
      <span className="author">
        {captionOf(message)}
        {isSeen && " · Seen"}
      </span>
      {isOwn && !delivery && (
        <Button kind="link" onClick={() => party.act(erase())}>
          Erase
        </Button>
      )}
      {isAgent && author === "user" && text && (
        <Button kind="link" onClick={() => party.act(party.translate(messageId, LANGUAGE))}>
          Translate
        </Button>
      )}
      <p dir="auto">
        <Words message={message} draft={draft} />
      </p>
      <Attachments attachments={attachments} />
      {isAgent &&
        translations.map(({ language, status, text: translated }) => (
          <p key={language} className="translation">
            <span className="author">Scripted translation ({language}): </span>
            {{ pending: "…", done: translated, failed: "failed. It knows only the sample messages." }[status]}
          </p>
        ))}
    </div>
  );
}

function UnsentBubble({ message, party }: { message: UnsentMessage; party: Party }) {
  const { messageId, text, attachments, cause } = message;
  function discard(): void {
    party.discard(messageId);
    party.act(deletePictures(attachments).then(() => ({})));
  }
  return (
    <div className="message own unsent">
      <span className="author">Not sent. {describeFailure(cause)}</span>
      <p dir="auto">{text}</p>
      <Attachments attachments={attachments} />
      <Button kind="link" onClick={() => party.retry(messageId)}>
        Try again
      </Button>
      <Button kind="link" onClick={discard}>
        Discard
      </Button>
    </div>
  );
}
