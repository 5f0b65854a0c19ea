// The DM coordinator in a conversation ten times as long as a long real one.
import { createConversation } from "floorkeeper/dm";
import { microseconds, percentile, report } from "./measure.mjs";
import { uuid } from "./workload.mjs";

const [MESSAGES, SAMPLE] = [10_000, 200];

/** Ports that answer at once, far faster than the cap on replies allows. @type {import("floorkeeper/dm").EffectsConfig} */
const ports = {
  options: { maxReplies: false },
  model: { draft: async () => ({ text: "It left the depot this morning, and arrives on Monday." }) },
  moderation: { review: async () => ({ decision: "approved" }) },
  chat: {
    send: async () => ({ outcome: "delivered", serverMessageId: "sent" }),
    findByClientMessageId: async () => ({ delivered: true }),
  },
};

function heapMb() {
  globalThis.gc?.();
  return process.memoryUsage().heapUsed / 1e6;
}

/** Plays answered questions for a UI that reads the view after every event. Gives the microseconds of each. @param {number} messages */
async function converse(messages) {
  const conversation = createConversation({ conversationId: uuid(), ...ports });
  let onAnswered = () => {};
  conversation.subscribe(() => conversation.getView().mode === "ai_ready" && onAnswered());
  conversation.optIn();
  const times = [];
  while (conversation.getView().messages.length < messages) {
    const start = performance.now();
    await new Promise((resolve) => {
      onAnswered = () => resolve(undefined);
      conversation.receive({ messageId: uuid(), text: `Where is parcel ${uuid()}?` });
    });
    times.push((performance.now() - start) * 1000);
  }
  return { conversation, times };
}

(await converse(2000)).conversation.close();
let heapBefore = heapMb();
for (let opened = 0; opened < 10_000; opened++) (await converse(3)).conversation.close();
const leaked = heapMb() - heapBefore;

heapBefore = heapMb();
const { conversation, times } = await converse(MESSAGES);
const heap = heapMb() - heapBefore;
let json = "";
const saving = microseconds(() => (json = JSON.stringify(conversation.snapshot())));
const restoring = microseconds(() => createConversation({ from: json }).close());
conversation.close();

report(`The DM coordinator with ports that answer at once, and a view read after every event. Medians of ${SAMPLE}.`, [
  ["A question and its reply from 100 messages on, µs", percentile(times.slice(50, 50 + SAMPLE), 0.5)],
  ["The same up to 10,000 messages, µs", percentile(times.slice(-SAMPLE), 0.5)],
  ["All 10,000 messages, ms", times.reduce((sum, time) => sum + time) / 1000],
  ["JavaScript heap at 10,000 messages, MB", heap],
  ["Snapshot to JSON, ms", saving / 1000],
  ["Its size, MB", json.length / 1e6],
  ["Restore and first view, ms", restoring / 1000],
  ["Heap growth after 10,000 conversations were opened, answered and closed, MB", leaked, 1],
]);
