import type { Tool, ToolDefinition, ToolRequest } from "../core/tools.js";
import type { Author, ContextMessage, HandoffReason, StatusCode } from "../generated/dm.js";
import type { Content, ConversationSnapshot, Message, StoredMessage } from "./message.js";

/** Every port call gets one. A port that ignores its signal changes nothing. */
export interface PortCall {
  signal: AbortSignal;
}

/** A message for the chat service to deliver. */
export interface OutgoingMessage extends Content {
  conversationId: string;
  /** Our id for it, the same for every attempt. Only the AI's is unique beyond its conversation. */
  clientMessageId: string;
  /** `system` for a notice. */
  author: Author;
  /** May be empty if there are attachments. */
  text: string;
  /** On a notice of a change of authority: which. */
  code?: StatusCode;
  /** The epoch under which it may be sent. A fenced store refuses any other. */
  epoch: number;
  replyToMessageId?: string;
}

/** `failed` means that it definitely did not land. Anything less certain is `unknown`. */
export type SendResult =
  | { outcome: "delivered"; serverMessageId: string }
  | { outcome: "unknown" }
  | { outcome: "failed"; retryable: boolean };

/** The app's chat service. */
export interface ChatPort {
  /** A send that throws or times out counts as `unknown`. */
  send(message: OutgoingMessage, call: PortCall): Promise<SendResult>;
  /** Only reads. Answers `false` only if the send can no longer land, and `null` if it cannot tell. */
  findByClientMessageId(
    conversationId: string,
    clientMessageId: string,
    call: PortCall,
  ): Promise<{ delivered: boolean | null }>;
}

/** Translates one text. The source is never replaced. */
export type TranslatePort = (request: { text: string; language: string } & PortCall) => Promise<{ text: string }>;

/** A call that the model made earlier. Its `callId` is the model's own. */
export interface ModelCall extends ToolRequest {
  /** What the tool gave, or why it gave nothing. */
  result: string;
  /** The calls of one request have the same number. */
  round: number;
}

/** A message as the model reads it. Its text is never blank. */
export interface ModelMessage extends ContextMessage, Content {
  /** Present if `text` is a translation into this language, and not what the author wrote. */
  translatedTo?: string;
  /** On an `ai` message: it was stopped, so the user got only this much. */
  cut?: true;
  /** On an `ai` message: it stands for this call, which its text describes. */
  call?: ModelCall;
}

/** What the model is asked to answer. */
export interface DraftRequest extends PortCall {
  conversationId: string;
  /** The user's message that the reply answers. */
  sourceMessageId: string;
  /** The newest messages that the model may read, oldest first. Only calls for this reply follow the one to answer. */
  context: readonly ModelMessage[];
  /** What the model may call. It is empty once the reply has used up its `maxToolRounds`. */
  tools: readonly ToolDefinition[];
  /** The text is shown as it comes, so an async iterable gets it to the user sooner. */
  stream: boolean;
  /** The reply will be read aloud. */
  spoken?: true;
}

/** How the model gives the conversation to a person. */
export interface DraftHandoff {
  /** The AI's last line. It is moderated and sent, and then the handoff follows, even if that failed. */
  say?: string;
  /** For the agents only. */
  summary?: string;
  /** `route` may pick another. */
  queue?: string;
}

/** A draft, calls, silence or a handoff. With `recommendHuman` or `handOff`, any `text` is dropped. */
export type DraftResult = Content & {
  text?: string;
  calls?: readonly ToolRequest[];
  /** The message needs no answer. */
  silent?: boolean;
  recommendHuman?: boolean;
  handOff?: DraftHandoff;
} & (
    | { text: string }
    | { calls: readonly ToolRequest[] }
    | { silent: true }
    | { recommendHuman: true }
    | { handOff: DraftHandoff }
    | Required<Pick<Content, "attachments">>
  );

/** One item of a streamed answer. An empty text says that the model is still at work. A handoff ends the answer. */
export type DraftItem = string | ToolRequest | { silent: true } | { recommendHuman: true } | { handOff: DraftHandoff };

/** What a tool's `run` is told. */
export interface ToolRun extends PortCall {
  conversationId: string;
  /** Unique in the conversation. With `conversationId` it makes an idempotency key. */
  callId: string;
}

/** A tool that comes with the model. Unless it needs approval, its calls count as confirmed, and run at most once. */
export interface ModelTool extends Tool<ToolRun> {
  /** The user is asked first. If they do not answer, the conversation goes to a person. */
  needsApproval?: boolean | ((args: unknown, run: ToolRun) => boolean | Promise<boolean>);
}

/** Writes the AI's replies. */
export interface ModelPort {
  /** A call that throws or times out hands the conversation to a person. */
  draft(request: DraftRequest): AsyncIterable<DraftItem> | Promise<DraftResult | AsyncIterable<DraftItem>>;
  /** The model's own tools. It is asked before each draft, and again before one of them runs. */
  tools?(
    request: Omit<DraftRequest, "tools" | "stream">,
  ): Record<string, ModelTool> | Promise<Record<string, ModelTool>>;
}

/** Reviews each draft, or each part of a streamed reply, before the user sees it. */
export interface ModerationPort {
  /** A call that throws, times out or answers anything else counts as `unavailable`. `call` has the rest of the draft. */
  review(text: string, call: PortCall & Content): Promise<{ decision: "approved" | "blocked" | "unavailable" }>;
}

/** A conversation that waits for a person. */
export interface HandoffDetails {
  conversationId: string;
  reason: HandoffReason;
  /** For `route`, the queue that the model asked for, or in which the conversation was. */
  queue?: string;
  /** The model's summary. Keep it from the user. */
  summary?: string;
  /** The newest messages of every author, oldest first, without notes. */
  messages: readonly Message[];
}

/** What the agents are told of a conversation that waits. */
export interface Handoff extends HandoffDetails, PortCall {
  /** The same whenever this notification is repeated, to deduplicate on. A deleted conversation's ids may come again. */
  id?: string;
  /** Nobody claimed the conversation within `waitMs`. */
  reminder?: boolean;
}

/** Tells the agents. A call that throws or times out is reported and made again, so it may arrive twice. */
export type NotifyPort = (handoff: Handoff) => unknown;

/** Keeps a conversation across restarts. Give what it last saved to `from`. */
export interface StoragePort {
  /**
   * Effects wait until this resolves, and the next call too. One that throws or takes over 5 s is reported and made again.
   * `changed` holds the messages that are new or changed since the last save, for a store with a row for each.
   */
  save(snapshot: ConversationSnapshot, changed: readonly StoredMessage[]): unknown;
}
