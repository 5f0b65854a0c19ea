import { systemClock } from "../../core/clock.js";
import type { DraftItem, DraftRequest, Handoff, OutgoingMessage } from "../../dm/ports.js";
import { createFaultQueues, readTiming } from "../script.js";
import { sleep } from "../voice/stage.js";
import type { DmFaults, DmTiming, ScriptedDm, ScriptedDmOptions } from "./types.js";

const TIMING: DmTiming = {
  modelMs: 800,
  wordMs: 40,
  moderationMs: 200,
  sendMs: 100,
  lateMs: 60_000,
  lookUpMs: 100,
  notifyMs: 50,
  translateMs: 300,
};

const FAULTS: { [Port in keyof DmFaults]: DmFaults[Port][] } = {
  model: ["throw", "break_off", "hang", "empty", "recommend_human", "ignore_abort"],
  moderation: ["throw", "hang", "block", "unavailable", "ignore_abort"],
  send: ["throw", "hang", "fail", "fail_retryable", "lose_answer", "land_late"],
  lookUp: ["throw", "hang", "cannot_tell"],
  notify: ["throw", "hang"],
  translate: ["throw", "hang"],
};

function echo({ context, sourceMessageId }: DraftRequest): string {
  return `You wrote: ${context.find(({ messageId }) => messageId === sourceMessageId)?.text ?? "nothing"}`;
}

/** Scripted ports for a DM. They need no network or key, and fail on demand. */
export function createScriptedDm(options: ScriptedDmOptions = {}): ScriptedDm {
  const { clock = systemClock, reply = echo, admit } = options;
  const timing = readTiming(TIMING, options.timing);
  const { faults, failNext } = createFaultQueues<DmFaults>(FAULTS);
  const requests: DraftRequest[] = [];
  const sends: OutgoingMessage[] = [];
  const landed: OutgoingMessage[] = [];
  const handoffs: Handoff[] = [];
  const travelling = new Set<OutgoingMessage>();

  /** Takes the call's time, and plays the faults that all ports have. */
  async function begin<Port extends keyof DmFaults>(port: Port, ms: number, signal: AbortSignal) {
    const fault = faults[port].shift();
    if (fault === "hang") await new Promise(() => {});
    await sleep(clock, ms, fault === "ignore_abort" ? undefined : signal);
    if (fault === "throw") throw new Error(`the scripted ${port} threw`);
    return fault;
  }

  async function* wordByWord(given: DraftItem[], { signal, stream }: DraftRequest, fault?: DmFaults["model"]) {
    const items = given.flatMap<DraftItem>((item) => (typeof item === "string" ? item.split(/(?= )/) : item));
    for (const [index, item] of items.entries()) {
      if (fault === "break_off" && index >= Math.floor(items.length / 2))
        throw new Error("the scripted model broke off");
      if (stream && index > 0) await sleep(clock, timing.wordMs, fault === "ignore_abort" ? undefined : signal);
      yield item;
    }
  }

  const chat: ScriptedDm["ports"]["chat"] = {
    // A message that has left cannot be recalled, so this ignores its signal.
    async send(message) {
      const fault = faults.send.shift();
      sends.push(message);
      if (fault === "hang") await new Promise(() => {});
      travelling.add(message);
      await sleep(clock, fault === "land_late" ? timing.lateMs : timing.sendMs);
      travelling.delete(message);
      if (fault === "throw") throw new Error("the scripted send threw");
      if (fault === "fail_retryable") return { outcome: "failed", retryable: true };
      if (fault === "fail" || admit?.(message) === false) return { outcome: "failed", retryable: false };
      landed.push(message);
      if (fault === "lose_answer") throw new Error("the scripted send lost its answer");
      return { outcome: "delivered", serverMessageId: `scripted-${landed.length}` };
    },
    async findByClientMessageId(conversationId, clientMessageId, { signal }) {
      if ((await begin("lookUp", timing.lookUpMs, signal)) === "cannot_tell") return { delivered: null };
      const isSought = (message: OutgoingMessage) =>
        message.conversationId === conversationId && message.clientMessageId === clientMessageId;
      return { delivered: landed.some(isSought) || (Array.from(travelling).some(isSought) ? null : false) };
    },
  };

  const ports: ScriptedDm["ports"] = {
    chat,
    model: {
      async draft(request) {
        requests.push(request);
        const fault = await begin("model", timing.modelMs, request.signal);
        if (fault === "recommend_human") return { recommendHuman: true };
        const given = fault === "empty" ? "" : reply(request);
        const isWhole = typeof given === "string" && !request.stream && fault !== "break_off";
        return isWhole ? { text: given } : wordByWord([given].flat(), request, fault);
      },
    },
    moderation: {
      async review(_text, { signal }) {
        const fault = await begin("moderation", timing.moderationMs, signal);
        return { decision: fault === "block" ? "blocked" : fault === "unavailable" ? fault : "approved" };
      },
    },
    async notify(handoff) {
      await begin("notify", timing.notifyMs, handoff.signal);
      handoffs.push(handoff);
    },
    async translate({ text, language, signal }) {
      await begin("translate", timing.translateMs, signal);
      return { text: `[${language}] ${text}` };
    },
  };

  return { ports, failNext, requests, sends, landed, handoffs };
}
