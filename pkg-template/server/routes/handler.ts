import { FloorkeeperError } from "../../core/error.js";
import { PROTOCOL, Refusal, type RefusalBody } from "../../dm/remote/protocol.js";
import { UnreadableRow } from "../unreadable.js";
import { type HandlerConfig, readHandlerConfig } from "./config.js";
import { events, messages, updates } from "./conversation.js";
import type { Exchange, HandlerParts } from "./exchange.js";
import { inbox, waiting } from "./inbox.js";

const ROUTES = new Map<string, [method: string, answer: (exchange: Exchange) => Promise<object>]>([
  ["updates", ["GET", updates]],
  ["messages", ["GET", messages]],
  ["events", ["POST", events]],
  ["actions", ["POST", events]],
  ["waiting", ["GET", waiting]],
  ["inbox", ["POST", inbox]],
]);

const HEADERS = { "cache-control": "no-store", "x-content-type-options": "nosniff" };

export function createHandler(config: HandlerConfig, parts: HandlerParts): (request: Request) => Promise<Response> {
  const own = readHandlerConfig(config);

  function route(request: Request): Promise<object> {
    const { pathname, searchParams: query } = new URL(request.url);
    const name = pathname.slice(pathname.lastIndexOf("/") + 1);
    const [method, answer] = ROUTES.get(name) ?? [];
    if (!answer) throw new Refusal(404, `the routes are ${[...ROUTES.keys()].join(", ")}`);
    if (method !== request.method) throw new Refusal(405, `${name} takes only ${method}`);
    if (parts.closing.aborted) throw new Refusal(503, "the authority is closed");
    if (query.get("protocol") !== String(PROTOCOL)) {
      throw new Refusal(
        400,
        `this server speaks protocol=${PROTOCOL}: update floorkeeper in the app, or reload the page`,
      );
    }
    return answer({ ...parts, ...own, request, query });
  }

  function refusalOf(error: unknown): Refusal {
    if (error instanceof Refusal) return error;
    if (error instanceof FloorkeeperError && error.code !== "invalid_state") return new Refusal(400, error.message);
    const isReported = error instanceof UnreadableRow;
    if (!isReported && !parts.closing.aborted) parts.settings.report(error, { source: "storage" });
    return new Refusal(503, "the request could not be served; it is safe to repeat");
  }

  return async (request) => {
    try {
      return Response.json(await route(request), { headers: HEADERS });
    } catch (error) {
      const { status, message, retryAfterMs } = refusalOf(error);
      const body: RefusalBody = { refusedBy: "floorkeeper", error: message, retryAfterMs };
      const wait = retryAfterMs !== undefined && { "retry-after": String(Math.ceil(retryAfterMs / 1000)) };
      return Response.json(body, { status, headers: { ...HEADERS, ...wait } });
    }
  };
}
