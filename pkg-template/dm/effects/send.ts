// One call of the chat service, for any author. The reducer says which call follows.
import { backOffMs, sleep, within } from "../../core/wait.js";
import type { SendReport } from "../../generated/dm.js";
import type { Input } from "../commit/input.js";
import { contentOf } from "../content.js";
import { compact } from "../message.js";
import type { OutgoingMessage } from "../ports.js";
import type { State } from "../types.js";
import { type JobOf, replyOf, type SendJob, standing } from "./job.js";
import { ask, type Run } from "./run.js";

const idOf = (job: SendJob) => (job.type === "SEND_REPLY" ? job.message.messageId : job.clientMessageId);

export const reportOn = (job: SendJob, report: SendReport): Input => ({
  kind: "sent",
  messageId: idOf(job),
  job,
  report,
});

export async function sendOrLookUp(job: SendJob, run: Run): Promise<Input | undefined> {
  const lookups = job.type === "SEND_REPLY" ? job.lookups : undefined;
  const attempt = lookups ?? job.attempt ?? 1;
  if (attempt > 1) {
    const { options } = await run.host.state();
    await sleep(run.settings.clock, backOffMs(attempt, options.sendMs), run.signal);
  }
  if (run.signal.aborted) return undefined;
  const report = await (job.type === "RECONCILE_DELIVERY" || lookups ? lookUp(job, run) : send(job, run));
  return !report || (report === "unknown" && run.signal.aborted) ? undefined : reportOn(job, report);
}

async function send(job: JobOf<"SEND_BOT" | "SEND_REPLY">, run: Run): Promise<SendReport | undefined> {
  const { conversationId, settings, host } = run;
  const begun = await host.begin();
  if (begun === "lost") return undefined;
  if (begun === "begun_before") return "unknown";
  const verdict = standing(job, begun.state);
  if (verdict !== "due") return verdict === "fenced" ? "failed" : undefined;

  const message = outgoingOf(job, begun.state, run);
  const result = await ask(run, "chat", () =>
    within(settings.clock, begun.state.options.sendMs, run.signal, async (signal) => {
      const answer = await settings.chat?.send(message, { signal });
      if (signal.aborted && answer?.outcome === "delivered") {
        try {
          await host.submit(reportOn(job, "delivered"));
        } catch (error) {
          settings.report(error, { source: "storage", conversationId });
        }
      }
      return answer;
    }),
  );
  if (result?.outcome === "failed") return result.retryable === true ? "retryable" : "failed";
  return result?.outcome === "delivered" ? "delivered" : "unknown";
}

function outgoingOf(job: JobOf<"SEND_BOT" | "SEND_REPLY">, state: State, run: Run): OutgoingMessage {
  const message = job.type === "SEND_BOT" ? replyOf(job, 0) : job.message;
  const { author, code, replyToMessageId } = message;
  return compact({
    conversationId: run.conversationId,
    clientMessageId: message.messageId,
    author,
    text: (code && run.settings.statusTexts?.[code]) ?? message.text,
    // A notice is due under any authority, so a store that refuses a stale epoch must not refuse it.
    epoch: author === "system" ? state.epoch : message.epoch,
    replyToMessageId,
    code,
    ...contentOf(message),
  });
}

async function lookUp(job: SendJob, run: Run): Promise<SendReport> {
  const { chat, clock } = run.settings;
  // The transcript is then the only store, and a message in flight is not in it.
  if (!chat) return "failed";
  const { options } = await run.host.state();
  const found = await ask(run, "chat", () =>
    within(clock, options.sendMs, run.signal, (signal) =>
      chat.findByClientMessageId(run.conversationId, idOf(job), { signal }),
    ),
  );
  if (typeof found?.delivered !== "boolean") return "unknown";
  return found.delivered ? "delivered" : "failed";
}
