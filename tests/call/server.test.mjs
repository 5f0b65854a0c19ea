// Calls through the real client and handler, on PostgreSQL and in real time.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { createCall } from "floorkeeper/call";
import { createScriptedVoice } from "floorkeeper/testing";
import { network } from "../server/network.mjs";
import { onPostgres, until } from "../server/rig.mjs";
import { createSpeaker, speechOf } from "./world.mjs";

const LONG = speechOf("A", 300);
const CLOCK = { now: Date.now, setTimer: (callback, ms) => clearTimeout.bind(null, setTimeout(callback, ms)) };
const ais = (client) => client.getView().messages.filter(({ author }) => author === "ai");
const hasNotice = (client) => client.getView().messages.some(({ code }) => code === "person_joined");

/** It answers "Long please" at length, and anything else in a word. */
const model = { draft: async ({ context }) => ({ text: context.at(-1).text === "Long please" ? LONG : "Yes." }) };

async function dial(t, authority, config) {
  const net = network(authority.endpoint().fetch);
  // An answer that is on its way when the link goes down is lost too.
  async function fetch(url, init) {
    const response = await net.fetch(url, init);
    if (net.isDown) throw new TypeError("fetch failed");
    return response;
  }
  const chat = await authority.join("user:c1", { fetch });
  const user = createScriptedVoice({ recognizer: "batch", timing: { userWordMs: 10, finalMs: 10 } });
  const speaker = createSpeaker(CLOCK, { wordMs: 100 });
  const call = createCall({
    chat,
    recognition: user.ports.recognition,
    speech: speaker.port,
    onError: () => {},
    ...config,
  });
  t.after(call.close);
  await chat.optIn();
  call.start();
  const aiHeard = () =>
    speaker
      .heard()
      .match(/A\d+x\.?/g)
      .join(" ");
  async function hearSome() {
    await user.speak("Long please");
    await until(() => speaker.tap.length > 12);
  }
  return { net, chat, user, speaker, call, aiHeard, hearSome };
}

onPostgres((test) => {
  for (const isDown of [false, true]) {
    test(`the AI is silent before the agent sees the notice, with the link ${isDown ? "down" : "up"}`, async ({
      t,
      open,
    }) => {
      const authority = await open({ model });
      const { net, chat, speaker, aiHeard, hearSome } = await dial(t, authority);
      const agent = await authority.join("agent:ana");
      await hearSome();
      await until(() => ais(agent).length > 0);
      assert.ok(aiHeard().startsWith(ais(agent)[0].text.trim()));
      net.isDown = isDown;
      await agent.takeOver();
      await until(() => hasNotice(agent));
      const joinedAt = Date.now();
      await sleep(500);
      net.isDown = false;
      chat.reconnect();
      await until(() => speaker.heard().endsWith("A person joined the DM.") && ais(agent)[0].cut);
      assert.deepEqual(
        speaker.tap.filter(({ word, at }) => /^A\d/.test(word) && at > joinedAt),
        [],
      );
      await until(() => ais(agent)[0].text.trim() === aiHeard() && ais(chat)[0].text.trim() === aiHeard());
    });
  }

  test("a request for a person, an opt-out and the end silence the AI at once, with the link down", async ({
    t,
    open,
  }) => {
    const authority = await open({ model });
    const { net, chat, call, speaker, hearSome } = await dial(t, authority);
    for (const action of ["requestHuman", "optOut", "end"]) {
      speaker.tap.length = 0;
      await hearSome();
      await until(() => /^A\d/.test(speaker.tap.at(-1).word));
      net.isDown = true;
      const acting = chat[action]();
      await Promise.resolve();
      assert.notEqual(call.getView().status.code, "speaking", action);
      net.isDown = false;
      chat.reconnect();
      await acting;
      await chat.cancelRequest();
      await chat.optIn();
    }
  });

  test("a reload in mid-reply keeps only what was reported, and reads nothing old aloud", async ({ t, open }) => {
    const authority = await open({ model });
    const before = await dial(t, authority);
    await until(async () => (await authority.view("c1")).call);
    await authority.announce("c1", "An old post.");
    await until(() => before.speaker.heard().endsWith("An old post."));
    await before.hearSome();
    await until(() => ais(before.chat)[0].heard > 0);
    before.net.isDown = true;
    before.call.close();
    before.chat.close();

    const { chat, user, speaker } = await dial(t, authority);
    await user.speak("Still there?");
    await until(() => ais(chat)[1] && !ais(chat)[1].delivery);
    assert.ok(ais(chat)[0].cut && before.aiHeard().startsWith(ais(chat)[0].text.trim()));
    assert.equal(speaker.heard(), "Yes.");
  });

  test("a server that restarts in mid-reply leaves a true transcript, and a call that goes on", async ({ t, open }) => {
    const authority = await open({ model });
    const { net, chat, user, speaker, aiHeard, hearSome } = await dial(t, authority);
    await hearSome();
    await authority.close();
    net.to = (await open({ model })).endpoint().fetch;
    const played = speaker.tap.length;
    await until(() => speaker.tap.length > played + 30);
    await user.speak("Still there?");
    await until(() => ais(chat)[1] && !ais(chat)[1].delivery);
    assert.deepEqual(
      ais(chat).map(({ text }) => text.trim()),
      [aiHeard(), "Yes."],
    );
  });

  test("the cause of a spoken message that was not sent is read out", async ({ t, open }) => {
    const authority = await open({ model }, { screen: () => ({ refuse: "Do not say card numbers." }) });
    const { user, speaker, call } = await dial(t, authority);
    await user.speak("My card is 4242");
    await until(() => speaker.heard() === "Do not say card numbers." && call.getView().status.code === "idle");
  });
});
