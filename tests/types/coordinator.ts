import type { Conversation, RemoteConversation } from "floorkeeper/dm";
import { useConversation, useVoiceSession } from "floorkeeper/react";
import { createVoiceSession } from "floorkeeper/voice";

const session = createVoiceSession({
  speech: { prepare: async () => new Uint8Array(), play: async ({ prepared }) => prepared satisfies Uint8Array },
  observe: (observation) => observation.kind === "latency" && (observation.ms satisfies number),
  // @ts-expect-error A recognizer cannot speak for the model.
  recognition: { start: ({ emit }) => emit({ type: "MODEL_DELTA", turnId: "t", requestId: "r", text: "" }) },
});

export function useEach(local: Conversation, remote: RemoteConversation): void {
  useVoiceSession(session).view.transcript[0]?.userText satisfies string | undefined;
  // @ts-expect-error It is absent until the component has mounted.
  useVoiceSession(() => session).view;
  useConversation(() => remote, [])?.requestHuman() satisfies Promise<unknown> | undefined;
  useConversation(remote).view.connection satisfies string;
  // @ts-expect-error Only a remote conversation has a connection.
  useConversation(local).view.connection;
}
