// The server is a scripted stand-in here. bench/listen.mjs and tests/real-audio get real Whisper's scores.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createTranscriber } from "floorkeeper/adapters/openai-compatible";

/** `answer` gets each request's `response_format`. */
function connect(answer, config) {
  const [formats, scores] = [[], []];
  async function fetch(_, { body }) {
    formats.push(body.get("response_format"));
    return answer(formats.at(-1));
  }
  const transcribe = createTranscriber({ baseUrl: "/api", fetch, ...config });
  const request = { samples: new Float32Array(8), sampleRate: 16_000, signal: new AbortController().signal };
  return { formats, scores, call: () => transcribe({ ...request, onScores: (each) => scores.push(each) }) };
}

const refusal = () => Response.json({ error: { code: "unsupported_value" } }, { status: 400 });

test("the scores of the segment most like speech are passed on", async () => {
  const segments = [{ no_speech_prob: 0.9, avg_logprob: -1.4 }, { no_speech_prob: 0.1, avg_logprob: -0.2 }, null];
  const { call, formats, scores } = connect(() => Response.json({ text: " Hello. ", segments }));
  assert.deepEqual([await call(), formats, scores], ["Hello.", ["verbose_json"], [{ noSpeech: 0.1, logProb: -0.2 }]]);
});

test("a model that refuses verbose_json is asked for it once", async () => {
  const { call, formats, scores } = connect((format) => (format ? refusal() : Response.json({ text: "Hi." })));
  assert.deepEqual([await call(), await call(), formats, scores], ["Hi.", "Hi.", ["verbose_json", null, null], []]);
});

test("a refusal of the audio itself does not end the asking", async () => {
  const { call, formats } = connect(refusal);
  for (const _ of [1, 2]) await assert.rejects(call(), /400/);
  assert.deepEqual(formats, ["verbose_json", null, "verbose_json", null]);
});

test("the app's own format stands", async () => {
  const { call, formats } = connect(() => Response.json({ text: "Hi." }), { body: { response_format: "json" } });
  assert.deepEqual([await call(), formats], ["Hi.", ["json"]]);
});
