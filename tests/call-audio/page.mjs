// The caller's page: the real listener, recognizer and voice, in a call with the server.
import { createSynthesizer, createTranscriber } from "floorkeeper/adapters/openai-compatible";
import { createAudioSpeech } from "floorkeeper/audio";
import { createCall } from "floorkeeper/call";
import { connect } from "floorkeeper/dm";
import { createListener } from "floorkeeper/listen";

const api = { baseUrl: "/api" };
// A notice with no words is not read aloud, so every sound on the tap is the AI's.
const statusTexts = { person_requested: "…", person_joined: "…" };
const chat = connect({ url: "/dm", conversationId: location.hash.slice(1), statusTexts });
const call = createCall({
  chat,
  recognition: createListener({ transcribe: createTranscriber(api) }),
  speech: createAudioSpeech({ synthesize: createSynthesizer(api) }),
});
document.querySelector("button").onclick = call.start;
Object.assign(globalThis, { chat, call });
