// Seeded runs of the outbox against the real server. A seed fixes the steps, and the order of answers varies.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, connectInbox } from "floorkeeper/dm";
import { seeded } from "../support/random.mjs";
import { hastyClock, isPost, owned } from "./network.mjs";
import { STORAGES, unsent, webStorage } from "./outbox-support.mjs";
import { lines, onPostgres, until } from "./rig.mjs";

const [SEEDS, STEPS] = [8, 45];

/** One browser with two tabs, whose person, network and clock change. It notes what breaks a rule in `faults`. */
class Browser {
  faults = [];
  /** By text: its writer, and how many opt-outs came before it. */
  written = new Map();
  /** By text: the life of the conversation in which the server took it. */
  taken = new Map();
  retried = new Set();
  /** The texts that a tab showed as unsent because the conversation was erased. These do not outlast their page. */
  metErasure = new Set();
  optOuts = { made: 0, taken: new Set() };
  life = 0;
  network = "up";
  isExpired = false;
  skewMs = 0;

  constructor(t, authority, seed) {
    const random = seeded(seed);
    const conversationId = `c${seed}`;
    const people = [`user:${conversationId}`, "agent:ana", "agent:bo"];
    const outbox = Object.values(STORAGES)[seed % 3]();
    Object.assign(this, { t, authority, random, conversationId, people, outbox, who: people[seed % 2] });
    this.requests = Promise.resolve();
  }

  /** Keeps an erasure from falling between a request and the note of its outcome. */
  inTurn(work) {
    this.requests = this.requests.then(work);
    return this.requests;
  }

  async fetch(url, init) {
    const { network, random } = this;
    if (network === "down" || (network === "lossy" && random.chance(0.2))) throw new TypeError("the request was lost");
    const direct = () => this.authority.endpoint().fetch(url, init);
    const response = await (isPost(init) ? this.inTurn(async () => this.note(init, await direct())) : direct());
    if (this.network === "down" || (network === "lossy" && random.chance(0.4)))
      throw new TypeError("the answer was lost");
    return response;
  }

  note({ body, headers }, response) {
    if (!response.ok) return response;
    const { requestId, event } = JSON.parse(body);
    const { type, text } = event;
    if (type === "USER_OPTED_OUT") this.optOuts.taken.add(requestId);
    if (text === undefined) return response;
    const { who, optOuts } = this.written.get(text);
    const isRevived = (this.taken.get(text) ?? this.life) !== this.life && !this.retried.has(text);
    if (who !== headers["x-who"]) this.faults.push(`${text} was sent by ${headers["x-who"]}`);
    if (optOuts > this.optOuts.taken.size) this.faults.push(`${text} overtook an opt-out`);
    if (isRevived) this.faults.push(`${text} returned after an erasure`);
    this.taken.set(text, this.life);
    return response;
  }

  load() {
    const config = {
      ...this.authority.endpoint(),
      conversationId: this.conversationId,
      outbox: this.outbox,
      headers: () => (this.isExpired ? {} : { "x-who": this.who }),
      fetch: (url, init) => this.fetch(url, init),
      clock: hastyClock(() => Date.now() + this.skewMs),
    };
    const tab = owned(this.t, connect(config));
    tab.subscribe(() => {
      for (const { text, cause } of tab.getView().unsent) if (cause.status === 410) this.metErasure.add(text);
    });
    return tab;
  }

  reconnect(changes) {
    Object.assign(this, changes);
    for (const tab of this.tabs) tab.reconnect();
  }

  /** A person retries only what they wrote themselves. */
  retry(tab) {
    const own = tab.getView().unsent.filter(({ text }) => this.written.get(text).who === this.who);
    for (const { text } of own) this.retried.add(text);
    return Promise.allSettled(own.map(({ messageId }) => tab.retry(messageId)));
  }

  write(tab) {
    const { who, written } = this;
    const [text, isUser] = [`${who} #${written.size}`, who.startsWith("user")];
    written.set(text, { who, optOuts: isUser ? this.optOuts.made : 0 });
    return (isUser ? tab.send : tab.note)(text).catch(() => {});
  }

  begin = () => this.authority.dispatch(this.conversationId, { type: "REQUEST_HUMAN" });

  step() {
    const { random, tabs } = this;
    const at = random.below(tabs.length);
    const write = () => void this.write(tabs[at]);
    const reload = () => {
      tabs[at].close();
      tabs[at] = this.load();
    };
    const optOut = () => {
      if (!this.who.startsWith("user")) return;
      this.optOuts.made++;
      tabs[at].optOut().catch(() => {});
      // The other tab cannot know of it before the storage does.
      return until(() => new Set([...this.optOuts.taken, ...this.storedOptOuts()]).size === this.optOuts.made);
    };
    const erase = () =>
      this.inTurn(async () => {
        await this.authority.delete(this.conversationId).then(this.begin);
        this.life++;
      });
    return random.pick([
      ...Array(6).fill(write),
      ...Array(2).fill(reload),
      optOut,
      () => random.chance(0.3) && erase(),
      () => void this.retry(tabs[at]),
      () => Object.assign(this, { network: random.pick(["down", "lossy"]) }),
      () => this.reconnect({ network: "up", isExpired: false }),
      () => this.reconnect({ who: random.pick(this.people), isExpired: false }),
      () => Object.assign(this, random.chance(0.5) ? { isExpired: true } : { skewMs: this.skewMs - 3_600_000 }),
    ])();
  }

  /** Each person signs in on a good network, and retries what is theirs. */
  async comeToRest() {
    for (const tab of this.tabs) tab.close();
    Object.assign(this, { network: "up", isExpired: false });
    for (const who of this.people) {
      this.who = who;
      const tab = this.load();
      // This leaves only once the storage has been read, and behind all that it held.
      await this.write(tab);
      await until(async () => {
        await this.retry(tab);
        const { connection, messages } = tab.getView();
        return connection === "live" && messages.every(({ delivery }) => !delivery) && !this.holdsAnyOf(who);
      });
      tab.close();
    }
  }

  storedOptOuts() {
    const entries = [...this.outbox.items.values()].filter((value) => value.includes("USER_OPTED_OUT"));
    return entries.map((entry) => JSON.parse(entry).requestId);
  }

  holdsAnyOf(who) {
    return [...this.outbox.items.values()].some((value) => value.includes(`${who} #`));
  }
}

onPostgres((test) => {
  test("over tabs, reloads, refusals, sign-ins, erasures and clocks, nothing is lost, doubled, revived or misnamed", async (rig) => {
    const authority = await rig.open({}, { requestsPerMinute: 1e6 });
    async function run(seed) {
      const browser = new Browser(rig.t, authority, seed);
      await browser.begin();
      browser.tabs = [browser.load(), browser.load()];
      for (let step = 0; step < STEPS; step++) {
        await browser.step();
        await sleep(1 + browser.random.below(25));
      }
      await browser.comeToRest();
      const { faults, written, taken, life, optOuts, conversationId, outbox } = browser;
      const { messages } = await authority.view(conversationId, { role: "agent", agentId: "ana" });
      const stored = messages.filter(({ author }) => author !== "system").map(({ text }) => text);
      const takenNow = [...taken.keys()].filter((text) => taken.get(text) === life);
      const lost = [...written.keys()].filter((text) => !taken.has(text) && !browser.metErasure.has(text));
      assert.deepEqual(
        { seed, faults, lost, stored },
        { seed, faults: [], lost: [], stored: takenNow.sort((a, b) => stored.indexOf(a) - stored.indexOf(b)) },
      );
      assert.equal(optOuts.taken.size, optOuts.made, `seed ${seed} dropped an opt-out`);
      await until(() => outbox.items.size === 0);
    }
    for (let seed = 0; seed < SEEDS; seed += 4) {
      const outcomes = await Promise.allSettled([0, 1, 2, 3].map((n) => run(seed + n)));
      for (const { reason } of outcomes) assert.ifError(reason);
    }
  });

  test("over a network that loses, repeats and delays, and across reloads, each message lands once and in order", async (rig) => {
    const { t, open } = rig;
    const authority = await open({}, { requestsPerMinute: 1e6 });
    await authority.dispatch("c1", { type: "HUMAN_CLAIMED", agentId: "ana", takeover: true });
    const random = seeded(1);
    const direct = authority.endpoint().fetch;
    async function fetch(url, init) {
      if (random.chance(0.15)) throw new TypeError("the request was lost");
      const arriving = () => sleep(random.below(20)).then(() => direct(url, init));
      if (random.chance(0.15)) arriving();
      const response = await arriving();
      await sleep(random.below(20));
      if (random.chance(0.15)) throw new TypeError("the answer was lost");
      return response;
    }
    const config = { fetch, clock: hastyClock(), outbox: webStorage() };
    const parties = {
      "user:c1": (settings) => connect({ ...settings, conversationId: "c1" }),
      "agent:ana"(settings) {
        const inbox = connectInbox(settings);
        return { ...inbox.open("c1"), close: inbox.close };
      },
    };

    const written = (who) => Array.from({ length: 30 }, (_, n) => `${who} ${n}`);
    const clients = await Promise.all(
      Object.entries(parties).map(async ([who, load]) => {
        let client;
        for (const [index, text] of written(who).entries()) {
          if (index % 8 === 0) {
            // What an agent wrote before the server named them would be unsent after a reload.
            if (client) await until(() => client.getView().self).then(client.close);
            client = owned(t, load({ ...authority.endpoint(who), ...config }));
          }
          (who === "user:c1" ? client.send : client.reply)(text);
          await sleep(1 + random.below(60));
        }
        return client;
      }),
    );
    const isAtRest = ({ connection, messages }) =>
      connection === "live" && messages.length === 61 && !messages.at(-1).delivery;
    await until(() => clients.every((client) => unsent(client).length > 0 || isAtRest(client.getView())));
    assert.deepEqual(clients.flatMap(unsent), []);
    await until(() => config.outbox.items.size === 0);
    const { messages } = await authority.view("c1");
    for (const who of Object.keys(parties)) {
      assert.deepEqual(
        messages.flatMap(({ text }) => (text.startsWith(who) ? text : [])),
        written(who),
      );
    }
    for (const client of clients) assert.deepEqual(lines(client.getView()), lines({ messages }));
  });
});
