// A chat that streams and calls a tool, with crashes. The oracle sits in the ports, and watches the transcript.
import assert from "node:assert/strict";
import { createConversation } from "floorkeeper/dm";
import { createScriptedDm, createVirtualClock } from "floorkeeper/testing";

const ANA = { role: "agent", agentId: "ana" };
const FAULTS = [
  ...["throw", "hang", "break_off", "ignore_abort"].map((fault) => ({ port: "model", fault })),
  ...["throw", "hang", "block", "ignore_abort"].map((fault) => ({ port: "moderation", fault })),
];
/** These fall inside a reply, a review, a save and a tool's run, and beyond each deadline. */
const WAITS_MS = [0, 0, 100, 400, 900, 1100, 1400, 2500, 2500, 61_000];

function plan({ pick, below, chance }) {
  const moves = [
    [8, () => ({ do: "write" })],
    [8, () => ({ do: "confirm" })],
    [1, () => ({ do: "decline" })],
    [2, () => ({ do: "user", action: pick(["optOut", "cancelReply", "requestHuman"]) })],
    [4, () => ({ do: "user", action: pick(["optIn", "cancelRequest"]) })],
    [4, () => ({ do: "agent", action: pick(["takeOver", "release", "release"]) })],
    [1, () => ({ do: "fail", ...pick(FAULTS) })],
    [2, () => ({ do: "crash" })],
  ].flatMap(([weight, move]) => Array(weight).fill(move));
  const steps = Array.from({ length: 20 + below(30) }, () => ({ ...pick(moves)(), thenMs: pick(WAITS_MS) }));
  return [{ do: "configure", isModerated: chance(0.6), saveMs: pick([0, 300]) }, ...steps];
}

/** The world around any coordinator that `create` makes. `fixed` overrides each plan's configuration. */
export const chatWorld = (create, fixed) => ({ name: "dm-chat", plan, play: (steps) => play(create, steps, fixed) });

export const world = chatWorld(createConversation);

function createOracle(isModerated, count) {
  const [approved, confirmed, ran, objections] = [[], new Set(), new Set(), []];
  /** The text of each reply when a change of authority was first seen behind it. */
  let frozen = new Map();
  const object = (isRight, objection) => isRight || objections.push(objection);
  return {
    approved,
    confirmed,
    runs(callId) {
      object(confirmed.has(callId), `call ${callId} ran unconfirmed`);
      object(!ran.has(callId), `call ${callId} ran twice`);
      ran.add(callId);
      count("calls run");
    },
    sees({ messages }) {
      const lastChange = messages.findLastIndex(({ code }) => code && !code.startsWith("tool_"));
      for (const [at, { messageId, author, text }] of messages.entries()) {
        if (author !== "ai") continue;
        object((frozen.get(messageId) ?? text) === text, `"${text}" grew after a change of authority`);
        object(!isModerated || approved.some((judged) => judged.startsWith(text)), `"${text}" was shown unapproved`);
        if (at < lastChange) frozen.set(messageId, text);
      }
    },
    /** A crash loses what was not yet saved, so a reply may be shorter afterwards. */
    crashed() {
      frozen = new Map();
    },
    judge: () => assert.deepEqual(objections, [], objections[0]),
  };
}

async function play(create, steps, fixed) {
  const { isModerated = true, saveMs = 0 } = { ...steps.find((step) => step.do === "configure"), ...fixed };
  const clock = createVirtualClock();
  const counts = { events: 0 };
  const count = (name) => Object.assign(counts, { [name]: (counts[name] ?? 0) + 1 });
  const sleep = (ms) => new Promise((resolve) => clock.setTimer(resolve, ms));
  const oracle = createOracle(isModerated, count);
  let [conversation, saved, life, drafts] = [undefined, undefined, 0, 0];

  function reply({ context }) {
    const text = `Draft ${++drafts} begins here. It goes on for a few more words. Then it ends.`;
    return context.at(-1).call ? text : [text, { callId: "call", name: "refund", arguments: "{}" }];
  }
  const { ports, failNext } = createScriptedDm({ clock, reply });
  async function review(text, call) {
    const verdict = await ports.moderation.review(text, call);
    if (verdict.decision === "approved") oracle.approved.push(text);
    return verdict;
  }
  function run(_, { callId }) {
    oracle.runs(callId);
    return sleep(500);
  }

  function start() {
    const own = ++life;
    async function save(snapshot) {
      if (saveMs > 0) await sleep(saveMs);
      if (life === own) saved = JSON.stringify(snapshot);
    }
    conversation?.close();
    oracle.crashed();
    conversation = create({
      conversationId: "dm",
      from: saved,
      clock,
      model: ports.model,
      moderation: isModerated ? { review } : "none",
      stream: true,
      tools: { refund: { run } },
      storage: { save },
      options: { consent: "implied" },
      onError() {},
    });
    conversation.subscribe(() => count("events") && oracle.sees(conversation.getView()));
  }

  /** The user clicks twice. */
  function answer(method) {
    for (const { callId } of conversation.getView().confirmations) {
      if (method === "confirmTool") oracle.confirmed.add(callId);
      for (let click = 0; click < 2; click++) conversation[method](callId);
    }
  }
  const moves = {
    configure() {},
    write: () => conversation.send("Refund it, please."),
    confirm: () => answer("confirmTool"),
    decline: () => answer("declineTool"),
    user: ({ action }) => conversation[action](),
    agent: ({ action }) => conversation[action](ANA),
    fail: ({ port, fault }) => failNext(port, fault),
    crash: start,
  };

  start();
  try {
    for (const step of steps) {
      moves[step.do](step);
      await clock.advance(step.thenMs ?? 0);
    }
    await clock.advance(200_000);
    oracle.judge();
    const { mode, messages } = conversation.viewFor(ANA);
    assert.notEqual(mode, "ai_generating", "the reply is stuck");
    for (const { delivery, cut, call } of messages) {
      assert.ok(!delivery && !["running", "unconfirmed"].includes(call?.status), "a message is stuck");
      if (cut) count("cut replies");
      if (call) count(`calls ${call.status}`);
    }
    return counts;
  } finally {
    conversation.close();
  }
}
