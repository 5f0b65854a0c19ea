import { createSynthesizer, createTranscriber, createVoiceModel } from "floorkeeper/adapters/openai-compatible";
import { createAudioSpeech } from "floorkeeper/audio";
import { createListener } from "floorkeeper/listen";
import { createVoiceSession } from "floorkeeper/voice";

const element = (tag: string) => document.querySelector(tag) as HTMLElement;
const api = { baseUrl: "/api" };
const session = createVoiceSession({
  recognition: createListener({ transcribe: createTranscriber(api), onReady: show }),
  model: createVoiceModel(api),
  speech: createAudioSpeech({ synthesize: createSynthesizer(api) }),
});

function show() {
  const messages = session.context({ system: false });
  element("output").textContent = session.getView().status.text;
  element("pre").textContent = messages.map(({ role, content }) => `${role}: ${content}`).join("\n");
}
session.subscribe(show);
element("button").onclick = () => session.start();
