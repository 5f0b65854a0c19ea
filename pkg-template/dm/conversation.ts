import { type Clock, systemClock } from "../core/clock.js";
import { parseStored, share } from "../core/data.js";
import type { Recorder } from "../core/record.js";
import { reword, type StatusTexts } from "../core/status.js";
import { createStore, reportToConsole, type Store } from "../core/store.js";
import type { Effect, Options, Rejection, StatusCode, View } from "../generated/dm.js";
import type { Event, State } from "./types.js";
import { apply, call } from "./wasm.js";

export interface ConversationConfig {
  /** Names the conversation. Not needed with `from`. */
  conversationId?: string;
  /** The reducer's options. With `from`, they replace the stored ones. */
  options?: Options;
  /** A stored state to go on from, as JSON text or parsed. */
  from?: State | string;
  /** The source of time. Default: the system's. */
  clock?: Clock;
  /** The app's own text for any status code. */
  statusTexts?: StatusTexts<StatusCode>;
  /** Logs every event for `replay`. Both are in `floorkeeper/testing`. */
  record?: Recorder;
}

export type Conversation = Store<Event, Effect, Rejection, View, State>;

/** A conversation that keeps its state in wasm and fires its own deadlines. Call `close` when it is over. */
export function createConversation(config: ConversationConfig): Conversation {
  const { conversationId, from, options, statusTexts } = config;
  const store = call(({ DmStore }) =>
    from === undefined ? DmStore.create(conversationId, options) : DmStore.restore(parseStored("from", from), options),
  );
  const engine = {
    dispatch: (event: Event, now: number) => apply(store, event, now),
    view(previous: View | undefined) {
      const view = store.view();
      reword(view.status, statusTexts);
      return share(previous, view);
    },
    nextDeadline: () => store.nextDeadline(),
    snapshot: () => store.snapshot(),
    free: () => store.free(),
  };
  config.record?.attach("dm", engine);
  return createStore(engine, { clock: config.clock ?? systemClock, report: reportToConsole });
}
