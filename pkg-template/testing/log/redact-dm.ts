// A whole draft is hidden behind one word. A streamed reply is logged as its mask, since its lengths and its sentence
// ends decide what is released and what a device can have heard.
import type { State } from "../../dm/types.js";
import { type EventOutcome, isBlank, maskReply, type Writing } from "../../generated/dm.js";
import { DROPPED, type Fields, HIDDEN, hide, type Redactor, withStandIns } from "./redactor.js";

/** For a text that may be blank, which the reducer then treats as absent. */
const hideUnlessBlank = (text: string): string => (isBlank(text) ? "" : HIDDEN);

const STAND_INS = {
  text: hideUnlessBlank,
  say: hideUnlessBlank,
  summary: hideUnlessBlank,
  agentLabel: hide,
  pendingAgentLabel: hide,
  arguments: () => "{}",
  fault: hide,
  result: hide,
};

/** The text of a reply that has not been released. */
const pendingOf = (writing?: Writing) => (writing?.review?.text ?? "") + (writing?.held ?? "");

function maskWriting(writing: Writing): Writing {
  const { tail = "", held = "", review, speech } = writing;
  const mask = maskReply(tail + pendingOf(writing), 0);
  const heldAt = mask.length - held.length;
  return {
    ...withStandIns(writing, STAND_INS),
    tail: mask.slice(0, tail.length),
    held: mask.slice(heldAt),
    ...(review && { review: { ...review, text: mask.slice(tail.length, heldAt) } }),
    ...(speech && { speech: { read: mask, unread: "" } }),
  };
}

export function dmRedactor(snapshot: () => State): Redactor<State> {
  let writing: Writing | undefined;
  /** How much of the reply the log holds. In a call that is less than the model wrote, since it is what will be said. */
  let logged = 0;

  /** The stand-in for a text that an event added to the reply. */
  function maskAdded(text: string, before: Writing | undefined, { written }: EventOutcome): string {
    const pending = pendingOf(before);
    const isSpoken = (writing ?? before)?.speech !== undefined || written?.spoken;
    const added = isSpoken ? ((written?.text ?? "") + pendingOf(writing)).slice(pending.length) : text;
    const known = (before?.tail ?? "") + pending;
    return maskReply(known + added, known.length) || (text && DROPPED);
  }

  return {
    state(state) {
      writing = state.writing;
      logged = writing?.received ?? 0;
      return { ...withStandIns(state, STAND_INS), ...(writing && { writing: maskWriting(writing) }) };
    },
    event(event, applied) {
      const [before, outcome] = [writing, applied as EventOutcome];
      writing = snapshot().writing;
      const line: Fields = withStandIns(event, STAND_INS);
      const isPiece = event.type === "AI_DELTA" || event.type === "AI_COMPLETED";
      // A wrong offset stays wrong.
      if (isPiece) line.offset = (event.offset ?? 0) === (before?.received ?? 0) ? logged : logged + 1;

      const isStreamed = !outcome.rejected && (before ?? writing ?? outcome.written) !== undefined;
      if (isStreamed && line.say) {
        const mask = maskAdded(event.say as string, before, outcome);
        // What a spoken reply gains holds the blank line that the reducer puts before the last one.
        line.say = before?.speech ? mask.replace("\n\n", "") : mask;
      } else if (isStreamed && (isPiece || typeof event.text === "string")) {
        const mask = maskAdded(String(event.text ?? ""), before, outcome);
        line.text = mask;
        logged += mask.length;
      }
      if (!writing) logged = 0;
      return line;
    },
  };
}
