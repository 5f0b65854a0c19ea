export type { IncomingMessage } from "../shared/chat-message.js";
export type { AdapterReport, ReportingConfig } from "../shared/report.js";
export {
  createTencentChat,
  createTencentTranslation,
  type TencentChatConfig,
  type TencentChatLike,
  type TencentTranslationConfig,
} from "./chat.js";
export { readTencentMessage, type TencentMessage, type TencentReadConfig } from "./message.js";
export { createSendCheck, type SendCheckConfig } from "./webhook.js";
