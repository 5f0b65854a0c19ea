import { FloorkeeperError } from "../../core/error.js";
import type { Dispatched } from "../../core/store.js";
import * as dm from "../../dm/index.js";
import * as voice from "../../voice/index.js";
import { type Heading, LOG_FORMAT } from "./format.js";

const MAX_EVENTS = 1_000_000;

/** One event of a log, and its outcome. */
export interface ReplayStep<Event, Effect, Rejection, State> extends Dispatched<Effect, Rejection> {
  /** Its line in the file, from 1. */
  readonly line: number;
  readonly event: Event;
  /** The state after it. It is worked out when read, so a long log does not hold every state. */
  readonly state: State;
}

/** A log, run through its reducer. */
export type Replay =
  | { reducer: "voice"; steps: ReplayStep<voice.Event, voice.Effect, voice.Rejection, voice.Session>[] }
  | { reducer: "dm"; steps: ReplayStep<dm.Event, dm.Effect, dm.Rejection, dm.State>[] };

interface Reducer {
  open(from: never): { dispatch(event: never): Dispatched<unknown, unknown>; snapshot(): unknown; close(): void };
  step(state: never, event: never): { state: unknown };
}

/** Only the log's own `TICK`s fire deadlines. */
const clock = { now: () => undefined as never, setTimer: () => () => {} };

const REDUCERS: Record<Heading["reducer"], Reducer> = {
  voice: { open: (from) => voice.createVoiceSession({ from, clock }), step: voice.step },
  dm: { open: (from) => dm.createConversation({ from, clock }), step: dm.step },
};

/** Runs a recorded log, so that a field bug becomes a unit test. An error names a bad line by its number. */
export function replay(text: string): Replay {
  const [first, ...entries] = parseLines(text);
  if (!first) throw new FloorkeeperError("invalid_state", "the log", "is empty");
  const { reducer: name, state: start } = onLine(first.line, () => checkHeading(first.value));
  const reducer = REDUCERS[name];
  const events = entries.map(({ value }) => value as never);
  let known: { index: number; state: unknown } | undefined;

  function stateAfter(index: number): unknown {
    if (known?.index === index - 1)
      known = { index, state: reducer.step(known.state as never, events[index] as never).state };
    if (known?.index !== index) {
      const store = reducer.open(start as never);
      for (const event of events.slice(0, index + 1)) store.dispatch(event);
      known = { index, state: store.snapshot() };
      store.close();
    }
    return known.state;
  }

  const store = onLine(first.line, () => reducer.open(start as never));
  try {
    const steps = entries.map(({ line, value }, index) => ({
      line,
      event: value,
      ...onLine(line, () => store.dispatch(value as never)),
      get state() {
        return stateAfter(index);
      },
    }));
    return { reducer: name, steps } as Replay;
  } finally {
    store.close();
  }
}

function parseLines(text: string): { line: number; value: unknown }[] {
  if (typeof text !== "string") throw new FloorkeeperError("invalid_state", "the log", "must be a string");
  const entries = [];
  // `trim` also strips a byte order mark.
  for (const [index, json] of text
    .split(/\r\n?|\n/)
    .map((line) => line.trim())
    .entries()) {
    if (!json) continue;
    if (entries.length > MAX_EVENTS)
      throw new FloorkeeperError("limit_exceeded", "the log", "has over 1,000,000 events");
    try {
      entries.push({ line: index + 1, value: JSON.parse(json) as unknown });
    } catch {
      // The parser's own message quotes the text.
      const problem = json.includes("\0") ? "is not UTF-8; save the log as UTF-8" : "is not valid JSON";
      throw new FloorkeeperError("invalid_event", `line ${index + 1}`, problem);
    }
  }
  return entries;
}

function checkHeading(value: unknown): Heading {
  const heading = Object(value) as Heading;
  if (heading.format > LOG_FORMAT) {
    throw new FloorkeeperError("invalid_state", "format", "is newer than this release reads; upgrade floorkeeper");
  }
  if (heading.format !== LOG_FORMAT || !Object.keys(REDUCERS).includes(heading.reducer) || !heading.state) {
    throw new FloorkeeperError(
      "invalid_state",
      "the heading",
      "is missing; a log starts with its format, reducer and state",
    );
  }
  return heading;
}

function onLine<Result>(line: number, run: () => Result): Result {
  try {
    return run();
  } catch (error) {
    if (!(error instanceof FloorkeeperError)) throw error;
    throw new FloorkeeperError(error.code, `line ${line}`, `is refused: ${error.message}`);
  }
}
