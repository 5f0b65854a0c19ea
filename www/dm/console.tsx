import { type AgentAction, listWaiting, type WaitingConversation } from "floorkeeper/dm";
import { useCallback } from "react";
import { Button, Composer } from "../shared/controls.js";
import { AGENTS, type AgentId, serverFor } from "./identities.js";
import { Pane } from "./pane.js";
import type { Party } from "./use-party.js";
import { usePolled } from "./use-polled.js";

const NONE: WaitingConversation[] = [];

interface Props {
  agentId: AgentId;
  party: Party;
  conversationId: string;
  onOpen(conversationId: string): void;
  ownWindow?: string;
}

export function Console({ agentId, party, conversationId, onOpen, ownWindow }: Props) {
  const { view, act } = party;
  const waiting = usePolled(
    useCallback(() => listWaiting(serverFor(agentId)), [agentId]),
    NONE,
  );
  // While the DM has an owner, the agent's actions are that agent's alone.
  const can = (action: AgentAction) => view.actions.agent.includes(action) && (view.owner ?? agentId) === agentId;
  const toAgentId = agentId === "agent-a" ? "agent-b" : "agent-a";

  const list = (
    <div>
      <h3>Waiting list: {waiting.length || "empty"}</h3>
      <ul className="waiting">
        {waiting.map(({ conversationId: id, reason, since }) => (
          <li key={id}>
            <button type="button" aria-current={id === conversationId} onClick={() => onOpen(id)}>
              {id === conversationId ? "This DM" : id} · {reason} · since {new Date(since).toLocaleTimeString()}
            </button>
          </li>
        ))}
      </ul>
    </div>
  );

  return (
    <Pane title={AGENTS[agentId]} party={party} ownWindow={ownWindow} above={list}>
      <div className="row">
        {/* A late claim stays on offer, so that the server's answer to the loser can be seen. */}
        <Button
          kind={can("claim") ? "primary" : undefined}
          enabled={can("claim") || (view.owner !== undefined && view.owner !== agentId)}
          onClick={() => act(party.claim())}
        >
          Claim
        </Button>
        <Button enabled={can("take_over")} onClick={() => act(party.takeOver())}>
          Take over
        </Button>
        <Button
          enabled={can("transfer")}
          onClick={() => act(party.transfer({ toAgentId, agentLabel: AGENTS[toAgentId] }))}
        >
          Transfer
        </Button>
        <Button enabled={can("release")} onClick={() => act(party.release())}>
          Release
        </Button>
      </div>
      <Composer
        label={`Reply as ${AGENTS[agentId]}`}
        enabled={can("reply")}
        onSend={(text) => act(party.reply(text))}
      />
    </Pane>
  );
}
