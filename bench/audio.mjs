// How well `floorkeeper/audio` knows which words were heard, what that costs, and how it cuts and joins audio.

import { alignWords } from "floorkeeper/audio";
import { watchWasmMemory } from "../tests/support/wasm-memory.mjs";
import { reportAccuracy } from "./audio/accuracy.mjs";
import { durationMs, joined, loadClips, narrow, noisy, quiet, VOICE } from "./audio/corpus.mjs";
import { reportPlayback } from "./audio/playback.mjs";
import { figure, medians, microseconds } from "./measure.mjs";

const wasmBytes = watchWasmMemory();
const [clips, fastClips] = [await loadClips(1), await loadClips(1.6)];

console.log("Aligning: the median time beside the audio's duration, and the wasm's memory beyond its first call's");
alignWords({ text: "", samples: new Float32Array(), sampleRate: 8000 });
const startBytes = wasmBytes();
const [usual, long, longer] = [3, 30, 120].map((count) => {
  const clip = joined([clips, clips, clips, clips].flat().slice(0, count));
  const { us } = medians({ us: () => microseconds(() => alignWords(clip)) }, 9);
  const [seconds, kb] = [durationMs(clip) / 1000, (wasmBytes() - startBytes) / 1000];
  figure(`${count} sentences, ${seconds.toFixed(0)} s of audio`, us / seconds / 10_000, "%", 1);
  figure("  memory", kb, "kB");
  return { us: us / seconds, kb: kb / seconds };
});
figure("time for each second of audio, long over usual", Number(long?.us) / Number(usual?.us), "×", 1.5);
figure("memory for each second of audio, long over usual", Number(long?.kb) / Number(usual?.kb), "×", 1.5);
figure("time for each second of audio, longest over long", Number(longer?.us) / Number(long?.us), "×", 1.5);
figure("memory for each second of audio, longest over long", Number(longer?.kb) / Number(long?.kb), "×", 1.5);

console.log(`\nA cut every 50 ms in ${clips.length} sentences, in ${VOICE}. The aligner was fitted to neither.`);
reportAccuracy({
  clean: clips,
  "noisy (10 dB)": clips.map(noisy),
  "quiet (-40 dB)": clips.map(quiet),
  "fast (speed 1.6)": fastClips,
  "8 kHz": clips.map(narrow),
  "all as one piece": [joined(clips)],
});

await reportPlayback(clips);
