import assert from "node:assert/strict";
import { test } from "node:test";
import { startDemo } from "../../www/server/server.mjs";
import { serveBundle } from "../support/bundled-page.mjs";
import { caseFiles } from "../support/case-files.mjs";
import { launchWebKit } from "../support/webkit.mjs";

const REPLY = "Trains leave every hour tonight. Your window seat stays reserved until morning comes around again.";
const WORDS = REPLY.split(" ");
/** Far enough into the second sentence that wrong word times are off by more than a word. */
const CUT_AT_WORD = 10;

const button = (name, within = "") => `${within}//button[normalize-space()="${name}"][not(@aria-disabled="true")]`;
const text = (words, within = "") => `${within}//*[contains(text(), "${words}")]`;
const card = (title) => `//section[.//h2="${title}"]`;

test("WebKitGTK", async (t) => {
  const webkit = await launchWebKit(t);
  await webkit.open(await serveBundle(t, new URL("./page.mjs", import.meta.url), "<button>Start</button>"));
  await webkit.click("//button");

  await t.test("both reducers pass the conformance cases", async () => {
    // As text, because WebDriver's own JSON reader may change a lone surrogate.
    const outcome = await webkit.evaluate((files) => globalThis.runCases(JSON.parse(files)), JSON.stringify(caseFiles));
    assert.deepEqual(outcome, { passed: caseFiles.flatMap(({ cases }) => cases).length, failures: [] });
  });

  const speak = (...args) => webkit.evaluate((...args) => globalThis.speak(...args), ...args);

  await t.test("the audio port plays a whole reply", async () => {
    assert.deepEqual(await speak("PCM", REPLY, 99), {
      said: REPLY,
      status: "idle",
      errors: [],
      wordsBegun: WORDS.length,
    });
  });

  for (const form of ["a WAV file", "PCM", "a PCM stream"]) {
    await t.test(`a cut in ${form} leaves the words that reached the output`, async () => {
      const { said, wordsBegun, ...rest } = await speak(form, REPLY, CUT_AT_WORD);
      assert.deepEqual(rest, { status: "idle", errors: [] });
      assert.ok(wordsBegun >= CUT_AT_WORD && wordsBegun < WORDS.length, `${wordsBegun} words were played`);
      // The word under way may count or not.
      const allowed = [wordsBegun - 1, wordsBegun].map((count) => `${WORDS.slice(0, count).join(" ")}…`);
      assert.ok(allowed.includes(said), `${said}, after ${wordsBegun} words`);
    });
  }

  const demo = await startDemo({ pace: async () => {} });
  t.after(demo.close);

  await t.test("the demo's voice page keeps only the heard part of an interrupted reply", async () => {
    await webkit.open(`${demo.url}/?page=voice`);
    await webkit.click(button("Plan a day in Lisbon"));
    await webkit.waitFor('//*[@class="heard"][contains(., "custard")]');
    await webkit.click(button("Interrupt"));
    await webkit.waitFor("//del");
    const [committed, struck] = await webkit.evaluate(() =>
      [".committed", ".naive del"].map((selector) => document.querySelector(selector).textContent),
    );
    assert.match(committed, /Start with a custard/);
    assert.ok(struck.trim() && !committed.includes(struck), `${struck} was not heard`);
  });

  await t.test("the demo's call page goes from an AI answer to a person's reply", async () => {
    const [user, agent] = [card("Caller"), card("Demo agent A")];
    await webkit.open(`${demo.url}/?page=call`);
    await webkit.click(button("Let the AI answer"));
    await webkit.click(button("Where is my order?"));
    await webkit.waitFor(text("Your order ships tomorrow", user));
    await webkit.click(button("Ask for a person"));
    await webkit.click(button("Claim", agent));
    await webkit.waitFor(button("Send", agent));
    await webkit.type(`${agent}//input[starts-with(@aria-label, "Reply")]`, "Hello from WebKit");
    await webkit.click(button("Send", agent));
    await webkit.waitFor(text("Hello from WebKit", user));
    await webkit.waitFor(text("A person joined the DM.", user));
  });
});
