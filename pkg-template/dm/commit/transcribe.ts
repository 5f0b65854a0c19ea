// What an event leaves in the transcript.
import type { CallChange, EventOutcome, View, Written } from "../../generated/dm.js";
import { replyOf } from "../effects/job.js";
import { compact, type Placed, type StoredMessage } from "../message.js";
import type { Event } from "../types.js";
import { add, amend, type Commit, find } from "./changes.js";
import type { EventInput } from "./input.js";
import { storeHeard } from "./speech.js";

const idOfCall = (callId: string) => `ai:call:${callId}`;

export function transcribe(commit: Commit, input: EventInput, outcome: EventOutcome, after: View, at: number): void {
  const { changes, settings } = commit;
  const { effects, delivery, notice, history, written, heard = [], calls = [] } = outcome;
  const { epoch, responder } = after;
  const agent = responder.type === "agent" && { agentId: responder.agentId, agentLabel: responder.agentLabel };

  const message = input.message && { ...input.message, epoch, at };
  if (message?.note) add(commit, message);
  else if (message?.author === "user") storeUsers(commit, { ...message, history }, input.event);
  else if (message) send(commit, message.author === "human" ? { ...message, ...agent, history } : message);

  // The question that an opt-in names becomes part of the AI's exchanges.
  const questionId = history && notice && after.consent?.messageId;
  const question = questionId && find(commit, questionId);
  if (question && !question.message.history) amend(commit, question, { history });

  if (written) write(commit, written, at);
  for (const progress of heard) storeHeard(commit, progress);
  for (const call of calls) recordCall(commit, call, epoch, at);
  if (input.event.type === "MESSAGE_ERASED") eraseTurn(commit, input.event.messageId);

  if (changes.outgoing && delivery && delivery !== "failed") {
    add(commit, { ...changes.outgoing, at, delivery: delivery === "unknown" ? delivery : undefined });
  }
  if (delivery) changes.outgoing = undefined;

  if (notice) {
    // Each notice begins an epoch, so the epoch names it.
    const announced: StoredMessage = { messageId: `system:${epoch}`, author: "system", ...notice, epoch, at, ...agent };
    (settings.notices ? send : add)(commit, announced);
  }

  for (const effect of effects) {
    if (effect.type === "SEND_BOT") changes.outgoing ??= replyOf({ ...effect, ...changes.drafted, history }, at);
  }
  changes.drafted = after.mode === "moderating" ? (input.drafted ?? changes.drafted) : undefined;
}

function storeUsers(commit: Commit, message: StoredMessage, event: Event): void {
  const found = find(commit, message.messageId);
  if (event.type === "TOOL_CONFIRMED" || event.type === "TOOL_DECLINED") {
    // A spoken answer belongs to the turn of its call, and is no new question.
    const { replyToMessageId } = find(commit, idOfCall(event.callId))?.message ?? {};
    if (!found) add(commit, { ...message, replyToMessageId });
  } else if (found) {
    // Further words replace the message, and with it any translation of the earlier ones.
    amend(commit, { ...found, message }, { at: found.message.at });
  } else {
    add(commit, message);
  }
}

/** Stores a message that also goes through the chat service, if there is one. */
function send(commit: Commit, given: StoredMessage): void {
  const message: StoredMessage = compact({ ...given, delivery: commit.settings.chat && "sending" });
  if (message.delivery) commit.changes.jobs.push({ type: "SEND_REPLY", message });
  add(commit, message);
}

/** A piece in mid-reply is stored alone, so that a reply costs no more than its length. */
function write(commit: Commit, { messageId, offset, text, end, spoken, ...about }: Written, at: number): void {
  const standing = { delivery: end ? undefined : "writing", cut: end === "cut" || undefined } as const;
  if (offset === 0) {
    add(commit, { messageId, author: "ai", text, at, ...about, ...standing, ...(spoken && { spoken, heard: 0 }) });
  } else if (!end) {
    commit.changes.pieces.push(compact({ messageId, offset, text, unheard: spoken || undefined }));
  } else {
    const found = find(commit, messageId);
    if (found) amend(commit, found, { text: found.message.text + text, ...standing });
  }
}

function recordCall(
  commit: Commit,
  { callId, status, made, result, notice }: CallChange,
  epoch: number,
  at: number,
): void {
  const messageId = idOfCall(callId);
  if (made) {
    const { name, arguments: given, ...about } = made;
    const call = compact({ callId, name, arguments: given, status, result });
    add(commit, { messageId, author: "ai", text: "", note: true, at, ...about, call });
  } else {
    const found = find(commit, messageId);
    if (found) settleCall(commit, found, status, result);
  }
  if (notice) add(commit, { messageId: `system:call:${callId}`, author: "system", ...notice, epoch, at });
}

function settleCall(commit: Commit, found: Placed, status: CallChange["status"], result: string | undefined): void {
  const { call, erased } = found.message;
  if (call) amend(commit, found, { call: compact({ ...call, status, result: erased ? undefined : result }) });
}

/** A call that was given up as unknown may answer after all. The agents then see its result. */
export function keepLateResult(commit: Commit, event: Event): boolean {
  if (event.type !== "TOOL_FINISHED") return false;
  const found = find(commit, idOfCall(event.callId));
  if (found?.message.call?.status !== "unknown") return false;
  settleCall(commit, found, "finished", event.result);
  return true;
}

/** Erases a message, and the calls of its turn, whose arguments and results may quote it. */
function eraseTurn(commit: Commit, messageId: string): void {
  const found = find(commit, messageId);
  const questionId = found?.message.replyToMessageId ?? (found?.message.author === "user" ? messageId : undefined);
  const calls = questionId === undefined ? [] : commit.read.callsOf(questionId);
  for (const id of new Set([messageId, ...calls.map(({ message }) => message.messageId)])) erase(commit, id);
}

/** Keeps only who wrote the message and when, and of a call which tool it was and how it ended. */
function erase(commit: Commit, messageId: string): void {
  const found = find(commit, messageId);
  if (!found) return;
  const { author, epoch, at, note, agentId, agentLabel, replyToMessageId, call } = found.message;
  const message = { messageId, author, text: "", epoch, at, note, agentId, agentLabel, replyToMessageId };
  const outline = call && { callId: call.callId, name: call.name, arguments: "{}", status: call.status };
  amend(commit, { position: found.position, message }, { erased: true, call: outline });
  commit.changes.erased.push(messageId);
}
