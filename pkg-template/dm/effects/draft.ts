// The AI's reply, up to its approval.
import { FloorkeeperError, MAX_TEXT, requireField, requireWithin } from "../../core/error.js";
import type { ToolRequest } from "../../core/tools.js";
import type { ModerationVerdict } from "../../generated/dm.js";
import type { EventInput, Input } from "../commit/input.js";
import { contentOf, readContent, readOptionalText, readQueue, wellFormed } from "../content.js";
import { compact } from "../message.js";
import type { DraftItem, DraftResult, ModelMessage } from "../ports.js";
import type { Event } from "../types.js";
import { asTranslated, asWritten, readContext } from "./context.js";
import { isAwaited, type JobOf } from "./job.js";
import { Pieces } from "./pieces.js";
import { answer, ask, type Run } from "./run.js";
import { Tools } from "./tools.js";

type ReplyKey = { epoch: number; turnId: string };
type Drafted = Partial<DraftResult>;

const MAX_CALLS = 100;
/** Ends a stream that yields empty items without ever waiting, which would keep every timer from firing. */
const MAX_ITEMS = 1_000_000;

export const failedDraft = ({ epoch, turnId }: ReplyKey): Input => answer({ type: "AI_FAILED", epoch, turnId });

export function unreviewed({ epoch, turnId }: ReplyKey, reason: ModerationVerdict = "unavailable"): Input {
  return answer({ type: "MODERATION_REJECTED", epoch, turnId, reason });
}

export async function generate(job: JobOf<"GENERATE">, run: Run): Promise<Input | undefined> {
  const { settings, host, signal } = run;
  const { translateTo } = settings;
  const messages = await readContext(job, run);
  if (!messages) return undefined;
  let context = messages.map(asWritten);
  if (translateTo) {
    const translated = await Promise.all(messages.map((message) => asTranslated(message, translateTo, run)));
    if (signal.aborted || !isAwaited(job, await host.state())) return undefined;
    if (!translated.every((message) => message !== undefined)) return failedDraft(job);
    context = translated;
  }
  const pieces = new Pieces(job, run, settings.stream || job.spoken === true);
  const drafted = await ask(run, "model", () => askModel(job, context, pieces, run));
  const carriesTheRest = drafted?.event.type === "AI_COMPLETED";
  await (carriesTheRest ? pieces.finish() : pieces.flush());
  if (pieces.isRefused) return undefined;
  return drafted ?? (signal.aborted ? undefined : failedDraft(job));
}

async function askModel(
  job: JobOf<"GENERATE">,
  context: ModelMessage[],
  pieces: Pieces,
  run: Run,
): Promise<EventInput | undefined> {
  const { conversationId, settings, signal } = run;
  const { model } = settings;
  if (!model) throw new Error("no model is configured");
  const request = {
    conversationId,
    sourceMessageId: job.sourceMessageId,
    context,
    signal,
    ...(job.spoken && { spoken: job.spoken }),
  };
  const tools = await Tools.of(request, run);
  const given = await model.draft({
    ...request,
    tools: job.noTools ? [] : tools.definitions,
    stream: pieces.isStreamed,
  });
  const result: Drafted | undefined = isStream(given) ? await readStream(given, pieces) : (given ?? {});
  if (!result) return undefined;
  const { epoch, turnId } = job;
  const { calls = [], silent, handOff, recommendHuman, ...draft } = result;
  // The text that is already on its way to the user ends whole.
  if (handOff || (recommendHuman && pieces.offset > 0)) return readHandOff(job, result);
  if (recommendHuman) return answer({ type: "AI_RECOMMENDED_HUMAN", epoch, turnId });
  if (pieces.offset === 0 && !calls?.length && !silent && !job.spoken) return readDraft(job, draft);

  requireCalls(calls ?? []);
  const prepared = await Promise.all((calls ?? []).map((call, index) => tools.prepare(call, epoch, index)));
  // A chat service carries one message for each turn, and that is the answer which follows the calls.
  const text = settings.chat ? "" : readContent({ text: draft.text ?? "" }).text;
  const { offset, unmoderated } = pieces;
  return answer({
    type: "AI_COMPLETED",
    epoch,
    turnId,
    offset,
    text,
    calls: prepared,
    silent: silent === true,
    unmoderated,
  });
}

const isStream = (given: unknown): given is AsyncIterable<DraftItem> => Symbol.asyncIterator in Object(given);

function requireCalls(calls: readonly ToolRequest[]): void {
  requireField(Array.isArray(calls), "calls", "must be an array");
  requireWithin(calls.length, MAX_CALLS, "calls", "items");
}

/** Reads a stream to its end, or gives nothing if it is no longer wanted. The answer's `text` is what `pieces` has not yet passed on. */
async function readStream(items: AsyncIterable<DraftItem>, pieces: Pieces): Promise<Drafted | undefined> {
  const calls: ToolRequest[] = [];
  let ending: Drafted = {};
  let [length, count] = [0, 0];
  for await (const item of items) {
    if (pieces.isUnwanted) return undefined;
    if (typeof item === "string") length += item.length;
    if (length > MAX_TEXT || ++count > MAX_ITEMS) {
      throw new FloorkeeperError("limit_exceeded", "text", `has more than ${MAX_TEXT} UTF-16 units, or never ends`);
    }
    if (typeof item === "string") {
      pieces.add(item);
    } else if ("name" in Object(item)) {
      calls.push(item as ToolRequest);
      requireCalls(calls);
    } else {
      ending = Object(item);
      const { silent, handOff, recommendHuman } = ending;
      requireField(
        silent || handOff || recommendHuman,
        "an item",
        "must be text, a call, a handoff or { silent: true }",
      );
      if (!silent) break;
    }
  }
  // Many streams just end when their signal aborts, which must not pass for a whole reply.
  if (pieces.isUnwanted) return undefined;
  return { ...ending, calls, text: await pieces.finish() };
}

function readDraft({ epoch, turnId }: ReplyKey, draft: Drafted): EventInput {
  const { text, ...drafted } = readContent(draft);
  return withContent(
    compact({ type: "AI_DRAFTED", epoch, turnId, text, attached: drafted.attachments && true }),
    drafted,
  );
}

function readHandOff({ epoch, turnId }: ReplyKey, { handOff, attachments, metadata }: Drafted): EventInput {
  // A model's structured output has `null` for what it leaves out.
  const { text: say, ...drafted } = readContent({ attachments, metadata, text: handOff?.say ?? "" });
  const summary = readOptionalText(handOff?.summary ?? undefined, "handOff.summary");
  const queue = readQueue(handOff?.queue, "handOff.queue");
  return withContent({ type: "AI_HANDED_OFF", epoch, turnId, say, summary, queue }, drafted);
}

function withContent(event: Event, drafted: Drafted): EventInput {
  return { kind: "event", event, drafted: Object.keys(drafted).length > 0 ? drafted : undefined };
}

export async function moderate(job: JobOf<"MODERATE">, run: Run): Promise<Input | undefined> {
  const { settings, host, signal } = run;
  const { moderation } = settings;
  const { epoch, turnId, offset } = job;
  const preceding = job.preceding ? wellFormed(await host.textOf(job.preceding)) : "";
  if (moderation !== "none" && !isAwaited(job, await host.state())) return undefined;
  const decision = await ask(run, "moderation", async () => {
    if (moderation === "none") return "approved";
    if (!moderation) throw new Error('no moderation is configured; pass a port, or "none"');
    return (await moderation.review(preceding + job.text, { signal, ...contentOf(job) })).decision;
  });
  if (decision === "approved") return answer(compact({ type: "MODERATION_APPROVED", epoch, turnId, offset }));
  if (!decision && signal.aborted) return undefined;
  return unreviewed(job, decision === "blocked" ? decision : undefined);
}
