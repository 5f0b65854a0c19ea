import type { Step } from "floorkeeper/dm";
import { useEffect, useState } from "react";
import { AuditInspector } from "../inspector/inspector.js";
import { Button } from "../shared/controls.js";
import { Intro } from "../shared/layout.js";
import { askServer, type Setup } from "../shared/server.js";
import { AgentChat, Pane, UserChat } from "./chats.js";
import { AGENTS, addressOf, newConversationId, query, useOpenDm } from "./identities.js";
import { type AgentInbox, openAsUser, useAgentInbox, useParty } from "./use-party.js";

const AGENT = "agent-a";
const AUDIT_POLL_MS = 500;

export const DmPage = query.get("as") === "user" ? UserAlone : SideBySide;

function UserAlone() {
  const [conversationId] = useOpenDm(newConversationId, "user");
  const party = useParty(conversationId, openAsUser);
  return (
    <div className="solo">
      <h1 className="unseen">DM {conversationId}</h1>
      {party && <UserChat party={party} />}
    </div>
  );
}

function SideBySide({ setup }: { setup: Setup }) {
  const [conversationId, open] = useOpenDm(newConversationId, undefined);
  const inbox = useAgentInbox(AGENT);
  return (
    <>
      <Intro
        title="One responder at a time"
        lead="The AI’s reply streams, and stops the moment that a person takes over."
        steps={["Press “Let the AI answer” and send a message.", "While the AI is writing, press “Take over”."]}
      />
      <div className="row secondary">
        <Button onClick={() => open(newConversationId())}>New DM</Button>
        <b>DM {conversationId}</b>
        <span className="tag">{setup.model ? `Model: ${setup.model}` : "Scripted model"}</span>
        <span className="tag">{setup.moderation ? `Moderation: ${setup.moderation}` : "Scripted moderation"}</span>
        <span className="note">Stored in {setup.database}</span>
      </div>
      {inbox && <BothParties key={conversationId} conversationId={conversationId} inbox={inbox} />}
    </>
  );
}

function BothParties({ conversationId, inbox }: { conversationId: string; inbox: AgentInbox }) {
  const user = useParty(conversationId, openAsUser);
  const agent = useParty(conversationId, inbox.open);
  const audit = useAudit(conversationId);
  if (!user || !agent) return null;
  return (
    <>
      <div className="columns">
        <UserChat party={user} ownWindow={addressOf(conversationId, "user")} />
        <Pane title={AGENTS[AGENT]} ownWindow={addressOf(conversationId, AGENT)}>
          <AgentChat agentId={AGENT} party={agent} />
        </Pane>
      </div>
      <AuditInspector audit={audit} />
    </>
  );
}

/** The DM's audit trail. It is polled, because a rejected event changes no party's view. */
function useAudit(conversationId: string): Step[] | undefined {
  const [audit, setAudit] = useState<Step[]>();
  useEffect(() => {
    const stop = new AbortController();
    async function poll(): Promise<void> {
      // After a failure the last trail stays. The panes show the outage.
      await askServer(`/api/audit?${new URLSearchParams({ dm: conversationId })}`, { signal: stop.signal })
        .then(async (response) => setAudit(await response.json()))
        .catch(() => {});
      if (!stop.signal.aborted) setTimeout(poll, AUDIT_POLL_MS);
    }
    void poll();
    return () => stop.abort();
  }, [conversationId]);
  return audit;
}
