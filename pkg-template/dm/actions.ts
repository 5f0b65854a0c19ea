// The events behind the action methods, the same for a local conversation and a remote one.
import { newId } from "../core/data.js";
import { requireField } from "../core/error.js";
import type { View } from "../generated/dm.js";
import type { CallLine, ConversationEvent, MessageActions, MessageToSend, UserActions } from "./api.js";
import { isBlank } from "./content.js";

/** An event carries the epoch of the view on which the action was taken, so it cannot apply to a later owner. */
export type Act<Result> = (eventFor: (view: View) => ConversationEvent) => Result;

export function requireWords(text: unknown): void {
  requireField(typeof text === "string" && !isBlank(text), "text", "must be a string that is not blank");
}

/** A message with its id. A picture needs no caption. */
export function written<Given extends MessageToSend>(
  message: string | Given,
): Partial<Given> & { messageId: string; text: string } {
  const given = (typeof message === "string" ? { text: message } : { ...message }) as Given;
  if (!given.attachments?.length) requireWords(given.text);
  return { ...given, text: given.text ?? "", messageId: given.messageId ?? newId() };
}

export function userActions<Result>(act: Act<Result>): UserActions<Result> {
  return {
    send: (message) =>
      act(() => {
        const { messageId, text, tags, attachments, metadata } = written(message);
        return { type: "USER_MESSAGE", messageId, text, tags, attachments, metadata };
      }),
    optIn: () => act(({ epoch, unansweredMessageId: messageId }) => ({ type: "USER_OPTED_IN", epoch, messageId })),
    optOut: () => act(() => ({ type: "USER_OPTED_OUT" })),
    cancelReply: () => act(({ epoch }) => ({ type: "USER_CANCELLED_REPLY", epoch })),
    requestHuman: () => act(() => ({ type: "REQUEST_HUMAN" })),
    cancelRequest: () => act(({ epoch }) => ({ type: "USER_CANCELLED_REQUEST", epoch })),
    end: () => act(({ epoch }) => ({ type: "END", epoch })),
    reopen: () => act(() => ({ type: "REOPENED" })),
    confirmTool: (callId) => act(() => ({ type: "TOOL_CONFIRMED", callId })),
    declineTool: (callId) => act(() => ({ type: "TOOL_DECLINED", callId })),
  };
}

export function messageActions<Result>(act: Act<Result>): MessageActions<Result> {
  return {
    typing: (what) => act(() => ({ type: "TYPING", note: what?.note === true })),
    markRead: (messageId) => act(() => ({ type: "MARK_READ", messageId })),
    erase: (messageId) => act(() => ({ type: "MESSAGE_ERASED", messageId })),
  };
}

/** Gives a call's line, and the `act` for the user's other actions, with which a typed message cuts a spoken reply. */
export function createCallLine<Result>(
  act: Act<Result>,
  report: CallLine<Result>["report"],
): { line: CallLine<Result>; act: Act<Result> } {
  let cut: Parameters<CallLine<Result>["onTyped"]>[0];
  const line: CallLine<Result> = {
    start: (callId) => act(() => ({ type: "CALL_STARTED", callId })),
    say: (message) => act(() => ({ ...message, type: "USER_MESSAGE" })),
    answer: ({ confirmed, ...answer }) =>
      act(() => ({ ...answer, messageId: newId(), type: confirmed ? "TOOL_CONFIRMED" : "TOOL_DECLINED" })),
    end: (report) => act(() => ({ type: "CALL_ENDED", report })),
    report,
    onTyped(given) {
      cut = given;
    },
  };
  function withReport(event: ConversationEvent): ConversationEvent {
    const report = event.type === "USER_MESSAGE" ? cut?.() : undefined;
    return report ? ({ ...event, report } as ConversationEvent) : event;
  }
  return { line, act: (eventFor) => act((view) => withReport(eventFor(view))) };
}
