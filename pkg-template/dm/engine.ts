// The reducer and the transcript, changed as one.
import { parseStored, share } from "../core/data.js";
import { FloorkeeperError } from "../core/error.js";
import { reword } from "../core/status.js";
import type { Engine } from "../core/store.js";
import type { Applied, Standing, View } from "../generated/dm.js";
import type { ConversationEvent, ConversationView } from "./api.js";
import type { ConversationConfig } from "./conversation.js";
import { type Job, jobsOf } from "./effects/job.js";
import { admit, duplicate, isMessage, type MessageEvent, transcribe } from "./intake.js";
import { type ConversationSnapshot, compact, type StoredMessage } from "./message.js";
import { describeStep, type Step } from "./observation.js";
import type { Settings } from "./settings.js";
import { readTranscript } from "./stored.js";
import { createTranscript, type Transcript } from "./transcript.js";
import type { State } from "./types.js";
import { apply, call } from "./wasm.js";

export interface Advanced extends Applied {
  added?: StoredMessage[];
  jobs?: Job[];
  step?: Step;
}

/** A change to a message that is no event of the reducer's, such as its translation. */
export class Amendment {
  constructor(
    readonly message: StoredMessage,
    readonly jobs: Job[] = [],
  ) {}
}

export type Input = ConversationEvent | Amendment;

export interface ConversationEngine extends Engine<Input, Advanced, ConversationView, ConversationSnapshot> {
  conversationId: string;
  transcript: Transcript;
  /** A plain store has no transcript until it is given a text, or this is set. */
  keepsTranscript: boolean;
  /** The reducer's state alone. */
  state(): State;
  /** The reducer's view alone. */
  present(): View;
  /** Asks the store itself, which costs no snapshot. */
  standing(job: Job): Standing;
}

export function createEngine(config: ConversationConfig, settings: Settings, hasPorts: boolean): ConversationEngine {
  const { options, statusTexts } = config;
  const from = parseStored("from", config.from);
  const transcript = createTranscript(statusTexts);
  let { messages = [], outgoing } = readTranscript(from);
  for (const message of messages) transcript.put(message);
  const store = call(({ DmStore }) =>
    from === undefined ? DmStore.create(config.conversationId, options) : DmStore.restore(from, options),
  );
  const reducer = {
    dispatch: (event: unknown, now: number) => apply(store, event, now),
    snapshot: (): State => store.snapshot(),
  };
  const conversationId = from === undefined ? (config.conversationId as string) : store.snapshot().conversationId;
  try {
    if ((config.conversationId ?? conversationId) !== conversationId) {
      throw new FloorkeeperError("invalid_options", "conversationId", "differs from the stored one");
    }
    config.record?.attach("dm", reducer);
  } catch (error) {
    store.free();
    throw error;
  }
  let state: State | undefined;
  let present: View | undefined;

  function messageOf(event: ConversationEvent): MessageEvent | undefined {
    let copy: MessageEvent;
    try {
      if (!isMessage(event) || (!hasPorts && event.text === undefined)) return undefined;
      const { type, messageId, text, tags, requiresHuman, agentId, epoch, at } = event as Record<string, unknown>;
      copy = { type, messageId, text, tags, requiresHuman, agentId, epoch, at } as MessageEvent;
    } catch {
      // The reducer says what is wrong with it.
      return undefined;
    }
    return admit(copy, conversationId, settings);
  }

  /** The reducer rejects a repeat that it remembers, and then the recorded log has it too. */
  function isRemembered({ type, messageId }: MessageEvent): boolean {
    const { userMessageIds, agentMessageIds } = engine.state();
    return (type === "USER_MESSAGE" ? userMessageIds : agentMessageIds)?.includes(messageId) ?? false;
  }

  function dispatch(given: Input, now: number): Advanced {
    if (given instanceof Amendment) {
      transcript.put(given.message);
      return { effects: [], added: [given.message], jobs: given.jobs };
    }
    const message = messageOf(given);
    const event = message ?? given;
    const isRepeat = message && transcript.get(message.messageId) && !isRemembered(message);
    const applied: Advanced = isRepeat
      ? duplicate(message, conversationId, store.view())
      : reducer.dispatch(event, now);
    const inFlight = outgoing;
    const at = message?.at ?? now;
    if (!applied.rejected) {
      state = undefined;
      engine.keepsTranscript ||= message !== undefined;
      if (engine.keepsTranscript) {
        const after = store.view();
        const written = transcribe(message, applied, after, inFlight, at, settings.chat !== undefined);
        outgoing = written.outgoing;
        for (const added of written.added) transcript.put(added);
        applied.added = written.added;
        if (hasPorts) applied.jobs = jobsOf(applied.effects, written.added, after.epoch);
      }
    }
    if (config.observe) applied.step = describeStep(event, applied, store.view(), outgoing ?? inFlight, at);
    return applied;
  }

  const engine: ConversationEngine = {
    conversationId,
    transcript,
    keepsTranscript: hasPorts || transcript.stored.length > 0,
    dispatch,
    state: () => (state ??= store.snapshot()),
    present: () => store.view(),
    standing: (job) => call(() => store.standing(job)),
    view(previous) {
      const next = store.view();
      reword(next.status, statusTexts);
      const before = present;
      present = share(before, next);
      const messages = transcript.labelled(present.consent);
      return present === before && previous?.messages === messages ? previous : { ...present, messages };
    },
    nextDeadline: () => store.nextDeadline(),
    snapshot() {
      const messages = transcript.stored.length > 0 ? transcript.stored.slice() : undefined;
      return compact({ ...store.snapshot(), messages, outgoing });
    },
    free: () => store.free(),
  };
  return engine;
}
