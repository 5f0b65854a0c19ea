import type { Input } from "../commit/input.js";
import { failedDraft, generate, moderate, unreviewed } from "./draft.js";
import type { Job } from "./job.js";
import { notifyHumans } from "./notify.js";
import type { Run } from "./run.js";
import { reportOn, sendOrLookUp } from "./send.js";
import { lostCall, runTool } from "./tools.js";
import { translate, translated } from "./translate.js";

/**
 * Does a job, and gives the input that answers it. An answer that comes too late is given all the same, for the
 * reducer to reject. It throws only if the host does.
 */
export function perform(job: Job, run: Run): Promise<Input | undefined> {
  switch (job.type) {
    case "GENERATE":
      return generate(job, run);
    case "MODERATE":
      return moderate(job, run);
    case "RUN_TOOL":
      return runTool(job, run);
    case "NOTIFY_HUMANS":
      return notifyHumans(job, run);
    case "TRANSLATE":
      return translate(job, run);
    default:
      return sendOrLookUp(job, run);
  }
}

/** The answer that ends a job visibly, without calling its port. */
export function giveUp(job: Job): Input | undefined {
  switch (job.type) {
    case "GENERATE":
      return failedDraft(job);
    case "MODERATE":
      return unreviewed(job);
    case "RUN_TOOL":
      return lostCall(job);
    case "NOTIFY_HUMANS":
      return undefined;
    case "TRANSLATE":
      return translated(job, undefined);
    default:
      return reportOn(job, "unknown");
  }
}
