import { useCallback, useEffect, useState } from "react";
import { DmInspector } from "../inspector/dm-inspector.js";
import { Button } from "../shared/controls.js";
import { Intro } from "../shared/intro.js";
import type { Setup } from "../shared/setup.js";
import { Console } from "./console.js";
import { type Identity, isAgent } from "./identities.js";
import { useParty } from "./use-party.js";
import { usePolled } from "./use-polled.js";
import { UserChat } from "./user-chat.js";

const query = new URLSearchParams(location.search);
const newId = () => `dm-${crypto.randomUUID().slice(0, 6)}`;
const addressOf = (dm: string, as?: Identity) => `?${new URLSearchParams({ page: "dm", dm, ...(as && { as }) })}`;

export function DmPage({ setup }: { setup: Setup }) {
  const [conversationId, onOpen] = useState(() => query.get("dm") || newId());
  const asked = query.get("as");
  const as = asked === "user" || isAgent(asked) ? asked : undefined;
  useEffect(() => history.replaceState(null, "", addressOf(conversationId, as)), [conversationId, as]);
  const shared = { conversationId, onOpen };
  return as ? (
    <Alone key={conversationId} as={as} {...shared} />
  ) : (
    <Together key={conversationId} setup={setup} {...shared} />
  );
}

interface Props {
  conversationId: string;
  onOpen(conversationId: string): void;
}

function Alone({ as, ...props }: Props & { as: Identity }) {
  const party = useParty(as, props.conversationId);
  return (
    <div className="solo">
      <h1 className="unseen">DM {props.conversationId}</h1>
      {party && (as === "user" ? <UserChat party={party} /> : <Console agentId={as} party={party} {...props} />)}
    </div>
  );
}

function Together({ setup, ...props }: Props & { setup: Setup }) {
  const { conversationId, onOpen } = props;
  const user = useParty("user", conversationId);
  const a = useParty("agent-a", conversationId);
  const b = useParty("agent-b", conversationId);
  const log = usePolled(
    useCallback(async () => {
      const response = await fetch(`/api/log?${new URLSearchParams({ dm: conversationId })}`);
      return response.ok ? response.text() : Promise.reject();
    }, [conversationId]),
    "",
  );
  if (!user || !a || !b) return null;

  return (
    <>
      <Intro
        title="One responder at a time"
        lead="Once a person is asked for, the AI’s unfinished reply is void. If two agents claim the DM, the server lets exactly one in."
        steps={[
          "Press “Let the AI answer” and send a message.",
          "While the AI is writing, ask for a person.",
          "Claim from both consoles, and find the late draft in the timeline.",
        ]}
      />
      <div className="row">
        <Button
          enabled={a.view.actions.agent.includes("claim")}
          onClick={() => [a, b].map((agent) => agent.act(agent.claim()))}
        >
          Both agents claim at once
        </Button>
        <Button onClick={() => onOpen(newId())}>New DM</Button>
        <span className="tag">{setup.model ? `Model: ${setup.model}` : "Scripted model, slow on purpose"}</span>
        <span className="tag">{setup.moderation ? `Moderation: ${setup.moderation}` : "Scripted moderation"}</span>
        <span className="note">Stored in {setup.database}</span>
      </div>
      <div className="columns">
        <UserChat party={user} ownWindow={addressOf(conversationId, "user")} />
        <Console agentId="agent-a" party={a} ownWindow={addressOf(conversationId, "agent-a")} {...props} />
        <Console agentId="agent-b" party={b} ownWindow={addressOf(conversationId, "agent-b")} {...props} />
      </div>
      <DmInspector log={log} />
    </>
  );
}
