import assert from "node:assert/strict";
import { test } from "node:test";
import { startModelServer } from "../../scripts/services/llama.mjs";
import { button, card, press, runDemo, type } from "../demo/support.mjs";

let server;
const { open } = runDemo(async () => {
  server = await startModelServer();
  return { llm: { baseUrl: server.baseUrl, apiKey: server.apiKey, lacksTools: true }, stop: server.stop };
});

test("after an interruption, the model's server gets the heard words and none of the unheard", async (t) => {
  const page = await open(t, "?page=voice");
  await type(page, "What should I see in Lisbon?");

  // The page itself cuts the reply, so that what is read here is what stood at that moment.
  const { heard, unheard } = await button(page, "Interrupt").evaluate(
    (interrupt) =>
      new Promise((resolve, reject) => {
        const read = (selector) => document.querySelector(selector)?.textContent.trim() ?? "";
        const count = (text) => text.split(/\s+/).length;
        const observer = new MutationObserver(() => {
          const [heard, unheard, failure] = [".heard", ".unheard", ".status.alarm"].map(read);
          if (failure || read(".state.lit") === "complete") reject(new Error(`The reply ended first. ${failure}`));
          if (count(heard) < 5 || count(unheard) < 4) return;
          observer.disconnect();
          interrupt.click();
          resolve({ heard, unheard });
        });
        observer.observe(document.body, { subtree: true, childList: true, characterData: true });
      }),
  );
  await type(page, "And what should I eat there?");
  await page.locator(".state.lit", { hasText: "complete" }).waitFor();

  const prompt = await server.lastPrompt();
  t.diagnostic(`heard: ${heard}\nunheard: ${unheard}\nthe server's prompt: ${JSON.stringify(prompt)}`);
  const turns = [...prompt.matchAll(/<\|im_start\|>(user|assistant)\n(.*?)<\|im_end\|>/gs)].map((turn) => turn[2]);
  assert.deepEqual(
    turns.map((text) => text.replace(/…$/, "")),
    ["What should I see in Lisbon?", heard, "And what should I eat there?"],
  );
  assert.ok(!prompt.includes(unheard));
});

test("the model's DM reply streams into the page", async (t) => {
  const page = await open(t, "?page=call&as=user");
  await page.evaluate(() => {
    globalThis.shown = new Set();
    const note = () => shown.add(document.querySelector(".message.ai p")?.textContent ?? "");
    new MutationObserver(note).observe(document.body, { subtree: true, childList: true, characterData: true });
  });
  const user = card(page, "Caller");
  await press(user, "Let the AI answer");
  await type(user, "Tell me in five sentences how to look after a kettle.");
  // This model may ramble on to its token limit, so the reply need not end.
  await page.waitForFunction(() => [...shown].filter(Boolean).length > 1);

  const shown = await page.evaluate(() => [...shown].filter(Boolean));
  t.diagnostic(`${shown.length} steps to: ${shown.at(-1)}`);
  assert.ok(shown.every((text) => shown.at(-1).startsWith(text.trimEnd())));
  assert.doesNotMatch(shown.at(-1), /scripted stand-in/);
});
