import { requireField } from "../intake.js";
import type { StoredMessage, Translation } from "../message.js";
import { isLanguage, type Settings } from "../settings.js";
import { ask, requireText, within } from "./calls.js";
import type { Job, JobOf, Run } from "./job.js";

const MAX_TRANSLATIONS = 16;

export function withTranslation(translation: Translation): (message: StoredMessage) => StoredMessage {
  return (message) => {
    const translations = [...(message.translations ?? [])];
    const at = translations.findIndex(({ language }) => language === translation.language);
    // What the model read stays on record.
    if (translations[at]?.readByAi) return message;
    translations[at < 0 ? translations.length : at] = translation;
    return { ...message, translations };
  };
}

/** The message with its translation pending, and the job that makes it. Nothing if it is made or under way. */
export function requestTranslation(
  message: StoredMessage | undefined,
  language: string,
  settings: Settings,
): { pending: StoredMessage; job: Job } | undefined {
  requireField(settings.translate, "translate", "is not configured");
  requireField(message, "messageId", "names no message");
  requireField(isLanguage(language), "language", "must be a language tag");
  const { translations = [] } = message;
  const known = translations.find((translation) => translation.language === language);
  if (known && known.status !== "failed") return undefined;
  requireField(known || translations.length < MAX_TRANSLATIONS, "language", "would be the message's 17th");
  const pending = withTranslation({ language, status: "pending" })(message);
  return { pending, job: { type: "TRANSLATE", message, language } };
}

export function fetchTranslation(
  text: string,
  language: string,
  limitMs: number | false | undefined,
  run: Run,
): Promise<string | undefined> {
  const { clock, translate } = run.settings;
  return ask(run, "translate", async () => {
    const answer = await within(clock, limitMs, run.signal, (signal) => translate?.({ text, language, signal }));
    return requireText(answer?.text);
  });
}

export async function translate({ message, language }: JobOf<"TRANSLATE">, run: Run): Promise<undefined> {
  const { options } = await run.host.state();
  const text = await fetchTranslation(message.text, language, options.modelMs, run);
  if (run.signal.aborted) return;
  const outcome: Translation = text === undefined ? { language, status: "failed" } : { language, status: "done", text };
  await run.host.amend(message.messageId, withTranslation(outcome));
}
