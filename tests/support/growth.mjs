// A session that outgrows the reducer's first memory. It needs no Node API, so it also runs on Hermes.

/** Plays `turns` turns of about 2 kB each, and throws if a text comes back changed. */
export function playLongSession({ createVoiceSession }, turns) {
  const session = createVoiceSession({ clock: { now: () => 0, setTimer: () => () => {} } });
  const said = (index) => `${index} 九時 🚂 ${"é".repeat(500)}`;
  const reply = (index) => `Reply ${index} ${"x".repeat(1000)}`;
  for (let index = 0; index < turns; index++) {
    const ids = { turnId: `t${index}`, requestId: `r${index}` };
    for (const event of [
      { type: "USER_FINAL", text: said(index) },
      { type: "MODEL_STARTED" },
      { type: "MODEL_COMPLETED", text: reply(index) },
      { type: "SPEECH_FINISHED" },
    ]) {
      if (session.dispatch({ ...event, ...ids }).rejected) throw new Error(`turn ${index}: ${event.type} was rejected`);
    }
  }
  const stored = session.snapshot();
  session.close();
  stored.order.forEach((id, index) => {
    const { userText, deliveredAssistantText } = stored.turns[id];
    if (userText !== said(index) || deliveredAssistantText !== reply(index)) throw new Error(`turn ${index} changed`);
  });
  return stored.order.length;
}
