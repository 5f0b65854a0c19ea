// The AI's reply, up to its approval.
import type { Message } from "../message.js";
import type { ModelMessage } from "../ports.js";
import { compileAiContext } from "../pure.js";
import { label } from "../transcript.js";
import type { Event } from "../types.js";
import { ask, requireText } from "./calls.js";
import { isAwaited, type JobOf, type Run } from "./job.js";
import { fetchTranslation, withTranslation } from "./translate.js";

export async function generate(job: JobOf<"GENERATE">, run: Run): Promise<Event | undefined> {
  const { conversationId, settings, host, signal } = run;
  const { model, maxMessages, translateTo } = settings;
  const turn = { epoch: job.epoch, turnId: job.turnId };
  // One more, because a reply sent under an earlier consent may have landed among them.
  const newest = await host.newest(maxMessages + 1, "dialogue");
  const state = await host.state();
  if (!isAwaited(job, state)) return undefined;
  const labelled = newest.map((message) => label(message, state.consent));
  const consented = compileAiContext(labelled, maxMessages);
  let context = consented.map(asWritten);
  if (translateTo) {
    const translated = await Promise.all(consented.map((message) => asTranslated(message, translateTo, run)));
    if (!isAwaited(job, await host.state())) return undefined;
    if (!translated.every((message) => message !== undefined)) return { type: "AI_FAILED", ...turn };
    context = translated;
  }
  const answer = await ask(run, "model", async (): Promise<Event> => {
    if (!model) throw new Error("no model is configured");
    const draft = await model.draft({ conversationId, sourceMessageId: job.sourceMessageId, context, signal });
    if (draft?.recommendHuman) return { type: "AI_RECOMMENDED_HUMAN", ...turn };
    return { type: "AI_DRAFTED", ...turn, text: requireText(draft?.text) };
  });
  return answer ?? (signal.aborted ? undefined : { type: "AI_FAILED", ...turn });
}

function asWritten({ messageId, author, text, consentedForAi }: Message): ModelMessage {
  return { messageId, author, text, consentedForAi };
}

async function asTranslated(message: Message, language: string, run: Run): Promise<ModelMessage | undefined> {
  if (message.author !== "user") return asWritten(message);
  const known = message.translations?.find((translation) => translation.language === language);
  const text = known?.text ?? (await fetchTranslation(message.text, language, false, run));
  if (text === undefined) return undefined;
  if (!known?.readByAi) {
    await run.host.amend(message.messageId, withTranslation({ language, status: "done", text, readByAi: true }));
  }
  return { ...asWritten(message), text, translatedTo: language };
}

export async function moderate(job: JobOf<"MODERATE">, run: Run): Promise<Event | undefined> {
  const { moderation } = run.settings;
  const turn = { epoch: job.epoch, turnId: job.turnId };
  if (run.isResumed && !isAwaited(job, await run.host.state())) return undefined;
  const decision = await ask(run, "moderation", async () => {
    if (moderation === "none") return "approved";
    if (!moderation) throw new Error('no moderation is configured; pass a port, or "none"');
    return (await moderation.review(job.text, { signal: run.signal })).decision;
  });
  if (decision === "approved") return { type: "MODERATION_APPROVED", ...turn };
  if (!decision && run.signal.aborted) return undefined;
  return { type: "MODERATION_REJECTED", ...turn, reason: decision === "blocked" ? decision : "unavailable" };
}
