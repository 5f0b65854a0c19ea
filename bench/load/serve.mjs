// The side of a server process that `startCluster` talks to. Its identities are scripted stand-ins.
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";

/** @type {import("floorkeeper/server").HandlerConfig} */
export const ROUTES = {
  requestsPerMinute: 1_000_000,
  authenticate(request, { conversationId = "" }) {
    const who = request.headers.get("x-who") ?? "user";
    return who === "user" ? { role: "user", conversationId } : { role: "agent", agentId: who };
  },
};

/**
 * Serves HTTP on a free port, which it tells its parent, and runs the workloads that the parent names.
 * @param {(request: Request) => Response | Promise<Response>} handler
 * @param {Record<string, (...args: any[]) => Promise<number | object>>} workloads
 */
export function serve(handler, workloads) {
  process.on("message", async (/** @type {[string, ...unknown[]]} */ [name, ...args]) => {
    process.send?.(await workloads[name]?.(...args));
  });
  process.on("disconnect", () => process.exit());
  const server = createServer(getRequestListener(handler)).listen({ port: 0, host: "127.0.0.1", backlog: 4096 }, () => {
    process.send?.(/** @type {import("node:net").AddressInfo} */ (server.address()).port);
  });
}
