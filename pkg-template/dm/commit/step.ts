// The one commit step: from an input to the messages, jobs and audit entries that are stored with the next state.
// It does no I/O. The coordinator runs it on a state that stays in wasm, and the server on one that it has just read.
import type { Effect, SendReport } from "../../generated/dm.js";
import { contentOf, readQueue } from "../content.js";
import { type JobOf, replyOf } from "../effects/job.js";
import { describeHandoff } from "../handoff.js";
import { compact } from "../message.js";
import { describeStep } from "../observation.js";
import type { Event } from "../types.js";
import { call } from "../wasm.js";
import { type Actor, AUTHORITY, add, amend, type Commit, find, type Verdict } from "./changes.js";
import type { EventInput, Input, InputOf } from "./input.js";
import { inWholeWords } from "./speech.js";
import { keepLateResult, transcribe } from "./transcribe.js";
import { requestTranslation, storeTranslation } from "./translations.js";

/** Applies an input, and adds what follows from it to the commit's changes. */
export function take(commit: Commit, input: Input, actor: Actor): Verdict {
  switch (input.kind) {
    case "event":
      return takeEvent(commit, input, actor);
    case "sent":
      return takeReport(commit, input);
    case "translate":
      requestTranslation(commit, input);
      break;
    case "translated":
      storeTranslation(commit, input);
  }
  return { effects: [] };
}

/** Applies an event of our own. */
export function follow(commit: Commit, event: Event): Verdict {
  return takeEvent(commit, { kind: "event", event }, AUTHORITY);
}

function takeEvent(commit: Commit, input: EventInput, actor: Actor): Verdict {
  const { store, changes, settings, now } = commit;
  const { event, message } = input;
  const outcome = commit.dispatch(inWholeWords(commit, withTranscriptFacts(commit, input), input.report), now);
  const { effects, rejected } = outcome;
  const after = store.view();
  const at = (message && event.at) ?? now;
  const inFlight = changes.outgoing;
  if (!rejected) transcribe(commit, input, outcome, after, at);
  if (commit.isAudited && !outcome.routine) {
    changes.audit.push({ actor, ...describeStep(event, outcome, after, changes.outgoing ?? inFlight, at) });
  }
  if (rejected) return keepLateResult(commit, event) ? { effects } : { effects, rejected };

  const queue = outcome.routable && pickQueue(commit);
  if (queue) follow(commit, { type: "ROUTED", epoch: after.epoch, queue });
  return { effects: settings.hasPorts ? planJobs(commit, effects, after.epoch) : effects };
}

/** The reducer holds no transcript, so it is told where the message stands that the event brings or names. */
function withTranscriptFacts(commit: Commit, { event, messageId, author, message }: EventInput): Event {
  if (messageId === undefined) return event;
  const found = find(commit, messageId);
  // A message that the app keeps itself needs an id that is new only for its author.
  const isKeptElsewhere = author !== undefined && !message;
  if (!found || (isKeptElsewhere && found.message.author !== author)) {
    return message ? { ...event, position: commit.messageCount + commit.changes.added.length } : event;
  }
  const { author: writer, agentId, note, replyToMessageId } = found.message;
  return { ...event, stored: compact({ position: found.position, author: writer, agentId, note, replyToMessageId }) };
}

/** Asks the app's `route` about the handoff that was just made. If that fails, the handoff keeps the queue that it has. */
function pickQueue({ conversationId, settings, store, changes, read }: Commit): string | undefined {
  if (!settings.route) return undefined;
  const amended = new Map(changes.amended.map(({ message }) => [message.messageId, message]));
  const recent = read.recent().map((message) => amended.get(message.messageId) ?? message);
  try {
    return readQueue(settings.route(describeHandoff(store.snapshot(), [...recent, ...changes.added])), "route()");
  } catch (error) {
    settings.report(error, { source: "listener", conversationId });
    return undefined;
  }
}

/** Makes the jobs of an event's effects. Gives those effects, and any that followed within the commit. */
function planJobs(commit: Commit, effects: Effect[], epoch: number): Effect[] {
  const { jobs, drafted, outgoing } = commit.changes;
  const all = [...effects];
  for (const effect of effects) {
    switch (effect.type) {
      case "SHOW_STATUS":
      case "GRANT_LEASE":
        break;
      case "NOTIFY_HUMANS": {
        const { type, reminder, escalated, reason } = effect;
        jobs.push(compact({ type, epoch, reminder, escalation: escalated ? reason : undefined }));
        break;
      }
      case "MODERATE":
        jobs.push({ ...effect, ...drafted });
        break;
      case "SEND_BOT":
        if (commit.settings.chat) {
          jobs.push(compact({ ...effect, ...contentOf(outgoing ?? {}), history: outgoing?.history }));
        } else {
          // The transcript is then the message store, so the reply commits with its approval: that is the fence.
          all.push(...follow(commit, { type: "BOT_DELIVERED", epoch, turnId: effect.turnId }).effects);
        }
        break;
      default:
        jobs.push(effect);
    }
  }
  return all;
}

/** Takes what the chat service said to a send or a look-up, however late. */
function takeReport(commit: Commit, { messageId, job, report }: InputOf<"sent">): Verdict {
  const found = find(commit, messageId);
  const delivery = found?.message.delivery;
  const hasLanded = report === "delivered";
  if (job.type !== "SEND_REPLY") {
    const verdict = follow(commit, answerOf(job, report));
    if (!verdict.rejected || !hasLanded) return verdict;
    // The reply was given up, and has landed after all. The transcript shows what the user got.
    if (found) amend(commit, found, { delivery: undefined });
    else if (job.type === "SEND_BOT") add(commit, replyOf(job, commit.now));
  } else if (found && (delivery === "sending" || (delivery && hasLanded))) {
    const step = call((wasm) => wasm.nextAttempt(job, report));
    if (step.next === "settle") {
      amend(commit, found, { delivery: step.delivery === "delivered" ? undefined : step.delivery });
    } else {
      commit.changes.jobs.push({ ...job, [step.next === "send" ? "attempt" : "lookups"]: step.attempt });
    }
    keepReplyWaiting(commit);
  }
  return { effects: [] };
}

/** The AI's reply must not time out behind other sends, so each of their answers allows for one more pause and call. */
function keepReplyWaiting(commit: Commit): void {
  const { mode, epoch, turnId, options } = commit.store.snapshot();
  if (mode !== "bot_sending" || !turnId || !options.sendMs) return;
  follow(commit, { type: "AI_QUEUED", epoch, turnId, waitMs: 2 * options.sendMs });
}

function answerOf(job: JobOf<"SEND_BOT" | "RECONCILE_DELIVERY">, report: SendReport): Event {
  const { epoch, turnId, attempt } = job;
  const turn = { epoch, turnId, attempt };
  if (job.type === "RECONCILE_DELIVERY") {
    return { type: "DELIVERY_RECONCILED", ...turn, delivered: report === "unknown" ? null : report === "delivered" };
  }
  if (report === "delivered") return { type: "BOT_DELIVERED", ...turn };
  if (report === "unknown") return { type: "BOT_DELIVERY_UNKNOWN", ...turn };
  return { type: "BOT_SEND_FAILED", ...turn, retryable: report === "retryable" };
}
