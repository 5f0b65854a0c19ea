// Compiled, never run. Each `@ts-expect-error` fails the build if its line stops being an error.
import * as dm from "floorkeeper/dm";
import * as voice from "floorkeeper/voice";

declare function is<Type>(value: Type): void;
declare const session: voice.Session;
declare const state: dm.State;

for (const effect of voice.step(session, { type: "TICK", at: 0 }).effects) {
  switch (effect.type) {
    case "SPEAK":
      is<[string, number]>([effect.text, effect.end]);
      break;
    case "GENERATE":
      // @ts-expect-error The host mints the request id.
      is(effect.requestId);
  }
}

export function narrowsEvents(event: voice.Event) {
  if (event.type === "SPEECH_PROGRESS") is<[number, number | undefined]>([event.heard, event.at]);
}

switch (state.mode) {
  case "human_active":
    is<string>(state.agentId);
    break;
  case "moderating":
    is<string>(state.draft.text);
    break;
  case "handoff_pending":
    is<dm.HandoffReason>(state.handoffReason);
    // @ts-expect-error Nobody owns a waiting conversation.
    is<string>(state.agentId);
}

is<string | undefined>(state.turnId);
is<voice.Phase | undefined>(session.turns.t1?.phase);
is<(session: voice.Session, event: voice.Event) => voice.Session>(voice.reduce);
is<{ sentAt: number }[]>(dm.compileAiContext([{ author: "user", consentedForAi: true, sentAt: 1 }], 1));
dm.step(state, { type: "DELIVERY_RECONCILED", epoch: 1, turnId: "turn:m1", delivered: null });
voice.emptySession({ modelMs: false, bargeIn: "pause" });

// @ts-expect-error A TICK needs its time.
voice.step(session, { type: "TICK" });
// @ts-expect-error A final needs its text.
voice.step(session, { type: "USER_FINAL", turnId: "t1" });
// @ts-expect-error This is the other reducer's event.
dm.step(state, { type: "MUTED" });
// @ts-expect-error A look-up must answer.
dm.step(state, { type: "DELIVERY_RECONCILED", epoch: 1, turnId: "turn:m1" });
// @ts-expect-error Only `false` turns a deadline off.
voice.emptySession({ modelMs: true });
// @ts-expect-error There is no such status.
voice.createVoiceSession({ statusTexts: { napping: "Zzz" } });
