// The frame and the message field that both parties use, and an agent's side of a DM.
import type { AgentAction } from "floorkeeper/dm";
import { type ReactNode, useState } from "react";
import { Button, Composer } from "../shared/controls.js";
import { Card } from "../shared/layout.js";
import { askServer } from "../shared/server.js";
import { AGENTS, type AgentId, addressOf, colleagueOf } from "./identities.js";
import { PictureButton } from "./pictures.js";
import { Transcript } from "./transcript.js";
import type { Party } from "./use-party.js";
import { describeSilence } from "./words.js";

interface PaneProps {
  title: string;
  /** Says what is a stand-in here. */
  tag?: string;
  /** The address of this pane alone. */
  ownWindow?: string;
  className?: string;
  children: ReactNode;
}

/** The frame of the caller's chat and of an agent's console. */
export function Pane({ title, tag = "Demo identity", ownWindow, className = "", children }: PaneProps) {
  const aside = (
    <>
      <span className="tag">{tag}</span>
      {ownWindow && (
        <a className="note" href={ownWindow} target="_blank" rel="noopener">
          Own window<span className="unseen"> for {title}</span>
        </a>
      )}
    </>
  );
  return (
    <Card title={title} className={`pane ${className}`} aside={aside}>
      {children}
    </Card>
  );
}

interface WriterProps {
  party: Party;
  label: string;
  action?: string;
  /** Whether this party may send such a message now. */
  enabled: boolean;
  send: Party["send"];
  /** A note takes no pictures, and the user is not shown that one is being typed. */
  isNote?: boolean;
  /** Tells this field's draft from the others in the tab. */
  keptAs: string;
}

/** A message that is sent is never lost, as the outbox has it. One that cannot be sent yet stays in the field. */
export function Writer({ party, label, action, enabled, send, isNote = false, keptAs }: WriterProps) {
  function write(message: Parameters<typeof send>[0]): void {
    party.dismiss();
    void send(message);
  }
  function onSend(text: string): boolean {
    if (enabled) write(text);
    else party.complain(`Not sent. ${describeSilence(party.view)}`);
    return enabled;
  }
  return (
    <Composer
      label={label}
      action={action}
      keptAs={`${keptAs}:${party.conversationId}`}
      enabled={enabled}
      onSend={onSend}
      onType={() => enabled && !isNote && party.typing()}
    >
      {!isNote && enabled && (
        <PictureButton onPick={(picture) => write({ attachments: [picture] })} onProblem={party.complain} />
      )}
    </Composer>
  );
}

export function AgentChat({ agentId, party }: { agentId: AgentId; party: Party }) {
  const { view, act } = party;
  const can = (action: AgentAction) => view.actions.agent.includes(action);
  const colleague = colleagueOf(agentId);
  /** The epoch at which the agent was warned that the colleague is away. */
  const [warnedAt, setWarnedAt] = useState<number>();
  const transfer = () => party.transfer({ toAgentId: colleague, agentLabel: AGENTS[colleague] });

  async function transferIfPresent() {
    const present: string[] = await (await askServer("/api/agents")).json();
    if (present.includes(colleague)) return transfer();
    setWarnedAt(view.epoch);
    return {};
  }

  const actions = [
    ["claim", "Claim", party.claim],
    ["take_over", "Take over", party.takeOver],
    ["transfer", "Transfer", transferIfPresent],
    ["requeue", "Put back", () => party.requeue()],
    ["release", "Release", party.release],
    ["end", "End", party.end],
  ] as const;

  return (
    <div className="agent-chat">
      {view.summary && (
        <p className="warning summary">
          <b>The AI’s summary:</b> {view.summary}
        </p>
      )}
      <Transcript party={party} label={AGENTS[agentId]} />
      {warnedAt === view.epoch && (
        <p role="alert" className="warning">
          {AGENTS[colleague]} is away, so nobody would answer.{" "}
          <a href={addressOf(undefined, colleague)} target="_blank" rel="noopener">
            Open their desk
          </a>
          <Button kind="link" onClick={() => act(transfer())}>
            Transfer anyway
          </Button>
          <Button kind="link" onClick={() => setWarnedAt(undefined)}>
            Keep it
          </Button>
        </p>
      )}
      <div className="row actions">
        {actions.map(([action, label, run]) => (
          <Button
            key={action}
            kind={action === "claim" && can(action) ? "primary" : undefined}
            enabled={can(action)}
            onClick={() => act(run())}
          >
            {label}
          </Button>
        ))}
      </div>
      <Writer
        party={party}
        label={`Reply as ${AGENTS[agentId]}`}
        keptAs={`${agentId}:reply`}
        enabled={can("reply")}
        send={party.reply}
      />
      <Writer
        party={party}
        label="Note for agents only"
        action="Add note"
        keptAs={`${agentId}:note`}
        enabled={can("note")}
        send={party.note}
        isNote
      />
    </div>
  );
}
