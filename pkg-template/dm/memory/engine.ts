// The commit step on a state that stays in wasm, and a transcript in memory.
import { requireOption } from "../../core/config.js";
import { parseStored, reading, share } from "../../core/data.js";
import type { Recorder } from "../../core/record.js";
import { reword } from "../../core/status.js";
import type { Engine } from "../../core/store.js";
import type { DmStore, Options, View } from "../../generated/dm.js";
import type { ConversationEvent, ConversationView } from "../api.js";
import {
  AUTHORITY,
  beginCommit,
  type Changes,
  type Lookup,
  type ReplyInProgress,
  type Verdict,
} from "../commit/changes.js";
import { eventInput, type Input } from "../commit/input.js";
import { take } from "../commit/step.js";
import { RECENT_MESSAGES } from "../handoff.js";
import { type ConversationSnapshot, compact, type Message } from "../message.js";
import type { Settings } from "../settings.js";
import { readTranscript } from "../stored.js";
import { createTranscript, type Transcript } from "../transcript.js";
import type { State } from "../types.js";
import { apply, call } from "../wasm.js";

/** Tells an input of our own from an event of the app's, which may have any shape. */
export class OwnInput {
  constructor(readonly input: Input) {}
}

/** A plain store with no transcript has no changes. */
export type EngineOutcome = Verdict & { changes?: Changes };

export interface ConversationEngine
  extends Engine<ConversationEvent | OwnInput, EngineOutcome, ConversationView, ConversationSnapshot> {
  conversationId: string;
  store: DmStore;
  transcript: Transcript;
  /** The ids of the stored messages whose first send has certainly not begun. */
  queuedSends: Set<string>;
  /** A plain store has no transcript until it is given a text, or this is set. */
  keepsTranscript: boolean;
  /** The reducer's state alone. */
  state(): State;
}

export interface EngineConfig {
  conversationId?: string;
  from?: ConversationSnapshot | string;
  options?: Options;
  record?: Recorder;
}

function lookupIn(transcript: Transcript): Lookup {
  return {
    message: transcript.find,
    recent: () => transcript.newest(RECENT_MESSAGES, "all"),
    callsOf: (questionId) =>
      transcript.stored.flatMap((message, position) =>
        message.call && message.replyToMessageId === questionId ? { position, message } : [],
      ),
  };
}

export function createEngine(config: EngineConfig, settings: Settings): ConversationEngine {
  const { statusTexts } = settings;
  const from = parseStored("from", config.from);
  const { messages = [], queuedSends, ...carried } = readTranscript(from);
  const transcript = createTranscript(statusTexts);
  for (const message of messages) transcript.put(message);
  const store = call(({ DmStore }) => {
    if (from === undefined) return DmStore.create(config.conversationId, settings.options, false);
    // What the model reads is for today's config to say, never for a stored state.
    const kept = () => ({ ...Object(from).options, history: settings.history });
    return DmStore.restore(from, config.options === undefined ? reading("state", kept) : settings.options);
  });
  /** A copy of the state in wasm, until the next event. */
  let state: State | undefined;
  const reducer = {
    dispatch(event: unknown, now: number) {
      const outcome = apply(store, event, now);
      state = undefined;
      return outcome;
    },
    snapshot: (): State => store.snapshot(),
  };
  const conversationId = from === undefined ? (config.conversationId as string) : store.snapshot().conversationId;
  try {
    const isSame = (config.conversationId ?? conversationId) === conversationId;
    requireOption(isSame, "conversationId", "differs from the stored one");
    config.record?.attach("dm", reducer);
  } catch (error) {
    store.free();
    throw error;
  }
  let reply: ReplyInProgress = carried;
  let present: View | undefined;
  let labelled: readonly Message[] | undefined;
  let shown: readonly Message[] = [];
  const lent = {
    conversationId,
    settings,
    store,
    // A recorder has wrapped this by now.
    dispatch: reducer.dispatch,
    read: lookupIn(transcript),
    isAudited: settings.isObserved,
  };

  function dispatch(given: ConversationEvent | OwnInput, now: number): EngineOutcome {
    const input = given instanceof OwnInput ? given.input : eventInput(given, conversationId, settings);
    if (input.kind === "event") {
      engine.keepsTranscript ||= input.message !== undefined;
      if (!engine.keepsTranscript && !settings.isObserved) return reducer.dispatch(input.event, now);
    }
    const commit = beginCommit({ ...lent, now, messageCount: transcript.stored.length }, reply);
    const verdict = take(commit, input, AUTHORITY);
    const { changes } = commit;
    if (engine.keepsTranscript) {
      reply = { drafted: changes.drafted, outgoing: changes.outgoing };
      for (const message of changes.added) transcript.put(message);
      for (const { message } of changes.amended) transcript.put(message);
      for (const piece of changes.pieces) transcript.append(piece);
      for (const messageId of changes.erased) engine.queuedSends.delete(messageId);
      for (const { messageId, delivery } of changes.added) {
        if (delivery === "sending") engine.queuedSends.add(messageId);
      }
    }
    return { ...verdict, changes };
  }

  const engine: ConversationEngine = {
    conversationId,
    store,
    transcript,
    queuedSends: new Set(queuedSends),
    keepsTranscript: settings.hasPorts || settings.route !== undefined || messages.length > 0,
    dispatch,
    state: () => (state ??= store.snapshot()),
    view(previous) {
      const next = store.view();
      reword(next.status, statusTexts);
      const before = present;
      present = share(before, next);
      if (labelled !== transcript.labelled(present)) {
        labelled = transcript.labelled(present);
        shown = transcript.hasNotes ? labelled.filter(({ note }) => !note) : labelled;
      }
      return present === before && previous?.messages === shown ? previous : { ...present, messages: shown };
    },
    nextDeadline: () => store.nextDeadline(),
    snapshot: () =>
      compact({
        ...store.snapshot(),
        messages: transcript.stored.length > 0 ? transcript.stored.slice() : undefined,
        queuedSends: engine.queuedSends.size > 0 ? Array.from(engine.queuedSends) : undefined,
        ...reply,
      }),
    free: () => store.free(),
  };
  return engine;
}
