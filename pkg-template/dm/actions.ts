// The events behind the action methods, the same for a local conversation and a remote one.
import type { View } from "../generated/dm.js";
import type { ConversationEvent, NewMessage, UserActions } from "./api.js";
import { requireField } from "./intake.js";

/** An event carries the epoch of the view on which the action was taken, so it cannot apply to a later owner. */
export type Act<Result> = (eventFor: (view: View) => ConversationEvent) => Result;

/** Hermes has no `crypto`. These ids need only be unique within one conversation. */
export function newId(): string {
  return [Date.now(), Math.random() * 2 ** 52, Math.random() * 2 ** 52]
    .map((part) => Math.floor(part).toString(36))
    .join("");
}

export function requireWords(text: unknown): void {
  requireField(typeof text === "string" && text.trim() !== "", "text", "must be a string that is not blank");
}

export function written<Given extends NewMessage>(message: string | Given): Partial<Given> & Required<NewMessage> {
  const given = (typeof message === "string" ? { text: message } : { ...message }) as Given;
  requireWords(given.text);
  return { ...given, messageId: given.messageId ?? newId() };
}

export function userActions<Result>(act: Act<Result>): UserActions<Result> {
  return {
    send: (message) =>
      act(() => {
        const { messageId, text, tags } = written(message);
        return { type: "USER_MESSAGE", messageId, text, tags };
      }),
    optIn: () => act(({ epoch, unansweredMessageId: messageId }) => ({ type: "USER_OPTED_IN", epoch, messageId })),
    optOut: () => act(() => ({ type: "USER_OPTED_OUT" })),
    cancelReply: () => act(({ epoch }) => ({ type: "USER_CANCELLED_REPLY", epoch })),
    requestHuman: () => act(() => ({ type: "REQUEST_HUMAN" })),
    cancelRequest: () => act(({ epoch }) => ({ type: "USER_CANCELLED_REQUEST", epoch })),
    end: () => act(({ epoch }) => ({ type: "END", epoch })),
    reopen: () => act(() => ({ type: "REOPENED" })),
  };
}
