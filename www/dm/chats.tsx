// One DM as its user sees it, and as an agent does.
import type { AgentAction, UserAction } from "floorkeeper/dm";
import { type ReactNode, useState } from "react";
import { Button, Composer } from "../shared/controls.js";
import { Card } from "../shared/layout.js";
import { askServer } from "../shared/server.js";
import { AGENTS, type AgentId, addressOf, colleagueOf } from "./identities.js";
import { PictureButton } from "./pictures.js";
import { Transcript } from "./transcript.js";
import type { Party } from "./use-party.js";
import { describeSilence } from "./words.js";

const SAMPLES = [
  "Where is my order?",
  "Cancel my order",
  "¿Dónde está mi pedido?",
  "I was charged twice",
  "I want a refund",
];

interface PaneProps {
  title: string;
  /** The address of this pane alone. */
  ownWindow?: string;
  className?: string;
  children: ReactNode;
}

/** The frame of the user's chat and of an agent's console. */
export function Pane({ title, ownWindow, className = "", children }: PaneProps) {
  const aside = (
    <>
      <span className="tag">Demo identity</span>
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
function Writer({ party, label, action, enabled, send, isNote = false, keptAs }: WriterProps) {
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

export function UserChat({ party, ownWindow }: { party: Party; ownWindow?: string }) {
  const { view, act } = party;
  const can = (action: UserAction) => view.actions.user.includes(action);

  return (
    <Pane title="User" ownWindow={ownWindow}>
      <Transcript party={party} label="User" />
      {view.confirmations.map(({ callId, name, arguments: given }) => (
        <fieldset key={callId} aria-label="Confirmation" className="warning row">
          <span className="question">
            The AI wants to run <code>{`${name} ${given}`}</code>
          </span>
          <Button kind="primary" onClick={() => act(party.confirmTool(callId))}>
            Confirm
          </Button>
          <Button onClick={() => act(party.declineTool(callId))}>Decline</Button>
        </fieldset>
      ))}
      <div className="row actions">
        <Button
          kind={can("opt_in") ? "primary" : undefined}
          enabled={can("opt_in") || can("opt_out")}
          onClick={() => act(can("opt_in") ? party.optIn() : party.optOut())}
        >
          {view.responder.type === "ai" ? "Turn the AI off" : "Let the AI answer"}
        </Button>
        <Button enabled={can("request_human")} onClick={() => act(party.requestHuman())}>
          Ask for a person
        </Button>
        <Button
          enabled={can("cancel_reply") || can("cancel_request")}
          onClick={() => act(can("cancel_reply") ? party.cancelReply() : party.cancelRequest())}
        >
          Cancel
        </Button>
        {can("reopen") && <Button onClick={() => act(party.reopen())}>Reopen</Button>}
      </div>
      <div className="row samples">
        {SAMPLES.map((text) => (
          <Button key={text} kind="chip" enabled={can("send")} onClick={() => party.send(text)}>
            {text}
          </Button>
        ))}
      </div>
      <Writer party={party} label="Message" keptAs="user" enabled={can("send")} send={party.send} />
    </Pane>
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
