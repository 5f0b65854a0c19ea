import { within } from "../../core/wait.js";
import { describeHandoff, RECENT_MESSAGES } from "../handoff.js";
import { isAwaited, type JobOf } from "./job.js";
import { ask, type Run } from "./run.js";

/** Tries for as long as the conversation waits. */
export async function notifyHumans(job: JobOf<"NOTIFY_HUMANS">, run: Run): Promise<undefined> {
  const { conversationId, settings, host } = run;
  const { notify, clock } = settings;
  const { epoch, reminder = false, escalation = "handoff" } = job;
  const id = `${conversationId}:${epoch}:${reminder ? "reminder" : escalation}`;
  while (notify && !run.signal.aborted) {
    const newest = await host.newest(RECENT_MESSAGES, "all");
    const state = await host.state();
    if (!isAwaited(job, state)) return;
    const handoff = { ...describeHandoff(state, newest), id, reminder };
    const isTold = await ask(run, "notify", async () => {
      await within(clock, state.options.sendMs, run.signal, (signal) => notify({ ...handoff, signal }));
      return true;
    });
    if (isTold) return;
    await host.retryLater();
  }
}
