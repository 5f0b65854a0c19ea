// What an app sees of the client.
import type { Clock } from "../../core/clock.js";
import type { StatusTexts } from "../../core/status.js";
import type { HandoffReason, Mode, Reason, Rejection, StatusCode } from "../../generated/dm.js";
import type { Agent, CallLine, ConversationView, MessageActions, MessageToSend, UserActions } from "../api.js";
import type { Attachment, Message, StoredMessage } from "../message.js";

type HeaderValues = Record<string, string>;

/** Where the server is, and how to be let in. */
export interface Endpoint {
  /** Where the handler is mounted, such as `https://example.com/dm` or `/dm`. */
  url: string;
  /** Sent with every request. A function is asked each time, so it can renew a token. */
  headers?: HeaderValues | (() => HeaderValues | Promise<HeaderValues>);
  /** Default: the global one. */
  fetch?(url: string, init: RequestInit): Promise<Response>;
}

/** The server, and how its conversations are followed. */
export interface ClientConfig extends Endpoint {
  /** Keeps what the server has not yet taken across a reload. Default: it is kept in memory. */
  outbox?: OutboxStorage;
  /**
   * Puts an attachment's file at its `url`, just before its message leaves. If it throws it is called again, and also
   * after a reload or a retry. With `refuse`, the message stays unsent with that sentence.
   */
  // biome-ignore lint/suspicious/noConfusingVoidType: a function that only uploads has no `return`
  upload?(attachment: Attachment, call: { signal: AbortSignal }): Promise<void | { refuse: string }>;
  /** Whether the messages before the newest 200 load by themselves, or through `loadOlder`. Default `automatic`. */
  olderMessages?: "automatic" | "on_request";
  /** The app's own text for any status code. */
  statusTexts?: StatusTexts<StatusCode>;
  /** The source of time. Default: the system's. */
  clock?: Clock;
}

/** The conversation to follow, and the server that runs it. */
export interface ConnectConfig extends ClientConfig {
  conversationId: string;
}

/** How a client stands with the server. */
export interface ConnectionView {
  /** `refused` lasts until `reconnect`: the server turned the credentials down, or the conversation is gone. */
  connection: "connecting" | "live" | "reconnecting" | "refused";
  /** Why `connection` is `refused`. */
  refusal?: FailureCause;
  /** While `connecting` or `reconnecting`: why the last attempt failed. */
  outage?: FailureCause;
  /** Who the server says we are, once it has answered. */
  self?: { role: "user" } | ({ role: "agent"; supervisor?: boolean; queues?: readonly string[] } & Agent);
}

/** Why the server did not take something. */
export interface FailureCause {
  /** The cause in English. From `screen`, it is the app's own sentence. */
  message: string;
  /** The HTTP status, if there was an answer. */
  status?: number;
  /** With 429: how long until requests are taken again. */
  retryAfterMs?: number;
  /** The reducer's reason, if the event was rejected. */
  reason?: Reason;
}

/** A message that was written here and that the server did not take. */
export interface UnsentMessage extends Message {
  cause: FailureCause;
}

/** The view of a conversation that a server runs. Its `actions` are those that this party may take. */
export interface RemoteView extends ConversationView, ConnectionView {
  /** The messages to `retry` or `discard`, oldest first. They are not in `messages`. */
  unsent: readonly UnsentMessage[];
  /** Older messages exist that are not in `messages` yet. */
  hasOlder: boolean;
  /** For a user who waits for a person: their place in the queue, where 1 is next. */
  queuePosition?: number;
}

/** The server's answer to an action. It was turned down if `rejected` is present. */
export interface RemoteResult {
  rejected?: Rejection;
}

/** A conversation that a server runs. Each action resolves once the server has stored it or turned it down. */
export interface RemoteConversation extends UserActions<Promise<RemoteResult>>, MessageActions<Promise<RemoteResult>> {
  /** Calls `listener` after each change. Gives a function that stops that. */
  subscribe(listener: () => void): () => void;
  /** What to show. It is the same object until something in it changes. */
  getView(): RemoteView;
  /** Takes a conversation that waits for a person. The loser's `rejected.owner` names the winner. */
  claim(): Promise<RemoteResult>;
  /** Takes the conversation although nobody asked for a person. */
  takeOver(): Promise<RemoteResult>;
  /** Sends the owner's reply. */
  reply(message: string | MessageToSend): Promise<RemoteResult>;
  /** Stores a note that only agents see. Any agent may write one, at any time. */
  note(message: string | MessageToSend): Promise<RemoteResult>;
  /** Passes the conversation to another agent, whose label is `agentLabel`. */
  transfer(transfer: { toAgentId: string; agentLabel?: string }): Promise<RemoteResult>;
  /** Returns the conversation to the waiting list, in `queue` if one is given. */
  requeue(to?: { queue?: string }): Promise<RemoteResult>;
  /** The owner leaves. Unless consent is implied, the AI then needs it anew. */
  release(): Promise<RemoteResult>;
  /** Asks for a translation, which appears in the message's `translations`. */
  translate(messageId: string, language: string): Promise<RemoteResult>;
  /** Sends a message of `view.unsent` again, as the newest. It does nothing for any other id. */
  retry(messageId: string): Promise<RemoteResult>;
  /** Drops a message of `view.unsent`. */
  discard(messageId: string): void;
  /** Adds a page of older messages, if `view.hasOlder`. */
  loadOlder(): Promise<void>;
  /** For `createCall`. */
  readonly line: CallLine<Promise<RemoteResult>>;
  /** Call it after a sign-in, or when the device is online again. It revives a refused connection. */
  reconnect(): void;
  /** Stops following the conversation and renewing the lease. Actions not yet answered reject. */
  close(): void;
}

/** An agent's lists. An unchanged row keeps its identity. Its texts are cut at 500 UTF-16 units, its attachments at one. */
export interface InboxView extends ConnectionView {
  /** The oldest 200 conversations that wait for a person and that this agent may see, oldest first. */
  waiting: readonly ListedConversation[];
  /** The conversations that this agent has, the latest change first. */
  mine: readonly ListedConversation[];
  /** The unsent messages of all chats, whether or not they are open or listed. `open` a chat to retry or discard them. */
  unsent: readonly (UnsentMessage & { conversationId: string })[];
}

/** An agent's live lists. While it is open, the agent keeps the lease of every conversation in `mine`. */
export interface Inbox {
  /** Calls `listener` after each change. Gives a function that stops that. */
  subscribe(listener: () => void): () => void;
  /** What to show. It is the same object until something in it changes. */
  getView(): InboxView;
  /** Follows a conversation on the inbox's request. What was written in it still leaves after its `close`. */
  open(conversationId: string): RemoteConversation;
  /** Call it after a sign-in, or when the device is online again. It revives a refused connection. */
  reconnect(): void;
  /** Stops the lists, the leases and every opened conversation. */
  close(): void;
}

/** Keeps unsent messages across a reload. `localStorage`, `sessionStorage` and React Native's `AsyncStorage` fit. */
export interface OutboxStorage {
  getItem(key: string): string | null | undefined | Promise<string | null | undefined>;
  setItem(key: string, value: string): unknown;
  removeItem(key: string): unknown;
  /** With `key` and `length`, or with `getAllKeys`, the client lists the keys. Otherwise it keeps an index of them. */
  key?(index: number): unknown;
  length?: unknown;
  getAllKeys?(): readonly string[] | Promise<readonly string[]>;
}

/** A conversation in the agents' waiting list. */
export interface WaitingConversation {
  conversationId: string;
  reason: HandoffReason;
  queue?: string;
  /** When it began to wait, in Unix milliseconds. */
  since: number;
}

/** A conversation as a list shows it. Times are Unix milliseconds. It is for agents only. */
export interface ListedConversation {
  conversationId: string;
  mode: Mode;
  epoch: number;
  /** The agent who has it, or whose claim is parked. */
  owner?: string;
  /** The queue of its last handoff. */
  queue?: string;
  /** Why it waits for a person. */
  reason?: HandoffReason;
  /** What the AI wrote for the agents as it handed off. */
  summary?: string;
  createdAt: number;
  /** When it last changed. A renewal of the lease does not count as a change. */
  updatedAt: number;
  /** When it began to wait, while it does. */
  waitingSince?: number;
  /** While an agent has it: when their lease runs out. An inbox leaves it out. */
  deadline?: number;
  /** The newest message of the user, the AI or an agent. It is never a note or a notice. */
  lastMessage?: StoredMessage;
  /** In an inbox: how many messages and notes others have written after this agent's read mark. */
  unread?: number;
}
