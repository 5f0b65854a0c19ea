import { requirePort } from "../core/config.js";
import { requireField } from "../core/error.js";
import type { Recorder } from "../core/record.js";
import { createSaver } from "../core/saver.js";
import { reword } from "../core/status.js";
import { createStore } from "../core/store.js";
import type { Effect, Rejection } from "../generated/dm.js";
import { type Act, createCallLine, messageActions, userActions, written } from "./actions.js";
import type { ActingAgent, ActionResult, Conversation, ConversationEvent, ConversationView } from "./api.js";
import { translationInput } from "./commit/input.js";
import { grantsLease } from "./commit/speech.js";
import { createEngine, type EngineOutcome, OwnInput } from "./memory/engine.js";
import { createRunner } from "./memory/runner.js";
import { asHeard, type ConversationSnapshot, isShown } from "./message.js";
import type { Fault } from "./observation.js";
import type { StoragePort } from "./ports.js";
import { admits, mayDeliver, viewFor } from "./pure.js";
import { type EffectsConfig, readSettings } from "./settings.js";
import type { Party } from "./types.js";

/** With none of `chat`, `model`, `moderation`, `notify` and `translate`, the conversation performs no effects. */
export interface ConversationConfig extends EffectsConfig {
  /** Names the conversation. Not needed with `from`. */
  conversationId?: string;
  /** A stored conversation to go on from, as JSON text or parsed. With ports, its unfinished work is recovered. */
  from?: ConversationSnapshot | string;
  /** Saves each change before its effects run. Without it nothing is stored. */
  storage?: StoragePort;
  /** Logs every event for `replay`. Both are in `floorkeeper/testing`. */
  record?: Recorder;
}

/** A conversation that keeps its transcript, fires its deadlines and calls its ports. Call `close` when it is over. */
export function createConversation(config: ConversationConfig): Conversation {
  const settings = readSettings(config, ["conversationId", "from", "storage", "record"]);
  const { chat, model, moderation, notify, translate, clock } = settings;
  const { storage } = config;
  requirePort(storage, "storage", "save");
  requirePort(config.record, "record", "attach");
  settings.hasPorts = [chat, model, moderation, notify, translate].some((port) => port !== undefined);
  const engine = createEngine(config, settings);
  const { conversationId, transcript } = engine;
  const reportAs = (source: Fault["source"]) => (error: unknown) => settings.report(error, { source, conversationId });
  const store = createStore<
    ConversationEvent | OwnInput,
    Effect,
    Rejection,
    EngineOutcome,
    ConversationView,
    ConversationSnapshot
  >(engine, {
    clock,
    onApplied: onCommitted,
    report: reportAs("listener"),
  });
  const saver = storage && createSaver(prepareSave, clock, reportAs("storage"));
  const runner = createRunner(engine, settings, saver, (input) => (isClosed ? {} : dispatch(new OwnInput(input))));
  let isClosed = false;

  function prepareSave(changedIds: string[]): () => unknown {
    const [snapshot, changed] = [store.snapshot(), changedIds.flatMap((id) => transcript.get(id) ?? [])];
    return () => storage?.save(snapshot, changed);
  }

  function onCommitted({ rejected, changes }: EngineOutcome): void {
    for (const { actor: _actor, ...step } of changes?.audit ?? []) settings.tell(conversationId, step);
    if (!rejected && !isClosed) runner.advance(changes ?? {});
  }

  function dispatch(event: ConversationEvent | OwnInput): ActionResult {
    // A suspended app's timer is late, and an expired lease must not outlive it.
    if (settings.hasPorts && !isClosed && engine.nextDeadline() <= clock.now()) {
      store.dispatch({ type: "TICK", at: clock.now() });
    }
    return store.dispatch(event);
  }

  const act: Act<ActionResult> = (eventFor) => {
    engine.keepsTranscript = true;
    return dispatch(eventFor(isClosed ? store.getView() : engine.store.view()));
  };

  /** The actions of the user, or of the given agent. A click handler is given an event, which is no agent. */
  function actAs(agent: ActingAgent | undefined): Act<ActionResult> {
    const by: Party = agent?.agentId === undefined ? { role: "user" } : partyOf(agent);
    return (eventFor) => act((view) => ({ ...eventFor(view), by, agentId: agent?.agentId }) as ConversationEvent);
  }

  const caller = createCallLine(act, async (report) => {
    const effects = isClosed ? [] : dispatch({ type: "CALL_REPORTED", report }).effects;
    return { granted: grantsLease(effects) };
  });

  /** The store says so if it is closed. */
  const state = () => (isClosed ? store.snapshot() : engine.state());

  if (settings.hasPorts && config.from !== undefined) {
    runner.recover();
    store.dispatch({ type: "RECOVERED" });
  }

  return {
    ...store,
    ...userActions(caller.act),
    line: caller.line,
    dispatch,
    receive: (message) => caller.act(() => ({ ...message, type: "USER_MESSAGE" }) as ConversationEvent),
    claim: (agent) => act(({ epoch }) => ({ ...agent, type: "HUMAN_CLAIMED", epoch, takeover: false })),
    takeOver: (agent) => act(({ epoch }) => ({ ...agent, type: "HUMAN_CLAIMED", epoch, takeover: true })),
    reply: (message) =>
      act(({ epoch }) => ({ ...written(message), agentId: message.agentId, type: "HUMAN_MESSAGE", epoch })),
    transfer: (transfer) =>
      act(({ epoch }) => ({ ...transfer, type: "HUMAN_TRANSFERRED", epoch, by: partyOf(transfer) })),
    release: (agent) =>
      act(({ epoch }) => ({ type: "HUMAN_RELEASED", epoch, by: partyOf(agent), agentId: agent.agentId })),
    requeue: (agent) =>
      act(({ epoch }) => ({
        type: "HUMAN_REQUEUED",
        epoch,
        by: partyOf(agent),
        agentId: agent.agentId,
        queue: agent.queue,
      })),
    end: (agent?: ActingAgent) => userActions(actAs(agent)).end(),
    typing: (agent?: ActingAgent & { note?: boolean }) => messageActions(actAs(agent)).typing(agent),
    markRead: (messageId, agent) => messageActions(actAs(agent)).markRead(messageId),
    erase: (messageId, agent) => messageActions(actAs(agent)).erase(messageId),
    note: (message) => act(() => ({ ...written(message), agentId: message.agentId, type: "NOTE_ADDED" })),
    post: (message) => act(() => ({ ...written(message), type: "NOTICE_POSTED" })),
    translate: (messageId, language) =>
      void store.dispatch(new OwnInput(translationInput(messageId, language, settings))),
    viewFor(party) {
      const view = viewFor(state(), party);
      reword(view.status, settings.statusTexts);
      if (party.role !== "agent") return { ...view, messages: store.getView().messages };
      return {
        ...view,
        messages: admits(state(), party) ? transcript.labelled(view).map(asHeard).filter(isShown) : [],
      };
    },
    mayDeliver: (message) => mayDeliver(state(), message),
    saved: async () => saver?.saved(),
    close() {
      if (isClosed) return;
      isClosed = true;
      runner.close();
      saver?.close();
      store.close();
    },
  };
}

function partyOf(agent: ActingAgent): Party {
  requireField(agent?.agentId !== undefined, "agentId", "is missing");
  return { role: "agent", agentId: agent.agentId, supervisor: agent.supervisor === true };
}
