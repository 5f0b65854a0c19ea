// Performs the jobs that this process holds, takes over those of a process that has gone silent, and fires deadlines.
import { isAwaited, placeOf } from "../dm/effects/job.js";
import { Refusal } from "../dm/remote/protocol.js";
import type { State } from "../dm/types.js";
import { type JobRun, type RunParts, runJob } from "./job-run.js";
import type { RowChanges } from "./tables/conversations.js";
import { type FreeJob, type JobKey, nameOf, type StoredJob } from "./tables/jobs.js";
import type { ConversationKey } from "./tables/rows.js";
import { UnreadableRow } from "./unreadable.js";

const BATCH = 200;
/** A job that has been in this many crashes may be their cause. */
const SUSPECT_CRASHES = 2;

/** The jobs that this process is running, by instance and then by version. */
function createRuns() {
  const running = new Map<string, Map<number, JobRun>>();
  const find = ({ instance, version }: JobKey) => running.get(instance)?.get(version);
  return {
    find,
    of: (instance: string) => [...(running.get(instance)?.values() ?? [])],
    all: () => [...running.values()].flatMap((runs) => [...runs.values()]),
    add(run: JobRun): void {
      running.set(run.instance, (running.get(run.instance) ?? new Map()).set(run.version, run));
    },
    /** Says whether the job was still running. */
    remove(run: JobRun): boolean {
      if (find(run) !== run) return false;
      const runs = running.get(run.instance);
      runs?.delete(run.version);
      if (runs?.size === 0) running.delete(run.instance);
      return true;
    },
  };
}

/** Keeps track of the work that is under way, so that `idle` can wait for it. */
function createPending() {
  const pending = new Set<Promise<unknown>>();
  return {
    track<Result>(work: Promise<Result>): Promise<Result> {
      const untrack = () => pending.delete(tracked);
      const tracked: Promise<unknown> = work.then(untrack, untrack);
      pending.add(tracked);
      return work;
    },
    async idle(): Promise<void> {
      while (pending.size > 0) await Promise.all(pending);
    },
  };
}

/** Lets suspects start only one at a time, so that the one that kills its process takes no others down with it. */
function oneSuspectAtATime(isRunning: (job: JobKey) => unknown, takeoverMs: number) {
  let suspect: { job: JobKey; since: number } | undefined;
  return (jobs: readonly FreeJob[], now: number): FreeJob[] => {
    const others = jobs.filter(({ crashes }) => crashes < SUSPECT_CRASHES);
    const next = jobs.find(({ crashes }) => crashes >= SUSPECT_CRASHES);
    if (!next || (suspect && isRunning(suspect.job) && now - suspect.since < takeoverMs)) return others;
    suspect = { job: next, since: now };
    return [...others, next];
  };
}

export type Worker = ReturnType<typeof createWorker>;

export function createWorker(parts: RunParts, takeoverMs: number) {
  const { tables, checks, writer, settings } = parts;
  const { clock } = settings;
  const runs = createRuns();
  const { track, idle } = createPending();
  const withOneSuspect = oneSuspectAtATime(runs.find, takeoverMs);
  let life: "open" | "closing" | "closed" = "open";
  let hasHeldJobs = false;

  const reportFor = (conversationId: string) => (error: unknown) => {
    const isExpected = life === "closed" || error instanceof Refusal || error instanceof UnreadableRow;
    if (!isExpected) settings.report(error, { source: "storage", conversationId });
  };

  /** Starts what waited for this job to end, without waiting for the next poll. */
  async function startNext({ job, instance, version, crashes = 0 }: JobRun): Promise<void> {
    if (crashes >= SUSPECT_CRASHES) await takeOver();
    else if (placeOf(job, version) !== undefined) await takeOver(instance);
  }

  function start(job: StoredJob | Omit<FreeJob, "head">, seen: number): void {
    hasHeldJobs = true;
    if (life !== "open" || runs.find(job)) return;
    const run: JobRun = { ...job, controller: new AbortController(), phase: "working", seen };
    runs.add(run);
    // A job that fails here stays in its table, and is taken over.
    const ended = runJob(run, parts)
      .finally(() => runs.remove(run))
      .then(() => startNext(run))
      .catch(reportFor(job.conversationId));
    // Nobody waits for a port that ignores its signal.
    const aborted = new Promise((resolve) => run.controller.signal.addEventListener("abort", resolve));
    track(Promise.race([ended, aborted]));
  }

  /** Ends a job that nothing waits for. An answer that it still gives is committed, for the reducer to judge. */
  function abandon(run: JobRun): void {
    if (!runs.remove(run)) return;
    run.controller.abort();
    track(tables.jobs.finish(run).then(() => startNext(run))).catch(reportFor(run.conversationId));
  }

  /** Leaves a job in its table for another process. */
  function leave(run: JobRun): void {
    runs.remove(run);
    run.phase = "left";
    run.controller.abort();
  }

  function review(run: JobRun, state: State, version: number): void {
    run.seen = version;
    if (!isAwaited(run.job, state)) abandon(run);
  }

  /** Takes free jobs, of one instance or of all. Gives how many. */
  async function takeOver(instance?: string): Promise<number> {
    if (life !== "open") return 0;
    const now = clock.now();
    const free = await tables.jobs.free(now, instance, checks.skipped(), BATCH);
    const startable = free.filter((job) => !runs.find(job) && checks.isReadableJob(job));
    const wanted = withOneSuspect(startable, now);
    if (wanted.length === 0 || life !== "open") return 0;
    hasHeldJobs = true;
    const taken = await tables.jobs.take(wanted, now);
    for (const { head, ...job } of wanted) {
      if (!taken.has(nameOf(job))) continue;
      if (isAwaited(job.job, head.state)) start(job, 0);
      else await tables.jobs.finish(job);
    }
    return taken.size;
  }

  /** Gives how many conversations it moved on. */
  async function fireDeadlines(): Promise<number> {
    const due = await tables.conversations.due(clock.now(), checks.skipped(), BATCH);
    const outcomes = await Promise.all(due.map((key) => writer.settle(key).catch(reportFor(key.conversationId))));
    return outcomes.filter(Boolean).length;
  }

  return {
    takeOver: () => track(takeOver()),
    fireDeadlines: () => track(fireDeadlines()),
    idle,

    /** Starts the jobs of a commit, and aborts those that it has made needless. */
    committed(key: ConversationKey, { version, head, jobs, finished, erasedJobs }: RowChanges): void {
      for (const run of runs.of(key.instance)) {
        if (run.version === finished) runs.remove(run);
        else if (erasedJobs.includes(run.version)) abandon(run);
        else review(run, head.state, version);
      }
      for (const { job, isHeld, ...numbered } of jobs) {
        if (isHeld) start({ ...key, version: numbered.version, job }, version);
      }
      // The send ahead of it may have ended since the conversation was read.
      if (jobs.some(({ isHeld }) => !isHeld)) track(takeOver(key.instance)).catch(reportFor(key.conversationId));
    },

    deleted(instance: string): void {
      for (const run of runs.of(instance)) leave(run);
    },

    /** Shows that this process is alive, and learns what other processes have taken or made needless. */
    async holdOn(): Promise<void> {
      const own = runs.all();
      if (own.length === 0) return;
      const held = new Map((await tables.jobs.hold(own)).map((row) => [nameOf(row), row]));
      for (const run of own) {
        const { head, seen = 0 } = held.get(nameOf(run)) ?? {};
        if (head === undefined) abandon(run);
        else if (head && checks.isReadable({ ...run, head })) review(run, head.state, seen);
        else if (head) leave(run);
      }
    },

    /** Starts nothing more, and aborts all but the sends and tools that have begun. */
    stop(): void {
      life = "closing";
      for (const run of runs.all()) if (run.phase !== "begun") leave(run);
    },

    /** Aborts what is left, and lets another process take every job at once. */
    async release(): Promise<void> {
      life = "closed";
      for (const run of runs.all()) leave(run);
      if (hasHeldJobs) await tables.jobs.release();
    },
  };
}
