// What of a conversation goes to one party.
import { asHeard, type Piece, type StoredMessage } from "./message.js";
import { withState } from "./pure.js";
import type { Party, State } from "./types.js";

export interface Audience {
  party: Party;
  /** Keeps the agents' ids from a user. */
  hideAgentIds?: boolean;
}

/** What stands for a hidden id. */
const ALIAS = "agent";

const aliasFor = ({ party, hideAgentIds }: Audience) => (hideAgentIds && party.role !== "agent" ? ALIAS : undefined);

/** A valid replica. It has no unapproved text, and a user's has no summary. */
export function stateFor(state: State, audience: Audience): State {
  return withState(state, (store) => store.redacted(audience.party, aliasFor(audience)));
}

/** Gives nothing for a message that is not for this audience. */
export function messageFor(message: StoredMessage, audience: Audience): StoredMessage | undefined {
  if (audience.party.role === "agent") return asHeard(message);
  if (message.note) return undefined;
  return message.agentId ? { ...message, agentId: aliasFor(audience) ?? message.agentId } : message;
}

/** Gives nothing for a piece that is not for this audience. */
export function pieceFor(piece: Piece, { party }: Audience): Piece | undefined {
  return piece.unheard && party.role === "agent" ? undefined : piece;
}
