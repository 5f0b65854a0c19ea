// The Realtime protocol, as far as the adapter uses it.
import { fieldAt, type Shape } from "../../core/shape.js";

interface AudioSettings {
  audio?: { output?: { format?: { type?: string } } };
}

export interface RealtimeResponse extends AudioSettings {
  id?: string;
  /** `null` for a response outside the conversation. */
  conversation_id?: string | null;
  metadata?: Record<string, string> | null;
  status?: string;
  status_details?: { reason?: string; error?: { code?: string } };
}

export interface OutputItem {
  id?: string;
  type?: string;
  status?: string;
  call_id?: string;
  name?: string;
  arguments?: string;
}

type Of<Type extends string, Fields = unknown> = Type extends unknown ? { type: Type } & Fields : never;
type Transcription<Step extends string> = `conversation.item.input_audio_transcription.${Step}`;

/** The part of `openai`'s `RealtimeServerEvent` that the adapter reads. */
export type RealtimeEvent =
  | Of<"session.created" | "session.updated", { session: object }>
  | Of<`input_audio_buffer.${"speech_started" | "speech_stopped" | "committed"}`, { item_id: string }>
  | Of<"input_audio_buffer.cleared">
  | Of<Transcription<"delta">, { item_id: string; delta?: string }>
  | Of<Transcription<"completed">, { item_id: string; transcript: string }>
  | Of<Transcription<"failed">, { item_id: string; error: { code?: string } }>
  | Of<"response.created" | "response.done", { response: RealtimeResponse }>
  | Of<"response.output_item.done", { response_id: string; item: OutputItem }>
  | Of<
      `response.output_${"audio" | "audio_transcript" | "text"}.delta`,
      { response_id: string; item_id: string; delta: string }
    >
  | Of<`output_audio_buffer.${"started" | "stopped" | "cleared"}`, { response_id: string }>
  | Of<"error", { error: { type: string; code?: string | null; event_id?: string | null } }>;

/** The part of `openai`'s `RealtimeClientEvent` that the adapter sends. */
export type RealtimeCommand =
  | { type: "response.create"; event_id: string; response: { metadata: Record<string, string>; tool_choice?: "none" } }
  | { type: "response.cancel"; response_id: string }
  | { type: "output_audio_buffer.clear" }
  | { type: "conversation.item.truncate"; item_id: string; content_index: number; audio_end_ms: number }
  | { type: "conversation.item.delete"; item_id: string }
  | {
      type: "conversation.item.create";
      item:
        | { type: "message"; role: "user"; content: { type: "input_text"; text: string }[] }
        | { type: "message"; role: "assistant"; content: { type: "output_text"; text: string }[] }
        | { type: "function_call"; call_id: string; name: string; arguments: string }
        | { type: "function_call_output"; call_id: string; output: string };
    };

/** Says whether the event went out. */
export type Send = (command: RealtimeCommand) => boolean;

const ITEM: Shape = { item_id: "string" };
const BUFFER: Shape = { response_id: "string" };
const DELTA: Shape = { ...ITEM, ...BUFFER, delta: "string" };

const SHAPE_BY_TYPE: Record<RealtimeEvent["type"], Shape> = {
  "session.created": {},
  "session.updated": {},
  "input_audio_buffer.speech_started": ITEM,
  "input_audio_buffer.speech_stopped": ITEM,
  "input_audio_buffer.committed": ITEM,
  "input_audio_buffer.cleared": {},
  "conversation.item.input_audio_transcription.delta": { ...ITEM, delta: "string?" },
  "conversation.item.input_audio_transcription.completed": { ...ITEM, transcript: "string" },
  "conversation.item.input_audio_transcription.failed": ITEM,
  "response.created": { "response.id": "string" },
  "response.done": { "response.id": "string", "response.status": "string" },
  "response.output_item.done": { ...BUFFER, "item.type": "string" },
  "response.output_audio.delta": DELTA,
  "response.output_audio_transcript.delta": DELTA,
  "response.output_text.delta": DELTA,
  "output_audio_buffer.started": BUFFER,
  "output_audio_buffer.stopped": BUFFER,
  "output_audio_buffer.cleared": BUFFER,
  error: { "error.type": "string" },
};

export const SHAPES: ReadonlyMap<string, Shape> = /* @__PURE__ */ new Map(Object.entries(SHAPE_BY_TYPE));

/** Events that add nothing to those above. The `.done` of a transcript or of a call's arguments also fires on a cancel. */
export const IGNORED: readonly string[] = [
  "conversation.created",
  "conversation.item.added",
  "conversation.item.created",
  "conversation.item.deleted",
  "conversation.item.done",
  "conversation.item.input_audio_transcription.segment",
  "conversation.item.retrieved",
  "conversation.item.truncated",
  "input_audio_buffer.dtmf_event_received",
  "input_audio_buffer.timeout_triggered",
  "mcp_list_tools.completed",
  "mcp_list_tools.failed",
  "mcp_list_tools.in_progress",
  "rate_limits.updated",
  "response.content_part.added",
  "response.content_part.done",
  "response.function_call_arguments.delta",
  "response.function_call_arguments.done",
  "response.mcp_call.completed",
  "response.mcp_call.failed",
  "response.mcp_call.in_progress",
  "response.mcp_call_arguments.delta",
  "response.mcp_call_arguments.done",
  "response.output_audio.done",
  "response.output_audio_transcript.done",
  "response.output_item.added",
  "response.output_text.done",
];

/** What the adapter must know of the Realtime session's configuration. */
export interface Settings {
  format: string;
  /** From 0.25 to 1.5. */
  speed: number;
  /** The server cancels its response by itself when the user starts to speak. */
  interrupts: boolean;
  /** The server starts a response by itself when the user stops. */
  responds: boolean;
}

/** Reads the whole configuration that `session.created` and `session.updated` carry. Without one, it gives safe guesses. */
export function readSettings(session?: object): Settings {
  const speed = Number(fieldAt(session, "audio.output.speed"));
  const detection = fieldAt(session, "audio.input.turn_detection");
  return {
    format: `${fieldAt(session, "audio.output.format.type") ?? "audio/pcm"}`,
    speed: speed > 0 ? speed : 1,
    interrupts: session !== undefined && fieldAt(detection, "interrupt_response") !== false,
    responds: fieldAt(detection, "create_response") !== false,
  };
}
