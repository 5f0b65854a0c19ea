import type { WasmCall } from "../../core/binding.js";
import type * as Glue from "../../generated/voice.js";
import { DROPPED, type Fields, HIDDEN, hide, type Redactor, withStandIns } from "./redactor.js";

/** A failure's reason should be a code, but an app may have passed an error's message. */
const keepCode = (reason: string): string => (/^[\w-]{1,64}$/.test(reason) ? reason : HIDDEN);

/** The texts that need no token or mask. */
const STAND_INS = {
  backchannels: () => "mhm",
  content: () => HIDDEN,
  arguments: () => "{}",
  result: hide,
  detail: hide,
  reason: keepCode,
  failureReason: keepCode,
  recognitionFailure: keepCode,
};

export function voiceRedactor(call: WasmCall<typeof Glue>, store: Glue.VoiceStore): Redactor<Glue.Session> {
  const { options } = call(() => store.header());
  const utterances = createUtteranceTokens(call, store, options);
  const replies = createReplyMasks(call, store, options);

  function text(event: Fields, rejected: { reason?: string } | undefined): string | undefined {
    const { type, text } = event;
    const [turnId, requestId] = [String(event.turnId), String(event.requestId)];
    // Even with no text of its own, a completion adds to the draft what `speakable` held back.
    if (type === "MODEL_COMPLETED" && !rejected) return replies.whole(turnId, requestId);
    if (typeof text !== "string") return undefined;
    if (type === "USER_FINAL") return utterances.final(turnId, text, event);
    if (type === "TOOL_ANSWERED") return hide(text.trim());
    if (type === "LINE_STARTED") return rejected ? hide(text.trim()) : (replies.whole(turnId, requestId) ?? DROPPED);
    // A partial is out of place whatever it says, or because it has no content.
    if (type === "USER_PARTIAL") return rejected?.reason === "wrong_phase" ? "" : utterances.partial(turnId, text);
    return rejected ? HIDDEN : replies.delta(turnId, requestId, text);
  }

  function turn(real: Glue.Turn): Glue.Turn {
    const { assistantDraft: draft = "", deliveredAssistantText: given } = real;
    const { masked, stream } = replies.resume(real);
    const givenFrom = draft.indexOf(given ?? "");
    return {
      ...real,
      partialText: real.partialText && utterances.token(real.partialText),
      userText: real.userText && utterances.token(real.userText),
      assistantDraft: real.assistantDraft && masked,
      deliveredAssistantText: given && masked.slice(givenFrom, givenFrom + given.length),
      rounds: real.rounds?.map((heard) => "x".repeat(heard.length)),
      calls: real.calls && withStandIns(real.calls, { text: hide }),
      utterance: real.utterance && withStandIns(real.utterance, { text: utterances.token }),
      reply: real.reply && {
        ...real.reply,
        ...stream,
        speculatedOn: real.reply.speculatedOn && utterances.token(real.reply.speculatedOn),
      },
    };
  }

  return {
    state(session) {
      const turns = Object.fromEntries(Object.entries(session.turns).map(([id, real]) => [id, turn(real)]));
      return withStandIns({ ...session, turns }, STAND_INS);
    },
    event(event, { effects, rejected }) {
      // The evidence has done its work in the choice of the stand-in, and would misjudge that.
      const redacted = { ...withStandIns(event, STAND_INS), text: text(event, rejected), evidence: undefined };
      if (event.type === "MODEL_STARTED" && event.early && !rejected) {
        replies.beginUnfiltered(String(event.turnId), String(event.requestId));
      }
      for (const { type, turnId } of effects) if (type === "CANCEL_MODEL") replies.end(String(turnId));
      return redacted;
    },
  };
}

const [NO_MATCH, PREFIX, WHOLE] = [0, 1, 2];
/** The reducer takes these for an echo of any masked reply. */
const [ECHO_PREFIX, ECHO] = ["x", "x x x x"];
/** Stands for a text that its recognizer invented. */
const SOUND_TAG = "[noise]";

/** The `count`th token of its kind. Doubled letters make other words, but the same backchannel. */
function spell(backchannel: number, count: number): string {
  if (backchannel === NO_MATCH) return `u${count}`;
  return "m".repeat(count) + (backchannel === PREFIX ? "" : "hm");
}

/** Stand-ins for what the user said. Each is judged as the utterance was, and has none of its words. */
function createUtteranceTokens(call: WasmCall<typeof Glue>, store: Glue.VoiceStore, { ignoreEcho }: Glue.Options) {
  /** The tokens so far, for each verdict on a backchannel. */
  const known = new Map<number, Map<number, string>>();

  /** The same token for the same words, which is all that a speculation compares. */
  function token(text: string): string {
    const words = call((wasm) => wasm.spokenForm(text));
    if (typeof words !== "string") return "";
    const backchannel = call(() => store.backchannelMatch(text));
    const tokens = known.get(backchannel) ?? new Map<number, string>();
    // Keyed by a hash, so that the recorder holds no forgotten words.
    const key = Array.from(words).reduce((hash, c) => Math.imul(hash ^ (c.codePointAt(0) ?? 0), 16_777_619), 1);
    const spelt = tokens.get(key) ?? spell(backchannel, tokens.size + 1);
    known.set(backchannel, tokens.set(key, spelt));
    return spelt;
  }

  const echo = (turnId: string, text: string) => (ignoreEcho ? call(() => store.echoMatch(turnId, text)) : NO_MATCH);

  const realWords = (final: Fields) => call((wasm) => wasm.realWords(final)) ?? "";

  return {
    token,
    partial(turnId: string, text: string): string {
      if (!realWords({ type: "USER_FINAL", turnId, text })) return token(text) && SOUND_TAG;
      return echo(turnId, text) === NO_MATCH ? token(text) : ECHO_PREFIX;
    },
    final(turnId: string, text: string, event: Fields): string {
      const words = realWords(event);
      if (!words) return token(text) && SOUND_TAG;
      return echo(turnId, words) === WHOLE ? ECHO : token(words);
    },
  };
}

/** What the log holds of a request that is still being written. */
interface LoggedReply {
  requestId: string | undefined;
  draftLength: number;
  /** `speakable` applies to it. */
  isFiltered: boolean;
  /** All of its stand-ins so far, without `heldHalf`. */
  logged: string;
  /** The stand-in for the half of a pair that ended the last delta, which is not yet in the draft. */
  heldHalf: string;
  endsInSpace: boolean;
}

/** The masks of the first half of a pair: an emoji's, a letter's, or none. */
function maskHalf(unit: number): string {
  if (unit >> 10 !== 0x36) return "";
  return unit >= 0xd83c && unit <= 0xd83e ? "\ud83d" : "\ud840";
}

/**
 * Stand-ins for what the model wrote. A delta is logged as the mask of what it added to the draft, so nothing of the
 * text that `speakable` drops reaches the log.
 */
function createReplyMasks(call: WasmCall<typeof Glue>, store: Glue.VoiceStore, { speakable }: Glue.Options) {
  const writing = new Map<string, LoggedReply>();

  /** Masks what the turn's draft has gained. */
  function advance(turnId: string, requestId: string | undefined): { log: LoggedReply; gained: string } {
    let log = writing.get(turnId);
    if (!log || log.requestId !== requestId) {
      log = { requestId, draftLength: 0, isFiltered: !!speakable, logged: "", heldHalf: "", endsInSpace: true };
      writing.set(turnId, log);
    }
    const { draftLength } = log;
    const gained = call(() => store.maskedDraft(turnId, draftLength));
    log.draftLength += gained.length;
    log.logged += gained;
    if (gained) log.endsInSpace = /\s$/.test(gained.slice(-1));
    return { log, gained };
  }

  function delta(turnId: string, requestId: string, text: string): string {
    const { log, gained } = advance(turnId, requestId);
    if (!log.isFiltered) {
      const fresh = gained.slice(log.heldHalf.length);
      if (!text) return "";
      log.heldHalf = maskHalf(text.charCodeAt(text.length - 1));
      return fresh + log.heldHalf;
    }
    if (gained.trim() || call((wasm) => wasm.spokenForm(text)) === undefined) return gained;
    // The filter drops one space along with a mark, and that must not be one of the draft's.
    const dropped = log.endsInSpace ? `${DROPPED} ` : DROPPED;
    log.logged += dropped;
    return gained + dropped;
  }

  /** Masks a turn of the log's first state, and gives the fields of its `reply` that hold unfinished text. */
  function resume({ id, requestId, phase, reply, selfPlayed }: Glue.Turn) {
    const { log, gained: masked } = advance(id, requestId);
    if (selfPlayed) log.isFiltered = false;
    if (!log.isFiltered) log.heldHalf = maskHalf(reply?.halfPair ?? 0);
    const isWriting = requestId && !reply?.completed && /listening|thinking|speaking/.test(phase);
    if (!isWriting) writing.delete(id);
    const written = isWriting && log.isFiltered ? masked : undefined;
    return {
      masked,
      stream: { halfPair: log.heldHalf.charCodeAt(0) || undefined, written, filtered: written?.length },
    };
  }

  /** A provider plays this reply by itself, so `speakable` leaves it alone. */
  function beginUnfiltered(turnId: string, requestId: string): void {
    advance(turnId, requestId).log.isFiltered = false;
  }

  const end = (turnId: string) => writing.delete(turnId);

  /** A whole reply counts only if it extends the deltas, so its stand-in does. Gives nothing if it adds nothing. */
  function whole(turnId: string, requestId: string): string | undefined {
    const { log, gained } = advance(turnId, requestId);
    end(turnId);
    return gained ? log.logged : undefined;
  }

  return { delta, whole, resume, beginUnfiltered, end };
}
