import type { Message } from "floorkeeper/dm";
import type { ReactNode } from "react";
import { Card } from "../shared/card.js";
import { Problem, Status } from "../shared/controls.js";
import { Scroller } from "../shared/scroller.js";
import type { Party } from "./use-party.js";

const TONES = { nobody: "quiet", ai: "ai", agent: "person" } as const;
const OUTAGES = { connecting: "Connecting…", reconnecting: "Reconnecting…", refused: "The server refused us." };
const LANGUAGE = "en";

interface Props {
  title: string;
  party: Party;
  /** The address of this pane alone. */
  ownWindow: string | undefined;
  above?: ReactNode;
  children: ReactNode;
}

/** What the user's chat and an agent's console have in common. */
export function Pane({ title, party, ownWindow, above, children }: Props) {
  const { status, responder, connection, messages } = party.view;
  // A change of authority is told once. If the transcript has told it, the bar says who answers.
  const notice = messages.findLast(({ author }) => author === "system");
  const isTold = notice?.code === status.code;
  const answerer =
    responder.type === "agent" ? responder.agentLabel : { ai: "the AI", nobody: "nobody" }[responder.type];
  const headline = isTold ? `Who answers: ${answerer}` : status.text;
  return (
    <Card
      title={title}
      className="pane"
      aside={
        <>
          <span className="tag">Demo identity</span>
          {ownWindow && (
            <a className="note" href={ownWindow} target="_blank" rel="noopener">
              Own window<span className="unseen"> for {title}</span>
            </a>
          )}
        </>
      }
    >
      {above}
      <Status tone={connection === "reconnecting" || connection === "refused" ? "alarm" : TONES[responder.type]}>
        {connection === "live" ? headline : OUTAGES[connection]}
      </Status>
      <Scroller label={`Messages of ${title}`} role="log" className="messages">
        {messages.length === 0 && <p className="empty">No messages yet.</p>}
        {messages.map((message) =>
          message.author === "system" ? (
            <p key={message.messageId} className={`message system ${isTold && message === notice ? "current" : ""}`}>
              {message.text}
            </p>
          ) : (
            <Bubble key={message.messageId} message={message} party={party} />
          ),
        )}
      </Scroller>
      <Problem>{party.problem}</Problem>
      {children}
    </Card>
  );
}

function Bubble({ message, party }: { message: Message; party: Party }) {
  const { messageId, author, text, agentId, agentLabel, delivery, translations = [] } = message;
  const { self } = party.view;
  const isOwn = self?.role === "agent" ? agentId === self.agentId : author === "user";
  const name = author === "human" ? `Person: ${agentLabel}` : author === "ai" ? "AI" : "User";

  return (
    <div className={`message ${author} ${isOwn ? "own" : ""}`}>
      <span className="author">{delivery ? `${name} (${delivery})` : name}</span>
      {self?.role === "agent" && author === "user" && (
        <button type="button" className="link" onClick={() => party.act(party.translate(messageId, LANGUAGE))}>
          Translate
        </button>
      )}
      <p dir="auto">{text}</p>
      {self?.role === "agent" &&
        translations.map(({ language, status, text: translated }) => (
          <p key={language} className="translation">
            <span className="author">Scripted translation ({language}): </span>
            {{ pending: "…", done: translated, failed: "failed. It knows only the sample messages." }[status]}
          </p>
        ))}
    </div>
  );
}
