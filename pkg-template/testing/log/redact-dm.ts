import type { State } from "../../dm/types.js";
import { HIDDEN, type Redactor } from "./format.js";

const hide = (text: unknown): string | undefined => (text === undefined ? undefined : HIDDEN);

export const dmRedactor: Redactor<State> = {
  state: (state) => ({
    ...state,
    draft: state.draft && { ...state.draft, text: HIDDEN },
    agentLabel: hide(state.agentLabel),
    pendingAgentLabel: hide(state.pendingAgentLabel),
  }),
  event(event, { effects, rejected }) {
    // Of a draft only its blankness matters, and an accepted one goes to moderation unless it is blank.
    const isBlank = event.type === "AI_DRAFTED" && !rejected && effects[0]?.type !== "MODERATE";
    return { ...event, text: isBlank ? "" : hide(event.text), agentLabel: hide(event.agentLabel) };
  },
};
