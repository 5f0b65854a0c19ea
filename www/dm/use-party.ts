import { connect, type RemoteResult } from "floorkeeper/dm";
import { useConversation } from "floorkeeper/react";
import { useState } from "react";
import { describeError } from "../shared/controls.js";
import { AGENTS, type Identity, isAgent, serverFor } from "./identities.js";

/** One party's own connection to the conversation, and what became of its last action. */
export function useParty(identity: Identity, conversationId: string) {
  const dm = useConversation(() => connect({ ...serverFor(identity), conversationId }), [identity, conversationId]);
  const [problem, setProblem] = useState<{ text: string; epoch: number | undefined }>();

  /** Says whether the server took the action. */
  async function act(action: Promise<RemoteResult>): Promise<boolean> {
    setProblem(undefined);
    try {
      const { rejected } = await action;
      if (!rejected) return true;
      const { reason, owner, epoch } = rejected;
      const text = isAgent(owner) ? `Too late: ${AGENTS[owner]} has this DM.` : `Turned down (${reason}).`;
      setProblem({ text, epoch });
    } catch (error) {
      setProblem({ text: describeError(error), epoch: undefined });
    }
    return false;
  }

  // A refusal is old news once authority has moved again.
  const isCurrent = problem?.epoch === undefined || (dm?.view.epoch ?? 0) <= problem.epoch;
  return dm && { ...dm, act, problem: isCurrent ? problem?.text : undefined };
}

export type Party = NonNullable<ReturnType<typeof useParty>>;
