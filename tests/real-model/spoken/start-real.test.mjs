// The command that the docs give, with nothing scripted: a spoken file is the microphone.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { connect } from "floorkeeper/dm";
import { root } from "../../../scripts/lib/run.mjs";
import { startSpeechServer } from "../../../scripts/services/speech.mjs";
import { soundSpans } from "../../real-audio/judge.mjs";
import { launchWithMicrophone } from "../../real-audio/microphone.mjs";
import { installTap, readTap } from "../../real-audio/tap.mjs";
import { startServer } from "../../support/programs.mjs";
import { followTutorial } from "../../support/tutorial.mjs";

let demo, browser;
before(async () => {
  demo = await startServer(root, ["npm", "run", "start:real"], { env: { PORT: "0", OPENAI_BASE_URL: "" } });
  const speech = await startSpeechServer();
  const microphone = await launchWithMicrophone(speech);
  browser = microphone.browser;
  // The file loops, so a page that was not yet listening gets the question again.
  await microphone.record([6, "What is the capital of France?", 40]);
  await speech.stop();
});
after(async () => {
  await browser?.close();
  await demo?.stop();
});

async function open(t, url) {
  const context = await browser.newContext({ permissions: ["microphone"] });
  t.after(() => context.close());
  context.setDefaultTimeout(240_000);
  const page = await context.newPage();
  await page.goto(url);
  return page;
}

test("the demo's call page hears a question and speaks the answer, which the agent sees as it is heard", async (t) => {
  const page = await open(t, demo.url);
  const agent = page.getByRole("region", { name: "Demo agent A" });
  await page.evaluate(installTap);
  await page.getByRole("button", { name: "Call the AI" }).click();
  await agent
    .locator(".message", { hasText: /spoken.*France/ })
    .first()
    .waitFor();
  await agent.locator(".message.ai", { hasText: "Paris" }).first().waitFor();
  const { output, blockMs } = await readTap(page);
  assert.ok(soundSpans(output, blockMs).length > 0);
  await agent.getByRole("button", { name: "Take over" }).click();
  await page.locator(".caller").getByText("A person joined the DM.").waitFor();
  await page.screenshot({ path: `${root}/target/real-call.png`, fullPage: true });
});

test("the demo's voice page hears a question, and speaks the model's answer", async (t) => {
  const page = await open(t, `${demo.url}/?page=voice`);
  await page.getByLabel("Microphone", { exact: true }).check();
  await page.locator(".heard", { hasText: "Paris" }).first().waitFor();
  await page.screenshot({ path: `${root}/target/real-demo.png`, fullPage: true });
});

test("the tutorial's page talks through the demo's routes, with no key", async (t) => {
  const app = await followTutorial("talking-page").start({ OPENAI_BASE_URL: `${demo.url}/api/llm` });
  t.after(app.stop);
  const page = await open(t, app.url);
  await page.evaluate(installTap);
  await page.getByRole("button", { name: "Talk" }).click();
  await page.locator("pre", { hasText: /assistant: .*Paris/ }).waitFor();
  const { output, blockMs } = await readTap(page);
  assert.ok(soundSpans(output, blockMs).length > 0);
  await page.screenshot({ path: `${root}/target/talking-page.png` });
});

test("Getting started's app streams the model's reply, and a takeover in mid-sentence ends it", async (t) => {
  const app = await followTutorial("getting-started").start({ OPENAI_BASE_URL: `${demo.url}/api/llm`, PORT: "0" });
  t.after(app.stop);
  const user = await open(t, app.url);
  const agent = connect({ url: new URL("/dm", app.url).href, conversationId: "first", headers: { "x-role": "agent" } });
  t.after(agent.close);
  const reply = () => agent.getView().messages.find(({ author }) => author === "ai");
  await user.getByRole("button", { name: "Let the AI answer" }).click();
  await user.getByLabel("Message").fill("Tell me in ten long sentences how to look after a kettle.");
  await user.getByRole("button", { name: "Send" }).click();
  await user.getByText(/^ai: (\S+ ){3}/).waitFor();
  await agent.takeOver();
  const { text, cut } = reply();
  t.diagnostic(`Cut at: ${text}`);
  assert.equal(cut, true);

  await setTimeout(3000);
  const lines = await user.getByRole("listitem").allTextContents();
  assert.deepEqual(lines.slice(-2), [`ai: ${text}`, "system: A person joined the DM."]);
});
