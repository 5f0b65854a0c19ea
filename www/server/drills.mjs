// Each drill plays one failure through an authority of its own, on the demo's database.
import { EventEmitter, once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { createAuthority } from "floorkeeper/server";

/** @typedef {import("floorkeeper/server").AuthorityConfig} Ports */
/** @typedef {ReturnType<typeof createStage>} Stage */

const DRAFT = { text: "Your order ships tomorrow." };
const PATIENCE_MS = 60_000;

/** @param {string} agentId @param {string} agentLabel */
const claimBy = (agentId, agentLabel) => /** @type {const} */ ({ type: "HUMAN_CLAIMED", agentId, agentLabel });
const [CLAIM_A, CLAIM_B] = [claimBy("agent-a", "Demo agent A"), claimBy("agent-b", "Demo agent B")];

/** A model that drafts only when it is told to, whatever its signal says. */
function heldModel() {
  const cues = new EventEmitter();
  async function draft() {
    cues.emit("asked");
    await once(cues, "release");
    return DRAFT;
  }
  return { model: { draft }, wasAsked: once(cues, "asked"), release: () => cues.emit("release") };
}

/** @type {Record<string, (stage: Stage) => Promise<void>>} */
const DRILLS = {
  async "late-draft"({ start, ask, send, until }) {
    const { model, wasAsked, release } = heldModel();
    await start({ model });
    await ask();
    await wasAsked;
    await send({ type: "REQUEST_HUMAN" });
    await send(CLAIM_A);
    release();
    await until("AI_DRAFTED");
  },

  async "mid-sentence"({ start, ask, send, untilShown }) {
    const cues = new EventEmitter();
    async function* draft() {
      try {
        yield "Your order ships tomorrow, and I can also offer";
        await once(cues, "release");
        yield " you a discount.";
      } finally {
        cues.emit("ended");
      }
    }
    // With no moderation, text is shown as it comes and not sentence by sentence.
    await start({ model: { draft }, moderation: "none", stream: true });
    await ask();
    await untilShown("offer");
    await send({ ...CLAIM_A, takeover: true });
    await Promise.all([once(cues, "ended"), cues.emit("release")]);
  },

  async "two-claims"({ start, send }) {
    await start();
    await send({ type: "REQUEST_HUMAN" });
    await Promise.all([send(CLAIM_A), send(CLAIM_B)]);
  },

  async "moderation-down"({ start, ask, until }) {
    await start({ moderation: { review: () => Promise.reject(new Error("The drill's moderation is down")) } });
    await ask();
    await until("MODERATION_REJECTED");
  },

  async "unknown-delivery"({ start, ask, until }) {
    const landed = new Set();
    await start({
      chat: {
        async send({ clientMessageId }) {
          landed.add(clientMessageId);
          throw new Error("The drill's chat service lost its answer");
        },
        findByClientMessageId: async (_, clientMessageId) => ({ delivered: landed.has(clientMessageId) }),
      },
    });
    await ask();
    await until("DELIVERY_RECONCILED");
  },

  async release({ start, send }) {
    await start();
    await send({ type: "USER_OPTED_IN" });
    await send({ type: "REQUEST_HUMAN" });
    const { agentId } = CLAIM_A;
    const { epoch } = (await send(CLAIM_A)).state;
    await send({ type: "HUMAN_MESSAGE", agentId, epoch, messageId: "h1", text: "It is on its way." });
    await send({ type: "HUMAN_RELEASED", agentId, epoch });
    await send({ type: "USER_MESSAGE", messageId: "m1", text: "Thanks. One more thing?" });
    await send({ type: "HUMAN_MESSAGE", agentId, epoch, messageId: "h2", text: "This comes too late." });
  },

  async restart({ start, ask, until }) {
    const { model, wasAsked } = heldModel();
    await start({ model });
    await ask();
    await wasAsked;
    await start();
    await until("BOT_DELIVERED");
  },
};

/** @param {string} what @param {() => Promise<boolean | undefined>} hasCome */
async function waitFor(what, hasCome) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await hasCome())) {
    if (Date.now() > deadline) throw new Error(`“${what}” never came`);
    await setTimeout(25);
  }
}

/** @param {import("floorkeeper/server").Database} database @param {string} id */
function createStage(database, id) {
  /** @type {import("floorkeeper/server").Authority} */
  let authority;
  /** @type {number | undefined} */
  let restartedAfter;
  /** @param {import("floorkeeper/dm").ConversationEvent} event */
  const send = (event) => authority.dispatch(id, event);

  return {
    send,
    /** Starts an authority in place of the one that runs. @param {Ports} [ports] */
    async start(ports) {
      restartedAfter = (await authority?.audit(id))?.length;
      await authority?.close();
      authority = await createAuthority({
        database,
        schema: "floorkeeper_drills",
        model: { draft: async () => DRAFT },
        moderation: { review: async () => ({ decision: "approved" }) },
        onError() {},
        ...ports,
      });
    },
    async ask() {
      await send({ type: "USER_OPTED_IN" });
      await send({ type: "USER_MESSAGE", messageId: "m1", text: "Where is my order?" });
    },
    /** @param {string} type */
    until: (type) => waitFor(type, async () => (await authority.audit(id)).some(({ event }) => event.type === type)),
    /** @param {string} words */
    untilShown: (words) =>
      waitFor(words, async () => (await authority.view(id))?.messages.at(-1)?.text.includes(words)),
    async result() {
      return {
        audit: await authority.audit(id),
        restartedAfter,
        messages: (await authority.view(id))?.messages,
      };
    },
    async clear() {
      await authority?.delete(id).finally(authority.close);
    },
  };
}

/** @param {import("floorkeeper/server").Database} database */
export function createDrills(database) {
  // Authorities on one schema take over each other's work, so the drills take turns.
  /** @type {Promise<unknown>} */
  let last = Promise.resolve();

  /** @param {string} name */
  async function play(name) {
    const drill = Object.hasOwn(DRILLS, name) && DRILLS[name];
    if (!drill) throw new Error(`The drills are: ${Object.keys(DRILLS).join(", ")}`);
    const stage = createStage(database, `dm-${crypto.randomUUID().slice(0, 4)}`);
    try {
      await drill(stage);
      return await stage.result();
    } finally {
      await stage.clear();
    }
  }

  return {
    idle: () => last,
    /** @param {string} name */
    run(name) {
      const result = last.then(() => play(name));
      last = result.catch(() => {});
      return result;
    },
  };
}
