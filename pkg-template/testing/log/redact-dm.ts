import type { State } from "../../dm/types.js";
import { HIDDEN, hide, type Redactor, withStandIns } from "./redactor.js";

/** For a text that may be blank, which the reducer then treats as absent. */
const hideUnlessBlank = (text: string): string => (/^[\s\u0085\u200b]*$/.test(text) ? "" : HIDDEN);

const STAND_INS = {
  text: hideUnlessBlank,
  say: hideUnlessBlank,
  summary: hideUnlessBlank,
  agentLabel: hide,
  pendingAgentLabel: hide,
  arguments: () => "{}",
  fault: hide,
  result: hide,
  tail: hide,
  held: hide,
};

export const dmRedactor: Redactor<State> = {
  state: (state) => withStandIns(state, STAND_INS),
  event: (event) => withStandIns(event, STAND_INS),
};
