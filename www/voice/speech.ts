// A speech port whose real voice can be switched off at any moment. The scripted, silent voice then carries on.
import { createSynthesizer, type EndpointConfig } from "floorkeeper/adapters/openai-compatible";
import * as webSpeech from "floorkeeper/adapters/web-speech";
import { createAudioSpeech } from "floorkeeper/audio";
import type { Playback, Sentence, SpeechPort } from "floorkeeper/voice";
import { useEffect, useState } from "react";
import type { createWaveformStore } from "./waveform.js";

interface Config {
  silentVoice: SpeechPort;
  /** Where the server's voice is. Without it, the real voice is the browser's. */
  endpoint: EndpointConfig | undefined;
  waveform: ReturnType<typeof createWaveformStore>;
}

/** A piece for the real voice. `signal` also aborts when that voice is switched off. */
interface Audible {
  signal: AbortSignal;
  prepared?: unknown;
}

export function createSwitchableSpeech({ silentVoice, endpoint, waveform }: Config) {
  const serverVoice =
    endpoint && createAudioSpeech({ synthesize: createSynthesizer(endpoint), onAudio: waveform.draw });
  const realVoice: SpeechPort = serverVoice ?? webSpeech.createSpeech();
  /** Present while the real voice is on. */
  let aloud: AbortController | undefined;

  async function prepare(sentence: Sentence): Promise<Audible | undefined> {
    if (!aloud) return undefined;
    const signal = AbortSignal.any([sentence.signal, aloud.signal]);
    if (!serverVoice) return { signal };
    waveform.expect(sentence);
    return { signal, prepared: await unlessAborted(signal, serverVoice.prepare({ ...sentence, signal })) };
  }

  async function play(playback: Playback): Promise<void> {
    const audible = playback.prepared as Audible | undefined;
    let heard = 0;
    if (audible && !audible.signal.aborted) {
      const onProgress: Playback["onProgress"] = (units, options) => {
        heard = units;
        waveform.hear(playback, units);
        playback.onProgress(units, options);
      };
      await unlessAborted(audible.signal, realVoice.play({ ...playback, ...audible, onProgress }));
      if (!audible.signal.aborted || playback.signal.aborted) return;
    }
    const rest = playback.text.slice(heard);
    await silentVoice.play({ ...playback, text: rest, onProgress: (units) => playback.onProgress(heard + units) });
  }

  const port: SpeechPort = {
    prepare,
    play,
    pause: () => [silentVoice.pause?.(), realVoice.pause?.()],
    resume: () => [silentVoice.resume?.(), realVoice.resume?.()],
    unlock: () => aloud && realVoice.unlock?.(),
  };
  return {
    port,
    setAloud(isAloud: boolean): void {
      if (!isAloud) aloud?.abort();
      aloud = isAloud ? (aloud ?? new AbortController()) : undefined;
    },
    close: () => serverVoice?.close(),
  };
}

/** A voice may throw because it was switched off, which is no failure. */
async function unlessAborted(signal: AbortSignal, work: unknown): Promise<unknown> {
  try {
    return await work;
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

/** Browsers load their voices late, and some have none. */
export function useBrowserVoices(): boolean {
  const [hasVoices, setHasVoices] = useState(false);
  useEffect(() => {
    const look = () => setHasVoices(speechSynthesis.getVoices().length > 0);
    if (!("speechSynthesis" in window)) return;
    look();
    speechSynthesis.addEventListener("voiceschanged", look);
    return () => speechSynthesis.removeEventListener("voiceschanged", look);
  }, []);
  return hasVoices;
}
