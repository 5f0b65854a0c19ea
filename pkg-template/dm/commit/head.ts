// The commit step for a host that stores each conversation's head between events.
import { once } from "../../core/binding.js";
import type { Options, View } from "../../generated/dm.js";
import { wellFormed } from "../content.js";
import { compact, type Placed, type StoredMessage } from "../message.js";
import type { Settings } from "../settings.js";
import type { State } from "../types.js";
import { apply, call } from "../wasm.js";
import { type Actor, beginCommit, type Changes, type Lookup, type ReplyInProgress, type Verdict } from "./changes.js";
import { type Input, namedMessageId } from "./input.js";
import { grantsLease } from "./speech.js";
import { follow, take } from "./step.js";

/** All of a conversation that an event needs. Its size does not grow with the transcript. */
export interface Head extends ReplyInProgress {
  state: State;
}

/** Reads the stored transcript. A message that is being written has its pieces joined into its text. */
export type TranscriptReader = {
  [Name in keyof Lookup]: (...given: Parameters<Lookup[Name]>) => Promise<ReturnType<Lookup[Name]>>;
};

export interface CommitRequest {
  conversationId: string;
  /** Absent if the conversation is new. */
  head: Head | undefined;
  /** The conversation is new, and takes the place of an erased one whose user had opted out. */
  optedOut?: boolean;
  /** Without one, only the deadlines that are due fire. */
  input?: Input;
  actor: Actor;
  /** The stored message that `namedMessageId` names, if there is one. */
  found?: Placed;
  read: TranscriptReader;
  /** The position of the next new message. */
  messageCount: number;
  now: number;
}

export interface Committed extends Omit<Changes, keyof ReplyInProgress>, Verdict {
  head: Head;
  view: View;
  /** The conversation belongs in the waiting list. */
  isWaiting: boolean;
  /** Nothing happened that belongs in the audit trail, or that a repeated request could do twice. */
  routine: boolean;
  /** The input was a call's report, and its device has the speaking lease. */
  granted?: true;
}

/** How much of a spoken reply the filter for speech needs to judge the next text. */
const SPEECH_LOOK_BACK = 200;

/** Stops an attempt at a commit that needs something from the transcript. */
class Unread {
  constructor(readonly load: () => Promise<unknown>) {}
}

/** Fires the deadlines that are due, and then takes the input. The step does no I/O, so it starts over after each read. */
export async function commit(request: CommitRequest, options: Options, settings: Settings): Promise<Committed> {
  const known = new Map<string, unknown>();
  const named = request.input && namedMessageId(request.input);
  if (named !== undefined) known.set(`message ${named}`, request.found);
  function recall<Value>(key: string, load: () => Promise<Value>): Value {
    if (known.has(key)) return known.get(key) as Value;
    throw new Unread(async () => known.set(key, await load()));
  }
  const read: Lookup = {
    message: (id) => recall(`message ${id}`, () => request.read.message(id)),
    recent: () => recall("recent", () => request.read.recent()),
    callsOf: (id) => recall(`calls ${id}`, () => request.read.callsOf(id)),
  };
  for (;;) {
    try {
      return attempt(request, read, options, settings);
    } catch (thrown) {
      if (!(thrown instanceof Unread)) throw thrown;
      await thrown.load();
    }
  }
}

function attempt(request: CommitRequest, read: Lookup, options: Options, settings: Settings): Committed {
  const { conversationId, head, optedOut, input, actor, messageCount, now } = request;
  const loaded = call(({ DmStore }) =>
    head ? DmStore.restore(head.state, options) : DmStore.create(conversationId, options, optedOut),
  );
  return once(loaded, (store) => {
    const dispatch = (event: unknown) => apply(store, event, now);
    const context = { conversationId, settings, now, store, dispatch, read, messageCount, isAudited: true };
    const begun = beginCommit(context, head ?? {});
    if (store.nextDeadline() <= now) follow(begun, { type: "TICK", at: now });
    const verdict = input ? take(begun, input, actor) : { effects: [] };
    const { drafted, outgoing, ...changes } = begun.changes;
    const state = withShortTail(withoutStoredIds(store.snapshot(), changes.added));
    return {
      ...changes,
      ...verdict,
      head: compact({ state, drafted, outgoing }),
      view: store.view(),
      isWaiting: store.isWaiting(),
      routine: changes.audit.length === 0,
      granted: grantsLease(verdict.effects) || undefined,
    };
  });
}

/** The host's store remembers its messages' ids for good, so the state carries only those of messages kept elsewhere. */
function withoutStoredIds(state: State, added: readonly StoredMessage[]): State {
  function unstored(ids: string[] = []): string[] | undefined {
    const kept = ids.filter((id) => !added.some(({ messageId }) => messageId === id));
    return kept.length > 0 ? kept : undefined;
  }
  return compact({
    ...state,
    userMessageIds: unstored(state.userMessageIds),
    agentMessageIds: unstored(state.agentMessageIds),
  });
}

/** The head is written with every piece, so a review reads what came before it from the transcript instead. */
function withShortTail(state: State): State {
  const { writing } = state;
  if (!writing?.tail) return state;
  const tail = writing.speech ? wellFormed(writing.tail.slice(-SPEECH_LOOK_BACK)) : undefined;
  return { ...state, writing: compact({ ...writing, tail }) };
}
