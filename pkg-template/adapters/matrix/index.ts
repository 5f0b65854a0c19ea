export type { IncomingMessage } from "../shared/chat-message.js";
export type { AdapterReport, ReportingConfig } from "../shared/report.js";
export { createMatrixChat, type MatrixChatConfig, type MatrixClientLike } from "./chat.js";
export { type MatrixReadConfig, readMatrixMessage } from "./message.js";
