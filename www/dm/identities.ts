// Who the page acts as, and which DM it has open. Both are in its address.
import { useEffect, useState } from "react";

/** The demo server believes whoever says that they are one of these. */
export const AGENTS = { "agent-a": "Demo agent A", "agent-b": "Demo agent B" } as const;

export type AgentId = keyof typeof AGENTS;
export type Identity = AgentId | "user";

export const isAgent = (id: unknown): id is AgentId => typeof id === "string" && Object.hasOwn(AGENTS, id);
export const colleagueOf = (id: AgentId): AgentId => (id === "agent-a" ? "agent-b" : "agent-a");

export const query = new URLSearchParams(location.search);
export const newConversationId = () => `dm-${crypto.randomUUID().slice(0, 6)}`;

/** The agent whose desk this tab shows. A link that names none, such as the menu's, keeps the last one. */
export function agentOfTab(): AgentId {
  const agentId = [query.get("as"), sessionStorage.getItem("agent")].find(isAgent) ?? "agent-a";
  sessionStorage.setItem("agent", agentId);
  return agentId;
}

/** The address of a DM: with the caller beside an agent, or as one party alone. */
export function addressOf(dm: string | undefined, as?: Identity): string {
  const page = as && as !== "user" ? "desk" : "call";
  return `?${new URLSearchParams({ page, ...(dm && { dm }), ...(as && { as }) })}`;
}

/** The DM that is open. It is kept in the address, so that a reload comes back to it. */
export function useOpenDm<First extends string | undefined>(first: () => First, as: Identity | undefined) {
  const [conversationId, open] = useState<string | First>(() => query.get("dm") || first());
  useEffect(() => history.replaceState(null, "", addressOf(conversationId, as)), [conversationId, as]);
  return [conversationId, open] as const;
}
