// Knows when the user talks and what is sounding, from the ports' side alone, and judges who has the floor.
import assert from "node:assert/strict";

export const BACKCHANNELS = ["mm-hm", "yeah"];
/** The ways in which the user says them. */
export const FILLERS = ["mm-hm", "Mhm.", "yeah, mm hmm"];

/** A final that takes longer than this is lost, and nothing need wait for it. */
const FINAL_MS = 500;

export function createFloorOracle(clock, { bargeIn, options }) {
  /** The utterances that the recognizer has yet to settle, and that nothing else has ended. */
  const open = new Map();
  /** Those that had no content, so that they may get no answer and cause no failure. */
  const empty = new Set();
  const playing = new Set();
  const begun = new Set();
  /** The turns that the model has been asked to answer. */
  const asked = new Set();
  const forgotten = new Set();

  const sounding = () => Array.from(playing).find(({ signal }) => !signal.aborted)?.text;

  /** An older utterance gets no answer, so only its sound matters, and not its final. */
  function judgeStart({ turnId, text }, verb) {
    for (const [id, { isTalking, silentSince, after }] of open) {
      const isAwaited = after.has(turnId) && clock.now() - silentSince < FINAL_MS;
      assert.ok(id === turnId || !isTalking, `"${text}" ${verb} over the user`);
      assert.ok(!isAwaited, `"${text}" ${verb} before the user's final`);
    }
  }

  return {
    /** The text of the piece that is playing. */
    sounding,
    began(turnId) {
      const utterance = open.get(turnId) ?? {
        after: new Set(asked),
        under: sounding(),
        forgets: forgotten.size,
      };
      open.set(turnId, { ...utterance, isTalking: true });
    },
    fellSilent(turnId) {
      if (open.has(turnId)) Object.assign(open.get(turnId), { isTalking: false, silentSince: clock.now() });
    },
    /** Says whether it had no content. While `isAsking` for a confirmation, a filler says something. */
    settled(turnId, text, isAsking) {
      const utterance = open.get(turnId);
      open.delete(turnId);
      const { under } = utterance ?? {};
      const isBackchannel =
        bargeIn !== "interrupt" && under && !under.includes("?") && !isAsking && FILLERS.includes(text);
      // Forgetting the reply, or any turn before it, erases the text by which its echo would be known.
      const isRepeat = text && under?.includes(text) && forgotten.size === utterance.forgets;
      const isEcho = options?.ignoreEcho && isRepeat && asked.size === utterance.after.size;
      if (utterance && (text === "" || isBackchannel || isEcho)) empty.add(turnId);
      return empty.has(turnId);
    },
    forgot(turnId) {
      open.delete(turnId);
      forgotten.add(turnId);
    },
    /** A control, a reload or the line has ended every utterance. */
    allEnded: () => open.clear(),

    judgeRequest({ turnId }) {
      assert.ok(!empty.has(turnId), "an utterance with no content is answered");
      asked.add(turnId);
    },
    /** Gives the function to call when the piece has settled. */
    judgePlayback(playback) {
      if (!begun.has(playback.requestId)) judgeStart(playback, "starts");
      begun.add(playback.requestId);
      playing.add(playback);
      return () => playing.delete(playback);
    },
    judgeResume() {
      for (const playback of playing) if (!playback.signal.aborted) judgeStart(playback, "resumes");
    },
    judgeView({ listening, transcript }) {
      assert.ok(!listening.some((id) => empty.has(id)), "an utterance with no content is still listened to");
      const failed = transcript.find(({ id, failureReason }) => failureReason && empty.has(id));
      assert.equal(failed?.failureReason, undefined, "an utterance with no content failed");
    },
  };
}
