import type { VoiceStep } from "../inspector/log.js";

/** A message of the naive transcript, split where the committed context stops agreeing. */
export interface NaiveMessage {
  key: number;
  role: "user" | "assistant";
  kept: string;
  extra: string;
}

/** What an app keeps if it stores the recognizer's latest words and all that the model writes. */
export function naiveTranscript(steps: readonly VoiceStep[]): NaiveMessage[] {
  const entries = new Map<string, { key: number; role: NaiveMessage["role"]; turnId: string; text: string }>();
  const finished = new Set<string>();
  for (const { event, line: key } of steps) {
    if (event.type === "USER_PARTIAL" || event.type === "USER_FINAL") {
      const { turnId, text } = event;
      entries.set(finished.has(turnId) ? `again ${key}` : `said ${turnId}`, { key, role: "user", turnId, text });
      if (event.type === "USER_FINAL") finished.add(turnId);
    } else if (event.type === "MODEL_DELTA") {
      const { turnId, requestId } = event;
      const entry = entries.get(requestId) ?? { key, role: "assistant", turnId, text: "" };
      entries.set(requestId, { ...entry, text: entry.text + event.text });
    }
  }

  const turns = steps.at(-1)?.state.turns;
  const seen = new Set<string>();
  return [...entries.values()].map(({ key, role, turnId, text: whole }) => {
    const { userText, deliveredAssistantText, assistantDraft, reply } = turns?.[turnId] ?? {};
    // A reply that still plays has committed nothing yet, so it shows what an interruption now would keep.
    const heard = deliveredAssistantText ?? assistantDraft?.slice(0, reply?.heard ?? 0).trim();
    const [text, committed = ""] = [whole.trim(), role === "user" ? userText : heard];
    const length = text.startsWith(committed) && !seen.has(role + turnId) ? committed.length : 0;
    if (length > 0) seen.add(role + turnId);
    return { key, role, kept: text.slice(0, length), extra: text.slice(length) };
  });
}
