// Seeded event sequences. Most events fit the state that they meet, and the rest are late, doubled or foreign.
import { seeded } from "./random.mjs";

const words = (list) => list.split(/\s+/);
const SAID = [
  "Any trains?",
  "any trains",
  "Add 1.5 litres.",
  "add 15 litres",
  "mm-hm",
  "Mm-hm.",
  " \u200b",
  "九時です",
  "ΟΔΟΣ",
];
const WRITTEN = [
  "One at nine. ",
  "Dr. Lee pays 3.",
  "14 euros! Then",
  " more",
  "九時。席を",
  "Yes 🚂",
  "\n- item",
  " ",
  "",
];

const VOICE_ANYWHERE = words(`TURN_OPENED USER_PARTIAL USER_SPEECH_ENDED USER_FINAL SPECULATION_STARTED MODEL_STARTED
  MODEL_DELTA MODEL_COMPLETED SPEECH_STARTED SPEECH_PROGRESS SPEECH_FINISHED SPEECH_STOPPED TOOL_REQUESTED TOOL_CONFIRMED
  TOOL_DECLINED TOOL_FINISHED INTERRUPTED FAILED RETRY_MODEL RETRY_SPEECH TEXT_DELIVERED FORGET MUTED UNMUTED
  DISCONNECTED RECONNECTED RECOVERED TICK TICK TICK`);

function fittingVoiceTypes({ floor }, turn) {
  if (floor.disconnected) return ["RECONNECTED"];
  if (floor.muted) return ["UNMUTED", "TICK"];
  const has = (status) => turn.calls?.some((call) => call.status === status);
  const ended = words("TURN_OPENED TURN_OPENED USER_FINAL");
  if (!turn) return ended;
  if (has("unconfirmed")) return words("TOOL_CONFIRMED TOOL_CONFIRMED TOOL_DECLINED MODEL_COMPLETED");
  if (has("running")) return words("TOOL_FINISHED TOOL_FINISHED MODEL_COMPLETED");
  const writing = words("MODEL_DELTA MODEL_DELTA MODEL_COMPLETED MODEL_COMPLETED MODEL_DELTA TOOL_REQUESTED");
  const playing = words("SPEECH_STARTED SPEECH_PROGRESS SPEECH_PROGRESS TURN_OPENED FAILED");
  switch (turn.phase) {
    case "listening":
      if (turn.requestId) return writing.concat(words("USER_FINAL USER_FINAL"));
      return words(
        "USER_PARTIAL USER_PARTIAL USER_SPEECH_ENDED USER_FINAL USER_FINAL SPECULATION_STARTED MODEL_STARTED",
      );
    case "thinking":
      return turn.requestId ? writing : ["MODEL_STARTED"];
    case "speaking":
      return playing.concat(turn.reply.completed ? words("SPEECH_FINISHED SPEECH_FINISHED SPEECH_FINISHED") : writing);
    case "failed":
      return words("RETRY_MODEL RETRY_SPEECH TEXT_DELIVERED SPEECH_STOPPED TURN_OPENED");
    default:
      return turn.stopping ? ended.concat("SPEECH_STOPPED") : ended;
  }
}

function voiceEvent(random, session, serial) {
  const { chance, pick, below } = random;
  const recent = session.order.slice(-3).concat(session.floor.answered ?? []);
  const turn = session.turns[chance(0.8) ? session.order[session.order.length - 1] : pick(recent)];
  const type = chance(0.002) ? "LEFT" : pick(chance(0.8) ? fittingVoiceTypes(session, turn) : VOICE_ANYWHERE);
  const opens = type === "TURN_OPENED" || (type === "USER_FINAL" && turn?.phase !== "listening" && chance(0.6));
  const turnId = !turn || (opens && chance(0.95)) ? `t${serial}` : turn.id;
  const requestId = chance(0.95) && turn?.requestId ? turn.requestId : `r${below(serial + 1)}`;
  const callId = pick(turn?.calls?.slice(-2) ?? [{ callId: "c0" }]).callId;
  const offset = () => below((turn?.assistantDraft?.length ?? 0) + 3);
  const maybe = (probability, fields) => (chance(probability) ? fields : {});
  const said = turn?.partialText && chance(0.5) ? turn.partialText : pick(SAID);
  const fresh = { turnId, requestId: `r${serial}` };
  const fields = {
    TURN_OPENED: () => ({ turnId, ...maybe(0.1, { by: "assistant" }) }),
    USER_PARTIAL: () => ({ turnId, text: said }),
    USER_FINAL: () => ({ turnId, text: said, ...maybe(0.5, { segmentId: `s${below(4)}` }) }),
    SPECULATION_STARTED: () => fresh,
    RETRY_SPEECH: () => fresh,
    MODEL_STARTED: () => ({ ...fresh, ...maybe(0.4, { early: true }) }),
    MODEL_DELTA: () => ({ turnId, requestId, text: pick(WRITTEN) }),
    MODEL_COMPLETED: () => ({
      turnId,
      requestId,
      ...maybe(0.6, { text: (turn?.assistantDraft ?? "") + pick(WRITTEN) }),
    }),
    SPEECH_STARTED: () => ({ turnId, requestId }),
    TEXT_DELIVERED: () => ({ turnId, requestId }),
    SPEECH_PROGRESS: () => ({ turnId, requestId, heard: offset(), ...maybe(0.2, { estimated: true }) }),
    SPEECH_FINISHED: () => ({ turnId, requestId, ...maybe(0.8, { end: chance(0.9) ? 1000 : offset() }) }),
    SPEECH_STOPPED: () => ({ turnId, requestId, ...maybe(0.7, { heard: offset() }) }),
    TOOL_REQUESTED: () => ({
      turnId,
      requestId,
      callId: `c${below(4)}`,
      name: pick(["book", "look"]),
      arguments: '{"seat":4}',
    }),
    TOOL_CONFIRMED: () => ({ turnId, callId }),
    TOOL_DECLINED: () => ({ turnId, callId }),
    TOOL_FINISHED: () => ({ turnId, callId, result: pick(["seat held", ""]) }),
    FAILED: () => ({
      turnId,
      reason: pick(["speech_error", "model_error", "recognition_error", "other"]),
      ...maybe(0.5, { requestId }),
    }),
  }[type];
  const namesOnlyATurn = /^(USER_SPEECH_ENDED|INTERRUPTED|RETRY_MODEL|FORGET)$/.test(type);
  return { type, ...(namesOnlyATurn ? { turnId } : fields?.()) };
}

const DM_FITTING = {
  consent_required: words("USER_OPTED_IN USER_OPTED_IN USER_OPTED_IN USER_MESSAGE REQUEST_HUMAN"),
  ai_ready: words("USER_MESSAGE USER_MESSAGE USER_MESSAGE USER_MESSAGE USER_OPTED_OUT"),
  ai_generating: words("AI_DRAFTED AI_DRAFTED AI_DRAFTED AI_DRAFTED USER_MESSAGE"),
  moderating: words("MODERATION_APPROVED MODERATION_APPROVED MODERATION_APPROVED MODERATION_REJECTED USER_MESSAGE"),
  bot_sending: words("BOT_DELIVERED BOT_SEND_FAILED BOT_DELIVERY_UNKNOWN USER_MESSAGE REQUEST_HUMAN HUMAN_CLAIMED"),
  delivery_unknown: words("DELIVERY_RECONCILED DELIVERY_RECONCILED DELIVERY_RECONCILED TICK HUMAN_CLAIMED"),
  handoff_pending: words("HUMAN_CLAIMED HUMAN_CLAIMED USER_CANCELLED_REQUEST TICK"),
  human_active: words("HUMAN_MESSAGE LEASE_RENEWED HUMAN_TRANSFERRED HUMAN_RELEASED HUMAN_RELEASED"),
  ended: ["REOPENED"],
};
const DM_RARE = words("AI_FAILED AI_RECOMMENDED_HUMAN USER_CANCELLED_REPLY RECOVERED END");
const DM_ANYWHERE = Array.from(new Set(Object.values(DM_FITTING).flat())).concat(DM_RARE, DM_RARE);

function dmEvent(random, state, serial) {
  const { chance, pick, below } = random;
  const settling =
    state.send && chance(0.3) ? DM_FITTING[state.send.lookups ? "delivery_unknown" : "bot_sending"] : undefined;
  const type = pick(chance(0.75) ? (settling ?? DM_FITTING[state.mode]) : DM_ANYWHERE);
  const maybe = (probability, fields) => (chance(probability) ? fields : {});
  const epoch = chance(0.93) ? state.epoch : below(state.epoch + 2);
  const turn = { epoch, turnId: state.turnId ?? "turn:m0" };
  const send = state.send && chance(0.95) ? { epoch: state.send.epoch, turnId: state.send.turnId } : turn;
  const attempt = maybe(0.6, { attempt: chance(0.85) ? (state.send?.lookups ?? state.send?.sends ?? 1) : 1 });
  const agentId = (chance(0.9) && (state.agentId ?? state.pendingAgentId)) || pick(["a", "b"]);
  const messageId = `m${chance(0.93) ? serial : below(serial + 1)}`;
  const fields = {
    USER_OPTED_IN: () => ({
      ...maybe(0.5, { epoch }),
      ...maybe(0.3, { messageId: state.unansweredMessageId ?? messageId }),
    }),
    USER_MESSAGE: () => ({ messageId, requiresHuman: chance(0.06) }),
    AI_DRAFTED: () => ({ ...turn, text: chance(0.95) ? "It ships on Monday. 月曜日 🚚" : " \n" }),
    AI_FAILED: () => turn,
    AI_RECOMMENDED_HUMAN: () => turn,
    MODERATION_APPROVED: () => turn,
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

const REDUCERS = {
  voice: {
    event: voiceEvent,
    start: (voice, options) => voice.emptySession(options),
    options: ({ pick, chance }) => ({
      bargeIn: pick(["final", "interrupt", "pause", "pause"]),
      interrupted: pick(["heard", "heard", "none"]),
      commitEstimated: chance(0.3),
      backchannels: ["mm-hm"],
      readOnlyTools: ["look"],
      modelMs: pick([20_000, 20_000, false]),
    }),
  },
  dm: {
    event: dmEvent,
    start: (dm, options) => dm.initialState("dm:1", options),
    options: ({ chance, below }) => ({ fenced: chance(0.4), maxRestarts: below(3) }),
  },
};

/**
 * A seeded run of `reducer` ("voice" or "dm"), whose entry point is `api`: its options, its first state, and each
 * step as `{ before, event, state, effects, rejected }`. With `timed`, every event has an `at`.
 */
export function randomRun(reducer, api, seed, { length = 100, timed = false } = {}) {
  const random = seeded(seed);
  const options = REDUCERS[reducer].options(random);
  const start = REDUCERS[reducer].start(api, options);
  const steps = [];
  let before = start;
  let now = 1_700_000_000_000;
  for (let serial = 0; serial < length; serial++) {
    const event = REDUCERS[reducer].event(random, before, serial);
    // The clock sometimes steps back.
    now += random.below(1000) - 50 + 0.25;
    if (event.type === "TICK" && random.chance(0.8)) now = api.view(before).nextDeadline ?? now;
    if (timed || event.type === "TICK" || random.chance(0.9)) event.at = now;
    const { state, effects, rejected } = api.step(before, event);
    steps.push({ before, event, state, effects, rejected });
    before = state;
  }
  return { options, start, steps };
}
