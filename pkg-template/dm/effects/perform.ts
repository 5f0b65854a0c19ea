import type { Event } from "../types.js";
import { generate, moderate } from "./draft.js";
import type { Job, Run } from "./job.js";
import { notifyHumans } from "./notify.js";
import { reconcile, sendBot, sendReply } from "./send.js";
import { translate } from "./translate.js";

/**
 * Does a job, and gives the event that answers it. An answer that comes too late is given all the same, for the
 * reducer to reject. It throws only if the host does.
 */
export function perform(job: Job, run: Run): Promise<Event | undefined> {
  switch (job.type) {
    case "GENERATE":
      return generate(job, run);
    case "MODERATE":
      return moderate(job, run);
    case "SEND_BOT":
      return sendBot(job, run);
    case "RECONCILE_DELIVERY":
      return reconcile(job, run);
    case "NOTIFY_HUMANS":
      return notifyHumans(job, run);
    case "SEND_REPLY":
      return sendReply(job, run);
    case "TRANSLATE":
      return translate(job, run);
  }
}
