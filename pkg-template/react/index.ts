"use client";

export { useConversation, useVoiceSession } from "./hooks.js";
export type { Bound } from "./use-coordinator.js";
