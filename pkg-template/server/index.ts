export type { Identity } from "../dm/remote/protocol.js";
export type { Actor, AuditEntry, Authority, AuthorityConfig, ConversationPage, ListQuery } from "./api.js";
export { createAuthority } from "./authority.js";
export type { Database } from "./database/driver.js";
export type { HandlerConfig, ScreenedMessage, ScreenVerdict } from "./routes/config.js";
