"use client";

export { useCall, useConversation, useInbox, useVoiceSession } from "./hooks.js";
export type { Bound } from "./use-coordinator.js";
