export type { AdapterReport, ReportingConfig } from "../shared/report.js";
export type { IncomingMessage } from "../shared/stamp.js";
export { createTencentChat, type TencentChatConfig, type TencentChatLike } from "./chat.js";
export { readTencentMessage, type TencentMessage, type TencentReadConfig } from "./message.js";
export { createTencentTranslation, type TencentTranslationConfig } from "./translation.js";
export { createSendCheck, type SendCheckConfig } from "./webhook.js";
