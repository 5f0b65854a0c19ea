// What `floorkeeper/dm` exports of the client.
export type * from "./api.js";
export { connect } from "./connect.js";
export { listWaiting } from "./http.js";
export { connectInbox } from "./inbox.js";
export { type Identity, Refusal } from "./protocol.js";
