// Plays one clip to a real session and the real detector, on the virtual clock.
import { createListener } from "floorkeeper/listen";
import { createScriptedVoice, createVirtualClock } from "floorkeeper/testing";
import { createVoiceSession } from "floorkeeper/voice";
import { RATE } from "../../tests/real-audio/recordings.mjs";

/** @typedef {import("floorkeeper/listen").Transcribe} Transcribe */
/** @typedef {import("floorkeeper/testing").VirtualClock} Clock */

export const DELAYS = { recognizerMs: 150, modelMs: 400, voiceMs: 150, endOfTurnMs: 100 };
export const PLAIN_WAIT_MS = 800;
const FRAME_MS = 16;

/**
 * `transcribe` and `endOfTurn` may take any real time: on the virtual clock they take their `DELAYS`, times `slowness`.
 * `isPlain` asks only after a fixed silence, and then does everything in turn.
 * @param {Float32Array} samples
 * @param {{ transcribe(request: Parameters<Transcribe>[0], nowMs: number): ReturnType<Transcribe>,
 *   endOfTurn?: import("floorkeeper/listen").EndOfTurn, slowness?: number, isPlain?: boolean }} setup
 */
export async function replay(samples, { transcribe, endOfTurn, slowness = 1, isPlain = false }) {
  const clock = createVirtualClock();
  const timing = { firstTextMs: DELAYS.modelMs * slowness, modelWordMs: 0, synthesisMs: DELAYS.voiceMs * slowness };
  const script = createScriptedVoice({ clock, timing, reply: () => "Very well." });
  /** @type {unknown[]} */
  const underWay = [];
  /** @template T @param {number} ms @param {T | Promise<T>} work @returns {Promise<T>} */
  async function taking(ms, work) {
    underWay.push(work);
    await new Promise((resolve) => clock.setTimer(() => resolve(undefined), ms));
    return await work;
  }

  /** @type {import("floorkeeper/listen").SourceRequest["push"] | undefined} */
  let push;
  let sentSamples = 0;
  const recognizerMs = DELAYS.recognizerMs * slowness;
  const listener = createListener({
    source: (request) => {
      push = request.push;
    },
    transcribe(request) {
      sentSamples += request.samples.length;
      return taking(isPlain ? 0 : recognizerMs, transcribe(request, clock.now()));
    },
    ...(endOfTurn && { endOfTurn: (request) => taking(DELAYS.endOfTurnMs, endOfTurn(request)) }),
  });

  /** @type {number[]} */
  const soundedAt = [];
  const { model, speech } = script.ports;
  const session = createVoiceSession({
    clock,
    model,
    recognition: isPlain ? withPlainWait(listener, clock, recognizerMs) : listener,
    speech: {
      ...speech,
      play: (playback) =>
        speech.play({
          ...playback,
          onStart() {
            soundedAt.push(clock.now());
            playback.onStart();
          },
        }),
    },
  });
  session.start();

  const size = (RATE * FRAME_MS) / 1000;
  for (let at = 0; at < samples.length; at += size) {
    await clock.advance(FRAME_MS);
    push?.(samples.subarray(at, at + size), RATE);
    await Promise.allSettled(underWay.splice(0));
  }
  await clock.advance(10_000);
  const said = session.context({ system: false }).flatMap(({ role, content }) => (role === "user" ? [content] : []));
  session.close();
  return { soundedAt, said, requests: script.requests.length, sentSamples };
}

/**
 * The same detector under the rule that most apps have: a turn ends after a fixed silence, and is then transcribed.
 * @param {import("floorkeeper/voice").RecognitionPort} listener @param {Clock} clock @param {number} recognizerMs
 * @returns {import("floorkeeper/voice").RecognitionPort}
 */
function withPlainWait(listener, clock, recognizerMs) {
  return {
    start({ emit, newTurnId, ...rest }) {
      /** @type {{ turnId: string, text: string, open: AbortController } | undefined} */
      let turn;
      let cancelWait = () => {};
      function endTurn() {
        if (!turn) return;
        const { turnId, text, open } = turn;
        turn = undefined;
        open.abort();
        emit({ type: "USER_SPEECH_ENDED", turnId });
        clock.setTimer(() => emit({ type: "USER_FINAL", turnId, text }), recognizerMs);
      }
      return listener.start({
        ...rest,
        newTurnId,
        turnSignal: () => turn?.open.signal ?? AbortSignal.abort(),
        emit(event) {
          if (event.type === "USER_SPEECH_STARTED") {
            cancelWait();
            if (!turn) emit(event);
            turn ??= { turnId: event.turnId, text: "", open: new AbortController() };
          } else if (event.type === "USER_SPEECH_ENDED") {
            cancelWait = clock.setTimer(endTurn, PLAIN_WAIT_MS - (event.silentMs ?? 0));
          } else if (event.type === "USER_FINAL" && turn) turn.text = event.text;
        },
      });
    },
  };
}
