// Random events and options for the DM reducer.
import { words } from "./random.mjs";

const DM_FITTING = {
  consent_required: words("USER_OPTED_IN USER_OPTED_IN USER_OPTED_IN USER_MESSAGE REQUEST_HUMAN"),
  ai_ready: words("USER_MESSAGE USER_MESSAGE USER_MESSAGE USER_MESSAGE USER_OPTED_OUT"),
  ai_generating: words("AI_DRAFTED AI_DRAFTED AI_DRAFTED AI_DRAFTED AI_ATTACHED AI_HANDED_OFF USER_MESSAGE"),
  moderating: words("MODERATION_APPROVED MODERATION_APPROVED MODERATION_APPROVED MODERATION_REJECTED USER_MESSAGE"),
  bot_sending: words("BOT_DELIVERED BOT_SEND_FAILED BOT_DELIVERY_UNKNOWN USER_MESSAGE REQUEST_HUMAN HUMAN_CLAIMED"),
  delivery_unknown: words("DELIVERY_RECONCILED DELIVERY_RECONCILED DELIVERY_RECONCILED TICK HUMAN_CLAIMED"),
  handoff_pending: words("HUMAN_CLAIMED HUMAN_CLAIMED USER_CANCELLED_REQUEST TICK"),
  human_active: words("HUMAN_MESSAGE LEASE_RENEWED HUMAN_TRANSFERRED HUMAN_RELEASED HUMAN_RELEASED"),
  ended: words("REOPENED REOPENED REOPENED USER_MESSAGE"),
};
const DM_RARE = words("AI_FAILED AI_RECOMMENDED_HUMAN USER_CANCELLED_REPLY RECOVERED END");
const DM_DESK = words(`AI_QUEUED AI_STARTED ROUTED HUMAN_REQUEUED HUMAN_ENDED SUPERVISOR_REQUEUED SUPERVISOR_RELEASED
  SUPERVISOR_ENDED NOTE_ADDED NOTICE_POSTED`);
const DM_CHAT =
  words(`AI_DELTA AI_COMPLETED AI_ACTIVE TOOL_CONFIRMED TOOL_DECLINED TOOL_FINISHED TOOL_LOST TYPING MARK_READ
  MESSAGE_ERASED CALL_STARTED CALL_STARTED CALL_REPORTED CALL_ENDED`);
const DM_ANYWHERE = Array.from(new Set(Object.values(DM_FITTING).flat())).concat(DM_RARE, DM_RARE, DM_DESK, DM_CHAT);

/** The events that carry on a stream, a tool's call or a call that is under way. */
function underWay({ mode, writing, calls, call }, { chance }) {
  if (call && chance(0.3)) return words("CALL_REPORTED");
  if (calls?.[0]?.status === "running") return words("TOOL_FINISHED TOOL_FINISHED TOOL_FINISHED TOOL_LOST TICK");
  if (calls?.length) return words("TOOL_CONFIRMED TOOL_CONFIRMED TOOL_DECLINED TICK");
  if (writing?.review && chance(0.6)) return DM_FITTING.moderating;
  if (writing || (mode === "ai_generating" && chance(0.5))) return words("AI_DELTA AI_DELTA AI_COMPLETED");
}

function dmEvent(random, state, serial) {
  const { chance, pick, below } = random;
  const settling =
    state.send && chance(0.3) ? DM_FITTING[state.send.lookups ? "delivery_unknown" : "bot_sending"] : undefined;
  const type = pick(chance(0.75) ? (settling ?? underWay(state, random) ?? DM_FITTING[state.mode]) : DM_ANYWHERE);
  const maybe = (probability, fields) => (chance(probability) ? fields : {});
  const epoch = chance(0.93) ? state.epoch : below(state.epoch + 2);
  const turn = { epoch, turnId: state.turnId ?? "turn:m0" };
  const send = state.send && chance(0.95) ? { epoch: state.send.epoch, turnId: state.send.turnId } : turn;
  const attempt = maybe(0.6, { attempt: chance(0.85) ? (state.send?.lookups ?? state.send?.sends ?? 1) : 1 });
  const agentId = (chance(0.9) && (state.agentId ?? state.pendingAgentId)) || pick(["a", "b"]);
  const messageId = `m${chance(0.93) ? serial : below(serial + 1)}`;
  const queue = maybe(0.5, { queue: pick(["billing", "sales"]) });
  const text = (blankness) => (chance(blankness) ? " \n\u200b" : "It ships on Monday. 月曜日 🚚");
  const piece = () => ({
    ...turn,
    offset: chance(0.95) ? (state.writing?.received ?? 0) : below(9),
    text: pick(["It ships on Monday. ", "**Monday**, 月曜日 🚚", "It", ""]),
    unmoderated: state.writing ? (state.writing.unmoderated ?? false) : chance(0.5),
  });
  const toolCall = (index) => ({
    callId: `c${serial}-${index}`,
    name: "refund",
    arguments: '{"day":"Monday"}',
    approval: pick(["read_only", "granted", "user", "user", "user_or_person"]),
    ...maybe(0.1, { fault: "No such tool" }),
  });
  const callId = () => (chance(0.95) && state.calls?.length ? pick(state.calls).callId : "c0");
  const report = () => ({
    callId: (chance(0.95) && state.call?.callId) || "call0",
    number: (state.call?.reports ?? 0) + (chance(0.95) ? 1 : 0),
    played: (state.call?.replies ?? []).map(({ messageId, released }) =>
      chance(0.5) ? { messageId, heard: released, over: chance(0.8) } : { messageId, heard: 0, over: chance(0.3) },
    ),
    ...(state.spokenTurn && maybe(0.7, { endedTurn: state.spokenTurn })),
  });
  const spoken = (more) => (state.call && chance(0.8) ? { report: report(), ...more } : {});
  const by = () => ({ by: pick([{ role: "user" }, { role: "agent", agentId }]) });
  const fields = {
    AI_DELTA: piece,
    AI_COMPLETED: () => ({
      ...piece(),
      ...maybe(0.5, { calls: [0, 1].slice(below(2)).map(toolCall) }),
      silent: chance(0.2),
    }),
    AI_ACTIVE: () => (state.mode === "ai_generating" ? turn : { ...turn, by: { role: "user" } }),
    TOOL_CONFIRMED: () => ({ callId: callId(), ...spoken() }),
    TOOL_DECLINED: () => ({ callId: callId(), ...spoken() }),
    TOOL_FINISHED: () => ({ callId: callId(), result: "Refunded on Monday" }),
    TOOL_LOST: () => ({ callId: callId() }),
    TYPING: by,
    MARK_READ: () => ({ messageId: "unknown", ...by() }),
    MESSAGE_ERASED: () => ({ messageId: "unknown", ...maybe(0.5, by()) }),
    CALL_STARTED: () => ({ callId: `call${serial}` }),
    CALL_REPORTED: () => ({ report: report() }),
    CALL_ENDED: () => ({ report: report() }),
    USER_OPTED_IN: () => ({
      ...maybe(0.5, { epoch }),
      ...maybe(0.3, { messageId: state.unansweredMessageId ?? messageId }),
    }),
    USER_MESSAGE: () => ({ messageId, requiresHuman: chance(0.06), ...spoken(maybe(0.7, { revision: 0 })) }),
    AI_QUEUED: () => ({ ...turn, waitMs: 120_000 }),
    AI_STARTED: () => turn,
    AI_DRAFTED: () => ({ ...turn, text: text(0.05) }),
    AI_ATTACHED: () => ({ ...turn, text: text(0.5) }),
    AI_HANDED_OFF: () => ({ ...turn, ...queue, ...maybe(0.8, { say: text(0.1), summary: text(0.2) }) }),
    ROUTED: () => ({ epoch, queue: "sales" }),
    HUMAN_REQUEUED: () => ({ agentId, epoch, ...queue }),
    HUMAN_ENDED: () => ({ agentId, epoch }),
    SUPERVISOR_REQUEUED: () => ({ agentId: "s", epoch, ...queue }),
    SUPERVISOR_RELEASED: () => ({ agentId: "s", epoch }),
    SUPERVISOR_ENDED: () => ({ agentId: "s", epoch }),
    NOTE_ADDED: () => ({ agentId, messageId }),
    NOTICE_POSTED: () => ({ messageId }),
    AI_FAILED: () => turn,
    AI_RECOMMENDED_HUMAN: () => turn,
    MODERATION_APPROVED: () => ({ ...turn, ...(state.writing?.review && { offset: state.writing.released ?? 0 }) }),
    MODERATION_REJECTED: () => ({ ...turn, reason: pick(["blocked", "unavailable"]) }),
    BOT_DELIVERED: () => send,
    BOT_SEND_FAILED: () => ({ ...send, ...attempt, retryable: chance(0.8) }),
    BOT_DELIVERY_UNKNOWN: () => ({ ...send, ...attempt }),
    DELIVERY_RECONCILED: () => ({ ...send, ...attempt, delivered: pick([true, false, null, null, null]) }),
    HUMAN_CLAIMED: () => ({
      agentId: pick(["a", "b"]),
      takeover: chance(0.6),
      ...maybe(0.5, { epoch, agentLabel: "Support desk" }),
    }),
    HUMAN_MESSAGE: () => ({ agentId, epoch, messageId }),
    LEASE_RENEWED: () => ({ agentId, epoch }),
    HUMAN_TRANSFERRED: () => ({ epoch, toAgentId: pick(["a", "b"]), ...maybe(0.7, { agentId }) }),
    HUMAN_RELEASED: () => maybe(0.7, { agentId, epoch }),
  }[type];
  const namesOnlyAnEpoch = /^(USER_CANCELLED_.*|END)$/.test(type);
  return { type, ...(namesOnlyAnEpoch ? maybe(0.5, { epoch }) : fields?.()) };
}

export const dmRuns = {
  event: dmEvent,
  start: (dm, options) => dm.initialState("dm:1", options),
  options: ({ chance, below }) => ({
    fenced: chance(0.4),
    maxRestarts: below(3),
    consent: chance(0.2) ? "implied" : "explicit",
    reopenOnMessage: chance(0.3),
  }),
};
