// Stand-ins for the live DM's model, tool, moderation and translator.
import { setTimeout } from "node:timers/promises";

/** What the desk's scripted customers say as they arrive. */
const OPENINGS = [
  "I was charged twice for one order",
  "I want a refund for the blue kettle",
  "A refund, please: it came broken",
];

/** The translator knows the pages' sample messages and the openings. */
const PHRASEBOOK = new Map([
  ...["Where is my order?", "Cancel my order", "I was charged twice", "I want a refund", ...OPENINGS].map(
    (text) => /** @type {const} */ ([text, text]),
  ),
  ["¿Dónde está mi pedido?", "Where is my order?"],
]);

const HAND_OFF = {
  say: "I cannot see payments, so I’ll get a colleague.",
  summary: "The customer says that they were charged twice. Nothing has been checked or promised.",
};

/** It is long, which leaves time to cut it off. */
const WHEREABOUTS =
  "Your order ships tomorrow and should arrive on Friday. " +
  "The courier will text you a two-hour window that morning, and you can move it until noon. " +
  "If nobody is home, the parcel goes to the corner shop, where it waits for ten days.";

/** Starts a DM for each scripted customer. @param {import("floorkeeper/server").Authority} authority */
export async function bringCustomers(authority) {
  for (const text of OPENINGS) {
    const conversationId = `dm-${crypto.randomUUID().slice(0, 6)}`;
    await authority.dispatch(conversationId, { type: "USER_OPTED_IN" });
    await authority.dispatch(conversationId, { type: "USER_MESSAGE", messageId: "m1", text });
  }
}

/**
 * The model's text, and what follows it.
 * @param {import("floorkeeper/dm").ModelMessage | undefined} last
 * @returns {[string, ...import("floorkeeper/dm").DraftItem[]]}
 */
function answer(last) {
  const { text = "", call } = last ?? {};
  if (call) return [/cancelled/.test(call.result) ? "Done. Order 1042 is cancelled." : "All right, the order stands."];
  if (/charged/i.test(text)) return ["", { handOff: HAND_OFF }];
  if (/cancel/i.test(text)) {
    const cancel = { callId: crypto.randomUUID(), name: "cancel_order", arguments: '{"order":1042}' };
    return ["That is order 1042, the blue kettle. Shall I cancel it?", cancel];
  }
  if (/pedido/i.test(text)) return ["Su pedido sale mañana y llegará el viernes."];
  if (/order/i.test(text)) return [WHEREABOUTS];
  return ["I am a scripted stand-in, and I only know about orders. You can ask for a person at any time."];
}

/** It is not `readOnly`, so it waits for the user's confirmation. There is no shop behind it. */
const CANCEL_ORDER = {
  description: "Cancels the customer's order",
  parameters: { type: "object", properties: { order: { type: "integer" } }, required: ["order"] },
  run: () => ({ status: "cancelled" }),
};

/**
 * @param {(word: string) => Promise<unknown>} pace Is awaited before each word of the model's.
 * @returns {import("floorkeeper/server").AuthorityConfig}
 */
export function scriptedPorts(pace = () => setTimeout(150, undefined, { ref: false })) {
  return {
    model: {
      async *draft({ context }) {
        const [text, ...rest] = answer(context.at(-1));
        for (const word of text.match(/\s*\S+/g) ?? []) {
          await pace(word.trim());
          yield word;
        }
        yield* rest;
      },
    },
    tools: { cancel_order: CANCEL_ORDER },
    moderation: { review: () => setTimeout(100, { decision: "approved" }) },
    async translate({ text }) {
      const translated = PHRASEBOOK.get(text);
      if (!translated) throw new Error("The scripted translator knows only the sample messages");
      return { text: translated };
    },
    onError: (error, { source }) => console.error(`${source}: ${error instanceof Error ? error.message : error}`),
  };
}
