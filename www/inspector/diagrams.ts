import type { Mode } from "floorkeeper/dm";
import type { Phase } from "floorkeeper/voice";

type Point = [x: number, y: number];

export interface Layout<State extends string = string> {
  height: number;
  /** The centre of each state. */
  states: Record<State, Point>;
  /** States that share their ways out. */
  group: { label: string; top: number; bottom: number };
  arrows: [path: string, label?: string, ...at: Point | []][];
}

export const VOICE: Layout<Phase> = {
  height: 270,
  states: {
    listening: [92, 44],
    thinking: [92, 106],
    speaking: [92, 168],
    complete: [92, 250],
    aborted: [312, 44],
    failed: [312, 140],
  },
  group: { label: "Open turn", top: 2, bottom: 196 },
  arrows: [
    ["M60 58V90", "final words", 68, 79],
    ["M60 120V152", "first sentence", 68, 141],
    ["M60 182V234", "all of it heard", 68, 218],
    ["M170 44H246", "interrupted", 178, 36],
    ["M170 133H246", "error, timeout", 175, 124],
    ["M248 147H172", "retry", 196, 163],
  ],
};

export const DM: Layout<Mode> = {
  height: 336,
  states: {
    consent_required: [92, 16],
    ai_ready: [92, 94],
    ai_generating: [92, 147],
    moderating: [92, 200],
    bot_sending: [92, 253],
    delivery_unknown: [92, 306],
    human_active: [312, 94],
    handoff_pending: [312, 200],
    ended: [312, 306],
  },
  group: { label: "AI", top: 58, bottom: 333 },
  arrows: [
    ["M60 30V78", "opt in", 68, 48],
    ["M60 108V131", "message", 68, 124],
    ["M60 161V184", "draft", 68, 177],
    ["M60 214V237", "approved", 68, 230],
    ["M60 267V290", "no answer", 68, 283],
    ["M28 253H17V94H26"],
    ["M170 200H246", "hand off", 185, 192],
    ["M170 94H246", "take over", 183, 86],
    ["M312 186V110", "claim", 320, 152],
    ["M312 80V16H158", "release", 320, 52],
    ["M312 262V290", "end, from any mode", 260, 254],
  ],
};
