import { FloorkeeperError } from "../../core/error.js";
import type { Dispatched } from "../../core/store.js";
import type * as dm from "../../dm/index.js";
import { step as stepDm } from "../../dm/pure.js";
import { apply, call } from "../../dm/wasm.js";
import { openStore, voiceEngine } from "../../voice/engine.js";
import type * as voice from "../../voice/index.js";
import { step as stepVoice } from "../../voice/pure.js";
import type { Heading } from "./format.js";
import { readLog } from "./read.js";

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
  let known: { index: number; state: unknown } | undefined;

  function stateAfter(index: number): unknown {
    if (known?.index === index - 1) known = { index, state: reducer.step(known.state, events[index]?.value).state };
    if (known?.index !== index) {
      const running = reducer.open(start);
      for (const { value } of events.slice(0, index + 1)) running.dispatch(value);
      known = { index, state: running.snapshot() };
      running.free();
    }
    return known.state;
  }

  const running = onLine(heading.line, () => reducer.open(start));
  try {
    const steps = events.map(({ line, value: event }, index) => {
      const { effects, rejected } = onLine(line, () => running.dispatch(event));
      return {
        line,
        event,
        effects,
        ...(rejected !== undefined && { rejected }),
        get state() {
          return stateAfter(index);
        },
      };
    });
    return { reducer: name, steps } as Replay;
  } finally {
    running.free();
  }
}

function onLine<Result>(line: number, run: () => Result): Result {
  try {
    return run();
  } catch (error) {
    if (!(error instanceof FloorkeeperError)) throw error;
    throw new FloorkeeperError(error.code, `line ${line}`, `is refused: ${error.message}`);
  }
}
