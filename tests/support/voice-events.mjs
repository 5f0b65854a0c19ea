// Random events and options for the voice reducer.
import { words } from "./random.mjs";

const SAID = [
  "Any trains?",
  "any trains",
  "Add 1.5 litres.",
  "add 15 litres",
  "mm-hm",
  "Mm-hm.",
  "yeah, Mhm",
  "uh",
  "uh-uh",
  "one at nine dr Lee",
  "one at",
  "is the seat free",
  " \u200b",
  "九時です",
  "ΟΔΟΣ",
  "[Music]",
];
const WRITTEN = [
  "One at nine. ",
  "Dr. Lee pays 3.",
  "14 euros! Then",
  " more",
  "九時。席を",
  "Yes 🚂",
  "\n- item",
  "Is the seat free? ",
  "If the seat is free, ",
  "am 14. März",
  "etc. and",
  "**nine** [seat](",
  "https://seat.example/9",
  "<think>Lee",
  "</think>",
  "\ud83d",
  " ",
  "",
];

const VOICE_ANYWHERE = words(`TURN_OPENED USER_PARTIAL USER_SPEECH_ENDED USER_FINAL SPECULATION_STARTED MODEL_STARTED
  MODEL_DELTA MODEL_COMPLETED SPEECH_STARTED SPEECH_PROGRESS SPEECH_FINISHED SPEECH_STOPPED TOOL_REQUESTED TOOL_CONFIRMED
  TOOL_DECLINED TOOL_FINISHED INTERRUPTED FAILED RETRY_MODEL RETRY_SPEECH TEXT_DELIVERED FORGET MUTED UNMUTED
  DISCONNECTED RECONNECTED RECOVERED TICK TICK TICK USER_SPEECH_STARTED USER_SAID_NOTHING RECOGNITION_FAILED
  RECOGNITION_RESTARTED MODEL_ACTIVE MODEL_SILENT SPEECH_QUEUED SPEECH_PLAYING TOOL_INVALID TOOL_ANSWERED CONTINUE_REPLY
  TELL_RESULT TURN_HOLD LINE_STARTED`);

const NAME_ONLY_A_TURN = words(`USER_SPEECH_STARTED USER_SAID_NOTHING INTERRUPTED RETRY_MODEL
  CONTINUE_REPLY TELL_RESULT FORGET`);
const NAME_ONLY_A_REQUEST = words("MODEL_ACTIVE MODEL_SILENT SPEECH_PLAYING SPEECH_STARTED TEXT_DELIVERED");

function fittingVoiceTypes({ floor }, turn) {
  if (floor.disconnected) return ["RECONNECTED"];
  if (floor.muted) return ["UNMUTED", "TICK"];
  const has = (status) => turn.calls?.some((call) => call.status === status);
  const ended = words(
    "TURN_OPENED TURN_OPENED USER_SPEECH_STARTED USER_SPEECH_STARTED USER_FINAL USER_FINAL LINE_STARTED",
  );
  if (!turn) return ended;
  if (has("unconfirmed"))
    return words("TOOL_CONFIRMED TOOL_CONFIRMED TOOL_DECLINED MODEL_COMPLETED SPEECH_FINISHED TURN_OPENED");
  if (has("running")) return words("TOOL_FINISHED TOOL_FINISHED MODEL_COMPLETED USER_FINAL");
  const writing = words(`MODEL_DELTA MODEL_DELTA MODEL_DELTA MODEL_DELTA MODEL_COMPLETED MODEL_COMPLETED MODEL_COMPLETED
    MODEL_SILENT TOOL_REQUESTED`);
  const playing = words(`SPEECH_STARTED SPEECH_PROGRESS SPEECH_PROGRESS SPEECH_QUEUED TURN_OPENED USER_SPEECH_STARTED
    FAILED`);
  switch (turn.phase) {
    case "listening":
      if (turn.requestId) return writing.concat(words("USER_FINAL USER_FINAL USER_SPEECH_STARTED TURN_HOLD TICK"));
      if (/held|asked/.test(turn.utterance?.stage)) return words("SPECULATION_STARTED TURN_HOLD TICK");
      return words(`USER_PARTIAL USER_PARTIAL USER_SPEECH_ENDED USER_FINAL USER_FINAL USER_FINAL SPECULATION_STARTED
        MODEL_STARTED USER_SAID_NOTHING`);
    case "thinking":
      return turn.requestId ? writing : ["MODEL_STARTED"];
    case "speaking":
      return playing.concat(turn.reply.completed ? words("SPEECH_FINISHED SPEECH_FINISHED SPEECH_FINISHED") : writing);
    case "failed":
      return words("RETRY_MODEL RETRY_SPEECH CONTINUE_REPLY TEXT_DELIVERED SPEECH_STOPPED TURN_OPENED");
    default:
      if (turn.reply?.talkedOver) return ended.concat("CONTINUE_REPLY");
      return turn.stopping ? ended.concat("SPEECH_STOPPED") : ended;
  }
}

function voiceEvent(random, session, serial) {
  const { chance, pick, below } = random;
  const recent = session.order.slice(-3).concat(session.floor.answered ?? []);
  const answered = session.turns[session.floor.answered];
  // A reply goes on while the user talks over it.
  const latest = answered?.phase === "speaking" && chance(0.4) ? answered.id : session.order[session.order.length - 1];
  const turn = session.turns[chance(0.8) ? latest : pick(recent)];
  const type = chance(0.002) ? "LEFT" : pick(chance(0.8) ? fittingVoiceTypes(session, turn) : VOICE_ANYWHERE);
  const mayOpen = /^USER_(FINAL|SPEECH_STARTED)$/.test(type) && turn?.phase !== "listening" && chance(0.7);
  const opens = /^(TURN_OPENED|TELL_RESULT|LINE_STARTED)$/.test(type) || mayOpen;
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
    USER_SPEECH_ENDED: () => ({ turnId, ...maybe(0.3, { silentMs: 200, segmentId: `s${below(2)}` }) }),
    USER_FINAL: () => ({
      turnId,
      text: said,
      ...maybe(0.5, { segmentId: `s${below(4)}` }),
      ...maybe(0.3, { early: true }),
      ...maybe(0.2, { evidence: { speechMs: pick([100, 2000]) } }),
    }),
    TURN_HOLD: () => ({ turnId, holdMs: pick([0, 500, 5000]) }),
    LINE_STARTED: () => ({ ...fresh, text: pick(WRITTEN), ...maybe(0.5, { interruptible: false }) }),
    SPECULATION_STARTED: () => fresh,
    RETRY_SPEECH: () => fresh,
    MODEL_STARTED: () => ({ ...fresh, ...maybe(0.4, { early: true }) }),
    MODEL_DELTA: () => ({ turnId, requestId, text: pick(WRITTEN), ...maybe(0.05, { whole: true }) }),
    MODEL_COMPLETED: () => ({
      turnId,
      requestId,
      ...maybe(0.6, { text: (turn?.assistantDraft ?? "") + pick(WRITTEN) }),
    }),
    SPEECH_QUEUED: () => ({ turnId, requestId, end: offset(), ...maybe(0.2, { unpausable: true }) }),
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
    TOOL_INVALID: () => ({
      turnId,
      requestId,
      callId: `c${below(4)}`,
      name: "fly",
      problem: pick(["unknown_tool", "bad_arguments"]),
      ...maybe(0.3, { detail: "seat: too high" }),
    }),
    TOOL_ANSWERED: () => ({
      turnId,
      callId: answered?.calls?.[0]?.callId ?? callId,
      confirmed: chance(0.5),
      text: said,
    }),
    RECOGNITION_FAILED: () => ({
      reason: pick(["microphone_denied", "microphone_unavailable", "microphone_silent", "recognition_error"]),
    }),
    TOOL_CONFIRMED: () => ({ turnId, callId }),
    TOOL_DECLINED: () => ({ turnId, callId }),
    TOOL_FINISHED: () => ({ turnId, callId, result: pick(["seat held", ""]) }),
    FAILED: () => ({
      turnId,
      reason: pick(["speech_error", "model_error", "recognition_error", "transcription_failed", "other"]),
      ...maybe(0.5, { requestId }),
    }),
  }[type];
  if (NAME_ONLY_A_TURN.includes(type)) return { type, turnId };
  return { type, ...(NAME_ONLY_A_REQUEST.includes(type) ? { turnId, requestId } : fields?.()) };
}

export const voiceRuns = {
  event: voiceEvent,
  start: (voice, options) => voice.emptySession(options),
  options: ({ pick, chance }) => ({
    bargeIn: pick(["final", "interrupt", "pause", "pause"]),
    interrupted: pick(["heard", "heard", "none"]),
    commitEstimated: chance(0.3),
    backchannels: ["mm-hm", "yeah", "uh huh"],
    ignoreEcho: chance(0.5),
    speakable: chance(0.4),
    earlyClause: chance(0.4),
    tellLateResults: chance(0.5),
    maxToolRounds: pick([1, 8]),
    heldReplyMs: pick([3000, 120_000]),
    readOnlyTools: ["look"],
    modelMs: pick([20_000, 20_000, false]),
  }),
};
