// Performs the jobs of a conversation in memory: after they are saved, and sends one at a time.
import type { Saver } from "../../core/saver.js";
import { backOffMs, sleep } from "../../core/wait.js";
import type { Changes } from "../commit/changes.js";
import type { Input } from "../commit/input.js";
import { type Job, placeOf } from "../effects/job.js";
import { perform } from "../effects/perform.js";
import type { Host } from "../effects/run.js";
import type { Settings } from "../settings.js";
import { call } from "../wasm.js";
import type { ConversationEngine } from "./engine.js";

export interface Runner {
  /** Aborts the jobs that are no longer awaited, saves the changed messages, and then starts the new jobs. */
  advance(changes: Partial<Changes>): void;
  /** Takes up the sends and translations that a stored transcript shows as unfinished. */
  recover(): void;
  close(): void;
}

type Progress = "unsaved" | "ready" | AbortController;

function changedIds({ added = [], amended = [], pieces = [] }: Partial<Changes>): string[] {
  return [...amended.map(({ message }) => message), ...pieces, ...added].map(({ messageId }) => messageId);
}

export function createRunner(
  engine: ConversationEngine,
  settings: Settings,
  saver: Saver<string> | undefined,
  submit: (input: Input) => Awaited<ReturnType<Host["submit"]>>,
): Runner {
  const { conversationId, transcript, queuedSends } = engine;
  /** Oldest first. */
  const jobs = new Map<Job, Progress>();
  /** The message whose send is marked as begun, while that mark is being saved. */
  let markedId: string | undefined;
  let isClosed = false;

  function advance(changes: Partial<Changes>): void {
    const { jobs: added = [], erased = [] } = changes;
    for (const job of added) jobs.set(job, "unsaved");
    for (const [job, progress] of jobs) {
      // Aborting calls the app's listeners, which may close the conversation.
      if (isClosed) return;
      const isErased = "message" in job && erased.includes(job.message.messageId);
      if (!isErased && call(() => engine.store.standing(job)) !== "over") continue;
      jobs.delete(job);
      if (typeof progress === "object") progress.abort();
    }
    function onSaved(): void {
      for (const job of added) if (jobs.has(job)) jobs.set(job, "ready");
      startReady();
    }
    if (saver) saver.request(changedIds(changes), onSaved);
    else if (jobs.size > 0) Promise.resolve().then(onSaved);
  }

  function startReady(): void {
    const places = new Map(Array.from(jobs.keys(), (job, index) => [job, placeOf(job, index + 1)]));
    const first = Array.from(places.values()).reduce((low: number, place) => Math.min(low, place ?? low), Infinity);
    for (const [job, place = first] of places) {
      if (jobs.get(job) === "ready" && place === first) {
        run(job).catch((error) => isClosed || settings.report(error, { source: "listener", conversationId }));
      }
    }
  }

  async function run(job: Job): Promise<void> {
    const controller = new AbortController();
    jobs.set(job, controller);
    const { signal } = controller;
    let attempt = 1;
    const host: Host = {
      state,
      newest: transcript.newest,
      textOf: ({ messageId, from, to }) => transcript.get(messageId)?.text.slice(from, to) ?? "",
      submit,
      begin: () => begin(job, signal),
      retryLater: () => sleep(settings.clock, backOffMs(++attempt), signal),
    };
    const answer = await perform(job, { conversationId, settings, host, signal });
    jobs.delete(job);
    if (answer) submit(answer);
    startReady();
  }

  function state(): ReturnType<Host["state"]> {
    if (isClosed) throw new Error("the conversation is closed");
    return engine.state();
  }

  /** The AI's send and a tool call need no mark: the saved state has them in flight, and a restart runs neither again. */
  async function begin(job: Job, signal: AbortSignal): ReturnType<Host["begin"]> {
    if (job.type === "SEND_REPLY" && queuedSends.delete(job.message.messageId) && saver) {
      markedId = job.message.messageId;
      await new Promise<void>((resolve) => saver.request([], resolve));
      markedId = undefined;
    }
    return signal.aborted ? "lost" : { state: engine.state() };
  }

  return {
    advance,
    recover() {
      const unfinished = transcript.stored.flatMap((message) => {
        const pending = message.translations?.filter(({ status }) => status === "pending") ?? [];
        const found = pending.map(({ language }): Job => ({ type: "TRANSLATE", message, language }));
        if (message.delivery !== "sending") return found;
        return [
          ...found,
          { type: "SEND_REPLY", message, ...(!queuedSends.has(message.messageId) && { lookups: 1 }) } as Job,
        ];
      });
      advance({ jobs: unfinished });
    },
    close() {
      isClosed = true;
      if (markedId !== undefined) queuedSends.add(markedId);
      const running = Array.from(jobs.values());
      jobs.clear();
      for (const progress of running) if (typeof progress === "object") progress.abort();
    },
  };
}
