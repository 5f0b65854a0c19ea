import type { Clock } from "../../core/clock.js";
import type {
  ChatPort,
  DraftItem,
  DraftRequest,
  Handoff,
  ModelPort,
  ModerationPort,
  NotifyPort,
  OutgoingMessage,
  TranslatePort,
} from "../../dm/ports.js";

/** The delays of the scripted services, in milliseconds. */
export interface DmTiming {
  /** The model writes a draft, or the first word of a streamed one. Default 800. */
  modelMs: number;
  /** It streams each further word. Default 40. */
  wordMs: number;
  /** Moderation reviews it. Default 200. */
  moderationMs: number;
  /** A message lands in the chat service. Default 100. */
  sendMs: number;
  /** A message with the fault `land_late` does. Default 60,000. */
  lateMs: number;
  /** A look-up answers. Default 100. */
  lookUpMs: number;
  /** The agents are told. Default 50. */
  notifyMs: number;
  /** A text is translated. Default 300. */
  translateMs: number;
}

/** What each scripted port can get wrong. */
export interface DmFaults {
  /** `ignore_abort` gives its draft although it was cancelled. `break_off` throws after half of its words. */
  model: "throw" | "break_off" | "hang" | "empty" | "recommend_human" | "ignore_abort";
  /** `ignore_abort` approves although it was cancelled. */
  moderation: "throw" | "hang" | "block" | "unavailable" | "ignore_abort";
  /** With `lose_answer` the message lands and the call throws. With `land_late` it lands after `lateMs`. */
  send: "throw" | "hang" | "fail" | "fail_retryable" | "lose_answer" | "land_late";
  lookUp: "throw" | "hang" | "cannot_tell";
  notify: "throw" | "hang";
  translate: "throw" | "hang";
}

/** How the scripted services behave. */
export interface ScriptedDmOptions {
  /** Default: the system's. */
  clock?: Clock;
  /** The model's text, or a list of texts, calls and a handoff. Default: a sentence that repeats the message that it answers. */
  reply?(request: DraftRequest): string | readonly DraftItem[];
  /** Asked as each message is about to land. `false` refuses it, as a fenced store refuses a stale epoch. */
  admit?(message: OutgoingMessage): boolean;
  /** Replaces any of the delays. */
  timing?: Partial<DmTiming>;
}

/** Stand-ins for the services around a DM, and a record of what they really did. */
export interface ScriptedDm {
  /** Spread them into `createConversation` or `createAuthority`. */
  readonly ports: {
    chat: ChatPort;
    model: ModelPort;
    moderation: ModerationPort;
    notify: NotifyPort;
    translate: TranslatePort;
  };
  /** Spoils one call of a port: the next that has no fault waiting for it. */
  failNext<Port extends keyof DmFaults>(port: Port, fault: DmFaults[Port]): void;
  /** Every request that the model received. */
  readonly requests: readonly DraftRequest[];
  /** Every call of `chat.send`. */
  readonly sends: readonly OutgoingMessage[];
  /** Every message that reached the user, whatever the sender was told. One sent twice is here twice. */
  readonly landed: readonly OutgoingMessage[];
  /** Every handoff that the agents were told of. */
  readonly handoffs: readonly Handoff[];
}
