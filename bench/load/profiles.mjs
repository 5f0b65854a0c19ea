// The configurations of a server process. Their models, moderation and chat service are scripted stand-ins.
import { appendFileSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

export const SLOW_MODEL_MS = 3000;

/** @typedef {import("floorkeeper/server").AuthorityConfig} Config */
/** @typedef {{ pool: import("pg").Pool, awaitedReplies: Map<string, () => void>, calls: { total: number, now: number, peak: number } }} Shared */

const database = process.env.DATABASE_URL;
const moderation = { review: async () => /** @type {const} */ ({ decision: "approved" }) };

/** @param {Shared} shared @returns {import("floorkeeper/dm").ModelPort} */
const quickModel = ({ awaitedReplies }) => ({
  async draft({ conversationId, sourceMessageId }) {
    if (!awaitedReplies.has(conversationId)) await sleep(Math.random() * 300);
    return { text: `An answer to ${sourceMessageId}` };
  },
});

/** Streams three sentences. It asks for a refund where the user does, and names the question in the arguments. @type {import("floorkeeper/dm").ModelPort} */
const actingModel = {
  async *draft({ context, sourceMessageId }) {
    const last = context.at(-1);
    if (!last?.call && last?.text.startsWith("refund")) {
      yield { callId: "refund", name: "refund", arguments: JSON.stringify({ question: sourceMessageId }) };
      return;
    }
    for (const sentence of [`This is reply ${crypto.randomUUID()}. `, "It goes on. ", "It ends here."]) {
      await sleep(Math.random() * 250);
      yield sentence;
    }
  },
};

/** A message lands in a file the moment it is sent, and the answer takes up to 60 ms. @returns {import("floorkeeper/dm").ChatPort} */
function fileChat(log = process.env.CHAT_LOG ?? "") {
  const line = (/** @type {string[]} */ ...ids) => `${JSON.stringify(ids)}\n`;
  return {
    async send({ conversationId, clientMessageId }) {
      appendFileSync(log, line(conversationId, clientMessageId));
      await sleep(Math.random() * 60);
      return { outcome: "delivered", serverMessageId: clientMessageId };
    },
    findByClientMessageId: async (conversationId, clientMessageId) => ({
      delivered: readFileSync(log, "utf8").includes(line(conversationId, clientMessageId)),
    }),
  };
}

/** @satisfies {Record<string, (shared: Shared) => Config>} */
export const PROFILES = {
  fenced: (shared) => ({
    database: shared.pool,
    takeoverMs: 1000,
    model: quickModel(shared),
    moderation,
    // The speed step asks thousands of questions in one conversation.
    options: { maxReplies: false },
    observe: (seen) =>
      seen.kind === "transition" && seen.delivery && shared.awaitedReplies.get(seen.conversationId)?.(),
  }),

  /** Each run of the tool leaves a row at once, and then takes up to 400 ms. */
  acting: ({ pool }) => ({
    database,
    takeoverMs: 1000,
    model: actingModel,
    moderation,
    stream: true,
    notify: ({ conversationId }) => pool.query("insert into notified values ($1)", [conversationId]),
    tools: {
      refund: {
        description: "Refunds an order",
        parameters: { type: "object" },
        async run(_arguments, { conversationId, callId }) {
          await pool.query("insert into tool_runs values ($1, $2)", [conversationId, callId]);
          return sleep(Math.random() * 400, "refunded");
        },
      },
    },
  }),

  parked: (shared) => ({ database, takeoverMs: 1000, model: quickModel(shared), moderation, chat: fileChat() }),

  /** Every limit is at its default. */
  slow: ({ calls }) => ({
    database,
    moderation,
    model: {
      async draft() {
        calls.total++;
        calls.peak = Math.max(calls.peak, ++calls.now);
        await sleep(SLOW_MODEL_MS);
        calls.now--;
        return { text: "It ships on Monday." };
      },
    },
  }),
};
