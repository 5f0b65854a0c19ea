// A stand-in for the native side of `react-native-audio-api`, under that package's own JavaScript classes. It follows
// its C++: a buffer is read at the context's rate times `playbackRate`, whatever the buffer's own rate. The test moves its clock.

export const DEVICE_RATE = 48_000;
const sources = [];
const listeners = [];
let currentTime = 0;

function createParam() {
  const param = { value: 1, events: [], checkCurveExclusion: () => ({ status: "success" }) };
  param.setValueAtTime = (value, time) => param.events.push({ value, time });
  // A ramp is taken as a step at its end.
  param.linearRampToValueAtTime = param.setValueAtTime;
  param.cancelScheduledValues = (from) => {
    param.events = param.events.filter(({ time }) => time < from);
  };
  return param;
}

function createNode(fields) {
  const node = { ...fields };
  node.connect = (to) => Object.assign(node, { to });
  node.disconnect = () => Object.assign(node, { to: undefined });
  return node;
}

function createBufferSource() {
  const source = createNode({ detune: createParam(), playbackRate: createParam(), onEnded: "0", stopsAt: Infinity });
  source.setBuffer = ({ data, sampleRate }) => Object.assign(source, { data: data.slice(), sampleRate });
  source.start = (when, offset) => {
    sources.push(Object.assign(source, { startsAt: Math.max(when, currentTime), from: offset * source.sampleRate }));
  };
  source.stop = (stopsAt) => Object.assign(source, { stopsAt });
  return source;
}

function createAudioBuffer(numberOfChannels, length, sampleRate) {
  const data = new Float32Array(length);
  return { numberOfChannels, length, sampleRate, duration: length / sampleRate, data, getChannelData: () => data };
}

/** Reads a mono 16-bit WAV file, whose rate must divide the one that is asked for. */
async function decodeWithMemoryBlock(bytes, sampleRate) {
  const pcm = new Int16Array(bytes.buffer, 44);
  const times = sampleRate / new DataView(bytes.buffer).getUint32(24, true);
  const buffer = createAudioBuffer(1, pcm.length * times, sampleRate);
  for (let at = 0; at < pcm.length; at++) buffer.data.fill(pcm[at] / 32768, at * times, (at + 1) * times);
  return buffer;
}

const destination = createNode();
const unused = () => {};
/** What the package looks for on `globalThis` as it loads. */
export const nativeSide = {
  createAudioContext: (sampleRate) => ({
    sampleRate,
    destination,
    state: "running",
    get currentTime() {
      return currentTime;
    },
    resume: async () => {},
    createAnalyser: () => createNode(),
    createGain: () => createNode({ gain: createParam() }),
    createBufferSource,
  }),
  createAudioBuffer,
  createAudioDecoder: () => ({ decodeWithMemoryBlock }),
  createOfflineAudioContext: unused,
  createAudioRecorder: unused,
  createAudioFileUtils: unused,
  AudioEventEmitter: { addAudioEventListener: (_name, listener) => String(listeners.push(listener)) },
};

const indexAt = (source, time) => source.from + (time - source.startsAt) * DEVICE_RATE * source.playbackRate.value;
const isOverAt = (source, time) => time >= source.stopsAt || indexAt(source, time) >= source.data.length;

function sampleAt(source, time) {
  if (time < source.startsAt || isOverAt(source, time)) return 0;
  let [sample, node] = [source.data[Math.floor(indexAt(source, time))], source.to];
  for (; node && node !== destination; node = node.to) {
    sample *= node.gain?.events.filter((event) => event.time <= time).pop()?.value ?? 1;
  }
  return node ? sample : 0;
}

export const device = {
  /** Plays until `ms`, and lets the waiting tasks run after each 10 ms. */
  async playUntil(ms) {
    while (currentTime * 1000 < ms) {
      currentTime += 0.01;
      for (const source of sources.filter((source) => !source.hasEnded && isOverAt(source, currentTime))) {
        source.hasEnded = true;
        listeners[source.onEnded - 1]?.({});
      }
      await new Promise((resolve) => setTimeout(resolve, 0));
    }
  },
  /** All that has left the speaker. */
  recording(sampleRate) {
    const connected = sources.filter(({ to }) => to);
    const mixAt = (time) => connected.reduce((sum, source) => sum + sampleAt(source, time), 0);
    return Float32Array.from({ length: currentTime * sampleRate }, (_, at) => mixAt(at / sampleRate));
  },
  /** The native side keeps a node for as long as it has a listener. */
  leakedNodes: () => sources.filter(({ hasEnded, onEnded }) => hasEnded && onEnded !== "0").length,
};
