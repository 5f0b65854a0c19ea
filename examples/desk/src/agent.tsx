import { type AgentAction, connectInbox, type Inbox } from "floorkeeper/dm";
import { useConversation, useInbox } from "floorkeeper/react";
import { useState } from "react";
import { Action, Composer, Transcript } from "./chat.js";
import { name, server } from "./session.js";

const otherQueue = name === "billing" ? "shipping" : "billing";

export function Agent() {
  const inbox = useInbox(() => connectInbox(server), []);
  const [openId, setOpenId] = useState<string>();
  if (!inbox) return null;
  // A reply may be refused after its chat was closed, and that chat may have left both lists.
  const unsent = new Map(
    inbox.view.unsent.map((message) => [
      message.conversationId,
      { conversationId: message.conversationId, lastMessage: message },
    ]),
  );
  return (
    <>
      <List title="Waiting" rows={inbox.view.waiting} onOpen={setOpenId} />
      <List title="Mine" rows={inbox.view.mine} onOpen={setOpenId} />
      {unsent.size > 0 && <List title="Not sent" rows={[...unsent.values()]} onOpen={setOpenId} />}
      {openId && <Chat key={openId} open={inbox.open} id={openId} onLeave={() => setOpenId(undefined)} />}
    </>
  );
}

type Row = { conversationId: string; unread?: number; lastMessage?: { text: string } };

function List({ title, rows, onOpen }: { title: string; rows: readonly Row[]; onOpen(id: string): void }) {
  return (
    <nav aria-label={title}>
      <h2>{title}</h2>
      {rows.map(({ conversationId, unread = 0, lastMessage }) => (
        <button type="button" key={conversationId} onClick={() => onOpen(conversationId)}>
          <b>{conversationId}</b> {unread > 0 && <mark>{unread} new</mark>} {lastMessage?.text}
        </button>
      ))}
    </nav>
  );
}

function Chat({ open, id, onLeave }: { open: Inbox["open"]; id: string; onLeave(): void }) {
  const chat = useConversation(() => open(id), [open, id]);
  if (!chat) return null;
  const can = (action: AgentAction) => chat.view.actions.agent.includes(action);
  const requeue = () => chat.requeue({ queue: otherQueue }).finally(onLeave);

  return (
    <section>
      <h2>{id}</h2>
      {chat.view.summary && <aside>{chat.view.summary}</aside>}
      <Transcript chat={chat} />
      {can("reply") && <Composer label="Reply" chatId={id} onSend={chat.reply} />}
      {can("note") && <Composer label="Note" chatId={id} onSend={chat.note} />}
      {can("claim") && <Action run={chat.claim}>Claim</Action>}
      {can("requeue") && <Action run={requeue}>Pass to {otherQueue}</Action>}
      {can("end") && <Action run={chat.end}>End</Action>}
    </section>
  );
}
