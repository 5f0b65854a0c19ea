// Follows one conversation on a request of its own, and keeps its owner's lease.
import { newId } from "../../core/data.js";
import { renewalDue } from "../pure.js";
import type { State } from "../types.js";
import type { ConnectConfig, RemoteConversation } from "./api.js";
import { Remote } from "./conversation.js";
import { readClientConfig } from "./http.js";
import type { Answer } from "./protocol.js";

/** Follows a conversation that a server runs, as its user or as an agent. Call `close` when it is no longer shown. */
export function connect(config: ConnectConfig): RemoteConversation {
  const settings = readClientConfig(config, "conversationId");
  const remote = new Remote(settings, config.conversationId, {
    onState: keepLease,
    onReconnect: (isRevived) => isRevived && follow(),
  });
  const { link, replicator } = remote;
  /** Cancels the timer of the next renewal, while there is one. */
  let renewal: "under_way" | (() => void) | undefined;

  function follow(): void {
    link.follow(() => replicator.exchange("poll").then(() => replicator.settle()), replicator.fail);
  }

  function cancelRenewal(): void {
    if (typeof renewal === "function") renewal();
  }

  /** Every answer sets the timer anew, by the server's time, since a timer stands still while the device sleeps. */
  function keepLease(state: State, { self, now = 0 }: Answer): void {
    if (renewal === "under_way") return;
    cancelRenewal();
    if (self.role !== "agent") return;
    const due = renewalDue(state, self.agentId);
    if (due < Infinity) renewal = settings.clock.setTimer(() => renew(self.agentId, state), Math.max(0, due - now));
  }

  /** A renewal does not join the outbox, where it could wait behind a long message. */
  async function renew(agentId: string, { epoch }: State): Promise<void> {
    renewal = "under_way";
    const body = { requestId: newId(), event: { type: "LEASE_RENEWED", agentId, epoch }, sender: agentId } as const;
    const answer = await replicator.exchange("action", async () => body).catch(() => {});
    renewal = undefined;
    // After a refusal, the next poll's answer tries again.
    if (answer && replicator.replica.state && !link.ending) keepLease(replicator.replica.state, answer);
    remote.advance();
  }

  follow();
  return {
    ...remote.conversation,
    close() {
      remote.close();
      cancelRenewal();
    },
  };
}
