// Knows what was really said, heard and allowed, from the ports' side alone, and judges a coordinator by it.
// Every word is unique: `u…` is in a final, `p…` only ever in a partial, and `r…` is the model's.
import assert from "node:assert/strict";

const wordsOf = (text) => text?.match(/\b[upr]\d+w\d+\b/g) ?? [];

export function createOracle() {
  /** Each word that may be in the context, with its turn. */
  const allowed = new Map();
  /** Each word or call that must be in it, with its turn. */
  const owed = new Map();
  const written = new Map();
  const answerable = new Set();
  const forgotten = new Set();
  const confirmed = new Set();
  const ran = new Set();
  const playing = new Set();
  let partials = [];

  function note(map, text, turnId) {
    for (const word of wordsOf(text)) map.set(word, turnId);
  }

  /** What is heard of the reply that is `live` joins the context only when that reply is over. */
  function judge(messages, live) {
    const present = new Set();
    for (const { role, content, tool_calls: calls = [] } of messages) {
      for (const word of wordsOf(content)) {
        const wrong = role === "user" ? "was never finally said" : "was never heard";
        assert.ok(allowed.has(word) && word.startsWith("r") === (role === "assistant"), `${word} ${wrong}`);
        assert.ok(!forgotten.has(allowed.get(word)), `${word} was forgotten`);
        assert.ok(!present.has(word), `${word} is in the context twice`);
        present.add(word);
      }
      for (const { id } of calls) {
        assert.equal(messages.filter((each) => each.tool_call_id === id).length, 1, `${id} needs one result`);
        present.add(id);
      }
    }
    for (const [word, turnId] of owed) {
      const isExcused = forgotten.has(turnId) || (turnId === live && word.startsWith("r"));
      assert.ok(present.has(word) || isExcused, `${word} was lost`);
    }
  }

  return {
    partial(turnId, text) {
      partials = [...partials.slice(-20), `${turnId} ${text}`];
    },
    /** `isOwed` if nothing gave the coordinator cause to turn it down. */
    final(turnId, text, isOwed) {
      answerable.add(turnId);
      note(allowed, text, turnId);
      if (isOwed) note(owed, text, turnId);
    },
    greeting: (turnId) => answerable.add(turnId),
    wrote: (turnId, text) => written.set(turnId, text),
    sounded: (turnId, text) => note(allowed, text, turnId),
    /** The speech port vouched for it before any abort. */
    proved: (turnId, text) => note(owed, text, turnId),
    shown(turnId) {
      note(allowed, written.get(turnId), turnId);
      note(owed, written.get(turnId), turnId);
    },
    forgot: (turnId) => forgotten.add(turnId),
    confirmed: (callId) => confirmed.add(callId),

    /** Says whether the request is a speculation. */
    judgeRequest({ turnId, messages }, maySpeculate) {
      const isSpeculative = !answerable.has(turnId) && messages.at(-1)?.role === "user";
      const last = messages.at(-1)?.content;
      const isOnPartial = maySpeculate && partials.includes(`${turnId} ${last}`) && !last.includes("pay");
      judge(isSpeculative && isOnPartial ? messages.slice(0, -1) : messages);
      return isSpeculative;
    },
    /** Gives the function to call when the sentence has settled. */
    judgePlayback({ turnId, text, signal }) {
      assert.ok(answerable.has(turnId), `"${text}" plays before its turn's final`);
      assert.ok(!signal.aborted && !forgotten.has(turnId), `"${text}" starts after its reply was cut`);
      assert.ok(!Array.from(playing).some((other) => !other.aborted), `"${text}" plays over another sentence`);
      playing.add(signal);
      return () => playing.delete(signal);
    },
    judgeRun({ turnId, callId }, isReadOnly) {
      assert.ok(answerable.has(turnId), `${callId} runs before its turn's final`);
      assert.ok(isReadOnly || confirmed.has(callId), `${callId} runs unconfirmed`);
      assert.ok(!ran.has(callId), `${callId} runs twice`);
      ran.add(callId);
      owed.set(callId, turnId);
    },
    judgeContext: judge,
    judgeStored(session) {
      for (const turn of Object.values(session?.turns ?? {})) {
        const words = wordsOf(JSON.stringify(turn));
        assert.ok(words.length === 0 || answerable.has(turn.id), `${words[0]} is stored before its turn's final`);
        assert.ok(!words.some((word) => word.startsWith("p")), "a partial is stored");
        assert.ok(words.length === 0 || !forgotten.has(turn.id), `${words[0]} is stored though it was forgotten`);
      }
    },
    judgeLog: (observation) => assert.deepEqual(wordsOf(JSON.stringify(observation)), [], "text is logged"),
  };
}
