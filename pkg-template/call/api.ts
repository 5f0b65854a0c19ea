import type { Clock } from "../core/clock.js";
import type { StatusTexts } from "../core/status.js";
import type { Conversation } from "../dm/api.js";
import type { RemoteConversation } from "../dm/remote/api.js";
import type { CallAction, CallStatusCode, Confirmation, Options, StatusCode, View } from "../generated/voice.js";
import type { Fault, Observation } from "../voice/api.js";
import type { RecognitionPort, SpeechPort } from "../voice/ports.js";

/** The user's side of a conversation, from `connect`, `createConversation` or `useConversation`. */
export type Chat = Pick<Conversation | RemoteConversation, "getView" | "subscribe" | "line" | "cancelReply">;

/** The options of a voice session that concern listening and speaking. The model and its tools are the conversation's. */
export type CallOptions = Omit<
  Options,
  | "speakable"
  | "modelMs"
  | "history"
  | "interrupted"
  | "readOnlyTools"
  | "tellLateResults"
  | "maxToolRounds"
  | "confirmMs"
  | "toolMs"
>;

/** A conversation, and the ports that give it ears and a voice. */
export interface CallConfig<Prepared = unknown> {
  /** The conversation to talk in. The call does not close it. */
  chat: Chat;
  /** Hears the user, from `start()` to `stop()`. */
  recognition: RecognitionPort;
  /** Speaks the AI's replies, and reads out notices and a person's replies. */
  speech: SpeechPort<Prepared>;
  /** Sees a turn that began while `call` awaited confirmation. Any other answer makes it an ordinary message. */
  confirmBySpeech?(text: string, call: Confirmation): "confirm" | "decline" | undefined;
  /** The voice session's options. `speechMs` is 30,000 here, so that a reply outlasts a pause for the connection. */
  options?: CallOptions;
  /** The app's own text for any status code. */
  statusTexts?: StatusTexts<StatusCode | CallStatusCode>;
  /** Receives every transition, rejection, latency and fault of the voice session. */
  observe?(observation: Observation): void;
  /** Receives what a port or a listener threw, and why a call was refused. Default: `console.error`. */
  onError?(error: unknown, fault: Fault): void;
  /** The source of time. Default: the device's. */
  clock?: Clock;
}

/** What to show of a call. The transcript and the confirmations are in the view of its `chat`. */
export interface CallView extends Pick<View, "failure" | "floor" | "partial" | "draft"> {
  /** Whether the call has been started, and has not ended. */
  active: boolean;
  /** What to tell the user. */
  status: { code: StatusCode | CallStatusCode; text: string };
  /** What the user can do now. Each is the method of the same name. */
  actions: CallAction[];
}

/** A conversation, spoken. Its methods need no `this`. */
export interface Call {
  /** Begins the call, in place of any other in this conversation. During a call, it starts a failed recognizer again. */
  start(): void;
  /** Ends the call. What was heard of a reply stays, and the conversation goes on as text. */
  stop(): void;
  /** Cuts what is being said, or the reply that is being written. */
  interrupt(): void;
  /** Releases the microphone. A reply plays on. */
  mute(): void;
  /** Listens again. */
  unmute(): void;
  /** What to show. It is the same object until something in it changes. */
  getView(): CallView;
  /** Calls `listener` after each change. Gives a function that stops that. */
  subscribe(listener: () => void): () => void;
  /** Stops the call for good, and frees its state. The last view stays. */
  close(): void;
}
