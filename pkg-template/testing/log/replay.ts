import { FloorkeeperError } from "../../core/error.js";
import type { Dispatched } from "../../core/store.js";
import type * as dm from "../../dm/index.js";
import { step as stepDm } from "../../dm/pure.js";
import { apply, call } from "../../dm/wasm.js";
import { openStore, voiceEngine } from "../../voice/engine.js";
import type * as voice from "../../voice/index.js";
import { step as stepVoice } from "../../voice/pure.js";
import { type Heading, readLog } from "./format.js";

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
  | {
      reducer: "voice";
      /** The state before the first event. */
      initialState: voice.Session;
      steps: ReplayStep<voice.Event, voice.Effect, voice.Rejection, voice.Session>[];
    }
  | {
      reducer: "dm";
      /** The state before the first event. */
      initialState: dm.State;
      steps: ReplayStep<dm.Event, dm.Effect, dm.Rejection, dm.State>[];
    };

/** A replay keeps up to this many states, evenly spread, from which it works out the others. */
const CHECKPOINTS = 32;

/** A state in wasm with no clock, so that only the log's own `TICK`s fire deadlines. */
interface Running {
  dispatch(event: unknown, now?: number): Dispatched<unknown, unknown>;
  snapshot(): unknown;
  free(): void;
}

interface Reducer {
  open(state: unknown): Running;
  step(state: unknown, event: unknown): { state: unknown };
}

const REDUCERS: Record<Heading["reducer"], Reducer> = {
  voice: { open: (state) => voiceEngine(openStore(state, undefined), false, undefined), step: stepVoice },
  dm: {
    open(state) {
      const store = call(({ DmStore }) => DmStore.restore(state, undefined));
      return { dispatch: (event) => apply(store, event), snapshot: () => store.snapshot(), free: () => store.free() };
    },
    step: stepDm,
  },
};

/** Runs a recorded log, so that a field bug becomes a unit test. An error names a bad line by its number. */
export function replay(text: string): Replay {
  const { heading, events } = readLog(text);
  const { reducer: name, state: start } = heading.value;
  const reducer = REDUCERS[name];
  const running = onLine(heading.line, () => reducer.open(start));
  try {
    const initialState = running.snapshot();
    const stateAfter = createStateFinder(
      reducer,
      initialState,
      events.map(({ value }) => value),
    );
    const steps = events.map(({ line, value: event }, index) => {
      const { effects, rejected } = onLine(line, () => running.dispatch(event));
      return {
        line,
        event,
        effects,
        ...(rejected !== undefined && { rejected }),
        get state() {
          return stateAfter(index + 1);
        },
      };
    });
    return { reducer: name, initialState, steps } as Replay;
  } finally {
    running.free();
  }
}

/** Makes a function that gives the state after the first `count` events. */
function createStateFinder(reducer: Reducer, initialState: unknown, events: unknown[]): (count: number) => unknown {
  const stride = Math.ceil(events.length / CHECKPOINTS);
  const checkpoints = [initialState];
  let last = { count: 0, state: initialState };

  function runTo(count: number): unknown {
    const nearest = Math.min(Math.floor(count / stride), checkpoints.length - 1);
    const isLastNearer = last.count <= count && last.count > nearest * stride;
    const from = isLastNearer ? last : { count: nearest * stride, state: checkpoints[nearest] };
    const running = reducer.open(from.state);
    for (let done = from.count + 1; done <= count; done++) {
      running.dispatch(events[done - 1]);
      if (done === checkpoints.length * stride) checkpoints.push(running.snapshot());
    }
    const state = running.snapshot();
    running.free();
    return state;
  }

  return (count) => {
    if (count === last.count) return last.state;
    // One pure step costs less than opening the whole state.
    const state = count === last.count + 1 ? reducer.step(last.state, events[last.count]).state : runTo(count);
    if (count === checkpoints.length * stride) checkpoints.push(state);
    last = { count, state };
    return state;
  };
}

function onLine<Result>(line: number, run: () => Result): Result {
  try {
    return run();
  } catch (error) {
    if (!(error instanceof FloorkeeperError)) throw error;
    throw new FloorkeeperError(error.code, `line ${line}`, `is refused: ${error.message}`);
  }
}
