import { createVoiceSession, reduce } from "floorkeeper/voice";
import { FRAME_SIXTEENTH_US, figure, medians, microseconds, percentile } from "./measure.mjs";
import { startPeer } from "./peer.mjs";
import { play, turns, uuid } from "./workload.mjs";

/** @param {number} count */
function sessionOf(count) {
  const session = createVoiceSession();
  play(session, turns(count));
  return session;
}

/** The mean cost of an event over 20 more turns. @param {(event: import("floorkeeper/voice").Event) => unknown} send */
function perEvent(send) {
  const events = turns(20);
  return microseconds(() => events.forEach((event) => void send(event))) / events.length;
}

/** @template Result @param {number} count @param {(session: import("floorkeeper/voice").VoiceSession) => Result} use */
function withSession(count, use) {
  const session = sessionOf(count);
  const result = use(session);
  session.close();
  return result;
}

console.log("Voice store, per event");
const peer = startPeer();
const long = sessionOf(10_000);
const cost = medians(
  {
    peer: () => perEvent((event) => peer.send(event)),
    short: () => withSession(100, (session) => perEvent(session.dispatch)),
    long: () => perEvent(long.dispatch),
  },
  90,
);
if (!peer.getSnapshot().context.delivered) throw new Error("the peer did not run the lifecycle");
figure("XState, bare turn lifecycle", cost.peer, "µs");
figure("floorkeeper at 100 turns", cost.short, "µs");
figure("floorkeeper at 10,000 turns", cost.long, "µs");
figure("floorkeeper / XState", cost.short / cost.peer, "×", 1.25);
figure("10,000 turns / 100 turns", cost.long / cost.short, "×", 1.5);
long.close();

console.log("Dispatch plus getView, one subscriber, 1,000 turns");
const samples = Array.from({ length: 10 }, () =>
  withSession(1000, (session) => {
    session.getView();
    session.subscribe(session.getView);
    return turns(100).map((event) => microseconds(() => session.dispatch(event)));
  }),
).flat();
figure("median", percentile(samples, 0.5), "µs");
figure("99th percentile", percentile(samples, 0.99), "µs", FRAME_SIXTEENTH_US);

console.log("Pure reduce, per event");
for (const count of [10, 100, 1000, 10_000]) {
  const stored = withSession(count, (session) => session.snapshot());
  const events = turns(1);
  const turnId = uuid();
  const copyOnce = (/** @type {object} */ all) => ({ ...all, [turnId]: {} });
  const { whole, copy } = medians(
    {
      whole: () => microseconds(() => events.reduce((state, event) => reduce(state, event), stored)) / events.length,
      copy: () => microseconds(() => events.reduce(copyOnce, stored.turns)) / events.length,
    },
    Math.min(300, 90_000 / count),
  );
  figure(`${count} turns`, whole, "µs");
  figure("  one shallow copy of turns", copy, "µs");
}

console.log("A streamed delta, with getView, in a 20,000-character reply");
const PIECES = ["The ", "train ", "leaves", " at ", "nine", ". "];
/** The mean cost of a delta over the first and the last 1,000 characters. */
function streamReply() {
  return withSession(0, (session) => {
    const ids = { turnId: uuid(), requestId: uuid() };
    session.subscribe(session.getView);
    play(session, [
      { type: "USER_FINAL", ...ids, text: "Go on." },
      { type: "MODEL_STARTED", ...ids },
    ]);
    /** @type {import("floorkeeper/voice").Event[]} */
    const deltas = Array.from({ length: 39 }, () => PIECES)
      .flat()
      .map((text) => ({ type: "MODEL_DELTA", ...ids, text }));
    const thousands = Array.from({ length: 20 }, () => microseconds(() => play(session, deltas)) / deltas.length);
    return { start: thousands[0] ?? Number.NaN, end: thousands[19] ?? Number.NaN };
  });
}
const replies = Array.from({ length: 20 }, streamReply).slice(5);
const [start, end] = [
  percentile(
    replies.map((r) => r.start),
    0.5,
  ),
  percentile(
    replies.map((r) => r.end),
    0.5,
  ),
];
figure("at its start", start, "µs");
figure("at its end", end, "µs");
figure("end / start", end / start, "×", 1.2);
