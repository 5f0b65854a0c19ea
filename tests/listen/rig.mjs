// A real session and the real detector, on a virtual clock. The recognizer, the model and the voice are scripted.
import { createListener } from "floorkeeper/listen";
import { createScriptedVoice, createVirtualClock } from "floorkeeper/testing";
import { createVoiceSession } from "floorkeeper/voice";
import { babble, hush, RATE } from "./sounds.mjs";

const STEP_MS = 20;

/** A started session. Each transcription gives the next of `texts` at once, or else waits in `requests`. */
export function listen(t, { texts = [], ...config } = {}) {
  const clock = createVirtualClock();
  const script = createScriptedVoice({ clock, reply: () => "Very well." });
  const [sources, requests, errors] = [[], [], []];
  function transcribe(request) {
    return new Promise((resolve, reject) => {
      requests.push({ ...request, ms: (request.samples.length * 1000) / request.sampleRate, resolve, reject });
      if (texts.length > 0) resolve(texts.shift());
    });
  }
  const source = (request) => void sources.push(request);
  const listener = createListener({ source, ...(!config.recognize && { transcribe }), ...config });
  const onError = (error) => errors.push(error.message);
  const session = createVoiceSession({ ...script.ports, recognition: listener, clock, onError });
  t.after(session.close);
  session.start();

  /** The clock keeps pace with the audio. */
  async function play(samples, rate = RATE) {
    const size = Math.round((rate * STEP_MS) / 1000);
    for (let at = 0; at < samples.length; at += size) {
      sources.at(-1).push(samples.subarray(at, at + size), rate);
      await clock.advance(STEP_MS);
    }
  }

  return {
    ...{ clock, script, session, listener, sources, requests, errors, play },
    talk: (ms, rate) => play(babble(ms, rate), rate),
    pause: (ms, rate) => play(hush(ms, rate), rate),
    status: () => session.getView().status.code,
    said: () => session.context().flatMap(({ role, content }) => (role === "user" ? [content] : [])),
  };
}
