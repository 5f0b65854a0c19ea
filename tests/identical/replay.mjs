// Plays a run through a store. It needs no Node API, so it also runs in browsers and on Hermes.

/** The whole state is compared after every so many events, the last included. `native.rs` has the same number. */
export const STATE_EVERY = 20;

const stoppedClock = { now: () => 0, setTimer: () => () => {} };

/** The outcome of each event, as one line of JSON. */
export function replay({ reducer, options, events }, { voice, dm }) {
  const config = { options, clock: stoppedClock };
  const store =
    reducer === "voice"
      ? voice.createVoiceSession(config)
      : dm.createConversation({ ...config, conversationId: "dm:1" });
  const outcomes = events.map((event, index) => {
    const { effects, rejected } = store.dispatch(event);
    // The reducer's view, without the transcript that a store adds.
    const view = { ...store.getView(), transcript: undefined, messages: undefined };
    return { effects, rejected, view, state: (index + 1) % STATE_EVERY === 0 ? store.snapshot() : undefined };
  });
  store.close();
  return JSON.stringify(outcomes);
}
