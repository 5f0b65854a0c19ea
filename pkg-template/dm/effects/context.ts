// What the model reads.
import type { CallStatus } from "../../generated/dm.js";
import { contentOf, isBlank } from "../content.js";
import { asHeard, compact, isShown, type Message, type StoredCall } from "../message.js";
import type { ModelCall, ModelMessage } from "../ports.js";
import { label } from "../transcript.js";
import { isAwaited, type JobOf } from "./job.js";
import type { Run } from "./run.js";
import { fetchTranslation } from "./translate.js";

/** How far past `maxMessages` to look for messages that the model may read. */
const MAX_SKIPPED = 1000;

const NO_RESULT: Partial<Record<CallStatus, string>> = {
  declined: "The user declined this call, so it did not run.",
  dropped: "The conversation moved on before this call was confirmed or answered. It changed nothing.",
};
const UNKNOWN_RESULT = "The outcome of this call is unknown: it may or may not have taken effect. Do not repeat it.";

/** Models repeat their call ids, so ours start with the request's epoch and the call's place in it. */
export const uniqueCallId = (epoch: number, index: number, modelsId: string) => `${epoch}.${index}.${modelsId}`;

/** The newest messages that the model may read, ending on its question and the calls for it. Nothing if the job is over. */
export async function readContext(
  job: JobOf<"GENERATE" | "RUN_TOOL">,
  { host, settings }: Run,
): Promise<Message[] | undefined> {
  const { maxMessages, history } = settings;
  const most = maxMessages + MAX_SKIPPED;
  // One more, because a reply sent under an earlier consent may have landed among them.
  for (let count = maxMessages + 1; ; count = Math.min(count * 4, most)) {
    const newest = await host.newest(count, history === "with_agents" ? "all" : "dialogue");
    const state = await host.state();
    if (!isAwaited(job, state)) return undefined;
    // What this reply said ahead of a call may still be playing. Of any other, only the heard words count.
    const said = newest.map((message) =>
      message.replyToMessageId === job.sourceMessageId ? message : asHeard(message),
    );
    const labelled = said.map((message) => label(message, { consent: state.consent, history }));
    const context = endingOn(job.sourceMessageId, labelled).filter(
      (message) => message.consentedForAi && message.delivery !== "failed" && isShown(message),
    );
    const questionAt = context.findIndex(({ messageId }) => messageId === job.sourceMessageId);
    const isEnough = questionAt >= 0 && (questionAt + 1 >= maxMessages || !history);
    if (isEnough || newest.length < count || count === most) {
      return context.slice(questionAt < 0 ? -maxMessages : Math.max(0, questionAt + 1 - maxMessages));
    }
  }
}

/**
 * A message that was queued behind a reply stands before that reply in the transcript, where it would look answered.
 * So each reply of the AI's moves up to its question, and the user's messages after this one wait for their own turn.
 */
function endingOn(questionId: string, messages: readonly Message[]): Message[] {
  /** The replies to questions that are older than all of these messages. */
  const earlier: Message[] = [];
  const exchanges = new Map<string, Message[]>();
  const current: Message[] = [];
  for (const message of messages) {
    const { messageId, author, replyToMessageId } = message;
    if (messageId === questionId || replyToMessageId === questionId) join(current, message);
    else if (replyToMessageId !== undefined) join(exchanges.get(replyToMessageId) ?? earlier, message);
    else if (current.length === 0 || author !== "user") exchanges.set(messageId, [message]);
  }
  // The reply starts over, and a model would take its earlier text as the start of the new one.
  const isText = (message?: Message) => message?.author === "ai" && !message.call;
  while (isText(current[current.length - 1])) current.pop();
  return [earlier, ...exchanges.values(), current].flat();
}

/** A spoken yes or no is stored after the calls that it answers, but came before their results. */
function join(exchange: Message[], message: Message): void {
  let at = exchange.length;
  while (message.author === "user" && exchange[at - 1]?.call) at--;
  exchange.splice(at, 0, message);
}

function asModelCall({ callId, name, arguments: given, status, result }: StoredCall, round: number): ModelCall {
  const modelsId = callId.replace(/^\d+\.\d+\./, "");
  return {
    callId: modelsId || callId,
    name,
    arguments: given,
    result: result ?? NO_RESULT[status] ?? UNKNOWN_RESULT,
    round,
  };
}

/** Many models refuse an empty message, so one with no text says what it holds. */
export function asWritten(message: Message): ModelMessage {
  const { messageId, author, consentedForAi, attachments, cut } = message;
  const call = message.call && asModelCall(message.call, message.epoch);
  const standIn = call
    ? `(call: ${call.name} ${call.arguments}; result: ${call.result})`
    : (attachments?.map(({ mediaType }) => `(attachment: ${mediaType})`).join(" ") ?? "(no text)");
  const text = isBlank(message.text) ? standIn : message.text;
  return compact({ messageId, author, text, consentedForAi, ...contentOf(message), cut, call });
}

/** Gives nothing if the translation fails. */
export async function asTranslated(message: Message, language: string, run: Run): Promise<ModelMessage | undefined> {
  if (message.author !== "user" || isBlank(message.text)) return asWritten(message);
  const known = message.translations?.find((translation) => translation.language === language);
  const text = known?.text ?? (await fetchTranslation(message.text, language, false, run));
  if (text === undefined) return undefined;
  if (!known?.readByAi) {
    const translation = { language, status: "done", text, readByAi: true } as const;
    await run.host.submit({ kind: "translated", messageId: message.messageId, translation });
  }
  return { ...asWritten({ ...message, text }), translatedTo: language };
}
