// The way to the speaker, and the audio clock. Times are in seconds.
import { requireOption } from "../core/config.js";

/** To stop or resume in mid-sound without a fade would click. */
export const FADE = 0.01;
/** The audio thread runs ahead of the clock that a script reads, so a change that is due sooner could come late. */
export const LEAD = 0.03;

/** A browser's `AudioContext`, or that of `react-native-audio-api`. */
export interface AudioContextLike {
  readonly currentTime: number;
  createBufferSource(): unknown;
}

/** Where the audio goes. */
export interface AudioOutputConfig {
  /**
   * The context to play in, which is never suspended or closed. By default a browser's is made on first use.
   * React Native needs one from `react-native-audio-api`.
   */
  context?: AudioContextLike | undefined;
  /** The `AudioNode` to play into, in its own context. The default is the speaker. */
  destination?: { readonly context: AudioContextLike } | undefined;
}

/** What an app can do with the audio's way out. */
export interface AudioOutput {
  /** Lets the page make sound. It must run inside a click or a key press. A voice session calls it by itself. */
  unlock(): void;
  /** The peak of the last few milliseconds, from 0 to 1, for a meter. */
  level(): number;
  /** Falls silent, and closes the context unless the app gave it. Later use opens a new one. */
  close(): void;
}

/** A node that all sound passes through. It closes by itself on the audio clock, and never opens again. */
export interface Gate {
  node: GainNode;
  closesAt: number;
}

/** Whether it is too late to keep the gate open. */
export const isClosing = ({ node, closesAt }: Gate): boolean => node.context.currentTime + LEAD + FADE >= closesAt;

export interface Output extends AudioOutput {
  context(): AudioContext;
  gate(): Gate;
  /** Lets sound leave the speaker for `seconds` more. A gate that is closing is replaced. */
  silenceAfter(seconds: number): void;
  /** The context time of the sound that is leaving the speaker now. */
  heardTime(): number;
  /** Resolves when sound that was stopped just now has faded, and has left the speaker. */
  drained(): Promise<void>;
  /** Calls back after `seconds` on the audio clock, which a background tab does not throttle. */
  after(seconds: number, callback: () => void): void;
}

export function createOutput(config: AudioOutputConfig): Output {
  const shared = (config.destination?.context ?? config.context) as AudioContext | undefined;
  let analyser: AnalyserNode | undefined;
  let currentGate: Gate | undefined;

  function bus(): AnalyserNode {
    if (!analyser) {
      const isAvailable = shared !== undefined || typeof AudioContext === "function";
      requireOption(
        isAvailable,
        "context",
        "is needed here. On React Native, give an AudioContext of react-native-audio-api",
      );
      const context = shared ?? new AudioContext();
      analyser = context.createAnalyser();
      analyser.connect((config.destination as AudioNode | undefined) ?? context.destination);
    }
    return analyser;
  }

  const context = () => bus().context as AudioContext;

  function openGate(): Gate {
    currentGate = { node: context().createGain(), closesAt: Infinity };
    currentGate.node.connect(bus());
    return currentGate;
  }

  function latency(): number {
    // Safari before 18.4 has no `outputLatency`, and React Native has neither.
    const { baseLatency = 0, outputLatency = 0 } = context();
    return baseLatency + outputLatency;
  }

  return {
    context,
    gate: () => currentGate ?? openGate(),
    silenceAfter(seconds) {
      const gate = currentGate && !isClosing(currentGate) ? currentGate : openGate();
      const fadesAt = context().currentTime + Math.max(0, seconds - latency() - FADE);
      gate.closesAt = fadesAt + FADE;
      gate.node.gain.cancelScheduledValues(0);
      if (fadesAt < Infinity) gate.node.gain.setValueAtTime(1, fadesAt).linearRampToValueAtTime(0, gate.closesAt);
    },
    // Only a closed context refuses, and playing in one is reported.
    unlock: () =>
      void context()
        .resume()
        .catch(() => {}),
    heardTime: () => context().currentTime - latency(),
    // The audio clock may be suspended or closed by then, so this takes a timer.
    drained: () => new Promise((resolve) => setTimeout(resolve, analyser ? (FADE + latency()) * 1000 : 0)),
    after(seconds, callback) {
      const silence: AudioBufferSourceNode & { onEnded?: (() => void) | null } = context().createBufferSource();
      silence.buffer = context().createBuffer(1, 1, context().sampleRate);
      silence.connect(bus());
      // React Native spells it `onEnded`, and keeps the node for as long as that is set.
      const event = isNative(silence) ? "onEnded" : "onended";
      silence[event] = () => {
        silence[event] = null;
        silence.disconnect();
        callback();
      };
      silence.start(context().currentTime + seconds);
    },
    level() {
      const samples = new Float32Array(1024);
      analyser?.getFloatTimeDomainData(samples);
      return Math.min(1, Math.max(...samples.map(Math.abs)));
    },
    close() {
      analyser?.disconnect();
      if (analyser && !shared) void context().close();
      analyser = undefined;
      currentGate = undefined;
    },
  };
}

/** Whether the node is one of `react-native-audio-api`, which departs from Web Audio in a few places. */
export const isNative = (source: AudioBufferSourceNode): boolean => "onEnded" in source;
