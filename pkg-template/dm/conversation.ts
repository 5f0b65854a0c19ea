import type { Recorder } from "../core/record.js";
import type { StatusTexts } from "../core/status.js";
import { createStore } from "../core/store.js";
import type { Effect, Rejection, StatusCode } from "../generated/dm.js";
import { type Act, userActions, written } from "./actions.js";
import type { ActionResult, Conversation, ConversationEvent, ConversationView } from "./api.js";
import type { Host, Job, JobOf } from "./effects/job.js";
import { perform } from "./effects/perform.js";
import { requestTranslation } from "./effects/translate.js";
import { type Advanced, Amendment, createEngine, type Input } from "./engine.js";
import { requireField } from "./intake.js";
import type { ConversationSnapshot, StoredMessage } from "./message.js";
import type { Fault } from "./observation.js";
import type { StoragePort } from "./ports.js";
import { createSaver } from "./saver.js";
import { type EffectsConfig, readSettings, requirePort } from "./settings.js";

/** With none of `chat`, `model`, `moderation`, `notify` and `translate`, the conversation performs no effects. */
export interface ConversationConfig extends EffectsConfig {
  /** Names the conversation. Not needed with `from`. */
  conversationId?: string;
  /** A stored conversation to go on from, as JSON text or parsed. With ports, its unfinished work is recovered. */
  from?: ConversationSnapshot | string;
  storage?: StoragePort;
  /** The app's own text for any status code. */
  statusTexts?: StatusTexts<StatusCode>;
  /** Logs every event for `replay`. Both are in `floorkeeper/testing`. */
  record?: Recorder;
}

/** A conversation that keeps its transcript, fires its deadlines and calls its ports. Call `close` when it is over. */
export function createConversation(config: ConversationConfig): Conversation {
  const settings = readSettings(config, ["conversationId", "from", "storage", "statusTexts", "record"]);
  const { chat, model, moderation, notify, translate, clock } = settings;
  requirePort(config.storage, "storage", "save");
  requirePort(config.record, "record", "attach");
  const hasPorts = [chat, model, moderation, notify, translate].some((port) => port !== undefined);
  const engine = createEngine(config, settings, hasPorts);
  const { conversationId, transcript } = engine;
  const reportAs = (source: Fault["source"]) => (error: unknown) => settings.report(error, { source, conversationId });
  const store = createStore<Input, Effect, Rejection, Advanced, ConversationView, ConversationSnapshot>(engine, {
    clock,
    onApplied,
    report: reportAs("listener"),
  });
  const saver = config.storage && createSaver(config.storage, store.snapshot, clock, reportAs("storage"));
  const running = new Map<AbortController, Job>();
  let isClosed = false;

  function onApplied({ step, rejected, added = [], jobs = [] }: Advanced): void {
    if (step) settings.tell(conversationId, step);
    if (rejected || isClosed) return;
    for (const [controller, job] of running) {
      if (isClosed || engine.standing(job) !== "over") continue;
      running.delete(controller);
      controller.abort();
    }
    const send = chat ? undefined : jobs.find((job) => job.type === "SEND_BOT");
    if (send) deliverHere(send);
    else commit(added, jobs);
  }

  /** With no chat service the transcript is the message store, so the fence and the delivery are one step. */
  function deliverHere(job: JobOf<"SEND_BOT">): void {
    const { epoch, turnId } = job;
    const isDue = engine.standing(job) === "due";
    store.dispatch({ type: isDue ? "BOT_DELIVERED" : "BOT_SEND_FAILED", epoch, turnId, retryable: false });
  }

  function commit(changed: readonly StoredMessage[], jobs: readonly Job[], isResumed = false): void {
    if (isClosed) return;
    const begin = () => {
      for (const job of jobs) run(job, isResumed).catch((error) => isClosed || reportAs("listener")(error));
    };
    if (saver) saver.save(changed, begin);
    else if (jobs.length > 0) Promise.resolve().then(begin);
  }

  async function run(job: Job, isResumed: boolean): Promise<void> {
    if (isClosed || engine.standing(job) === "over") return;
    const controller = new AbortController();
    running.set(controller, job);
    const answer = await perform(job, { conversationId, settings, host, signal: controller.signal, isResumed });
    running.delete(controller);
    if (answer && !isClosed) dispatch(answer);
  }

  const host: Host = {
    // The store says so if it is closed.
    state: () => (isClosed ? store.snapshot() : engine.state()),
    newest(count, of) {
      const newest: StoredMessage[] = [];
      for (let at = transcript.stored.length - 1; at >= 0 && newest.length < count; at--) {
        const message = transcript.stored[at] as StoredMessage;
        if (of === "all" || message.author === "user" || message.author === "ai") newest.push(message);
      }
      return newest.reverse();
    },
    amend(messageId, amended) {
      const message = transcript.get(messageId);
      if (message && !isClosed) store.dispatch(new Amendment(amended(message)));
    },
  };

  function dispatch(event: ConversationEvent): ActionResult {
    // A suspended app's timer is late, and an expired lease must not outlive it.
    if (hasPorts && !isClosed && engine.nextDeadline() <= clock.now())
      store.dispatch({ type: "TICK", at: clock.now() });
    return store.dispatch(event);
  }

  const act: Act<ActionResult> = (eventFor) => {
    engine.keepsTranscript = true;
    return dispatch(eventFor(isClosed ? store.getView() : engine.present()));
  };

  if (hasPorts && config.from !== undefined) {
    store.dispatch({ type: "RECOVERED" });
    commit([], transcript.stored.flatMap(unfinishedJobs), true);
  }

  return {
    ...store,
    ...userActions(act),
    dispatch,
    receive: (message) => act(() => ({ ...message, type: "USER_MESSAGE" })),
    claim: (agent) => act(({ epoch }) => ({ ...agent, type: "HUMAN_CLAIMED", epoch, takeover: false })),
    takeOver: (agent) => act(({ epoch }) => ({ ...agent, type: "HUMAN_CLAIMED", epoch, takeover: true })),
    reply: (message) =>
      act(({ epoch }) => ({ ...written(message), agentId: message.agentId, type: "HUMAN_MESSAGE", epoch })),
    transfer: (transfer) => act(({ epoch }) => ({ ...transfer, ...owner(transfer), type: "HUMAN_TRANSFERRED", epoch })),
    release: (agent) => act(({ epoch }) => ({ ...owner(agent), type: "HUMAN_RELEASED", epoch })),
    translate(messageId, language) {
      const requested = requestTranslation(transcript.get(messageId), language, settings);
      if (requested) store.dispatch(new Amendment(requested.pending, [requested.job]));
    },
    saved: async () => saver?.saved(),
    close() {
      if (isClosed) return;
      isClosed = true;
      saver?.close();
      store.close();
      for (const controller of running.keys()) controller.abort();
      running.clear();
    },
  };
}

/** The reducer takes an event with no `agentId` as a supervisor's. An action must not become one by a slip. */
function owner(agent: { agentId: string }): { agentId: string } {
  requireField(agent?.agentId !== undefined, "agentId", "is missing");
  return { agentId: agent.agentId };
}

function unfinishedJobs(message: StoredMessage): Job[] {
  const pending = message.translations?.filter(({ status }) => status === "pending") ?? [];
  const jobs = pending.map(({ language }): Job => ({ type: "TRANSLATE", message, language }));
  return message.delivery === "sending" ? [...jobs, { type: "SEND_REPLY", message }] : jobs;
}
