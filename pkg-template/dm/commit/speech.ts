// What a call's reports do to the transcript: the stored reply is what was heard.
import type { CallReport, Effect, Heard } from "../../generated/dm.js";
import type { Event } from "../types.js";
import { call } from "../wasm.js";
import { amend, type Commit, find } from "./changes.js";

export const grantsLease = (effects: readonly Effect[]): boolean => effects.some(({ type }) => type === "GRANT_LEASE");

/** The reducer holds no released text, so the offsets of an event's report are rounded to whole words here. */
export function inWholeWords(commit: Commit, event: Event, report: CallReport | undefined): Event {
  if (!Array.isArray(report?.played)) return event;
  const played = (commit.store.view().call?.replies ?? []).flatMap(({ messageId }) => {
    const claim = report.played?.find((entry) => entry?.messageId === messageId);
    if (!claim || !Number.isSafeInteger(claim.heard) || claim.heard < 0) return claim ?? [];
    const text = find(commit, messageId)?.message.text ?? "";
    return { ...claim, heard: call((wasm) => wasm.heardUpTo(text, Math.min(claim.heard, text.length))) };
  });
  return { ...event, report: { ...report, played } } as Event;
}

export function storeHeard(commit: Commit, { messageId, heard, end }: Heard): void {
  const found = find(commit, messageId);
  if (!found || found.message.erased) return;
  const text = found.message.text.slice(0, heard).trimEnd();
  amend(
    commit,
    found,
    end ? { text, heard: undefined, delivery: undefined, cut: end === "cut" || undefined } : { heard },
  );
}
