// Times one turn from the end of the user's speech to first audio. Recognition and speech are scripted.
import { createScriptedVoice } from "floorkeeper/testing";
import { compileContext, createVoiceSession, emptySession, reduce } from "floorkeeper/voice";

/** @import { Clock, ModelPort, ModelRequest, Playback, RecognitionPort, SpeechPort } from "floorkeeper/voice" */
/** @typedef {{ recognition: RecognitionPort, model: ModelPort, speech: SpeechPort }} Ports */
/** @typedef {{ clock: Clock, ports: Ports, system?: string }} Stage */

export const TIMING = {
  userWordMs: 250,
  finalMs: 500,
  firstTextMs: 400,
  modelWordMs: 40,
  synthesisMs: 200,
  spokenWordMs: 300,
};
export const STABLE_MS = 300;
export const MODES = /** @type {const} */ (["sequential", "sentence streaming", "streaming with speculation"]);

const REPLY =
  "Yes, there are two more tonight. The first leaves at nine from platform four, and stops everywhere. " +
  "No changes. The second is the sleeper, which needs a reservation. Shall I look for a seat on either of them?";

/**
 * Without `model`, a scripted one answers. `criticalPathMs` is what the providers need with no coordinator between them.
 * `gapMs` is the longest silence between two sentences.
 * @param {(typeof MODES)[number]} mode
 * @param {{ clock: Clock, model?: ModelPort, question?: string, system?: string, timing?: Partial<typeof TIMING>, prepare?: boolean }} setup
 */
export async function measureFirstAudio(mode, setup) {
  const { clock, question = "Are there any trains to York tonight?", system, prepare = true } = setup;
  const timing = { ...TIMING, ...setup.timing };
  const isSequential = mode === "sequential";
  const script = createScriptedVoice({ clock, timing, prepare: prepare && !isSequential, reply: () => REPLY });
  const { ports, seen } = watched({ ...script.ports, ...(setup.model && { model: setup.model }) }, clock);
  const stage = { clock, ports, system };
  const answered = isSequential ? sequential(stage) : coordinated(stage, mode === "streaming with speculation");
  await Promise.all([script.speak(question), answered]);

  const askedAfter = mode === "streaming with speculation" ? Math.min(STABLE_MS, timing.finalMs) : timing.finalMs;
  const writtenAfter = askedAfter + (isSequential ? seen.wholeMs : (seen.firstSentenceMs ?? seen.wholeMs));
  const criticalPathMs = Math.max(timing.finalMs, writtenAfter) + timing.synthesisMs;
  const firstAudioMs = (seen.starts[0] ?? Number.NaN) - seen.speechEndedAt;
  const gaps = seen.starts.slice(1).map((start, index) => start - (seen.ends[index] ?? Number.NaN));
  return { firstAudioMs, criticalPathMs, addedMs: firstAudioMs - criticalPathMs, gapMs: Math.max(0, ...gaps) };
}

/** The same ports, timed from outside. @param {Ports} ports @param {Clock} clock */
function watched({ recognition, model, speech }, clock) {
  /** @type {{ speechEndedAt: number, firstSentenceMs?: number, wholeMs: number, starts: number[], ends: number[] }} */
  const seen = { speechEndedAt: Number.NaN, wholeMs: Number.NaN, starts: [], ends: [] };

  /** @param {ModelRequest} request */
  async function* complete(request) {
    const askedAt = clock.now();
    const reply = await model.complete(request);
    let text = "";
    seen.firstSentenceMs = undefined;
    for await (const piece of typeof reply === "string" ? [reply] : reply) {
      text += piece;
      if (/\S(\s*\n|[.!?]\s)/.test(text)) seen.firstSentenceMs ??= clock.now() - askedAt;
      yield piece;
    }
    seen.wholeMs = clock.now() - askedAt;
  }

  /** @param {Playback} playback */
  async function play(playback) {
    const onStart = () => {
      seen.starts.push(clock.now());
      playback.onStart();
    };
    await speech.play({ ...playback, onStart });
    seen.ends.push(clock.now());
  }

  /** @type {RecognitionPort["start"]} */
  const start = (request) =>
    recognition.start({
      ...request,
      emit(event) {
        if (event.type === "USER_SPEECH_ENDED") seen.speechEndedAt = clock.now();
        request.emit(event);
      },
    });

  return { seen, ports: { recognition: { start }, model: { complete }, speech: { ...speech, play } } };
}

/** The article's way: wait for the final, then for the whole reply, then play it in one piece. @param {Stage} stage */
async function sequential({ ports, system }) {
  const { signal } = new AbortController();
  const ids = { turnId: "turn", requestId: "request" };
  const final = await new Promise((resolve) => {
    ports.recognition.start({
      signal,
      newTurnId: () => ids.turnId,
      emit: (event) => event.type === "USER_FINAL" && resolve(event),
    });
  });
  const messages = compileContext(reduce(emptySession(), final), { system });
  let text = "";
  for await (const piece of await ports.model.complete({ ...ids, messages, tools: [], signal })) text += piece;
  await ports.speech.play({
    ...ids,
    text,
    previousText: "",
    signal,
    prepared: undefined,
    onStart() {},
    onProgress() {},
  });
}

/** @param {Stage} stage @param {boolean} speculates @returns {Promise<void>} */
function coordinated({ clock, ports, system }, speculates) {
  const speculation = speculates ? { stableMs: STABLE_MS, isConsequential: () => false } : undefined;
  // A real model on a busy machine may be slow, which is what is being measured.
  const options = { modelMs: /** @type {const} */ (false) };
  const session = createVoiceSession({ ...ports, clock, speculation, options, context: { system } });
  session.start();
  return new Promise((resolve, reject) => {
    session.subscribe(() => {
      const { floor, status } = session.getView();
      if (floor !== "nobody") return;
      session.close();
      if (status.code === "idle") resolve();
      else reject(new Error(`The turn ended with ${status.code}`));
    });
  });
}
