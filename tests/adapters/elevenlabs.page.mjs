import { createSynthesizer } from "floorkeeper/adapters/elevenlabs";
import { createAudioSpeech } from "floorkeeper/audio";
import { createVoiceSession } from "floorkeeper/voice";

/** Speaks a reply until its audio runs dry after `lastWord`, cuts it there, and gives what was kept. */
globalThis.cutAfter = async (baseUrl, reply, lastWord) => {
  const audio = createAudioSpeech({ synthesize: createSynthesizer({ baseUrl, voice: "ada" }) });
  const { promise: reached, resolve } = Promise.withResolvers();
  const play = (playback) =>
    audio.play({
      ...playback,
      onProgress(heard, options) {
        playback.onProgress(heard, options);
        if (playback.text.slice(0, heard).endsWith(lastWord)) resolve();
      },
    });
  const session = createVoiceSession({ model: { complete: () => reply }, speech: { ...audio, play } });
  session.say("Any trains?");
  await reached;
  session.interrupt();
  return session.context().at(-1).content;
};
