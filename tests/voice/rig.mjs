import assert from "node:assert/strict";
import { createScriptedVoice, createVirtualClock } from "floorkeeper/testing";
import { createVoiceSession } from "floorkeeper/voice";

export const REPLY = "The first train leaves at nine. The second leaves at noon. Both stop at York.";

/** Long enough for any scripted reply, and for no deadline to be left. */
export const LONG = 120_000;

/** With the default delays, a typed turn's first word has been played this long after it. */
export const FIRST_WORD_MS = 400 + 6 * 40 + 200 + 300;

/** A started session on scripted ports and the virtual clock. The test fails if closing it leaves a timer. */
export function rig(t, { script: scriptOptions, clock = createVirtualClock(), ...config } = {}) {
  const script = createScriptedVoice({ clock, reply: () => REPLY, ...scriptOptions });
  const { speech } = script.ports;
  /** Each sentence that the speech port was asked to prepare. */
  const prepared = [];
  const prepare = speech.prepare && ((sentence) => prepared.push(sentence) && speech.prepare(sentence));
  const observed = [];
  const errors = [];
  const session = createVoiceSession({
    ...script.ports,
    speech: { ...speech, prepare },
    clock,
    context: { system: false },
    observe: (observation) => observed.push(observation),
    onError: (error, fault) => errors.push({ error, ...fault }),
    ...config,
  });
  session.start();
  t.after(async () => {
    session.close();
    await clock.advance(LONG);
    assert.equal(clock.pendingTimers(), 0);
  });
  return {
    clock,
    script,
    session,
    prepared,
    observed,
    errors,
    status: () => session.getView().status.code,
    actions: () => session.getView().actions,
    said: () => lines(session.context()),
    played: () => script.played.map(({ text }) => text).join(""),
    rejections: () => observed.flatMap((each) => (each.kind === "rejection" ? `${each.eventType} ${each.reason}` : [])),
    /** The user speaks, and time runs to the moment of the final. */
    async utter(text, options) {
      script.speak(text, options);
      await clock.advance(text.split(" ").length * 250 + 500);
    },
  };
}

export const lines = (messages) => messages.map(({ role, content }) => `${role}: ${content}`);

/** A port's call that the test settles by hand. */
export function byHand() {
  const calls = [];
  const call = (request) => new Promise((resolve, reject) => calls.push({ ...request, resolve, reject }));
  return { calls, call };
}

/** A model that books on "book", and otherwise reports the last tool result. */
export function booking({ messages }, calls = [{ callId: "c1", name: "reserve", arguments: '{"seats":2}' }]) {
  const last = messages.at(-1);
  if (last.role === "tool") return `Result: ${last.content}`;
  return last.content.includes("book") ? calls : "Fine.";
}
