// The model's calls on their way into the reducer, and out of it to the app's tools.
import { parseArguments, type Toolbox } from "../core/tools.js";
import type { Session } from "../generated/voice.js";
import type { VoiceSessionConfig } from "./api.js";
import type { EffectOf, Host } from "./host.js";
import type { RecognitionEvent, ToolDefinition, ToolRequest, ToolRun } from "./ports.js";

/** Leaves room for a suffix within the 256 units of an id. */
const MAX_STEM_UNITS = 240;

export interface Tools {
  definitions: ToolDefinition[];
  /** Checks a call of the model's, and tells the reducer of it. */
  request(ids: { turnId: string; requestId: string }, call: ToolRequest): Promise<void>;
  /** Runs a call that the reducer has authorized. Its signal aborts only on `close`. */
  run(call: EffectOf<"RUN_TOOL">): Promise<void>;
}

/** With no toolbox the app runs calls itself, so every name may be one of its own. */
export function createTools(
  { send, report, closing }: Host,
  toolbox: Toolbox<ToolRun> | undefined,
  stored: Session | undefined,
): Tools {
  const nameCall = createCallNamer(stored);
  const running = new Set<AbortController>();
  closing.addEventListener("abort", () => {
    for (const controller of running) controller.abort();
  });

  function check(call: ToolRequest): ReturnType<Toolbox<ToolRun>["check"]> {
    if (toolbox) return toolbox.check(call);
    return parseArguments(call.arguments) === undefined ? { problem: "bad_arguments" } : undefined;
  }

  return {
    definitions: toolbox?.definitions ?? [],
    async request(ids, call) {
      const named = { ...ids, callId: nameCall(call.callId), name: call.name };
      const fault = await check(call);
      if (fault) send({ type: "TOOL_INVALID", ...named, ...fault });
      else send({ type: "TOOL_REQUESTED", ...named, arguments: call.arguments });
    },
    async run(call) {
      if (!toolbox) return;
      const ids = { turnId: call.turnId, callId: call.callId };
      const controller = new AbortController();
      running.add(controller);
      const { result, failure } = await toolbox.run(call, { ...ids, signal: controller.signal });
      running.delete(controller);
      send({ type: "TOOL_FINISHED", ...ids, result });
      if (failure && !controller.signal.aborted) report(failure.error, { source: "tool", ...ids });
    },
  };
}

/**
 * Gives the function that makes a call's id unique in the session. Models reuse ids, and a confirmation names
 * a call by its id alone, so a reused one would confirm a call that was never shown.
 */
function createCallNamer(stored: Session | undefined): (callId: string) => string {
  const calls = Object.values(stored?.turns ?? {}).flatMap((turn) => turn.calls ?? []);
  /** Each id in use, with the last suffix that was tried for it. */
  const used = new Map(calls.map(({ callId }) => [callId, 1]));
  return (callId) => {
    let name = callId;
    for (let suffix = used.get(callId) ?? 1; used.has(name); ) {
      used.set(callId, ++suffix);
      name = `${callId.slice(0, MAX_STEM_UNITS)}_${suffix}`;
    }
    used.set(name, 1);
    return name;
  };
}

/** Lets the app's `confirmBySpeech` judge the words with which the reducer says that the user may answer a call. */
export function createSpokenConfirmation(
  { send, view, read, report }: Host,
  policy: NonNullable<VoiceSessionConfig["confirmBySpeech"]>,
) {
  /** Says whether the words confirmed or declined the oldest waiting call. */
  function judge(turnId: string, text: string): boolean {
    const [call] = view().confirmations;
    if (!call) return false;
    let verdict: unknown;
    try {
      verdict = policy(text, call);
    } catch (error) {
      report(error, { source: "listener", turnId });
    }
    if (verdict !== "confirm" && verdict !== "decline") return false;
    return send({ type: "TOOL_ANSWERED", turnId, callId: call.callId, confirmed: verdict === "confirm", text });
  }

  /** Says whether the event was such an answer. Early words are judged later, at `ANSWER_DUE`. */
  function takes(event: RecognitionEvent): boolean {
    if (event.type !== "USER_FINAL" || event.early || !view().confirmations[0] || !event.text.trim()) return false;
    const { turnId } = event;
    // The utterance needs a turn, so that a repeated callback cannot answer the next call too.
    if (!view().listening.includes(turnId) && !send({ type: "TURN_OPENED", turnId })) return false;
    const text = read((store) => store.spokenAnswer(event));
    return text !== undefined && judge(turnId, text);
  }

  return { judge, takes };
}
