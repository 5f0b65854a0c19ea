import type * as Generated from "../generated/dm.js";

/** Something that happened. Only an event with `at`, in Unix milliseconds, arms a deadline. */
export type Event = Generated.Event & {
  at?: number;
  /** Who sent it. It is then accepted only if that party may take the action. Without it, the event is trusted. */
  by?: Party;
  /** The message with the event's `messageId`, if the host's transcript holds one. A coordinator or a server adds it. */
  stored?: Generated.Stored;
  /** The place that the event's new message will have in that transcript. A coordinator or a server adds it. */
  position?: number;
};

/** A conversation as plain JSON, which `mode` narrows. Treat it as immutable. */
export type State = Generated.StateFields & Generated.Authority;

/** What one event did to a conversation. */
export interface Outcome {
  /** The next state. It is the same object if nothing changed. Store it before performing the effects. */
  state: State;
  /** Work to perform, in order. */
  effects: Generated.Effect[];
  /** Present if the event did not apply. */
  rejected?: Generated.Rejection;
  /** Present if the event released text of a streamed reply, or ended its message. Store it with the state. */
  written?: Generated.Written;
  /** What the event learned about spoken replies. Store it with the state. */
  heard?: Generated.Heard[];
  /** The tool calls that the event made or changed. Store them with the state. */
  calls?: Generated.CallChange[];
}

/** An agent, as the app has authenticated them. */
export interface AgentParty {
  role: "agent";
  agentId: string;
  /** They may transfer, requeue, release and end conversations that are not theirs, and erase any message. */
  supervisor?: boolean;
  /** They reach only their own conversations and those in these queues. Default: all. */
  queues?: readonly string[];
}

/** Someone who takes part in a conversation. */
export type Party = { role: "user" } | AgentParty;
