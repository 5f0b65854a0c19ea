import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { createRecognizer } from "floorkeeper/adapters/deepgram";
import { createListener } from "floorkeeper/listen";
import { serveFlux, WebSocket } from "./providers/deepgram.mjs";
import { openSession } from "./support/voice.mjs";

// Node has its own from version 22.
globalThis.WebSocket ??= WebSocket;

const tone = (ms) => Float32Array.from({ length: ms * 16 }, (_, at) => 0.25 * Math.sin(at / 8));

/** The limit only keeps a broken build from hanging the run. */
async function until(holds) {
  for (const limit = Date.now() + 20_000; !holds(); await setTimeout(2))
    assert.ok(Date.now() < limit, `Never ${holds}`);
}

/** A started session that listens through the stand-in. */
async function listen(t, config, { admits, ...ports } = {}) {
  const { url, connections } = await serveFlux(t, admits);
  const [asked, spoken, errors, sources] = [[], [], [], []];
  const world = openSession(t, {
    recognition: createListener({
      recognize: createRecognizer({ url, ...config }),
      source: (request) => void sources.push(request),
    }),
    model: { complete: ({ messages }) => asked.push(messages.at(-1).content) && "Very well." },
    speech: { play: async ({ text }) => void spoken.push(text) },
    onError: (error) => errors.push(error),
    ...ports,
  });
  world.session.start();
  await until(() => sources.length > 0);
  return {
    ...{ ...world, asked, spoken, errors, connections },
    push: (samples) => sources.at(-1).push(samples, 16_000),
    status: () => world.session.getView().status.code,
    partial: () => world.session.getView().partial,
    connected: (count = 1) => until(() => connections.length === count).then(() => connections.at(-1)),
  };
}

test("connects with a fresh token and the query, and sends all the audio as 80 ms of PCM at a time", async (t) => {
  const { push, connected } = await listen(t, { token: async () => "jwt", query: { keyterm: ["a&b", "Leeds"] } });
  push(tone(250));
  const { query, protocols, audio } = await connected();
  await until(() => audio.length === 3);
  assert.match(protocols, /^bearer, ?jwt$/);
  assert.equal(
    `${query}`,
    "model=flux-general-en&eager_eot_threshold=0.5&keyterm=a%26b&keyterm=Leeds&encoding=linear16&sample_rate=16000",
  );
  const pcm = Buffer.concat(audio);
  assert.deepEqual([pcm.length, pcm.readInt16LE(2000)], [3 * 2560, Math.round(tone(250)[1000] * 0x7fff)]);
});

test("asks the model at an eager end of turn, and speaks only once Flux has ended the turn", async (t) => {
  const { connected, asked, spoken, clock, history, partial } = await listen(t);
  const flux = await connected();
  flux.turn("StartOfTurn", "Any");
  await until(() => partial() === "Any");
  flux.turn("EagerEndOfTurn", "Any trains?");
  await until(() => asked.length === 1);
  await clock.advance(5000);
  assert.deepEqual(spoken, []);
  flux.turn("EndOfTurn", "Any trains?");
  await until(() => history().length === 2);
  assert.deepEqual([asked, history()], [["Any trains?"], ["user: Any trains?", "assistant: Very well."]]);
});

test("a turn that resumes is one message, and its early reply leaves no trace", async (t) => {
  const { connected, asked, spoken, history, partial } = await listen(t);
  const flux = await connected();
  flux.turn("StartOfTurn", "Yes");
  flux.turn("EagerEndOfTurn", "Yes.");
  await until(() => asked.length === 1);
  flux.turn("TurnResumed", "Yes, but");
  await until(() => partial()?.endsWith("but"));
  assert.equal(partial(), "Yes, but");
  flux.turn("EndOfTurn", "Yes, but not Friday.");
  await until(() => history().length === 2);
  assert.deepEqual([history()[0], spoken], ["user: Yes, but not Friday.", ["Very well."]]);
});

test("a backchannel that Flux ends as a turn neither cuts the reply nor is answered", async (t) => {
  let finish;
  const play = ({ onStart }) => onStart() ?? new Promise((resolve) => (finish = resolve));
  const { connected, session, asked, partial, history } = await listen(t, {}, { speech: { play } });
  const flux = await connected();
  session.say("Any trains?");
  await until(() => finish);
  for (const event of ["StartOfTurn", "EagerEndOfTurn", "EndOfTurn"]) flux.turn(event, "Mm-hm.");
  flux.turn("StartOfTurn", "And");
  await until(() => partial() === "And");
  finish();
  await until(() => history().length === 2);
  assert.deepEqual([asked, history()[1]], [["Any trains?"], "assistant: Very well."]);
});

test("muting in mid-turn keeps the words, also those that Flux decodes while it closes", async (t) => {
  const { connected, session, history, partial } = await listen(t);
  const flux = await connected();
  flux.turn("StartOfTurn", "To");
  flux.lastWords = "To Leeds.";
  await until(partial);
  session.mute();
  await until(() => history().length === 2);
  assert.equal(history()[0], "user: To Leeds.");
});

for (const [name, end, message] of [
  ["drops the connection", (flux) => flux.socket.terminate(), /dropped the connection\. Call start\(\)/],
  ["reports an error", (flux) => flux.fail("INTERNAL_SERVER_ERROR"), /\(INTERNAL_SERVER_ERROR\)/],
  ["is not Flux", (flux) => flux.socket.send('{"type":"Results"}'), /\/v2\/listen/],
]) {
  test(`a server that ${name} commits no half turn, and start() listens again`, async (t) => {
    const { connected, session, history, errors, status, partial } = await listen(t);
    const flux = await connected();
    flux.turn("StartOfTurn", "Cancel");
    await until(partial);
    end(flux);
    await until(() => status() === "recognition_error");
    assert.deepEqual(history(), []);
    assert.match(errors[0].message, message);
    assert.doesNotMatch(errors[0].stack, /SECRET/);

    session.start();
    const again = await connected(2);
    for (const event of ["StartOfTurn", "EndOfTurn"]) again.turn(event, "Hello there.");
    await until(() => history().length === 2);
    assert.equal(history()[0], "user: Hello there.");
  });
}

test("a connection that answers no audio for ten seconds counts as dropped", async (t) => {
  const { connected, push, status, errors, partial } = await listen(t);
  (await connected()).turn("StartOfTurn", "So");
  await until(partial);
  t.mock.timers.enable({ apis: ["setTimeout"] });
  push(tone(100));
  t.mock.timers.tick(10_000);
  t.mock.timers.reset();
  await until(() => status() === "recognition_error");
  assert.match(errors[0].message, /stopped answering/);
});

test("a refused connection is tried again with a new token, and a token that is not one is never quoted", async (t) => {
  let [tokens, attempts] = [0, 0];
  const retried = await listen(t, { token: () => `jwt${++tokens}` }, { admits: () => ++attempts > 1 });
  assert.match((await retried.connected()).protocols, /jwt2/);

  const { status, errors } = await listen(t, { token: () => '{"access_token":"SECRET"}' });
  await until(() => status() === "recognition_error");
  assert.deepEqual([errors[0].field, /SECRET/.test(errors[0].stack)], ["token", false]);
});

test("a bad config is refused by its field", () => {
  const url = "ws://127.0.0.1/v2/listen";
  for (const [config, field] of [
    [{ url: "/v2/listen" }, "url"],
    [{ url, token: "jwt" }, "token"],
    [{ url, token() {}, apiKey: "key" }, "apiKey"],
    [{ url, query: { sample_rate: 8000 } }, "query.sample_rate"],
  ]) {
    assert.throws(() => createRecognizer(config), { code: "invalid_options", field });
  }
});
