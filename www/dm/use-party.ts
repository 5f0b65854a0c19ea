// The pages' connections to the server.
import { connectInbox, type FailureCause, type RemoteConversation, type RemoteResult } from "floorkeeper/dm";
import { useConversation, useInbox } from "floorkeeper/react";
import { useState } from "react";
import type { AgentId, Identity } from "./identities.js";
import { uploadPicture } from "./pictures.js";
import { describeFailure, describeRejection } from "./words.js";

export const serverFor = (identity: Identity) => ({
  url: "/api/dm",
  headers: { "x-demo-identity": identity },
  outbox: sessionStorage,
  upload: uploadPicture,
});

/** An agent's lists. While they are open, the agent keeps all of their DMs. */
export const useAgentInbox = (agentId: AgentId) => useInbox(() => connectInbox(serverFor(agentId)), [agentId]);

export type AgentInbox = NonNullable<ReturnType<typeof useAgentInbox>>;

/** One party's side of a DM, and why its last action failed. */
export function useParty(conversationId: string, open: (conversationId: string) => RemoteConversation) {
  const dm = useConversation(() => open(conversationId), [open, conversationId]);
  const [problem, setProblem] = useState<{ text: string; epoch: number }>();
  if (!dm) return undefined;
  const { view } = dm;
  const complain = (text: string) => setProblem({ text, epoch: view.epoch });

  /** Shows why an action failed. A message needs none of this, because it stays in `view.unsent`. */
  async function act(action: Promise<RemoteResult>): Promise<void> {
    setProblem(undefined);
    try {
      const { rejected } = await action;
      if (rejected) setProblem({ text: describeRejection(rejected, view.self), epoch: rejected.epoch });
    } catch (error) {
      complain(describeFailure(error as FailureCause));
    }
  }

  return {
    ...dm,
    conversationId,
    act,
    complain,
    dismiss: () => setProblem(undefined),
    // A problem is old news once authority has moved again.
    problem: problem && view.epoch <= problem.epoch ? problem.text : undefined,
  };
}

export type Party = NonNullable<ReturnType<typeof useParty>>;
