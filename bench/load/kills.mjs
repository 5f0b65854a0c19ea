import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { connect, listWaiting } from "floorkeeper/dm";
import { report } from "../measure.mjs";
import { scaled } from "./support.mjs";

const [KILLS, CONVERSATIONS, SETTLE_MS] = [scaled(50), 20, 20_000];

/** @typedef {import("floorkeeper/dm").RemoteConversation} Client */

/** @template Item @param {Item[]} items */
const pick = (items) => /** @type {Item} */ (items[Math.floor(Math.random() * items.length)]);

/** @type {import("./cluster.mjs").Setup} */
export const setup = { profile: "acting" };

/** @param {import("./cluster.mjs").Cluster} cluster */
export async function run(cluster) {
  let cutRequests = 0;
  /** @type {NonNullable<import("floorkeeper/dm").Endpoint["fetch"]>} */
  async function fetch(url, init) {
    try {
      return await cluster.fetch(url, init);
    } catch (error) {
      cutRequests += Number(init.method === "POST");
      throw error;
    }
  }
  const endpoint = (/** @type {string} */ who) => ({ url: "", headers: { "x-who": who }, fetch });
  const rooms = Array.from({ length: CONVERSATIONS }, (_, index) => {
    const id = `kill-${index}`;
    const clients = ["user", "ana", "bo"].map((who) => connect({ ...endpoint(who), conversationId: id }));
    const [acknowledged, rejected, confirmed] = /** @type {[string[], string[], string[]]} */ ([[], [], []]);
    return { id, isOrderly: index % 2 === 0, clients, acknowledged, rejected, confirmed, shown: watchReplies(clients) };
  });

  let [kills, written] = [0, 0];
  const playing = rooms.flatMap((room) =>
    room.clients.map(async (client) => {
      /** @param {Client["reply"]} post */
      async function say(post) {
        const text = `${Math.random() < 0.4 ? "refund" : "message"} ${written++}`;
        room[(await post(text)).rejected ? "rejected" : "acknowledged"].push(text);
      }
      for (; kills < KILLS; await sleep(Math.random() * 1000)) {
        if (!(await answerCall(client, room.confirmed))) await (room.isOrderly ? orderlyMove : nextMove)(client, say);
      }
    }),
  );
  for (; kills < KILLS; kills++) {
    await sleep(Math.random() * 1000);
    await cluster.replaceOne("SIGKILL");
  }
  await Promise.all(playing);

  /** A conversation is stuck unless it is at rest: answered, or with a person, or on their list. */
  async function findStuck() {
    await Promise.all(
      rooms.flatMap(({ clients, confirmed }) => clients.map((client) => answerCall(client, confirmed))),
    );
    const waiting = await listWaiting({ ...endpoint("ana"), limit: 1000 });
    const { rows } = await cluster.pool.query(
      `select id, head->'state'->>'mode' as mode,
        exists (select from floorkeeper.jobs where instance = c.instance) as busy,
        exists (select from notified where id = c.id) as notified,
        (select json_agg(message order by position) from floorkeeper.messages where instance = c.instance) as messages
      from floorkeeper.conversations c where id like 'kill-%'`,
    );
    return rooms.map((room) => {
      const { mode, busy, notified, messages } = rows.find(({ id }) => id === room.id);
      const isListed = notified && waiting.some(({ conversationId }) => conversationId === room.id);
      const { author, code, delivery } = messages.at(-1);
      // After an opt-in with no question, there is nothing to answer.
      const isAnswered = mode === "ai_ready" && (code === "ai_on" || (author === "ai" && !delivery));
      const rests =
        isAnswered || (mode === "handoff_pending" ? isListed : ["consent_required", "human_active"].includes(mode));
      const said = outline(messages);
      const behind = room.clients.filter(
        (client) => !isDeepStrictEqual(outline(client.getView().messages), said),
      ).length;
      const ending = JSON.stringify({ id: room.id, mode, busy, author, code, delivery });
      return { ...judge(messages, room), stuck: Number(busy || !rests), behind, ending };
    });
  }
  let verdicts = await findStuck();
  for (const end = Date.now() + SETTLE_MS; Date.now() < end && verdicts.some(({ stuck, behind }) => stuck + behind); ) {
    verdicts = await sleep(500).then(findStuck);
  }
  for (const { stuck, ending } of verdicts) if (stuck) console.log(`Stuck: ${ending}`);
  for (const { clients } of rooms) for (const client of clients) client.close();

  const { rowCount: timedOut } = await cluster.pool.query(
    "select from floorkeeper.audit where entry->'event'->>'type' = 'TICK' and entry->>'status' = 'person_requested'",
  );
  const { rows: runs } = await cluster.pool.query(
    "select id, call_id, count(*)::integer as times from tool_runs group by id, call_id",
  );
  const wasConfirmed = (/** @type {Record<string, string>} */ { id, call_id }) =>
    rooms.some((room) => room.id === id && room.confirmed.some((callId) => callId === call_id));
  const { rowCount: unknown } = await cluster.pool.query(
    "select from floorkeeper.notes where message->'call'->>'status' = 'unknown'",
  );
  const total = (/** @type {Exclude<keyof (typeof verdicts)[number], "ending">} */ name) =>
    verdicts.reduce((sum, verdict) => sum + verdict[name], 0);
  report(
    `${CONVERSATIONS} conversations, each with a user and two agents on connect. In half of them all act at random. The AI streams, and ` +
      "calls a tool that the user confirms or declines. Either process gets " +
      "SIGKILL within a second of the last replacement's start. The stored transcripts are then read with plain SQL.",
    [
      ["Kills", kills],
      ["Actions cut off and repeated by their client", cutRequests],
      ["Acknowledged messages", rooms.flatMap(({ acknowledged }) => acknowledged).length],
      ["AI replies", total("replies")],
      ["  of which were cut", total("cut")],
      ["Changes of authority", total("changes")],
      ["Tool calls that ran", runs.length],
      ["Tool calls whose outcome a kill left unknown", unknown ?? 0],
      ["Tool calls that ran twice", runs.filter(({ times }) => times > 1).length, 0],
      ["Tool calls that ran unconfirmed", runs.filter((run) => !wasConfirmed(run)).length, 0],
      ["Replies that lost text which a client had shown", total("unsaid"), 0],
      ["Acknowledged messages lost", total("lost"), 0],
      ["Messages doubled, or stored although rejected", total("extra"), 0],
      ["Replies of the AI or an agent after a change of authority", total("trespasses"), 0],
      ["Replies that timed out instead of being taken over", timedOut ?? 0],
      [`Conversations stuck after ${SETTLE_MS / 1000} s`, total("stuck"), 0],
      ["Clients whose transcript differs from the stored one", total("behind"), 0],
    ],
  );
}

/** The longest text that any of the clients has shown of each of the AI's replies. @param {Client[]} clients */
function watchReplies(clients) {
  /** @type {Map<string, string>} */
  const shown = new Map();
  for (const client of clients) {
    client.subscribe(() => {
      for (const { messageId, author, text } of client.getView().messages.slice(-5)) {
        if (author === "ai" && text.length > (shown.get(messageId)?.length ?? 0)) shown.set(messageId, text);
      }
    });
  }
  return shown;
}

/** What every party sees of a transcript. @param {readonly import("floorkeeper/dm").StoredMessage[]} messages */
const outline = (messages) =>
  messages.filter(({ note }) => !note).map(({ messageId, text, delivery, cut }) => [messageId, text, delivery, cut]);

/** Declines a call that waits for this user, or confirms it with a double click. @param {Client} client @param {string[]} confirmed */
async function answerCall(client, confirmed) {
  const { self, confirmations } = client.getView();
  const callId = self?.role === "user" ? confirmations[0]?.callId : undefined;
  if (callId === undefined) return false;
  if (Math.random() < 0.2) return client.declineTool(callId);
  confirmed.push(callId);
  return Promise.all([client.confirmTool(callId), client.confirmTool(callId)]);
}

/**
 * The user waits for each answer, and agents hand the conversation straight back, so that many kills meet a running tool.
 * @param {Client} client @param {(post: Client["reply"]) => Promise<void>} say
 */
function orderlyMove(client, say) {
  const { self, owner, mode, actions } = client.getView();
  if (self?.role === "user")
    return actions.user.includes("opt_in") ? client.optIn() : mode === "ai_ready" && say(client.send);
  return mode === "handoff_pending" ? client.claim() : self && owner === self.agentId && client.release();
}

/** @param {Client} client @param {(post: Client["reply"]) => Promise<void>} say */
function nextMove(client, say) {
  const { self, owner, mode, actions } = client.getView();
  const chance = Math.random();
  if (!self) return;
  if (self.role === "user") {
    if (actions.user.includes("opt_in")) return client.optIn();
    return chance < 0.9 ? say(client.send) : pick([client.requestHuman, client.optOut])();
  }
  if (mode === "handoff_pending") return client.claim();
  if (owner !== self.agentId) return chance < 0.03 && client.takeOver();
  if (chance < 0.5) return say(client.reply);
  return chance < 0.9 ? client.release() : client.transfer({ toAgentId: owner === "ana" ? "bo" : "ana" });
}

/**
 * Reads a transcript as its user would: each notice says who may speak until the next.
 * @param {import("floorkeeper/dm").StoredMessage[]} messages
 * @param {{ acknowledged: string[], rejected: string[], shown: Map<string, string> }} room
 */
function judge(messages, { acknowledged, rejected, shown }) {
  const isChange = (/** @type {(typeof messages)[number]} */ { code }) => code && !code.startsWith("tool_");
  const stored = new Map(messages.map(({ messageId, text }) => [messageId, text]));
  const texts = messages.flatMap(({ author, text }) => (author === "system" ? [] : text));
  const distinct = new Set(texts);
  let notice = messages[0];
  let trespasses = 0;
  for (const message of messages) {
    if (isChange(message)) notice = message;
    const isItsTurn = message.author === "ai" ? notice?.code === "ai_on" : notice?.agentId === message.agentId;
    if (["ai", "human"].includes(message.author) && !(isItsTurn && message.epoch >= (notice?.epoch ?? 0))) trespasses++;
  }
  return {
    trespasses,
    lost: acknowledged.filter((text) => !distinct.has(text)).length,
    extra: texts.length - distinct.size + rejected.filter((text) => distinct.has(text)).length,
    replies: messages.filter(({ author }) => author === "ai").length,
    cut: messages.filter(({ cut }) => cut).length,
    unsaid: [...shown].filter(([messageId, text]) => !stored.get(messageId)?.startsWith(text)).length,
    changes: messages.filter(isChange).length,
  };
}
