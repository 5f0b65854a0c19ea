import { label } from "../transcript.js";
import { ask, backOffMs, sleep, within } from "./calls.js";
import { isAwaited, type JobOf, type Run } from "./job.js";

const RECENT_MESSAGES = 20;

/** Tries for as long as the conversation waits. */
export async function notifyHumans(job: JobOf<"NOTIFY_HUMANS">, run: Run): Promise<undefined> {
  const { conversationId, settings, host } = run;
  const { notify, clock } = settings;
  for (let attempt = 1; notify && !run.signal.aborted; attempt++) {
    const newest = await host.newest(RECENT_MESSAGES, "all");
    const state = await host.state();
    const reason = state.handoffReason;
    if (!reason || !isAwaited(job, state)) return;
    const messages = newest.map((message) => label(message, state.consent));
    const isTold = await ask(run, "notify", async () => {
      const handoff = { conversationId, reason, messages };
      await within(clock, state.options.sendMs, run.signal, (signal) => notify({ ...handoff, signal }));
      return true;
    });
    if (isTold) return;
    await sleep(clock, backOffMs(attempt + 1), run.signal);
  }
}
