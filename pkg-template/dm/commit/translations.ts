import { requireField } from "../../core/error.js";
import { call } from "../wasm.js";
import { amend, type Commit, find } from "./changes.js";
import type { InputOf } from "./input.js";

const MAX_TRANSLATIONS = 16;

/** Marks a translation as pending, and makes its job, unless it is made or under way. */
export function requestTranslation(commit: Commit, { messageId, language, by }: InputOf<"translate">): void {
  const message = find(commit, messageId)?.message;
  const isVisible = !by || (by.role === "agent" ? call(() => commit.store.admits(by)) : !message?.note);
  requireField(message && isVisible && !message.erased, "messageId", "names no message");
  requireField(message.delivery !== "writing", "messageId", "is still being written: ask again when it has ended");
  const { translations = [] } = message;
  const known = translations.find((translation) => translation.language === language);
  if (known && known.status !== "failed") return;
  requireField(known || translations.length < MAX_TRANSLATIONS, "language", "would be the message's 17th");
  storeTranslation(commit, { messageId, translation: { language, status: "pending" } });
  commit.changes.jobs.push({ type: "TRANSLATE", message, language });
}

export function storeTranslation(
  commit: Commit,
  { messageId, translation }: Omit<InputOf<"translated">, "kind">,
): void {
  const found = find(commit, messageId);
  if (!found || found.message.erased) return;
  const translations = [...(found.message.translations ?? [])];
  const at = translations.findIndex(({ language }) => language === translation.language);
  // What the model read stays on record.
  if (translations[at]?.readByAi) return;
  translations[at < 0 ? translations.length : at] = translation;
  amend(commit, found, { translations });
}
