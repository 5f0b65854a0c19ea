import { createClient } from "matrix-js-sdk";

const logger = { trace() {}, debug() {}, info() {}, warn() {}, error() {}, getChild: () => logger };

/** The official client with its defaults, its retrying scheduler included. It only ever gets a loopback address. */
export function matrixClient(baseUrl, { user_id: userId, access_token: accessToken } = {}) {
  return createClient({ baseUrl, userId, accessToken, logger });
}
