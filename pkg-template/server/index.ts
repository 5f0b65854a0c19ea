export type { Identity } from "../dm/remote/protocol.js";
export type { Actor, AuditEntry, Authority, AuthorityConfig, HandlerConfig } from "./api.js";
export { createAuthority } from "./authority.js";
export type { Database } from "./database.js";
