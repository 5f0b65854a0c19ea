import type { DependencyList } from "react";
import type { Call } from "../call/api.js";
import type { Conversation } from "../dm/api.js";
import type { Inbox, RemoteConversation } from "../dm/remote/api.js";
import type { VoiceSession } from "../voice/api.js";
import { type Bound, useCoordinator } from "./use-coordinator.js";

/** Follows a session that the app owns and closes. */
export function useVoiceSession(session: VoiceSession): Bound<VoiceSession>;
/** Creates a session once mounted, and closes it on unmount or when `deps` change. Until then it gives `undefined`. */
export function useVoiceSession(create: () => VoiceSession, deps?: DependencyList): Bound<VoiceSession> | undefined;
export function useVoiceSession(source: VoiceSession | (() => VoiceSession), deps?: DependencyList): unknown {
  return useCoordinator(source, deps);
}

/** Follows a conversation that the app owns and closes, whether it runs here or on a server. */
export function useConversation<Source extends Conversation | RemoteConversation>(conversation: Source): Bound<Source>;
/** Creates a conversation once mounted, and closes it on unmount or when `deps` change. Until then it gives `undefined`. */
export function useConversation<Source extends Conversation | RemoteConversation>(
  create: () => Source,
  deps?: DependencyList,
): Bound<Source> | undefined;
export function useConversation(
  source: Conversation | RemoteConversation | (() => Conversation | RemoteConversation),
  deps?: DependencyList,
): unknown {
  return useCoordinator(source, deps);
}

/** Follows a call that the app owns and closes. */
export function useCall(call: Call): Bound<Call>;
/** Creates a call once mounted, and closes it on unmount or when `deps` change. Until then it gives `undefined`. */
export function useCall(create: () => Call, deps?: DependencyList): Bound<Call> | undefined;
export function useCall(source: Call | (() => Call), deps?: DependencyList): unknown {
  return useCoordinator(source, deps);
}

/** Follows an inbox that the app owns and closes. */
export function useInbox(inbox: Inbox): Bound<Inbox>;
/** Creates an inbox once mounted, and closes it on unmount or when `deps` change. Until then it gives `undefined`. */
export function useInbox(create: () => Inbox, deps?: DependencyList): Bound<Inbox> | undefined;
export function useInbox(source: Inbox | (() => Inbox), deps?: DependencyList): unknown {
  return useCoordinator(source, deps);
}
