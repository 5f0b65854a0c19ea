import * as dm from "floorkeeper/dm";
import type { Replay } from "floorkeeper/testing";
import * as voice from "floorkeeper/voice";

export type VoiceStep = Extract<Replay, { reducer: "voice" }>["steps"][number];
type DmStep = Extract<Replay, { reducer: "dm" }>["steps"][number];

/** What the inspector must know of a whole log. */
export interface Outline {
  reducer: Replay["reducer"];
  length: number;
  /** The indexes of the rejected steps. */
  rejected: number[];
  /** The state to light before the first step. */
  litAtStart: string | undefined;
}

function outlineOf(log: Replay): Outline {
  return {
    reducer: log.reducer,
    length: log.steps.length,
    rejected: rejectedOf(log.steps),
    litAtStart: log.reducer === "dm" ? log.initialState.mode : litTurn(log.initialState, new Set())?.phase,
  };
}

/** What the timeline shows of one event. */
export interface Row {
  event: string;
  effects: string;
  rejection?: { reason: string; meaning: string };
  /** The state to light in the diagram. */
  lit: string | undefined;
  /** One for each of the reducer's `COLUMNS`. */
  cells: (string | number | undefined)[];
}

/** What the inspector shows: a log or an audit trail. */
export interface Rows {
  outline: Outline;
  rowAt(index: number): Row | undefined;
}

export const rowsOfLog = (log: Replay): Rows => ({ outline: outlineOf(log), rowAt: (index) => rowAt(log, index) });

export function rowsOfAudit(audit: readonly dm.Step[]): Rows {
  const rows = audit.map(({ mode, epoch, turnId, clientMessageId, status, ...step }) => ({
    ...describeOutcome(step.event, step.effects, step.rejected),
    lit: mode,
    cells: [mode, epoch, turnId, clientMessageId, status],
  }));
  return {
    outline: { reducer: "dm", length: rows.length, rejected: rejectedOf(audit), litAtStart: "consent_required" },
    rowAt: (index) => rows[index],
  };
}

const rejectedOf = (steps: readonly { rejected?: unknown }[]) =>
  steps.flatMap(({ rejected }, index) => (rejected ? [index] : []));

export const COLUMNS = {
  voice: ["Phase", "Turn id", "Request id", "Visible status"],
  dm: ["Mode", "Epoch", "Turn id", "Client message id", "Status"],
};

/** Only effects carry a client message id, so a row looks this many steps back for its turn's. */
const LOOK_BACK = 50;

const MEANINGS: Record<voice.Reason | dm.Reason, string> = {
  unknown_turn: "no such turn",
  duplicate: "it has been seen before",
  wrong_phase: "the turn has moved on",
  stale_request: "another request is live",
  blank: "it has no words",
  unknown_call: "no such tool call",
  muted: "the microphone is muted",
  disconnected: "the connection is down",
  forgotten: "the turn was erased",
  left: "the user has left",
  wrong_mode: "not in this mode",
  stale: "authority has moved on",
  already_claimed: "it belongs to",
  not_owner: "the owner is",
  ended: "the DM has ended",
  forbidden: "this party may not",
  unknown_message: "no such message",
};

/** Rows are kept, because reading a replayed step's state runs the reducer again. */
const rows = new WeakMap<object, Row>();

function rowAt(log: Replay, index: number): Row | undefined {
  const step = log.steps[index];
  if (step && !rows.has(step)) rows.set(step, describe(log, step, index));
  return step && rows.get(step);
}

function describeOutcome(event: voice.Event | dm.Event, effects: string[], rejected?: voice.Rejection | dm.Rejection) {
  const owner = rejected && "owner" in rejected ? ` ${rejected.owner}` : "";
  return {
    event: "agentId" in event ? `${event.type} ${event.agentId}` : event.type,
    effects: [...new Set(effects)].join(", "),
    rejection: rejected && { reason: rejected.reason, meaning: MEANINGS[rejected.reason] + owner },
  };
}

function describe(log: Replay, step: VoiceStep | DmStep, index: number): Row {
  const effects = step.effects.map(({ type }) => type);
  return {
    ...describeOutcome(step.event, effects, step.rejected),
    ...(log.reducer === "voice"
      ? describeVoice(step as VoiceStep, finalsOf(log))
      : describeDm(step as DmStep, log.steps.slice(Math.max(0, index - LOOK_BACK), index + 1))),
  };
}

/** For each log, the turns in which the recognizer gave a final. */
const finals = new WeakMap<Replay, Set<string>>();

function finalsOf(log: Replay): Set<string> {
  const turnIds =
    finals.get(log) ??
    new Set(
      log.steps.flatMap(({ event }) =>
        event.type === "USER_FINAL" || event.type === "USER_SAID_NOTHING" ? [event.turnId] : [],
      ),
    );
  finals.set(log, turnIds);
  return turnIds;
}

/** The newest turn. A final that came to nothing, such as "mm-hm", leaves the light on the reply that it met. */
function litTurn({ order, turns }: voice.Session, withFinal: Set<string>): voice.Turn | undefined {
  const cameToNothing = ({ id, phase, forgotten, userText, requestId }: voice.Turn) =>
    phase === "aborted" && withFinal.has(id) && !forgotten && userText === undefined && !requestId;
  const turnId = order.findLast((id) => turns[id] && !cameToNothing(turns[id]));
  return turnId === undefined ? undefined : turns[turnId];
}

function describeVoice({ event, state }: VoiceStep, withFinal: Set<string>) {
  const lit = litTurn(state, withFinal)?.phase;
  const turnId = "turnId" in event ? event.turnId : undefined;
  const requestId = "requestId" in event ? event.requestId : undefined;
  const phase = turnId === undefined ? lit : state.turns[turnId]?.phase;
  return { lit, cells: [phase, turnId, requestId, voice.view(state).status.text] };
}

function describeDm({ event, state }: DmStep, recent: DmStep[]) {
  const turnId = "turnId" in event ? event.turnId : (state.turnId ?? state.send?.turnId);
  const sends = recent.flatMap(({ effects }) => effects).filter((effect) => "clientMessageId" in effect);
  const clientMessageId = sends.findLast((send) => send.turnId === turnId)?.clientMessageId;
  return { lit: state.mode, cells: [state.mode, state.epoch, turnId, clientMessageId, dm.view(state).status.code] };
}
