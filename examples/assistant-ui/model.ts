// A scripted stand-in for your model. For a real one, use `createDraftingModel` of an adapter.
import { setTimeout as sleep } from "node:timers/promises";
import type { ModelPort } from "floorkeeper/dm";

const TERMS = Array.from({ length: 100 }, (_, n) => `Clause ${n + 1} is as dull as the others.`).join(" ");

export const model: ModelPort = {
  async *draft({ context }) {
    const { text = "", call } = context.at(-1) ?? {};
    if (!call && /refund/i.test(text)) {
      yield { callId: "refund", name: "refund", arguments: JSON.stringify({ order: "A-17" }) };
      return;
    }
    const answer = /terms/i.test(text) ? TERMS : "Orders ship within two days. Ask me for a refund, or for our terms.";
    for (const word of (call ? `The shop says: ${call.result}` : answer).split(/(?<= )/)) yield await sleep(80, word);
  },
};
