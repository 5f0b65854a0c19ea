// What the tests of the chat adapters share: a real coordinator whose model and moderation are scripted.
import { createConversation } from "floorkeeper/dm";

export const DRAFT = "Your parcel left today.";

export const PORTS = {
  model: { draft: async () => ({ text: DRAFT }) },
  moderation: { review: async () => ({ decision: "approved" }) },
  notify() {},
};

/** A conversation in which the user has consented. */
export function openConversation(t, config) {
  const conversation = createConversation({ ...PORTS, ...config });
  t.after(conversation.close);
  conversation.optIn();
  return conversation;
}

/** Resolves with the first view that passes. The limit only keeps a broken build from hanging the run. */
export function until(conversation, passes) {
  return new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(`Stuck in ${conversation.getView().mode}`)), 120_000).unref();
    const check = () => passes(conversation.getView()) && resolve(conversation.getView());
    conversation.subscribe(check);
    check();
  });
}

/** Asks a question, and resolves with the view once the AI's send is over. */
export function ask(conversation, messageId = "m1") {
  conversation.receive({ messageId, text: "Where is my parcel?" });
  return until(conversation, ({ mode }) => ["ai_ready", "handoff_pending", "human_active"].includes(mode));
}

/** A clock a hundred times as fast, for the pauses between attempts. Turn the deadlines off with it. */
export const HURRIED = {
  options: { modelMs: false, moderationMs: false, sendMs: false, leaseMs: false, waitMs: false },
  clock: {
    now: Date.now,
    setTimer(callback, ms) {
      const timer = setTimeout(callback, ms / 100);
      return () => clearTimeout(timer);
    },
  },
};
