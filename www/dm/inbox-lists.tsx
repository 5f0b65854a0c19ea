import type { InboxView, ListedConversation } from "floorkeeper/dm";
import type { ReactNode } from "react";
import { keepFocusNear } from "../shared/controls.js";
import { describeHandoff } from "./words.js";

interface Props {
  view: InboxView;
  openId: string | undefined;
  onOpen(conversationId: string): void;
}

const timeOf = (at: number) => new Date(at).toLocaleTimeString([], { hour: "2-digit", minute: "2-digit" });

/** The DMs that wait, the agent's own, and those with a message that was refused. */
export function InboxLists({ view, openId, onOpen }: Props) {
  // A refused reply often means that its DM has left both lists, so such DMs get a list of their own.
  const unsent = new Map(view.unsent.map(({ conversationId, text }) => [conversationId, text]));
  const entry = (conversationId: string, content: ReactNode) => (
    <li key={conversationId}>
      <button
        ref={keepFocusNear}
        type="button"
        aria-current={conversationId === openId}
        onClick={() => onOpen(conversationId)}
      >
        {content}
      </button>
    </li>
  );
  const lists = {
    Waiting: view.waiting.map((row) => entry(row.conversationId, <Row row={row} />)),
    Mine: view.mine.map((row) => entry(row.conversationId, <Row row={row} />)),
    ...(unsent.size > 0 && {
      "Not sent": [...unsent].map(([conversationId, text]) =>
        entry(
          conversationId,
          <>
            <b>{conversationId}</b> <Preview text={text} />
          </>,
        ),
      ),
    }),
  };

  return (
    <div className="inbox" tabIndex={-1}>
      {Object.entries(lists).map(([title, entries]) => (
        <div key={title} data-list={title}>
          <h3>
            {title}: {entries.length || "none"}
          </h3>
          <ul aria-label={title}>{entries}</ul>
        </div>
      ))}
    </div>
  );
}

function Row({ row }: { row: ListedConversation }) {
  const { conversationId, reason, waitingSince, updatedAt, lastMessage, unread = 0 } = row;
  return (
    <>
      <span className="row-head">
        <b>{conversationId}</b> {unread > 0 && <span className="unread">{unread} new</span>}{" "}
        <small>{timeOf(waitingSince ?? updatedAt)}</small>
      </span>
      {reason && <small>{describeHandoff(reason)}</small>}
      {lastMessage && <Preview text={lastMessage.erased ? "An erased message" : lastMessage.text} />}
    </>
  );
}

const Preview = ({ text }: { text: string }) => <small dir="auto">{text || "A picture"}</small>;
