import type { StatusTexts } from "../core/status.js";
import type { Consent, StatusCode } from "../generated/dm.js";
import type { Message, StoredMessage } from "./message.js";

function isConsented({ author, epoch, messageId }: StoredMessage, consent: Consent | undefined): boolean {
  if (!consent || (author !== "user" && author !== "ai")) return false;
  return epoch >= consent.epoch || messageId === consent.messageId;
}

export function label(message: StoredMessage, consent: Consent | undefined, texts?: StatusTexts<StatusCode>): Message {
  const text = (message.code && texts?.[message.code]) ?? message.text;
  return { ...message, text, consentedForAi: isConsented(message, consent) };
}

/** Messages in memory, oldest first. */
export interface Transcript {
  readonly stored: readonly StoredMessage[];
  get(messageId: string): StoredMessage | undefined;
  /** Replaces the message with that id, or appends it. */
  put(message: StoredMessage): void;
  /** The same array until it changes, in which an unchanged message keeps its identity. */
  labelled(consent: Consent | undefined): readonly Message[];
}

export function createTranscript(texts?: StatusTexts<StatusCode>): Transcript {
  const stored: StoredMessage[] = [];
  const positions = new Map<string, number>();
  const changed = new Set<number>();
  let shown: Message[] = [];
  let shownConsent: number | undefined;

  return {
    stored,
    get: (messageId) => stored[positions.get(messageId) ?? -1],
    put(message) {
      const position = positions.get(message.messageId) ?? stored.length;
      positions.set(message.messageId, position);
      stored[position] = message;
      if (position < shown.length) changed.add(position);
    },
    labelled(consent) {
      if (consent?.epoch !== shownConsent) {
        shownConsent = consent?.epoch;
        shown.forEach((message, position) => {
          if (message.consentedForAi !== isConsented(message, consent)) changed.add(position);
        });
      }
      if (changed.size === 0 && shown.length === stored.length) return shown;
      shown = shown.concat(stored.slice(shown.length).map((message) => label(message, consent, texts)));
      for (const position of changed) shown[position] = label(stored[position] as StoredMessage, consent, texts);
      changed.clear();
      return shown;
    },
  };
}
