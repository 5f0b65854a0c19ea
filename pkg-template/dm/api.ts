import type { Dispatched, Store } from "../core/store.js";
import type { Author, CallReport, Effect, Rejection, View } from "../generated/dm.js";
import type { Content, ConversationSnapshot, Message } from "./message.js";
import type { Event, Party } from "./types.js";

/** A reducer's event. A message joins the transcript if its event brings its text. */
export type ConversationEvent =
  | Event
  | MessageEvent<{
      type: "USER_MESSAGE";
      tags?: readonly string[];
      requiresHuman?: boolean;
      revision?: number;
      report?: CallReport;
    }>
  | MessageEvent<{ type: "TOOL_CONFIRMED" | "TOOL_DECLINED"; callId: string; report: CallReport }>
  | MessageEvent<{ type: "HUMAN_MESSAGE"; agentId: string; epoch: number }>
  | MessageEvent<{ type: "NOTE_ADDED" } & Agent>
  | MessageEvent<{ type: "NOTICE_POSTED" }>;

type MessageEvent<Fields> = Fields & Content & { messageId: string; text: string; at?: number; by?: Party };

/** The reducer's view, with the transcript. An unchanged message keeps its identity. */
export interface ConversationView extends View {
  /** Oldest first. It never holds an unapproved draft, and only an agent's holds notes. */
  messages: readonly Message[];
}

/** A message to store. */
export interface MessageToSend extends Content {
  /** May be left out if there are attachments. */
  text?: string;
  /** Default: a new one. */
  messageId?: string;
}

/** A person who answers users. */
export interface Agent {
  agentId: string;
  /** The name or role to show the user. */
  agentLabel?: string;
}

/** The owner of a conversation, or a supervisor. */
export interface ActingAgent {
  agentId: string;
  supervisor?: boolean;
}

/** What the user can do: a method for each action of `view.actions.user`. */
export interface UserActions<Result> {
  /** Stores a message that the user wrote, and has it answered. */
  send(message: string | (MessageToSend & { tags?: readonly string[] })): Result;
  /** Consents to AI replies. The consent also covers the view's `unansweredMessageId`. */
  optIn(): Result;
  /** Withdraws the consent. */
  optOut(): Result;
  /** Stops the AI's reply before it is sent. */
  cancelReply(): Result;
  /** Asks for a person. */
  requestHuman(): Result;
  /** Takes that request back. */
  cancelRequest(): Result;
  /** Closes the conversation. */
  end(): Result;
  /** Opens it again, with no owner. */
  reopen(): Result;
  /** Lets a call in `view.confirmations` run, with the arguments that it shows. */
  confirmTool(callId: string): Result;
  /** Refuses a call in `view.confirmations`. The model is told so. */
  declineTool(callId: string): Result;
}

/** What the user and the agents alike can do about messages. */
export interface MessageActions<Result> {
  /** Shows the other side for a few seconds that this party is typing. With `note`, the user is shown nothing. */
  typing(what?: { note?: boolean }): Result;
  /** Moves this party's read mark forward to that message. */
  markRead(messageId: string): Result;
  /** Erases the content of this party's own message. A supervisor may erase any. */
  erase(messageId: string): Result;
}

/** How `floorkeeper/call` reaches a conversation. An app has no need of it. */
export interface CallLine<Result> {
  /** Begins a call, which takes the place of any other. A conversation with a `chat` port refuses. */
  start(callId: string): Result;
  /** Sends the user's words. The same `messageId` with a higher `revision` replaces them. */
  say(message: { messageId: string; text: string; revision: number; report: CallReport }): Result;
  /** Answers a tool's confirmation in the user's spoken words. */
  answer(answer: { callId: string; confirmed: boolean; text: string; report: CallReport }): Result;
  /** Says that the device is silent for good. */
  end(report: CallReport): Result;
  /** Makes one attempt at a report, past any queue. If that fails, the lease is not granted. */
  report(report: CallReport): Promise<{ granted: boolean }>;
  /** `cut` is called as a message is typed on this client, and the message carries the report that it gives. */
  onTyped(cut: (() => CallReport | undefined) | undefined): void;
}

/** What an action did. It was turned down if `rejected` is present. */
export type ActionResult = Dispatched<Effect, Rejection>;

/** A conversation run in this process. */
export interface Conversation
  extends Store<ConversationEvent, Effect, Rejection, ConversationView, ConversationSnapshot>,
    UserActions<ActionResult> {
  /** As `send`, for a message that came through the chat service with an id of its own. */
  receive(message: MessageToSend & { messageId: string; tags?: readonly string[] }): ActionResult;
  /** Takes a conversation that waits for a person. */
  claim(agent: Agent): ActionResult;
  /** Takes the conversation although nobody asked for a person. */
  takeOver(agent: Agent): ActionResult;
  /** Stores the owner's reply, and sends it through `chat` if there is one. */
  reply(message: MessageToSend & { agentId: string }): ActionResult;
  /** Passes the conversation to another agent, whose label is `agentLabel`. */
  transfer(transfer: ActingAgent & { toAgentId: string; agentLabel?: string }): ActionResult;
  /** The owner leaves. Unless consent is implied, the AI then needs it anew. */
  release(agent: ActingAgent): ActionResult;
  /** Returns the conversation to the waiting list, in `queue` if that is given. */
  requeue(agent: ActingAgent & { queue?: string }): ActionResult;
  /** Closes the conversation: for the user, or if the given agent may. */
  end: (() => ActionResult) & ((agent: ActingAgent) => ActionResult);
  /** Stores a note that only agents see, through `viewFor`. */
  note(message: MessageToSend & Agent): ActionResult;
  /** Shows the other side for a few seconds that the user, or the given agent, is typing. */
  typing: (() => ActionResult) & ((agent: ActingAgent & { note?: boolean }) => ActionResult);
  /** Moves the read mark of the user, or of the given agent, forward to that message. */
  markRead(messageId: string, agent?: ActingAgent): ActionResult;
  /** Erases the content of a message that the user, or the given agent, wrote. A supervisor may erase any. */
  erase(messageId: string, agent?: ActingAgent): ActionResult;
  /** Stores a notice from the app, such as a greeting, and sends it through `chat` if there is one. */
  post(message: string | MessageToSend): ActionResult;
  /** The view with only this party's actions. An agent's also has the summary and the notes. It is built on each call. */
  viewFor(party: Party): ConversationView;
  /** Whether a message that was sent under `epoch` may still be stored. It is the check of a fenced message store. */
  mayDeliver(message: { author: Author; epoch: number }): boolean;
  /** Asks for a translation, which appears in the message's `translations`. */
  translate(messageId: string, language: string): void;
  /** For `createCall`. */
  readonly line: CallLine<ActionResult>;
  /** Resolves once `storage` has every change so far. After `close`, it rejects if the last save failed. */
  saved(): Promise<void>;
}
