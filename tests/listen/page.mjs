import { createListener } from "floorkeeper/listen";
import { createVoiceSession } from "floorkeeper/voice";

const [tracks, errors] = [[], []];
const getUserMedia = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (constraints) => {
  const stream = await getUserMedia(constraints);
  tracks.push(...stream.getTracks());
  return stream;
};

const session = createVoiceSession({
  recognition: createListener({ transcribe: ({ sampleRate }) => `Heard at ${sampleRate}.` }),
  model: { complete: () => "Very well." },
  speech: { play: async () => {} },
  onError: (error) => errors.push(error.message),
});
Object.assign(globalThis, { session, tracks, errors });
