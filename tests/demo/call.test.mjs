import assert from "node:assert/strict";
import { test } from "node:test";
import { alerts, assertAccessible, card, press, runDemo, shows, type } from "./support.mjs";

/** The scripted model never writes the last word of its answer about an order, so that reply cannot end by itself. */
const { open } = runDemo(() => ({ pace: async (word) => word === "days." && new Promise(() => {}) }));

const JOINED = "A person joined the DM.";
const texts = (pane) => pane.locator(".message.system, .message p").allTextContents();

async function cutReply(pane) {
  return (await pane.locator(".message", { hasText: "AI, cut off" }).locator("p").textContent()).trim();
}

/** Calls, asks about the order, and waits until the agent sees the reply's first words. */
async function hearAReply(t) {
  const page = await open(t, "");
  const [caller, agent] = [card(page, "Caller"), card(page, "Demo agent A")];
  await press(caller, "Call the AI");
  await caller.getByText("Say", { exact: true }).waitFor();
  await press(caller, "Where is my order?");
  await agent.locator(".heard", { hasText: "Your order" }).waitFor();
  return { page, caller, agent };
}

test("the agent sees only the heard words, talking cuts the reply, and a spoken yes runs the tool", async (t) => {
  const { page, caller, agent } = await hearAReply(t);
  const [onDevice, forAgent] = await page.locator(".message.ai p").allTextContents();
  assert.ok(onDevice.startsWith(forAgent) && onDevice.length > forAgent.length, `${onDevice} | ${forAgent}`);
  await agent.locator(".message", { hasText: "User, spoken" }).getByText("Where is my order?").waitFor();

  await press(caller, "Cancel my order");
  const heard = await cutReply(agent);
  assert.equal(await cutReply(caller), heard);
  assert.ok(onDevice.startsWith(heard) && heard.length < onDevice.trim().length, heard);

  await agent.locator(".message", { hasText: /^AI, spoken.*Shall I cancel it\?$/ }).waitFor();
  await press(caller, "Yes");
  await agent.getByText("Tool, finished").waitFor();
  await agent.getByText("Order 1042 is cancelled.").waitFor();
  assert.equal(await alerts(page), "");
  await assertAccessible(page);
});

for (const link of ["up", "cut"]) {
  test(`with the link ${link}, no word of the AI's is played once the agent sees the notice`, async (t) => {
    const { page, caller, agent } = await hearAReply(t);
    // The page notes the caller's lit words at the moment of the notice, and the most that were ever lit.
    await page.evaluate((notice) => {
      const seen = Object.assign(globalThis, { lit: "" });
      new MutationObserver(() => {
        const lit = document.querySelector(".caller .heard")?.textContent.trim() ?? "";
        if (lit.length > seen.lit.length) seen.lit = lit;
        if (document.querySelector(".agent-chat").textContent.includes(notice)) seen.litAtNotice ??= seen.lit;
      }).observe(document.body, { subtree: true, childList: true, characterData: true });
    }, JOINED);
    if (link === "cut") await caller.getByLabel("Cut the link").check();
    await press(agent, "Take over");
    await shows(agent, JOINED);
    await agent.getByRole("textbox", { name: /^Reply/ }).fill("Hello there");
    await page.keyboard.press("Enter");
    if (link === "cut") {
      await shows(caller, "Reconnecting…");
      assert.ok(!(await texts(caller)).includes(JOINED));
      await caller.getByLabel("Cut the link").uncheck();
    }
    await caller.getByText("Hello there").waitFor();

    const heard = await cutReply(caller);
    assert.equal(await cutReply(agent), heard);
    const { lit, litAtNotice } = await page.evaluate(() => ({ lit, litAtNotice }));
    assert.equal(lit, litAtNotice);
    // The word that was under way may count or not.
    assert.ok(Math.abs(heard.split(" ").length - lit.split(" ").length) <= 1, `${heard} | ${lit}`);
    for (const pane of [caller, agent]) {
      assert.deepEqual(
        (await texts(pane)).slice(-3).map((text) => text.trim()),
        [heard, JOINED, "Hello there"],
      );
    }
  });
}

test("typing cuts a spoken reply, and after hanging up the same conversation goes on as text", async (t) => {
  const { caller, agent } = await hearAReply(t);
  await type(caller, "¿Dónde está mi pedido?");
  assert.doesNotMatch(await cutReply(agent), /noon/);
  await agent.locator(".message", { hasText: /^AI, spokenSu pedido/ }).waitFor();
  await press(caller, "Hang up");
  await type(caller, "Thanks");
  await agent.locator(".message", { hasText: /^AII am a scripted stand-in.*any time\.$/ }).waitFor();
});
