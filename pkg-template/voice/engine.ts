import { parseStored, share } from "../core/data.js";
import { reword, type StatusTexts } from "../core/status.js";
import type { Engine } from "../core/store.js";
import type { Applied, Options, Session, StatusCode, TranscriptTurn, View, VoiceStore } from "../generated/voice.js";
import { snapshotOf } from "./pure.js";
import type { Event } from "./types.js";
import { call, debug, isDebugging } from "./wasm.js";

/** A coordinator's view: the present, and the transcript. */
export interface SessionView extends View {
  /** Every turn in order. An entry keeps its identity until it changes. */
  readonly transcript: readonly TranscriptTurn[];
}

const NOTHING_TO_TELL: Applied = { effects: Object.freeze([]) as never[] };

/** With `modernize`, an option that a stored session leaves out gets today's default, and not that of its day. */
export function openStore(from: unknown, options: Options | undefined, modernize = false): VoiceStore {
  return call(({ VoiceStore }) =>
    from === undefined ? VoiceStore.create(options) : VoiceStore.restore(parseStored("from", from), options, modernize),
  );
}

/** With `isTraced`, each outcome also lists the turns that it touched and the latencies that it ended. */
export function voiceEngine(
  store: VoiceStore,
  isTraced: boolean,
  statusTexts: StatusTexts<StatusCode> | undefined,
): Engine<Event, Applied, SessionView, Session> & { store: VoiceStore } {
  return {
    store,
    dispatch(event, now) {
      const applied = call(() => store.dispatch(event, now, isTraced || isDebugging())) ?? NOTHING_TO_TELL;
      debug(applied);
      return applied;
    },
    view(previous) {
      const present = readView(store, previous);
      reword(present.status, statusTexts);
      if (present.failure) reword(present.failure, statusTexts);
      const transcript = updated(previous?.transcript ?? [], store.takeUnshown());
      // `share` would walk the transcript, which `updated` has shared already.
      const next = share(previous, Object.assign(present, { transcript: previous?.transcript ?? transcript }));
      return next.transcript === transcript ? next : { ...next, transcript };
    },
    nextDeadline: () => store.nextDeadline(),
    snapshot: () => snapshotOf(store),
    free: () => store.free(),
  };
}

/** A request's draft only grows, so only its new text has to leave wasm. */
function readView(store: VoiceStore, previous: View | undefined): View {
  const known = previous?.draft?.text ?? "";
  const view = store.view(known.length);
  if (!view.draft || !known) return view;
  if (view.turnId !== previous?.turnId || view.requestId !== previous?.requestId) return store.view(0);
  view.draft.text = known + view.draft.text;
  return view;
}

function updated(transcript: readonly TranscriptTurn[], entries: TranscriptTurn[]): readonly TranscriptTurn[] {
  let copy: TranscriptTurn[] | undefined;
  for (const next of entries) {
    const entry = share(transcript[next.seq], next);
    if (entry === transcript[next.seq]) continue;
    copy ??= transcript.slice();
    copy[entry.seq] = entry;
  }
  return copy ?? transcript;
}
