// The checks of an incoming message: its limits, and then the app's `screen`.
import { requireKeys, requireType } from "../../core/config.js";
import { requireField } from "../../core/error.js";
import { requireWords } from "../../dm/actions.js";
import { readContent, readText } from "../../dm/content.js";
import { compact } from "../../dm/message.js";
import { type Command, type Identity, Refusal } from "../../dm/remote/protocol.js";
import type { ScreenedMessage, ScreenVerdict } from "./config.js";
import type { Exchange } from "./exchange.js";

/** All of a message's tags together. */
const MAX_TAGS_UNITS = 65_536;

type Fields = Omit<ScreenedMessage, "author" | "note">;

function checked({ messageId, tags, ...given }: Fields): Fields {
  requireField(typeof messageId === "string", "messageId", "must be a string");
  const areTags = tags === undefined || (Array.isArray(tags) && tags.every((tag) => typeof tag === "string"));
  requireField(areTags, "tags", "must be an array of strings");
  readText(tags?.join() ?? "", "tags", MAX_TAGS_UNITS);
  const { text, attachments, metadata } = readContent(given);
  if (!attachments?.length) requireWords(text);
  return { messageId, text, tags, attachments, metadata };
}

/** The message that an event brings, if it brings one. Throws if it is past a limit. */
export function checkedMessage(event: Command): ScreenedMessage | undefined {
  const fields = event as Fields;
  if (event.type === "USER_MESSAGE") return compact({ ...checked(fields), author: "user" });
  const isAnswer = event.type === "TOOL_CONFIRMED" || event.type === "TOOL_DECLINED";
  // A confirmation that was spoken brings its words.
  if (isAnswer && fields.text !== undefined) return compact({ ...checked(fields), author: "user" });
  if (event.type !== "HUMAN_MESSAGE" && event.type !== "NOTE_ADDED") return undefined;
  const note = event.type === "NOTE_ADDED" || undefined;
  return compact({ ...checked({ ...fields, tags: undefined }), author: "human", note });
}

/** Asks the app's `screen`, and gives the fields to store. A field that it leaves `undefined` stays as it was. */
export async function screened(
  { app, request, settings }: Exchange,
  message: ScreenedMessage,
  from: { conversationId: string; identity: Identity },
): Promise<Fields> {
  let sentence: string;
  try {
    const given = (await app.screen?.({ ...message }, { ...from, request })) ?? {};
    requireKeys(given, "screen's answer", "messageId author note text tags attachments metadata refuse".split(" "));
    const verdict: ScreenVerdict = compact(given);
    if (!("refuse" in verdict)) return checked({ ...message, ...verdict, messageId: message.messageId });
    requireType(verdict.refuse, "screen's answer.refuse", "string");
    sentence = verdict.refuse;
  } catch (error) {
    settings.report(error, { source: "listener", conversationId: from.conversationId });
    // A client repeats a request that gets a 5xx, which would hold up all that the sender does next.
    sentence = "the message could not be screened";
  }
  throw new Refusal(422, sentence);
}
