import type { StatusTexts } from "../core/status.js";
import type { StatusCode, View } from "../generated/dm.js";
import { isShown, type Message, type Piece, type Placed, type StoredMessage, withPiece } from "./message.js";
import { call } from "./wasm.js";

/** What of a view says which messages the model may read. */
type Coverage = Pick<View, "consent" | "history">;

function isConsented(message: StoredMessage, view: Coverage): boolean {
  return view.consent !== undefined && call((wasm) => wasm.isConsented(message, view));
}

export function label(message: StoredMessage, view: Coverage, texts?: StatusTexts<StatusCode>): Message {
  const text = (message.code && texts?.[message.code]) ?? message.text;
  return { ...message, text, consentedForAi: isConsented(message, view) };
}

/** Messages in memory, oldest first. */
export interface Transcript {
  readonly stored: readonly StoredMessage[];
  readonly hasNotes: boolean;
  get(messageId: string): StoredMessage | undefined;
  find(messageId: string): Placed | undefined;
  /** The newest messages but for the agents' notes, oldest first: of every author, or only of the user and the AI. */
  newest(count: number, of: "all" | "dialogue"): StoredMessage[];
  /** Replaces the message with that id, or appends it. */
  put(message: StoredMessage): void;
  append(piece: Piece): void;
  /** The messages to show. It is the same array until it changes, in which an unchanged message keeps its identity. */
  labelled(view: Coverage): readonly Message[];
}

export function createTranscript(texts?: StatusTexts<StatusCode>): Transcript {
  const stored: StoredMessage[] = [];
  const positions = new Map<string, number>();
  const changed = new Set<number>();
  /** Kept apart, because to ask of every message at each change would make a long conversation slow. */
  const hidden = new Set<number>();
  let shown: Message[] = [];
  let listed: Message[] = [];
  let shownCoverage: string | undefined;
  let hasNotes = false;

  const get = (messageId: string) => stored[positions.get(messageId) ?? -1];

  function put(message: StoredMessage): void {
    hasNotes ||= message.note === true;
    const position = positions.get(message.messageId) ?? stored.length;
    positions.set(message.messageId, position);
    stored[position] = message;
    if (position < shown.length) changed.add(position);
  }

  return {
    stored,
    get,
    put,
    find(messageId) {
      const position = positions.get(messageId);
      return position === undefined ? undefined : { position, message: stored[position] as StoredMessage };
    },
    append(piece) {
      const message = get(piece.messageId);
      const longer = message && withPiece(message, piece);
      if (longer && longer !== message) put(longer);
    },
    get hasNotes() {
      return hasNotes;
    },
    newest(count, of) {
      const newest: StoredMessage[] = [];
      for (let at = stored.length - 1; at >= 0 && newest.length < count; at--) {
        const message = stored[at] as StoredMessage;
        const isDialogue = message.author === "user" || message.author === "ai";
        if (isDialogue || (of === "all" && !message.note)) newest.push(message);
      }
      return newest.reverse();
    },
    labelled(view) {
      const coverage = `${view.consent?.epoch} ${view.history}`;
      if (coverage !== shownCoverage) {
        shownCoverage = coverage;
        shown.forEach((message, position) => {
          if (message.consentedForAi !== isConsented(message, view)) changed.add(position);
        });
      }
      if (changed.size === 0 && shown.length === stored.length) return listed;
      for (let position = shown.length; position < stored.length; position++) changed.add(position);
      shown = shown.slice();
      for (const position of changed) {
        const message = label(stored[position] as StoredMessage, view, texts);
        shown[position] = message;
        if (isShown(message)) hidden.delete(position);
        else hidden.add(position);
      }
      changed.clear();
      listed = hidden.size === 0 ? shown : shown.filter((_, position) => !hidden.has(position));
      return listed;
    },
  };
}
