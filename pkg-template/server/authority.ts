import { requireCount, requireOption } from "../core/config.js";
import { FloorkeeperError, requireField } from "../core/error.js";
import { reword } from "../core/status.js";
import { written } from "../dm/actions.js";
import { messageFor } from "../dm/audience.js";
import { eventInput } from "../dm/commit/input.js";
import { asHeard, compact, isShown } from "../dm/message.js";
import { admits, initialState, mayDeliver, view, viewFor } from "../dm/pure.js";
import { label } from "../dm/transcript.js";
import type { Authority, AuthorityConfig } from "./api.js";
import { startHost } from "./host.js";
import { waitingRowOf } from "./lists.js";
import { createHandler } from "./routes/handler.js";

/** Opens the database, brings its schema up to date, and starts to take over unfinished work. Call `close` at the end. */
export async function createAuthority(config: AuthorityConfig = {}): Promise<Authority> {
  const host = await startHost(config);
  const { settings, tables, checks, reader, lists, feed, writer, closing } = host;
  let closed: Promise<void> | undefined;

  function requireOpen(): void {
    if (closing.aborted) throw new FloorkeeperError("invalid_state", "the authority", "is closed");
  }

  function checked(conversationId: string): string {
    requireOpen();
    return initialState(conversationId).conversationId;
  }

  const dispatch: Authority["dispatch"] = async (conversationId, event, { requestId } = {}) => {
    const id = checked(conversationId);
    requireField(typeof event === "object" && event !== null, "event", "must be an object");
    // Every event happens at the server's time, whatever `at` its caller gave.
    const timed = { ...event, at: event.type === "TICK" ? settings.clock.now() : undefined } as typeof event;
    return writer.submit({ conversationId: id, requestId }, eventInput(timed, id, settings));
  };

  return {
    dispatch,
    post: async (conversationId, message) => dispatch(conversationId, { ...written(message), type: "NOTICE_POSTED" }),
    erase: (conversationId, messageId) => dispatch(conversationId, { type: "MESSAGE_ERASED", messageId }),
    async view(conversationId, party) {
      const role = party?.role === "agent" ? "agent" : "user";
      const { state, messages = [], queuePosition } = (await reader.whole(checked(conversationId), role)) ?? {};
      if (!state || (party && !admits(state, party))) return undefined;
      const present = party ? viewFor(state, party) : view(state);
      reword(present.status, settings.statusTexts);
      const shown = messages
        .flatMap(({ message }) => (party ? messageFor(message, { party }) : asHeard(message)) ?? [])
        .filter(isShown);
      const labelled = shown.map((message) => label(message, present, settings.statusTexts));
      return compact({ ...present, messages: labelled, queuePosition });
    },
    async mayDeliver(conversationId, message) {
      const { row } = await tables.conversations.load({ conversationId: checked(conversationId) }, true);
      if (row) checks.require(row);
      return row !== undefined && mayDeliver(row.head.state, message);
    },
    async list(query) {
      requireOpen();
      return lists.list(query);
    },
    async waiting({ limit } = {}) {
      requireOpen();
      return (await lists.waiting(limit)).map(waitingRowOf);
    },
    async audit(conversationId, { after = 0, limit = 1000 } = {}) {
      requireOption(Number.isInteger(after) && after >= 0, "after", "must be a whole number");
      requireCount(limit, "limit");
      return tables.conversations.audit(checked(conversationId), after, limit);
    },
    delete: async (conversationId) => host.delete(checked(conversationId)),
    handler: (routes) => createHandler(routes, { writer, feed, waiting: lists.waiting, settings, closing }),
    drain: host.drain,
    close: () => (closed ??= host.close()),
  };
}
