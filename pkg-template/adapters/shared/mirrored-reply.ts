// A reply that a provider writes and plays by itself, told to the session as model and speech events.
import type { Mirror } from "./mirror.js";

export interface ReplyIds {
  turnId: string;
  requestId: string;
}

interface Live {
  phase: "live";
  text: "open" | "whole";
  audio: "awaited" | "playing" | "played";
  /** Where the reducer's last `SPEAK` ended. It takes no speech event before the first. */
  handedOut: number;
}

/** `stopping`: it was cut, and the reducer waits to hear that its audio is silent. */
export type ReplyState = Live | { phase: "stopping" } | { phase: "over" };

export interface MirroredReply {
  readonly ids: ReplyIds;
  readonly state: Readonly<ReplyState>;
  /** The text as the reducer holds it. Offsets count in this. */
  readonly draft: string;
  write(piece: string): void;
  /** The text is whole. The reply is delivered once its audio has ended too. */
  complete(): void;
  audioBegan(): void;
  audioEnded(): void;
  /** Delivers a whole reply that has no audio. */
  show(): void;
  /** The first `heard` units of the draft have been played. */
  progress(heard: number): void;
  /** The audio goes on, though nobody knows how far it is in the text. Says whether a deadline was renewed. */
  keepAlive(): boolean;
  /** Takes a `SPEAK` effect. */
  handOut(end: number): void;
  /** Takes no more of the reply. Says whether it was live. */
  cut(): boolean;
  /** The audio of a cut reply is silent, with about `heard` units played if that is known. */
  silenced(heard?: number): void;
}

export function createMirroredReply({ dispatch, draft: readDraft }: Mirror, ids: ReplyIds): MirroredReply {
  let state: ReplyState = { phase: "live", text: "open", audio: "awaited", handedOut: 0 };
  let draft = "";

  /** Makes a step that does nothing once the reply is no longer live. */
  function whileLive<Args extends unknown[]>(step: (live: Live, ...args: Args) => unknown) {
    return (...args: Args) => void (state.phase === "live" && step(state, ...args));
  }

  /** The reducer waits for a sentence's end before it hands text out. This audio is playing already, so it must not wait. */
  const handOutIfAudible = whileLive(({ audio, text, handedOut }) => {
    if (audio === "playing" && text === "open" && !handedOut && draft) dispatch({ type: "MODEL_SILENT", ...ids });
  });

  const finishIfPlayed = whileLive(({ text, audio, handedOut }) => {
    if (text !== "whole" || audio !== "played") return;
    state = { phase: "over" };
    if (handedOut) dispatch({ type: "SPEECH_FINISHED", ...ids, end: handedOut });
  });

  return {
    ids,
    get state() {
      return state;
    },
    get draft() {
      return draft;
    },
    write: whileLive((_, text: string) => {
      if (text && dispatch({ type: "MODEL_DELTA", ...ids, text })) draft = readDraft() ?? draft;
      handOutIfAudible();
    }),
    complete: whileLive((live) => {
      if (live.text === "whole") return;
      live.text = "whole";
      dispatch({ type: "MODEL_COMPLETED", ...ids });
      finishIfPlayed();
    }),
    audioBegan: whileLive((live) => {
      const isFirst = live.audio === "awaited";
      live.audio = "playing";
      if (isFirst && live.handedOut) dispatch({ type: "SPEECH_STARTED", ...ids });
      handOutIfAudible();
    }),
    audioEnded: whileLive((live) => {
      live.audio = "played";
      finishIfPlayed();
    }),
    show: whileLive(({ handedOut }) => {
      state = { phase: "over" };
      if (!handedOut) return;
      // The reducer refuses `TEXT_DELIVERED` for a reply that made a call. Such a text is reported as played instead.
      const isShown = dispatch({ type: "TEXT_DELIVERED", ...ids });
      dispatch(isShown ? { type: "SPEECH_STOPPED", ...ids } : { type: "SPEECH_FINISHED", ...ids, end: handedOut });
    }),
    progress: whileLive(({ handedOut }, heard: number) => {
      if (handedOut) dispatch({ type: "SPEECH_PROGRESS", ...ids, heard });
    }),
    keepAlive() {
      if (state.phase !== "live") return false;
      const { text, handedOut } = state;
      const isWriting = text === "open" && dispatch({ type: "MODEL_ACTIVE", ...ids });
      return (handedOut > 0 && dispatch({ type: "SPEECH_PROGRESS", ...ids, heard: 0, estimated: true })) || isWriting;
    },
    handOut: whileLive((live, end: number) => {
      const isFirst = !live.handedOut;
      live.handedOut = end;
      if (isFirst && live.audio !== "awaited") dispatch({ type: "SPEECH_STARTED", ...ids });
    }),
    cut() {
      if (state.phase !== "live") return false;
      state = { phase: state.handedOut ? "stopping" : "over" };
      return true;
    },
    silenced(heard) {
      if (state.phase !== "stopping") return;
      state = { phase: "over" };
      draft = "";
      dispatch({ type: "SPEECH_STOPPED", ...ids, ...(heard !== undefined && { heard, estimated: true }) });
    },
  };
}
