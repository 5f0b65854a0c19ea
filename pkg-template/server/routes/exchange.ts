// One request as the routes see it: who made it, and what its query and body hold.
import { requireOption } from "../../core/config.js";
import { requireField } from "../../core/error.js";
import { compact } from "../../dm/message.js";
import { type Cursor, type Identity, LONGEST_POLL_MS, Refusal, type Self } from "../../dm/remote/protocol.js";
import type { Settings } from "../../dm/settings.js";
import type { Feed } from "../feed.js";
import type { Lists } from "../lists.js";
import { MAX_INTEGER } from "../tables/rows.js";
import type { Writer } from "../writer.js";
import type { HandlerSettings } from "./config.js";

/** What the routes get from the authority. */
export interface HandlerParts {
  writer: Pick<Writer, "submit" | "admit">;
  feed: Pick<Feed, "read" | "older" | "hold">;
  waiting: Lists["waiting"];
  /** Its clock shows the database's time. */
  settings: Settings;
  closing: AbortSignal;
}

export interface Exchange extends HandlerParts, HandlerSettings {
  request: Request;
  query: URLSearchParams;
}

export type AgentIdentity = Extract<Identity, { role: "agent" }>;

function isIdentity(identity: Identity): boolean {
  if (identity.role === "user") return true;
  const { role, agentId, queues = [] } = identity;
  return role === "agent" && Boolean(agentId) && Array.isArray(queues);
}

/** Asks the app who made the request, and whether they may reach that conversation. */
export async function identify({ app, request, settings }: Exchange, conversationId?: string): Promise<Identity> {
  let identity: Identity | null | undefined;
  try {
    identity = await app.authenticate(request, { conversationId });
    const problem = "must give a user, an agent with an agentId and any queues in an array, or nothing";
    requireOption(!identity || isIdentity(identity), "authenticate", problem);
  } catch (error) {
    settings.report(error, { source: "listener", conversationId });
    throw new Refusal(500, "authenticate failed");
  }
  if (!identity) throw new Refusal(401, "not authenticated");
  if (identity.role === "user" && (conversationId === undefined || identity.conversationId !== conversationId)) {
    throw new Refusal(403, "a user reaches only their own conversation");
  }
  return identity;
}

/** `identify` refuses a user when no conversation is named, so this gives an agent. */
export const identifyAgent = (exchange: Exchange) => identify(exchange) as Promise<AgentIdentity>;

/** Copies only the known fields, because the app's identity may hold more, such as its whole session. */
export function selfOf(identity: Identity): Self {
  if (identity.role === "user") return { role: "user" };
  const { role, agentId, agentLabel, supervisor, queues } = identity;
  // Only `true` makes a supervisor, so that a claim such as "false" from a token does not.
  return compact({ role, agentId, agentLabel, supervisor: supervisor && supervisor === true, queues });
}

export function wholeNumber(given: unknown, name: string, most = MAX_INTEGER): number | undefined {
  if (given === null || given === undefined) return undefined;
  const isWhole = typeof given !== "object" && /^\d+$/.test(String(given));
  requireField(isWhole && Number(given) <= most, name, `must be a whole number up to ${most}`);
  return Number(given);
}

export function waitMsOf({ query, holdMs }: Exchange): number {
  return Math.min(wholeNumber(query.get("waitMs"), "waitMs", LONGEST_POLL_MS) ?? 0, holdMs);
}

/** Reads a cursor from a query's fields, or from an entry of an inbox's body. */
export function readCursor({ since, instance, stamp, queuePosition }: Record<string, unknown>): Cursor {
  for (const [name, value] of Object.entries({ instance, stamp })) {
    requireField(value === undefined || typeof value === "string", name, "must be a string");
  }
  return {
    since: wholeNumber(since, "since"),
    instance: instance as string | undefined,
    stamp: stamp as string | undefined,
    queuePosition: wholeNumber(queuePosition, "queuePosition"),
  };
}

export async function readJson({ request, maxBodyBytes, settings }: Exchange): Promise<Record<string, unknown>> {
  // A form on another site cannot send this type, which keeps cookie sessions safe from it.
  if (!/^application\/json\s*(;|$)/i.test(request.headers.get("content-type") ?? "")) {
    throw new Refusal(415, "the body must be application/json");
  }
  const announced = Number(request.headers.get("content-length"));
  const tooLarge = () => new Refusal(413, `the body is larger than ${maxBodyBytes} bytes`);
  if (announced > maxBodyBytes) throw tooLarge();
  let size = 0;
  const counted = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > maxBodyBytes) throw tooLarge();
      controller.enqueue(chunk);
    },
  });
  const wasUsed = request.bodyUsed;
  try {
    return Object(await new Response(request.body?.pipeThrough(counted)).json());
  } catch {
    if (size > maxBodyBytes) throw tooLarge();
    // The parser's own message quotes the text.
    if (!wasUsed && (size > 0 || !announced || request.signal.aborted)) {
      throw new Refusal(400, "the body is not valid JSON");
    }
    const cause = "something else has read the body: mount the handler before a body parser such as express.json()";
    settings.report(new Error(cause), { source: "listener" });
    throw new Refusal(400, cause);
  }
}
