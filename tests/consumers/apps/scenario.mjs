// What every app runs: a reply that the user cuts short, and a handoff that outruns the AI's draft.

async function interruptedTurn({ createVoiceSession }) {
  let session;
  await new Promise((cut) => {
    session = createVoiceSession({
      context: { system: false },
      model: { complete: async () => "The 九時 train 𠮷 is on time. Shall I book it?" },
      speech: {
        async play({ text, onProgress }) {
          if (!text.startsWith("Shall")) return;
          onProgress("Shall I".length);
          cut(session.interrupt());
        },
      },
    });
    session.say("Any trains?");
  });
  const context = session.context().map(({ content }) => content);
  session.close();
  return context;
}

function handoff({ createConversation }) {
  const conversation = createConversation({ conversationId: "dm-1" });
  conversation.dispatch({ type: "USER_OPTED_IN" });
  const { effects } = conversation.dispatch({ type: "USER_MESSAGE", messageId: "m1", requiresHuman: false });
  const { epoch, turnId } = effects.find(({ type }) => type === "GENERATE");
  conversation.dispatch({ type: "REQUEST_HUMAN" });
  conversation.dispatch({ type: "HUMAN_CLAIMED", agentId: "desk" });
  const { rejected } = conversation.dispatch({ type: "AI_DRAFTED", epoch, turnId, text: "Too late." });
  const { status } = conversation.getView();
  conversation.close();
  return { status: status.text, lateDraft: rejected?.reason };
}

/** The outcome as JSON, or the error. */
export async function runScenario(voice, dm) {
  try {
    return JSON.stringify({ context: await interruptedTurn(voice), ...handoff(dm) });
  } catch (error) {
    return String(error);
  }
}
