// Replies on their way through the chat service. One that may have landed is looked up, and never sent again.
import { answeredBy } from "../intake.js";
import { compact } from "../message.js";
import type { OutgoingMessage, SendResult } from "../ports.js";
import type { Event } from "../types.js";
import { ask, backOffMs, sleep, within } from "./calls.js";
import { type JobOf, type Run, standing } from "./job.js";

/** Of an agent's reply: sends, and look-ups. The reducer counts the AI's. */
const MAX_ATTEMPTS = 3;

export async function sendBot(job: JobOf<"SEND_BOT">, run: Run): Promise<Event | undefined> {
  const { conversationId, settings, host, signal } = run;
  const { epoch, turnId, attempt, clientMessageId, text } = job;
  const turn = { epoch, turnId, attempt };
  if (run.isResumed) return { type: "BOT_DELIVERY_UNKNOWN", ...turn };
  if (attempt > 1) await sleep(settings.clock, backOffMs(attempt, (await host.state()).options.sendMs), signal);
  if (signal.aborted) return undefined;
  const verdict = standing(job, await host.state());
  if (verdict === "over") return undefined;
  if (verdict === "fenced") return { type: "BOT_SEND_FAILED", ...turn, retryable: false };

  const replyToMessageId = answeredBy(turnId);
  const message: OutgoingMessage = { conversationId, clientMessageId, author: "ai", text, epoch, replyToMessageId };
  const result = await ask(run, "chat", async () => settings.chat?.send(message, { signal }));
  if (result?.outcome === "delivered") return { type: "BOT_DELIVERED", ...turn };
  if (result?.outcome === "failed") return { type: "BOT_SEND_FAILED", ...turn, retryable: result.retryable === true };
  return signal.aborted ? undefined : { type: "BOT_DELIVERY_UNKNOWN", ...turn };
}

export async function reconcile(job: JobOf<"RECONCILE_DELIVERY">, run: Run): Promise<Event | undefined> {
  const { epoch, turnId, attempt, clientMessageId } = job;
  const { options } = await run.host.state();
  await sleep(run.settings.clock, backOffMs(attempt, options.sendMs), run.signal);
  const delivered = await lookUp(clientMessageId, false, run);
  if (delivered === null && run.signal.aborted) return undefined;
  return { type: "DELIVERY_RECONCILED", epoch, turnId, attempt, delivered };
}

async function lookUp(id: string, limitMs: number | false | undefined, run: Run): Promise<boolean | null> {
  const { chat, clock } = run.settings;
  // The transcript is then the only store, and a message in flight is not in it.
  if (!chat) return false;
  const find = (signal: AbortSignal) => chat.findByClientMessageId(run.conversationId, id, { signal });
  const found = await ask(run, "chat", () => (limitMs ? within(clock, limitMs, run.signal, find) : find(run.signal)));
  return typeof found?.delivered === "boolean" ? found.delivered : null;
}

export async function sendReply(job: JobOf<"SEND_REPLY">, run: Run): Promise<undefined> {
  const { message } = job;
  const { sendMs } = (await run.host.state()).options;
  let outcome = run.isResumed ? "unknown" : await sendWhileOwner(job, sendMs, run);
  for (let attempt = 1; outcome === "unknown" && attempt <= MAX_ATTEMPTS; attempt++) {
    await sleep(run.settings.clock, backOffMs(attempt, sendMs), run.signal);
    const delivered = await lookUp(message.messageId, sendMs, run);
    if (delivered !== null) outcome = delivered ? "delivered" : "failed";
  }
  if (run.signal.aborted) return;
  const delivery = outcome === "delivered" ? undefined : outcome;
  await run.host.amend(message.messageId, (stored) => compact({ ...stored, delivery }));
}

async function sendWhileOwner(
  job: JobOf<"SEND_REPLY">,
  sendMs: number | false | undefined,
  run: Run,
): Promise<SendResult["outcome"]> {
  const { conversationId, settings, host } = run;
  const { messageId: clientMessageId, author, text, epoch } = job.message;
  const message = { conversationId, clientMessageId, author, text, epoch };
  for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
    // The first send was accepted under its epoch, so a goodbye just before a release still leaves.
    if (attempt > 1) {
      await sleep(settings.clock, backOffMs(attempt, sendMs), run.signal);
      if (run.signal.aborted || standing(job, await host.state()) !== "due") break;
    }
    const result = await ask(run, "chat", () =>
      within(settings.clock, sendMs, run.signal, (signal) => settings.chat?.send(message, { signal })),
    );
    if (result?.outcome !== "failed") return result?.outcome === "delivered" ? "delivered" : "unknown";
    if (result.retryable !== true) break;
  }
  return "failed";
}
