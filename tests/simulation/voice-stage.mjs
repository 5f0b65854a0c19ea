// The scripted providers, tapped so that the oracle learns what really passes through them.
import { createScriptedVoice } from "floorkeeper/testing";

export const sentence = (prefix, length, from = 0) =>
  Array.from({ length }, (_, index) => `${prefix}w${from + index}`).join(" ");

/** `guard` runs a check whose failure the coordinator would otherwise swallow as a port's error. */
export function createStage({ clock, oracle, setup, guard, count }) {
  /** The utterances that began while the line was up, and that nothing has cut since. */
  const intact = new Set();
  const line = { isDown: false };
  let replies = 0;

  function reply({ turnId, messages }) {
    const id = ++replies;
    const text = Array.from({ length: 1 + (id % 3) }, (_, n) => `${sentence(`r${id}`, 1 + ((id + n) % 4), n * 10)}.`);
    oracle.wrote(turnId, text.join(" "));
    const asked = messages.at(-1)?.role === "user" && /book|look/.exec(messages.at(-1).content)?.[0];
    const call = (suffix) => ({ callId: `c${id}${suffix}`, name: asked, arguments: "{}" });
    const calls = asked ? [call("a"), ...(id % 3 === 0 ? [call("b")] : [])] : [];
    return asked && id % 2 ? calls : [text.join(" "), ...calls];
  }

  const { stream, prepare, progress, timing } = setup;
  // A request that was cancelled, and writes on regardless, must not pass for its turn's latest.
  const current = (request) => reply(request.signal.aborted ? { ...request, turnId: "stale" } : request);
  const script = createScriptedVoice({ clock, reply: current, stream, prepare, progress, timing });
  const { recognition, model, speech } = script.ports;

  function tap(event, { emit, signal }) {
    const { type, turnId, text } = event;
    if (type === "TURN_OPENED" && !line.isDown) intact.add(turnId);
    if (type === "USER_PARTIAL") oracle.partial(turnId, text);
    if (type === "USER_FINAL") oracle.final(turnId, text, intact.delete(turnId) && !signal.aborted);
    if (type === "DISCONNECTED") {
      line.isDown = true;
      intact.clear();
    }
    emit(event);
  }

  async function play(playback) {
    const { turnId, text, signal } = playback;
    const settled = guard(() => oracle.judgePlayback(playback));
    let isOver = false;
    function onProgress(heard, options) {
      if (!isOver && !signal.aborted && !options?.estimated) oracle.proved(turnId, text.slice(0, heard));
      playback.onProgress(heard, options);
    }
    try {
      await speech.play({ ...playback, onProgress });
      if (!signal.aborted) oracle.proved(turnId, text);
    } finally {
      isOver = true;
      settled?.();
    }
  }

  let sounded = 0;
  /** The record of what was played is the truth, whatever the port went on to report. */
  function listen() {
    for (const { turnId, text } of script.played.slice(Math.max(0, sounded - 20))) oracle.sounded(turnId, text);
    sounded = script.played.length;
  }

  function complete(request) {
    listen();
    if (guard(() => oracle.judgeRequest(request, setup.stableMs !== undefined))) count("speculations");
    return model.complete(request);
  }

  const tool = (readOnly) => ({
    readOnly,
    run(_, run) {
      guard(() => oracle.judgeRun(run, readOnly));
      count("tool runs");
      const luck = Number.parseInt(run.callId.slice(1), 10) % 7;
      return new Promise((resolve, reject) => {
        if (luck > 0) clock.setTimer(() => (luck === 1 ? reject(new Error("no seats")) : resolve("done")), luck * 300);
      });
    },
  });

  const ports = {
    recognition: { start: (request) => recognition.start({ ...request, emit: (event) => tap(event, request) }) },
    model: { complete },
    speech: { ...speech, play },
    tools: { book: tool(false), look: tool(true) },
  };
  return { script, ports, line, intact, listen };
}
