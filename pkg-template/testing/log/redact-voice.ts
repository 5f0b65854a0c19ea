import type { Call } from "../../core/binding.js";
import type * as Glue from "../../generated/voice.js";
import { type Fields, HIDDEN, type Redactor } from "./format.js";

/** More than `maskReply` ever looks back, which is to the end of the last word. */
const LOOKBACK = 32;

/** What a live request has written, and its stand-in. */
interface Written {
  text: string;
  masked: string;
  /** The end of `text`, kept apart because slicing a growing string would copy all of it. */
  tail: string;
}

export function voiceRedactor(call: Call<typeof Glue>): Redactor<Glue.Session> {
  const tokens = new Map<number, string>();
  const writing = new Map<unknown, Written>();

  /** The same token for the same words, which is all that speculation and backchannels compare. */
  function utterance(text: string): string {
    const words = call((wasm) => wasm.spokenForm(text));
    if (typeof words !== "string") return "";
    // Keyed by a hash, so that the recorder holds no forgotten words.
    const key = Array.from(words).reduce((hash, c) => Math.imul(hash ^ (c.codePointAt(0) ?? 0), 16_777_619), 1);
    if (!tokens.has(key)) tokens.set(key, `u${tokens.size + 1}`);
    return tokens.get(key) as string;
  }

  /** The stand-in for `text`, which follows `before`. Pairs stay pairs, because offsets round down out of them. */
  function mask(text: string, before = ""): string {
    const masked = String(call((wasm) => wasm.maskReply(before + text))).slice(before.length);
    return masked.replace(/x/g, (x, at: number) => {
      const unit = text.charCodeAt(at) >> 10;
      return unit === 0x36 ? "\ud83d" : unit === 0x37 ? "\ude36" : x;
    });
  }

  function append(turnId: unknown, text: string): string {
    const { text: earlier = "", masked = "", tail = "" } = writing.get(turnId) ?? {};
    const piece = mask(text, tail);
    writing.set(turnId, { text: earlier + text, masked: masked + piece, tail: lookback(tail + text) });
    return piece;
  }

  /** A whole reply counts only if it extends the deltas, so its stand-in must do the same. */
  function whole(turnId: unknown, text: string): string {
    const { text: earlier = "", masked = "", tail = "" } = writing.get(turnId) ?? {};
    return text.startsWith(earlier) ? masked + mask(text.slice(earlier.length), tail) : "";
  }

  function text({ type, turnId, text }: Fields, isAccepted: boolean): string | undefined {
    if (typeof text !== "string") return undefined;
    if (type === "USER_PARTIAL" || type === "USER_FINAL") return utterance(text);
    if (!isAccepted) return HIDDEN;
    return type === "MODEL_DELTA" ? append(turnId, text) : whole(turnId, text);
  }

  function turn(real: Glue.Turn): Glue.Turn {
    const { assistantDraft: draft = "", deliveredAssistantText: given, reply } = real;
    const held = reply?.halfPair ? String.fromCharCode(reply.halfPair) : "";
    const masked = mask(draft);
    if (real.requestId && !reply?.completed) append(real.id, draft + held);
    const givenFrom = draft.indexOf(given ?? "");
    return {
      ...real,
      partialText: real.partialText && utterance(real.partialText),
      userText: real.userText && utterance(real.userText),
      assistantDraft: real.assistantDraft && masked,
      deliveredAssistantText: given && masked.slice(givenFrom, givenFrom + given.length),
      failureReason: real.failureReason && code(real.failureReason),
      rounds: real.rounds?.map((heard) => mask(heard)),
      calls: real.calls?.map((one) => ({ ...one, arguments: "{}", result: one.result && HIDDEN })),
      reply: reply && {
        ...reply,
        speculatedOn: reply.speculatedOn && utterance(reply.speculatedOn),
        halfPair: reply.halfPair && 0xd83d,
      },
    };
  }

  return {
    state: (session) => ({
      ...session,
      options: { ...session.options, backchannels: session.options.backchannels?.map(utterance) },
      history: session.history?.map(({ role }) => ({ role, content: HIDDEN })),
      turns: Object.fromEntries(Object.entries(session.turns).map(([id, real]) => [id, turn(real)])),
    }),
    event(event, { effects, rejected }) {
      const redacted = {
        ...event,
        text: text(event, !rejected),
        arguments: event.arguments && "{}",
        result: event.result && HIDDEN,
        reason: typeof event.reason === "string" ? code(event.reason) : undefined,
      };
      if (!rejected && /^(MODEL_(STARTED|COMPLETED)|SPECULATION_STARTED|FORGET)$/.test(String(event.type))) {
        writing.delete(event.turnId);
      }
      for (const { type, turnId } of effects) if (type === "CANCEL_MODEL") writing.delete(turnId);
      return redacted;
    },
  };
}

/** The last word of `text` and what follows it. Trailing spaces are masked by the word before them, however many. */
function lookback(text: string): string {
  const word = text.trimEnd();
  const gap = text.slice(word.length);
  return word.slice(-LOOKBACK) + (gap.includes("\n") ? "\n" : gap.slice(0, 1));
}

/** A failure's reason should be a code, but an app may have passed an error's message. */
function code(reason: string): string {
  return /^[\w-]{1,64}$/.test(reason) ? reason : HIDDEN;
}
