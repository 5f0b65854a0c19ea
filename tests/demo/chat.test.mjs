import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { test } from "node:test";
import { assertAccessible, button, card, litState, press, runDemo, shows, tabTo, timeline, type } from "./support.mjs";

/** The scripted model stops in the second sentence of its answer about an order, until a test lets it go on. */
const model = new EventEmitter();
const { open } = runDemo(() => ({ pace: async (word) => word === "window" && once(model, "go on") }));

const FIRST_SENTENCE = "Your order ships tomorrow and should arrive on Friday.";
const replyField = (agent) => agent.getByRole("textbox", { name: /^Reply/ });
const captions = (pane) => pane.locator(".message > .author").allTextContents();

async function openPanes(t) {
  const page = await open(t, "?page=call");
  const [user, agent] = [card(page, "Caller"), card(page, "Demo agent A")];
  for (const pane of [user, agent]) await shows(pane, "Choose AI assistance");
  return { page, user, agent };
}

async function askTheAi(user, text) {
  await press(user, "Let the AI answer");
  await type(user, text);
}

test("a reply streams to both parties, and grows until it is whole", async (t) => {
  const { user, agent } = await openPanes(t);
  await askTheAi(user, "Where is my order?");
  for (const pane of [user, agent])
    await pane.locator(".message", { hasText: `AI (writing)${FIRST_SENTENCE}` }).waitFor();
  model.emit("go on");
  await user.locator(".message", { hasText: /^AIYour order.*for ten days\.$/ }).waitFor();
});

test("a takeover leaves the shown text ahead of the notice, and none after", async (t) => {
  const { page, user, agent } = await openPanes(t);
  await askTheAi(user, "Where is my order?");
  await agent.getByText(FIRST_SENTENCE).waitFor();
  await press(agent, "Take over");
  await shows(user, "A person joined the DM.");
  model.emit("go on");
  await replyField(agent).fill("I am here");
  await page.keyboard.press("Enter");
  await user.getByText("I am here").waitFor();

  const texts = await user.locator(".message.system, .message p").allTextContents();
  assert.deepEqual(
    texts.slice(-3).map((text) => text.trim()),
    [FIRST_SENTENCE, "A person joined the DM.", "I am here"],
  );
  assert.ok((await captions(agent)).includes("AI, cut off"));
  await page.locator("tbody tr", { hasText: "HUMAN_MESSAGE" }).waitFor();
  assert.equal(await litState(page), "human_active");
  await assertAccessible(page);
});

test("a tool runs only once the user confirms it, and only the agent sees its result", async (t) => {
  const { user, agent } = await openPanes(t);
  const question = user.getByRole("group", { name: "Confirmation" });
  await askTheAi(user, "Cancel my order");
  await question.getByText('cancel_order {"order":1042}').waitFor();
  assert.equal(await agent.getByRole("button", { name: "Confirm" }).count(), 0);
  await press(question, "Decline");
  await user.getByText("the order stands").waitFor();

  await type(user, "Cancel my order after all");
  await button(question, "Confirm").dblclick();
  await user.getByText("Order 1042 is cancelled.").waitFor();
  await agent.getByText("Order 1042 is cancelled.").waitFor();
  const calls = await agent.locator(".message.private").allTextContents();
  assert.match(calls.join("\n"), /^Tool, declined: .*\nTool, finished: .*"status":"cancelled".*$/);
  assert.doesNotMatch(await user.textContent(), /"status"/);
});

test("typing shows on the other side unless it is a note, and a message is seen and can be erased", async (t) => {
  const { page, user, agent } = await openPanes(t);
  await press(agent, "Take over");
  await shows(agent, "A person joined the DM.");
  await agent.getByRole("textbox", { name: /^Note/ }).fill("For us");
  await user.getByRole("textbox").fill("My card is 4242");
  await agent.getByText("The user is typing…").waitFor();
  assert.equal(await user.getByText("is typing").count(), 0);
  await page.keyboard.press("Enter");
  await user.getByText("User · Seen").waitFor();
  await replyField(agent).fill("Please");
  await user.getByText("Demo agent A is typing…").waitFor();

  await press(user, "Erase");
  for (const pane of [user, agent]) await pane.getByText("This message was erased.").waitFor();
  assert.doesNotMatch(await page.content(), /card is 4242/);
});

test("the AI answers; then takeover, translation and release, with markup as text", async (t) => {
  const { page, user, agent } = await openPanes(t);
  await askTheAi(user, "¿Dónde está mi pedido?");
  await agent.locator(".message", { hasText: /^AISu pedido sale mañana/ }).waitFor();

  await press(agent, "Take over");
  await shows(agent, "A person joined the DM.");
  await press(agent, "Translate");
  await agent.locator(".message", { hasText: /¿Dónde está mi pedido\?.*\(en\): Where is my order\?/ }).waitFor();

  const markup = '<img src=x onerror="alert(1)"><script>alert(2)</script>';
  await replyField(agent).fill(markup);
  await page.keyboard.press("Enter");
  await user.getByText(markup).waitFor();
  assert.equal(await page.locator("main img, main script").count(), 0);
  assert.deepEqual((await captions(user)).slice(1), ["AI", "Person: Demo agent A"]);

  await press(agent, "Release");
  await shows(user, "Human assistance ended.");
});

test("a keyboard alone escalates by a rule, claims and replies", async (t) => {
  const { page, user, agent } = await openPanes(t);
  await tabTo(page, user.getByRole("textbox"));
  await page.keyboard.type("A refund, please\n");
  await shows(agent, "A person has been requested.");
  await tabTo(page, button(agent, "Claim"));
  await page.keyboard.press("Enter");
  await shows(agent, "A person joined the DM.");
  await tabTo(page, replyField(agent));
  await page.keyboard.type("Done\n");
  await user.getByText("Done", { exact: true }).waitFor();
});

test("each pane opens in a window of its own, on the same DM", async (t) => {
  const { page, user, agent } = await openPanes(t);
  const windows = [];
  for (const pane of [user, agent]) {
    const [opened] = await Promise.all([
      page.context().waitForEvent("page"),
      pane.getByRole("link", { name: "Own window" }).click(),
    ]);
    await shows(opened, "Choose AI assistance");
    windows.push(opened);
  }
  await press(windows[0], "Ask for a person");
  await press(windows[1], "Claim");
  for (const scope of [...windows, user]) await shows(scope, "A person joined the DM.");
});

/** For each drill: what its rows must say, in order, and the authors of the messages that it leaves. */
const DRILLS = {
  "Late draft": [[/^HUMAN_CLAIMED/, /^AI_DRAFTED\|Rejected: stale.*\|human_active\|4\|turn:m1\|\|person_joined$/], 0],
  "Mid-sentence": [[/^USER_MESSAGE.*ai_generating/, /^HUMAN_CLAIMED agent-a\|Accepted.*human_active/], 1],
  "Two claims": [
    [/^HUMAN_CLAIMED agent-.\|Accepted/, /^HUMAN_CLAIMED agent-.\|Rejected: already_claimed it belongs to agent-/],
    0,
  ],
  "Moderation down": [[/^AI_DRAFTED\|Accepted/, /^MODERATION_REJECTED.*\|handoff_pending\|/], 0],
  "Unknown delivery": [
    [
      /^BOT_DELIVERY_UNKNOWN.*\|delivery_unknown\|2\|turn:m1\|ai:dm-\w+:turn:m1\|checking_delivery$/,
      /^DELIVERY_RECONCILED.*\|ai_ready\|2\|turn:m1\|ai:/,
    ],
    1,
  ],
  Release: [
    [
      /^HUMAN_RELEASED.*\|consent_required/,
      /^USER_MESSAGE\|Accepted\|consent_required/,
      /^HUMAN_MESSAGE agent-a\|Rejected/,
    ],
    0,
  ],
  Restart: [[/^USER_MESSAGE.*ai_generating/, /^AI_DRAFTED\|Accepted/, /^BOT_DELIVERED\|Accepted.*ai_ready/], 1],
};

test("one click runs each drill", async (t) => {
  const page = await open(t, "?page=drills");
  for (const [name, [patterns, aiMessages]] of Object.entries(DRILLS)) {
    await t.test(name, async () => {
      await page.getByRole("button", { name }).click();
      await shows(page, `${name}: finished`);
      const rows = (await timeline(page)).map((cells) => cells.join("|"));
      const places = patterns.map((pattern) => rows.findIndex((row) => pattern.test(row)));
      assert.ok(
        places.every((place, index) => place > (places[index - 1] ?? -1)),
        `${places} in\n${rows.join("\n")}`,
      );
      assert.equal(await page.locator(".message.ai").count(), aiMessages);
      if (name !== "Mid-sentence") return;
      assert.deepEqual((await page.locator(".message").allTextContents()).slice(-2), [
        "AI, cut offYour order ships tomorrow, and I can also offer",
        "A person joined the DM.",
      ]);
    });
  }
  await page.getByText("After step 2 the authority was closed.").waitFor();
  await assertAccessible(page);
});
