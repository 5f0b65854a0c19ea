export type { Clock } from "../core/clock.js";
export { type ErrorCode, FloorkeeperError } from "../core/error.js";
export type { Tool, ToolDefinition, ToolRequest, ToolSchema } from "../core/tools.js";
export type {
  AgentAction,
  Author,
  CallReport,
  CallStatus,
  CallView,
  Confirmation,
  Consent,
  ConsentPolicy,
  ContextMessage,
  Delivery,
  Draft,
  Effect,
  EscalationRules,
  HandoffReason,
  History,
  Mode,
  Options,
  Reason,
  Rejection,
  Responder,
  Status,
  StatusCode,
  Typist,
  UserAction,
  View,
} from "../generated/dm.js";
export type {
  ActingAgent,
  ActionResult,
  Agent,
  CallLine,
  Conversation,
  ConversationEvent,
  ConversationView,
  MessageActions,
  MessageToSend,
  UserActions,
} from "./api.js";
export { type ConversationConfig, createConversation } from "./conversation.js";
export type {
  Attachment,
  Content,
  ConversationSnapshot,
  Json,
  Message,
  StoredCall,
  StoredMessage,
  Translation,
} from "./message.js";
export type { Fault, Observation, Step } from "./observation.js";
export type {
  ChatPort,
  DraftHandoff,
  DraftItem,
  DraftRequest,
  DraftResult,
  Handoff,
  HandoffDetails,
  ModelCall,
  ModelMessage,
  ModelPort,
  ModelTool,
  ModerationPort,
  NotifyPort,
  OutgoingMessage,
  PortCall,
  SendResult,
  StoragePort,
  ToolRun,
  TranslatePort,
} from "./ports.js";
export {
  compileAiContext,
  initialState,
  mayDeliver,
  redact,
  requiresHuman,
  restore,
  step,
  step as reduce,
  view,
  viewFor,
} from "./pure.js";
export * from "./remote/exports.js";
export type { ContextPolicy, EffectsConfig, Escalation } from "./settings.js";
export type { Event, Outcome, Party, State } from "./types.js";
export { setDebug } from "./wasm.js";
