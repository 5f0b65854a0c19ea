// One run of one job: the host that its effect sees, and the commit of its answer.
import { backOffMs } from "../core/wait.js";
import { eventInput, type Input } from "../dm/commit/input.js";
import type { JobOf } from "../dm/effects/job.js";
import { giveUp, perform } from "../dm/effects/perform.js";
import type { Host } from "../dm/effects/run.js";
import type { Settings } from "../dm/settings.js";
import type { Event } from "../dm/types.js";
import { gone } from "./reader.js";
import type { Slots } from "./slots.js";
import type { Tables } from "./tables/all.js";
import type { StoredJob } from "./tables/jobs.js";
import type { RowChecks } from "./unreadable.js";
import { newestMessages, type Writer } from "./writer.js";

/** A job is given up when this many processes have died while they held it. */
const MAX_CRASHES = 5;

export interface JobRun extends StoredJob {
  controller: AbortController;
  /** `begun` from just before a send or a tool is marked as begun. `left` once this run must not finish the job. */
  phase: "working" | "begun" | "left";
  /** The version of the conversation against which the job was last found wanted. */
  seen: number;
  /** Present if it was taken over: how many of its holders had gone silent. */
  crashes?: number;
  /** How often it has failed and been put back. */
  retries?: number;
}

export interface RunParts {
  tables: Tables;
  checks: RowChecks;
  writer: Writer;
  settings: Settings;
  modelSlots: Slots;
  slotMs: number;
}

export async function runJob(run: JobRun, parts: RunParts): Promise<void> {
  const { conversationId, job, crashes = 0 } = run;
  if (crashes >= MAX_CRASHES) {
    const problem = new Error(`a ${job.type} job was given up, because ${crashes} processes died while they held it`);
    parts.settings.report(problem, { source: "storage", conversationId });
    return finish(run, giveUp(job), parts);
  }
  return job.type === "GENERATE" ? runInSlot(run, job, parts) : performAndFinish(run, parts);
}

async function runInSlot(run: JobRun, { epoch, turnId }: JobOf<"GENERATE">, parts: RunParts): Promise<void> {
  const { writer, settings, modelSlots, slotMs } = parts;
  const { signal } = run.controller;
  const tell = (event: Event) => writer.settle(run, eventInput(event, run.conversationId, settings));
  let release = modelSlots.take();
  const startsLate = !release || run.crashes !== undefined;
  if (!release) {
    await tell({ type: "AI_QUEUED", epoch, turnId, waitMs: slotMs });
    release = await modelSlots.wait(signal);
    if (!release) return;
  }
  // A model that ignores its signal does not keep its slot.
  signal.addEventListener("abort", release);
  try {
    if (startsLate) await tell({ type: "AI_STARTED", epoch, turnId });
    await performAndFinish(run, parts);
  } finally {
    release();
  }
}

async function performAndFinish(run: JobRun, parts: RunParts): Promise<void> {
  const { conversationId, job, controller } = run;
  const { signal } = controller;
  const answer = await perform(job, { conversationId, settings: parts.settings, host: hostOf(run, parts), signal });
  if (run.phase !== "left") await finish(run, answer, parts);
}

async function finish(run: JobRun, answer: Input | undefined, { tables, writer }: RunParts): Promise<void> {
  await (answer ? writer.settle(run, answer, run.version) : tables.jobs.finish(run));
}

function hostOf(run: JobRun, parts: RunParts): Host {
  const { tables, checks, writer, settings } = parts;
  return {
    async state() {
      const { row } = await tables.conversations.load({ conversationId: run.conversationId }, false);
      if (row?.instance !== run.instance) throw gone();
      checks.require(row);
      return row.head.state;
    },
    newest: (count, of) => newestMessages(parts, run, count, of),
    textOf: (excerpt) => tables.transcripts.textOf(run.instance, excerpt),
    submit: (input) => writer.settle(run, input),
    // The job waits in its table and not in this process, so `drain` and `close` need not wait for a port that is down.
    async retryLater() {
      const nextAttempt = (run.retries ?? 0) + 2;
      await tables.jobs.postpone(run, settings.clock.now() + backOffMs(nextAttempt));
      run.phase = "left";
      run.controller.abort();
    },
    async begin() {
      if (run.controller.signal.aborted) return "lost";
      run.phase = "begun";
      const marked = await tables.jobs.markBegun(run);
      if (marked) return marked.wasBegun ? "begun_before" : { state: marked.head.state };
      run.phase = "left";
      return "lost";
    },
  };
}
