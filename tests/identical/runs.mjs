// Chooses the seeded runs, and records what the pure API makes of them.
import { readFileSync } from "node:fs";
import { randomRun } from "../support/events.mjs";
import { DM_TRANSITIONS } from "./dm-transitions.mjs";
import { STATE_EVERY } from "./replay.mjs";
import { VOICE_TRANSITIONS } from "./voice-transitions.mjs";

const TRANSITIONS = { voice: VOICE_TRANSITIONS, dm: DM_TRANSITIONS };
/** The events name a message that only a host knows, so here they are always rejected. The codes are only ever notices. */
const NEED_A_TRANSCRIPT = [
  "Event MARK_READ",
  "Event MESSAGE_ERASED",
  "StatusCode tool_confirmed",
  "StatusCode tool_declined",
];
const RUNS = 1000;
/** Past the first thousand, a seed is kept only if it reaches something new. */
const LAST_SEED = 20_000;

/** The members of a union in the types that are generated from Rust, so that a new variant is a new goal. */
function variants(reducer, type) {
  const types = readFileSync(new URL(`../../pkg/esm/generated/${reducer}.d.ts`, import.meta.url), "utf8");
  const [, union] = new RegExp(`^export type ${type} = (.*);$`, "m").exec(types);
  return union.split(" | ").map((member) => `${type} ${member.replace(/^\w+\.|"/g, "")}`);
}

function movesOf(reducer, before, state) {
  if (reducer === "dm") return [[before.mode, state.mode]];
  return state.order.map((id) => [before.turns[id]?.phase ?? "new", state.turns[id].phase]);
}

function marksOf(reducer, { before, event, state, effects, rejected }, view) {
  if (rejected) return [`Reason ${rejected.reason}`];
  return [
    `Event ${event.type}`,
    `StatusCode ${view.status.code}`,
    ...effects.map(({ type }) => `Effect ${type}`),
    ...movesOf(reducer, before, state).flatMap(([from, to]) => (from === to ? [] : `${from} → ${to} on ${event.type}`)),
  ];
}

/** At least 100,000 events, each run with its `expected` outcomes, and what they were meant to reach and did. */
export function chooseRuns(reducer, api) {
  const transitions = Object.entries(TRANSITIONS[reducer]).flatMap(([move, events]) =>
    events.split(" ").map((event) => `${move} on ${event}`),
  );
  const goals = ["Event", "Effect", "Reason", "StatusCode"]
    .flatMap((type) => variants(reducer, type))
    .filter((goal) => !NEED_A_TRANSCRIPT.includes(goal))
    .concat(transitions);
  const reached = new Set();
  const runs = [];
  let accepted = 0;
  for (let seed = 0; seed < RUNS || (seed < LAST_SEED && !goals.every((goal) => reached.has(goal))); seed++) {
    const { options, steps } = randomRun(reducer, api, seed, { timed: true, wellFormed: true });
    const views = steps.map(({ state }) => api.view(state));
    const known = reached.size;
    for (const mark of steps.flatMap((step, index) => marksOf(reducer, step, views[index]))) reached.add(mark);
    if (seed >= RUNS && reached.size === known) continue;
    accepted += steps.filter(({ rejected }) => !rejected).length;
    const outcomes = steps.map(({ effects, rejected, state }, index) => ({
      effects,
      rejected,
      view: views[index],
      state: (index + 1) % STATE_EVERY === 0 ? state : undefined,
    }));
    runs.push({
      seed,
      input: { reducer, options, events: steps.map(({ event }) => event) },
      expected: JSON.stringify(outcomes),
    });
  }
  return { runs, accepted, goals, reached, transitions };
}
