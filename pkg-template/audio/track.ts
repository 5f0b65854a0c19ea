// One recording on the audio clock. It can grow while it plays. Times are in seconds.
import { FADE, type Gate, isClosing, isNative, LEAD, type Output } from "./output.js";

interface Chunk {
  samples: Float32Array;
  sampleRate: number;
  /** The last sample of the chunk before. Each chunk is resampled alone, and without this a seam would tick. */
  leadIn: number;
}

interface Span {
  source: AudioBufferSourceNode;
  length: number;
  endsAt: number;
}

/** The playing of a track, from a start to a stop. */
interface Run {
  gain: GainNode;
  gate: Gate;
  spans: Span[];
  endsAt: number;
}

export interface Track {
  append(samples: Float32Array, sampleRate: number): void;
  /**
   * Plays from `from` seconds into the recording, as soon as the context time `notBefore` allows.
   * It does nothing while it plays, or while the output is silenced.
   */
  start(from: number, notBefore?: number): void;
  /** Fades out. Sound that is already on its way to the speaker will be heard, so it counts as played. */
  stop(): void;
  /** How much of the recording has been heard. */
  played(): number;
  /** How much of what it holds has not been heard. */
  remaining(): number;
  /** The context time at which all that it holds will have been played. Absent unless it plays. */
  endsAt(): number | undefined;
}

export function createTrack(output: Output): Track {
  const chunks: Chunk[] = [];
  let length = 0;
  let stoppedAt = 0;
  let run: Run | undefined;

  /** The run, unless its gate has ended it. That happens with no script running, so it is found out afterwards. */
  function liveRun(): Run | undefined {
    if (run && isClosing(run.gate)) stop();
    return run;
  }

  function playedAt({ spans }: Run, time: number): number {
    const ahead = spans.reduce((sum, span) => sum + Math.max(0, Math.min(span.length, span.endsAt - time)), 0);
    return Math.max(0, length - ahead);
  }

  function played(): number {
    const live = liveRun();
    return live ? playedAt(live, output.heardTime()) : stoppedAt;
  }

  function stop(): void {
    if (!run) return;
    const { gain, gate, spans } = run;
    const now = gain.context.currentTime;
    stoppedAt = playedAt(run, Math.min(now, gate.closesAt));
    run = undefined;
    gain.gain.setValueAtTime(1, now).linearRampToValueAtTime(0, now + FADE);
    for (const { source, endsAt } of spans) source.stop(Math.min(endsAt, now + FADE));
  }

  return {
    append(samples, sampleRate) {
      if (samples.length === 0) return;
      const live = liveRun();
      const before = chunks[chunks.length - 1]?.samples;
      const chunk = { samples, sampleRate, leadIn: before?.[before.length - 1] ?? 0 };
      chunks.push(chunk);
      length += durationOf(chunk);
      if (live) schedule(live, chunk, 0);
    },
    start(from, notBefore = 0) {
      const [context, gate] = [output.context(), output.gate()];
      if (context.state === "closed") throw new Error("The AudioContext is closed");
      if (liveRun() || isClosing(gate)) return;
      output.unlock();
      run = { gain: context.createGain(), gate, spans: [], endsAt: notBefore };
      run.gain.connect(gate.node);
      const soon = context.currentTime + LEAD;
      if (from > 0) run.gain.gain.setValueAtTime(0, soon).linearRampToValueAtTime(1, soon + FADE);
      let skip = from;
      for (const chunk of chunks) {
        if (skip < durationOf(chunk)) schedule(run, chunk, Math.max(0, skip));
        skip -= durationOf(chunk);
      }
    },
    stop,
    played,
    remaining: () => length - played(),
    endsAt: () => liveRun()?.endsAt,
  };
}

const durationOf = ({ samples, sampleRate }: Chunk) => samples.length / sampleRate;

/** Plays a chunk, but for its first `skip` seconds, at the end of the run. */
function schedule(run: Run, chunk: Chunk, skip: number): void {
  const { context } = run.gain;
  const source = context.createBufferSource();
  // React Native plays every buffer at the context's rate, so there the speed makes up the difference.
  const bufferRate = isNative(source) ? context.sampleRate : chunk.sampleRate;
  const speed = chunk.sampleRate / bufferRate;
  if (speed !== 1) source.playbackRate.value = speed;
  const buffer = context.createBuffer(1, chunk.samples.length + 1, bufferRate);
  const data = buffer.getChannelData(0);
  data[0] = chunk.leadIn;
  data.set(chunk.samples, 1);
  source.buffer = buffer;

  const length = durationOf(chunk) - skip;
  const startsAt = run.endsAt > context.currentTime + FADE ? run.endsAt : context.currentTime + LEAD;
  run.endsAt = startsAt + length;
  source.connect(run.gain);
  source.start(startsAt, skip * speed);
  source.stop(run.endsAt);
  run.spans.push({ source, length, endsAt: run.endsAt });
}
