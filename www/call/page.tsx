import type { Step } from "floorkeeper/dm";
import { useEffect, useState } from "react";
import { AgentChat, Pane } from "../dm/chats.js";
import { AGENTS, addressOf, newConversationId, query, useOpenDm } from "../dm/identities.js";
import { type AgentInbox, useAgentInbox, useParty } from "../dm/use-party.js";
import { AuditInspector } from "../inspector/inspector.js";
import { Intro } from "../shared/layout.js";
import { askServer, type Setup } from "../shared/server.js";
import { Caller } from "./caller.js";

const AGENT = "agent-a";
const AUDIT_POLL_MS = 500;

export const CallPage = query.get("as") === "user" ? CallerAlone : SideBySide;

function CallerAlone({ setup }: { setup: Setup }) {
  const [conversationId] = useOpenDm(newConversationId, "user");
  return (
    <div className="solo">
      <h1 className="unseen">DM {conversationId}</h1>
      <Caller setup={setup} conversationId={conversationId} />
    </div>
  );
}

function SideBySide({ setup }: { setup: Setup }) {
  const [conversationId] = useOpenDm(newConversationId, undefined);
  const inbox = useAgentInbox(AGENT);
  const audit = useAudit(conversationId);
  return (
    <>
      <Intro
        title="One conversation, typed or spoken"
        lead="The agent sees only what the caller heard, and the AI is silent before a person is announced."
        steps={[
          `Press “Call the AI”, and ${setup.speech ? "ask something aloud" : "pick “Where is my order?”"}`,
          "While the AI speaks, talk over it, or press “Take over”.",
          "Start anew, and cut the caller’s link before you take over.",
        ]}
      />
      <div className="row secondary">
        <a href={addressOf(undefined)}>Start anew</a>
        <span className="tag">{setup.model ? `Model: ${setup.model}` : "Scripted model"}</span>
        <span className="tag">{setup.moderation ? `Moderation: ${setup.moderation}` : "Scripted moderation"}</span>
        <span className="note">
          DM {conversationId}, stored in {setup.database}
        </span>
      </div>
      <div className="columns">
        <Caller setup={setup} conversationId={conversationId} ownWindow={addressOf(conversationId, "user")} />
        {inbox && <Agent conversationId={conversationId} inbox={inbox} />}
      </div>
      <AuditInspector audit={audit} />
    </>
  );
}

function Agent({ conversationId, inbox }: { conversationId: string; inbox: AgentInbox }) {
  const party = useParty(conversationId, inbox.open);
  return (
    <Pane title={AGENTS[AGENT]} ownWindow={addressOf(conversationId, AGENT)}>
      {party && <AgentChat agentId={AGENT} party={party} />}
    </Pane>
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
