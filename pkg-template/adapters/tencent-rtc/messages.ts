// The JSON that Conversational AI sends as custom messages, which `trtc-sdk-v5` does not type.
import { fieldAt, findWrongField, parseJson, type Shape } from "../../core/shape.js";
import type { Reporter } from "../shared/report.js";

/** The `cmdId` of everything that the bot sends. */
export const FROM_BOT = 1;
const TO_BOT = 2;

const [SUBTITLE, STATE, LATENCY, ERROR, INTERRUPT] = [10_000, 10_001, 10_020, 10_030, 20_001];
const STATES = [undefined, "listening", "thinking", "speaking", "interrupted", "completed"] as const;
const FAILURES = { asr_error: "recognition_error", llm_error: "model_error", tts_error: "speech_error" } as const;

export type BotState = NonNullable<(typeof STATES)[number]>;

export interface Subtitle {
  roundId: string;
  speaker: unknown;
  text: string;
  isEnd: boolean;
}

export type BotFailure = (typeof FAILURES)[keyof typeof FAILURES];

export type BotMessage =
  | ({ kind: "subtitle" } & Subtitle)
  | { kind: "state"; roundId: string; state: BotState }
  | { kind: "failure"; roundId: string; reason: BotFailure };

interface Envelope {
  sender?: string;
  payload: { roundid?: string; userid?: string; text?: string; end?: boolean; state: number };
}

const SUBTITLE_SHAPE: Shape = { "payload.roundid": "string", "payload.text": "string", "payload.end": "boolean?" };
const STATE_SHAPE: Shape = { "payload.roundid": "string?", "payload.state": "number" };

/** Leaves room for a suffix within the limit on a turn's id. */
const MAX_ROUND_ID = 240;

const parse = (data: ArrayBuffer) => parseJson(new TextDecoder().decode(data));

/** Whether it claims to be a subtitle or a state. */
export function looksLikeBot(data: ArrayBuffer): boolean {
  const type = fieldAt(parse(data), "type");
  return type === SUBTITLE || type === STATE;
}

/** Gives `unreadable` for what may have been a subtitle or a state, and nothing for what is neither. */
export function readMessage(data: ArrayBuffer, report: Reporter): BotMessage | "unreadable" | undefined {
  function unreadable(subject: unknown, field: string): "unreadable" {
    report("malformed", subject, field);
    return "unreadable";
  }

  const message = parse(data);
  const type = fieldAt(message, "type");
  if (type === LATENCY) return undefined;
  if (type === ERROR) return readFailure(fieldAt(message, "payload"), report);
  if (typeof type === "number" && type !== SUBTITLE && type !== STATE) return void report("unknown", type);

  const field = findWrongField(message, { type: "number", ...(type === SUBTITLE ? SUBTITLE_SHAPE : STATE_SHAPE) });
  if (field) return unreadable(field === "type" ? "custom-message" : type, field);
  const { sender, payload } = message as Envelope;
  const { roundid: roundId = "", userid, text = "", end = false } = payload;
  if (roundId.length > MAX_ROUND_ID || (type === SUBTITLE && !roundId)) return unreadable(type, "payload.roundid");
  if (type === SUBTITLE) return { kind: "subtitle", roundId, speaker: userid || sender, text, isEnd: end };
  const state = STATES[payload.state];
  return state ? { kind: "state", roundId, state } : void report("unknown", type, payload.state);
}

function readFailure(payload: unknown, report: Reporter): BotMessage | undefined {
  report("provider_error", ERROR, fieldAt(payload, "tag.code"));
  const roundId = fieldAt(payload, "tag.roundid");
  const reason = Object.entries(FAILURES).find(([metric]) => metric === fieldAt(payload, "metric"))?.[1];
  return reason && typeof roundId === "string" ? { kind: "failure", roundId, reason } : undefined;
}

/** It names no round: the bot stops whatever it is doing when this arrives. */
export function interruption(userId: string, botUserId: string, count: number): { cmdId: number; data: ArrayBuffer } {
  const timestamp = `${Math.floor(Date.now() / 1000)}`;
  const payload = { id: `${timestamp}_${count}`, timestamp };
  const json = JSON.stringify({ type: INTERRUPT, sender: userId, receiver: [botUserId], payload });
  return { cmdId: TO_BOT, data: new Uint8Array(new TextEncoder().encode(json)).buffer };
}
