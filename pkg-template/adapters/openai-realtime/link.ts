import type { RealtimePlayer } from "../../audio/types.js";
import { type Clock, systemClock } from "../../core/clock.js";
import { requireOption } from "../../core/config.js";
import { checkConfig, fieldAt, findWrongField, type Shape } from "../../core/shape.js";
import type { Effect, Message } from "../../generated/voice.js";
import type { VoiceSession } from "../../voice/api.js";
import { createMirror, type Mirror, SESSION_SHAPE } from "../shared/mirror.js";
import { createReporter, REPORTING_SHAPE, type Reporter, type ReportingConfig } from "../shared/report.js";
import { IGNORED, type RealtimeCommand, type RealtimeEvent, readSettings, type Settings, SHAPES } from "./events.js";
import { createInput, type Input } from "./input.js";
import { Responses } from "./responses.js";
import { type Calls, createCalls } from "./tools.js";

/** What to connect. */
export interface RealtimeConfig extends ReportingConfig {
  /** A session with no `recognition`, `model` or `speech` port. It may have `tools`. */
  session: VoiceSession;
  /** Sends a client event over the open connection. */
  send(event: RealtimeCommand): void;
  /** `"webrtc"` if the server plays the audio, and on a WebSocket the app's player. */
  playback: "webrtc" | RealtimePlayer;
  /** Whether the server is first told the session's conversation so far. Default `true`. */
  sendHistory?: boolean;
  /** The source of time. Default: the system's. */
  clock?: Clock;
}

/** A session's connection to one Realtime session. Its methods need no `this`. */
export interface RealtimeLink {
  /** Takes every server event, parsed and in order. */
  receive(event: RealtimeEvent | { type: string }): void;
  /** Stops listening to both. It closes neither the connection nor the session. */
  close(): void;
}

const PLAYER_SHAPE: Shape = {
  "playback.play": "function",
  "playback.drained": "function",
  "playback.stop": "function",
  "playback.playedMsOf": "function?",
};

/** Records a Realtime conversation in a voice session, and has the server follow the session's effects. */
export function connectOpenAiRealtime(config: RealtimeConfig): RealtimeLink {
  const isWebRtc = config?.playback === "webrtc";
  requireOption(isWebRtc || typeof config?.playback === "object", "playback", 'must be "webrtc" or a player');
  const playbackShape: Shape = isWebRtc ? { playback: "string" } : PLAYER_SHAPE;
  checkConfig(config, {
    ...REPORTING_SHAPE,
    ...SESSION_SHAPE,
    send: "function",
    ...playbackShape,
    sendHistory: "boolean?",
    "clock.now": "function?",
  });
  const { session, playback, clock = systemClock } = config;
  const report = createReporter("openai-realtime", config);
  const mirror = createMirror(session, report);
  const settings = readSettings();
  const calls = createCalls(session, mirror, send);
  const player = playback === "webrtc" ? undefined : playback;
  const told = session.getView().transcript.filter(({ userText }) => userText);
  const responses = new Responses({ mirror, send, report, clock, player }, new Set(told.map(({ id }) => id)));
  const input = createInput(mirror, (turnId, isDetected) => responses.heard(turnId, isDetected && settings.responds));
  const history = config.sendHistory === false ? [] : session.context({ system: false }).flatMap(toItems);
  const isHandled = createEventCheck(report);
  let isClosed = false;

  function send(command: RealtimeCommand): boolean {
    try {
      if (!isClosed) config.send(command);
      return !isClosed;
    } catch (error) {
      report("call_failed", command.type, fieldAt(error, "code") ?? fieldAt(error, "name"));
      return false;
    }
  }

  /** Sends the conversation so far, once, as soon as the connection is known to be open or a reply is needed. */
  function sendHistory(): void {
    for (const item of history.splice(0)) send({ type: "conversation.item.create", item });
  }

  function perform(effect: Effect): void {
    if (effect.type === "GENERATE") {
      sendHistory();
      calls.flush();
    }
    responses.perform(effect);
  }

  const stops = [session.onEffect(perform), session.subscribe(calls.flush), () => responses.close()];
  return {
    receive(event) {
      if (isClosed || !isHandled(event)) return;
      sendHistory();
      route(event, { mirror, report, settings, input, responses, calls });
    },
    close() {
      isClosed = true;
      for (const stop of stops) stop();
    },
  };
}

interface Parts {
  mirror: Mirror;
  report: Reporter;
  settings: Settings;
  input: Input;
  responses: Responses;
  calls: Calls;
}

function route(event: RealtimeEvent, { mirror, report, settings, input, responses, calls }: Parts): void {
  const reply = "response_id" in event ? responses.reply(event.response_id) : undefined;
  switch (event.type) {
    case "session.created":
    case "session.updated":
      Object.assign(settings, readSettings(event.session));
      break;
    case "input_audio_buffer.speech_started":
      if (settings.interrupts) responses.userInterrupts();
      input.speechStarted(event.item_id);
      break;
    case "input_audio_buffer.speech_stopped":
      input.speechStopped(event.item_id);
      break;
    case "input_audio_buffer.committed":
      input.committed(event.item_id);
      break;
    case "input_audio_buffer.cleared":
      input.cleared();
      break;
    case "conversation.item.input_audio_transcription.delta":
      input.partial(event.item_id, event.delta ?? "");
      break;
    case "conversation.item.input_audio_transcription.completed":
      input.final(event.item_id, event.transcript);
      break;
    case "conversation.item.input_audio_transcription.failed":
      // The model hears the audio itself, so the turn goes on without its text.
      report("provider_error", event.type, event.error?.code);
      break;
    case "response.created":
      responses.created(event.response, settings);
      break;
    case "response.output_audio.delta":
      reply?.audio(event.item_id, event.delta);
      break;
    case "response.output_audio_transcript.delta":
    case "response.output_text.delta":
      reply?.text(event.item_id, event.delta, event.type !== "response.output_text.delta");
      break;
    case "response.output_item.done":
      if (reply && event.item.type === "function_call") calls.request(event.item, reply.ids);
      break;
    case "response.done":
      responses.done(event.response);
      break;
    case "output_audio_buffer.started":
      responses.buffer(event.response_id, "started");
      break;
    case "output_audio_buffer.stopped":
      responses.buffer(event.response_id, "stopped");
      break;
    case "output_audio_buffer.cleared":
      responses.buffer(event.response_id, "cleared");
      break;
    case "error":
      if (!responses.refused(event.error)) report("provider_error", event.error.type, event.error.code);
      // The server ends a session after an hour, and may leave its connection open for a while.
      if (event.error.code === "session_expired") mirror.dispatch({ type: "DISCONNECTED" });
  }
}

/** Makes the test of whether an event is one to act on. It reports a malformed event, and an unknown type once. */
function createEventCheck(report: Reporter) {
  const skippedTypes = new Set(IGNORED);
  return (event: unknown): event is RealtimeEvent => {
    const type = fieldAt(event, "type");
    const shape = typeof type === "string" ? SHAPES.get(type) : undefined;
    const field = shape && findWrongField(event, shape);
    if (typeof type !== "string") report("malformed", "event", "type");
    else if (field) report("malformed", type, field);
    else if (!shape && !skippedTypes.has(type)) {
      skippedTypes.add(type);
      report("unknown", type);
    }
    return shape !== undefined && !field;
  };
}

type Item = Extract<RealtimeCommand, { item: unknown }>["item"];

function toItems(message: Message): Item[] {
  if (message.role === "tool") {
    return [{ type: "function_call_output", call_id: message.tool_call_id, output: message.content }];
  }
  if (message.role !== "assistant") {
    return [{ type: "message", role: "user", content: [{ type: "input_text", text: message.content }] }];
  }
  const { content: text, tool_calls: calls = [] } = message;
  const said: Item[] = text ? [{ type: "message", role: "assistant", content: [{ type: "output_text", text }] }] : [];
  return [...said, ...calls.map(({ id, function: call }): Item => ({ type: "function_call", call_id: id, ...call }))];
}
