import { useState } from "react";
import { Button, Problem, Status } from "../shared/controls.js";
import { Boundary } from "../shared/layout.js";
import { askServer, describeError } from "../shared/server.js";
import { AgentChat, Pane } from "./chats.js";
import {
  AGENTS,
  type AgentId,
  addressOf,
  agentOfTab,
  colleagueOf,
  newConversationId,
  useOpenDm,
} from "./identities.js";
import { InboxLists } from "./inbox-lists.js";
import { type AgentInbox, useAgentInbox, useParty } from "./use-party.js";

/** One agent's console, with the window to itself. */
export function DeskPage() {
  const [agentId] = useState(agentOfTab);
  const [openId, onOpen] = useOpenDm(() => undefined, agentId);
  const [problem, setProblem] = useState<string>();
  const inbox = useAgentInbox(agentId);
  if (!inbox) return null;
  const colleague = colleagueOf(agentId);

  function bringCustomers(): void {
    setProblem(undefined);
    askServer("/api/customers", { method: "POST" }).catch((error) => setProblem(describeError(error)));
  }

  return (
    <>
      <h1 className="unseen">Agent desk</h1>
      <div className={`row ${openId ? "secondary" : ""}`}>
        <Button onClick={bringCustomers}>Three scripted customers arrive</Button>
        <Button onClick={() => open(addressOf(newConversationId(), "user"), "_blank", "noopener")}>
          Be a customer in a new window
        </Button>
        <a href={addressOf(undefined, colleague)} target="_blank" rel="noopener">
          Open the desk of {AGENTS[colleague]}
        </a>
        <Problem>{problem}</Problem>
      </div>
      <Pane title={AGENTS[agentId]} className={openId ? "desk" : "desk no-chat"}>
        <div className="desk-body">
          <InboxLists view={inbox.view} openId={openId} onOpen={onOpen} />
          <div className="open-chat">
            {openId ? (
              <Boundary key={openId}>
                <OpenChat agentId={agentId} inbox={inbox} conversationId={openId} />
              </Boundary>
            ) : (
              <Status tone="quiet">{inbox.view.connection === "live" ? "Pick a DM." : "Connecting…"}</Status>
            )}
          </div>
        </div>
      </Pane>
    </>
  );
}

function OpenChat({ agentId, inbox, conversationId }: { agentId: AgentId; inbox: AgentInbox; conversationId: string }) {
  const party = useParty(conversationId, inbox.open);
  return (
    <>
      <h3 className="chat-title">DM {conversationId}</h3>
      {party && <AgentChat agentId={agentId} party={party} />}
    </>
  );
}
