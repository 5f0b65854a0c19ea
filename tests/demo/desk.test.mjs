import assert from "node:assert/strict";
import { test } from "node:test";
import pg from "pg";
import { drawPicture, loadedWidth } from "../support/picture.mjs";
import {
  alerts,
  assertAccessible,
  assertInView,
  button,
  card,
  DESKTOP,
  PHONE,
  press,
  runDemo,
  shows,
  type,
} from "./support.mjs";

const { open, restart, urlOf, databaseUrl } = runDemo(() => ({ pace: async () => {} }));

const row = (agent, list, dm) => agent.getByRole("list", { name: list }).getByRole("button", { name: dm });
const field = (page, name) => page.getByRole("textbox", { name });
const desk = (t, agent) => open(t, `?page=desk&as=agent-${agent}`);
const WRITES = /\/api\/dm\/(events|actions)/;

async function write(page, name, text) {
  await field(page, name).fill(text);
  await page.keyboard.press("Enter");
}

async function waitingUser(t, dm) {
  const user = await open(t, `?page=call&as=user&dm=${dm}`);
  await press(user, "Ask for a person");
  return user;
}

/** Acts for a customer who has no page. */
function asUser(dm, event) {
  return fetch(urlOf(`api/dm/events?conversationId=${dm}&protocol=2`), {
    method: "POST",
    headers: { "x-demo-identity": "user", "content-type": "application/json" },
    body: JSON.stringify({ requestId: crypto.randomUUID(), event }),
  });
}
const waiting = (dm) => asUser(dm, { type: "REQUEST_HUMAN" });

async function sendPicture(page, name) {
  await page.getByLabel("Picture…").setInputFiles(await drawPicture(page, name));
}

async function claim(agent, dm) {
  await row(agent, "Waiting", dm).click();
  await press(agent, "Claim");
  await row(agent, "Mine", dm).waitFor();
}

// This comes first, while agent B has never had a desk open.
test("a transfer to a colleague who is away waits behind a warning", async (t) => {
  await waiting("away");
  const agent = await desk(t, "a");
  await claim(agent, "away");
  await press(agent, "Transfer");
  await agent.getByRole("alert").getByText("Demo agent B is away").waitFor();
  assert.equal(await button(agent, "Release").isEnabled(), true);
  await press(agent, "Transfer anyway");
  await shows(agent, "Another person took over the DM.");
  assert.equal(await alerts(agent), "");
});

test("the AI's summary, a note and a picture reach the agent, and only the picture is the user's to see", async (t) => {
  const [user, agent] = [await open(t, "?page=call&as=user&dm=summary"), await desk(t, "a")];
  await press(user, "Let the AI answer");
  await press(user, "I was charged twice");
  await user.getByText("I’ll get a colleague.").waitFor();
  await row(agent, "Waiting", /summary.*Passed on by the AI/).waitFor();
  await claim(agent, "summary");
  await agent.getByText("Nothing has been checked or promised.").waitFor();
  await write(agent, "Note", "Looks genuine");
  await agent.locator(".message", { hasText: /^Note for agents: Demo agent A.*Looks genuine/ }).waitFor();
  await write(agent, "Reply", "Please send the receipt.");
  await user.getByText("Please send the receipt.").waitFor();
  await sendPicture(user, "receipt.png");

  assert.equal(await loadedWidth(agent, "receipt.png"), 240);
  assert.doesNotMatch(await user.content(), /Looks genuine|checked or promised/);
  await assertAccessible(agent);
});

test("an attachment from elsewhere is neither loaded nor linked, and a script URL is refused", async (t) => {
  const agent = await open(t, "?page=desk&dm=links");
  await shows(agent, "Choose AI assistance");
  const attach = (url) =>
    asUser("links", {
      type: "USER_MESSAGE",
      messageId: url,
      text: "Look",
      attachments: [{ url, mediaType: "image/png" }],
    });
  assert.deepEqual([(await attach("javascript:alert(1)")).status, (await attach("/api/setup")).status], [400, 200]);
  await agent.getByText("not loaded").waitFor();
  assert.equal(await agent.locator(".message img, .message a").count(), 0);
});

test("an agent's claimed and transferred DMs are all listed as theirs", async (t) => {
  await Promise.all([waiting("first"), waiting("second")]);
  const [a, b] = [await desk(t, "a"), await desk(t, "b")];
  await claim(a, "second");
  await claim(a, "first");

  await press(a, "Transfer");
  await row(b, "Mine", "first").waitFor();
  await row(a, "Mine", "first").waitFor({ state: "detached" });
  await row(a, "Mine", "second").click();
  await press(a, "Put back");
  await row(b, "Waiting", /^second.*Put back by an agent/).waitFor();
});

test("a row counts what its agent has not seen: while scrolled up, in an outage, or as a colleague's note", async (t) => {
  const say = (text) => asUser("unread", { type: "USER_MESSAGE", messageId: crypto.randomUUID(), text });
  const marked = (page, mark) => row(page, "Mine", new RegExp(`^unread ${mark}`)).waitFor();
  const NO_MARK = "(?!\\d+ new)";
  await Promise.all([waiting("unread"), waiting("aside")]);
  await say("A long story. ".repeat(400));
  const [a, b] = [await desk(t, "a"), await open(t, "?page=desk&as=agent-b&dm=unread")];
  await claim(a, "unread");
  await marked(a, NO_MARK);

  await a.getByRole("log").evaluate((box) => box.scrollTo(0, 0));
  await say("Hello?");
  await a.getByRole("log").getByText("Hello?").waitFor();
  await marked(a, "1 new");
  await a.getByRole("log").getByText("Hello?").scrollIntoViewIfNeeded();
  await marked(a, NO_MARK);

  await write(a, "Reply", "Reading it now");
  await row(a, "Waiting", "aside").click();
  await row(a, "Mine", /^unread (?!\d+ new).*Reading it now/).waitFor();
  await a.context().setOffline(true);
  await say("Thanks");
  await write(b, "Note", "A regular customer");
  await a.context().setOffline(false);
  await marked(a, "2 new");

  // The mark is the agent's and not the tab's.
  const other = await desk(t, "a");
  await row(other, "Mine", /^unread 2 new/).click();
  await marked(a, NO_MARK);
});

test("a reply on its way and a half-typed one survive a switch of DMs and a reload", async (t) => {
  const [user] = [await waitingUser(t, "kept"), await waiting("other")];
  const agent = await desk(t, "b");
  await claim(agent, "kept");
  await agent.route(WRITES, (route) => route.abort());
  await write(agent, "Reply", "On its way");
  await field(agent, "Reply").fill("Half typed");
  await row(agent, "Waiting", "other").click();
  await row(agent, "Mine", "kept").click();
  for (const _ of ["switched", "reloaded"]) {
    await agent.locator(".message", { hasText: "(sending)On its way" }).waitFor();
    assert.equal(await field(agent, "Reply").inputValue(), "Half typed");
    await agent.reload();
  }
  // It leaves even from a desk that has no DM open.
  await agent.goto(urlOf("?page=desk&as=agent-b"));
  await agent.unroute(WRITES);
  await user.getByText("On its way").waitFor();
});

test("a picture outlives an outage, a switch of DMs and a reload, and later text waits for it", async (t) => {
  const [user] = [await waitingUser(t, "upload"), await waiting("elsewhere")];
  const agent = await desk(t, "a");
  await claim(agent, "upload");
  await agent.route(/\/api\/pictures/, (route) => route.abort());
  await sendPicture(agent, "label.png");
  assert.equal(await loadedWidth(agent.locator(".message", { hasText: "(uploading)" }), "label.png"), 240);
  await write(agent, "Reply", "That is the label.");
  await row(agent, "Waiting", "elsewhere").click();
  await agent.reload();
  await agent.unrouteAll();
  await user.getByText("That is the label.").waitFor();
  assert.equal(await loadedWidth(user.locator(".message.human").first(), "label.png"), 240);
});

test("a reply that is refused after its DM was closed gets a list of its own", async (t) => {
  await Promise.all([waiting("closed"), waiting("next")]);
  const agent = await desk(t, "a");
  await claim(agent, "closed");
  await agent.route(WRITES, (route) => route.abort());
  await write(agent, "Reply", "Too late to help");
  await row(agent, "Waiting", "next").click();
  await asUser("closed", { type: "END", epoch: 2 });
  await agent.unroute(WRITES);
  await row(agent, "Not sent", /closed.*Too late to help/).click();

  // Its cause is still true once the DM is open again.
  await asUser("closed", { type: "REOPENED", epoch: 3 });
  await shows(agent, "Choose AI assistance");
  await press(agent.locator(".unsent", { hasText: /Not sent\. The DM was .* at the time\./ }), "Discard");
  await agent.getByRole("list", { name: "Not sent" }).waitFor({ state: "detached" });
});

test("what cannot be done says why", async (t) => {
  await waiting("reasons");
  const agent = await open(t, "?page=desk&as=agent-b&dm=reasons");
  await shows(agent, "A person has been requested.");
  await write(agent, "Reply", "Hello");
  assert.deepEqual(
    [await alerts(agent), await field(agent, "Reply").inputValue()],
    ["Not sent. Claim this DM first.", "Hello"],
  );

  // The second claim leaves before the answer to the first has come.
  await agent.route(WRITES, (route) => route.abort());
  await press(agent, "Claim");
  await press(agent, "Claim");
  await agent.unroute(WRITES);
  await agent.getByRole("alert").getByText("You already have this DM.").waitFor();

  for (const [name, content] of [
    ["empty.png", ""],
    ["false.png", "Only text"],
  ]) {
    await agent.getByLabel("Picture…").setInputFiles({ name, mimeType: "image/png", buffer: Buffer.from(content) });
    await agent.getByRole("alert").getByText(`${name} was not sent: it is not a PNG`).waitFor();
  }
  assert.equal(await agent.locator(".message.own").count(), 0);

  for (const page of ["desk", "call", "call&as=user"]) {
    await agent.goto(urlOf(`?page=${page}&dm=${"x".repeat(300)}`));
    await agent
      .getByRole("alert")
      .getByText(/conversationId/)
      .waitFor();
  }
});

test("the menu keeps the agent, and a scripted customer can be translated", async (t) => {
  const agent = await desk(t, "b");
  await agent.getByRole("link", { name: "Agent desk" }).click();
  await press(agent, "Three scripted customers arrive");
  await row(card(agent, "Demo agent B"), "Waiting", "blue kettle").first().click();
  await press(agent, "Translate");
  await agent.getByText("(en): I want a refund for the blue kettle").waitFor();
});

for (const viewport of [DESKTOP, PHONE]) {
  test(`at ${viewport.width} px the message field, the waiting list and the chat's title are in view`, async (t) => {
    const dm = `view-${viewport.width}`;
    await Promise.all([dm, `also-${viewport.width}`, `and-${viewport.width}`].map(waiting));
    const page = await open(t, "?page=desk", { viewport });
    await claim(page, dm);
    const list = page.getByRole("list", { name: "Waiting" });
    await assertInView(
      field(page, "Reply"),
      field(page, "Note"),
      list,
      page.getByRole("heading", { name: `DM ${dm}` }),
    );
    assert.ok((await list.boundingBox()).height >= 90);
    for (const query of ["?page=call&as=user", "?page=call"]) {
      await page.goto(urlOf(query));
      await assertInView(field(page, "Message"));
    }
    if (viewport === DESKTOP) await assertInView(field(page, "Reply as Demo agent A"));
  });
}

test("three refused messages all stay, in plain words, to try again or discard", async (t) => {
  const user = await open(t, "?page=call&as=user&dm=refused");
  await shows(user, "Choose AI assistance");
  await user.route(WRITES, (route) =>
    route.fulfill({ status: 429, json: { refusedBy: "floorkeeper", error: "above requestsPerMinute" } }),
  );
  for (const text of ["One", "Two", "Three"]) await type(user, text);
  const unsent = user.locator(".unsent", { hasText: "too many in a minute" });
  await unsent.nth(2).waitFor();
  await user.unroute(WRITES);
  await button(unsent.first(), "Discard").dblclick();
  await press(unsent.first(), "Try again");
  await user.reload();
  await shows(user, "Choose AI assistance");
  await user.getByText("Two").waitFor();
  assert.deepEqual(await user.locator(".message p").allTextContents(), ["Two", "Three"]);
  assert.equal(await unsent.count(), 1);

  const long = "x".repeat(100_001);
  await type(user, long);
  assert.equal(await user.locator(".unsent", { hasText: "That is too long" }).locator("p").textContent(), long);
});

test("a double-click acts once", async (t) => {
  const page = await open(t, "?page=call&dm=double");
  const [user, agent] = [card(page, "Caller"), card(page, "Demo agent A")];
  await shows(user, "Choose AI assistance");
  await button(user, "Let the AI answer").dblclick();
  await press(user, "Ask for a person");
  await button(agent, "Claim").dblclick();
  await button(agent, "Release").dblclick();
  await page.locator("tbody tr", { hasText: "HUMAN_RELEASED" }).waitFor();
  assert.equal(await page.locator("tbody tr").count(), 4);
  assert.deepEqual((await page.getByRole("alert").allTextContents()).filter(Boolean), []);
});

test("sending shows the new message, although the transcript was scrolled up", async (t) => {
  const user = card(await open(t, "?page=call&as=user"), "Caller");
  await shows(user, "Choose AI assistance");
  await type(user, "A long message. ".repeat(100));
  const log = user.getByRole("log");
  await log.evaluate((box) => box.scrollTo(0, 0));
  await type(user, "The newest");
  await log.getByText("The newest").waitFor();
  assert.ok(await log.evaluate((box) => box.scrollTop > 0 && box.scrollHeight - box.scrollTop - box.clientHeight < 9));
});

test("a user and two agents in three contexts race on PostgreSQL: one wins, and the other is told who", async (t) => {
  const user = await open(t, "?page=call&as=user&dm=race");
  const agents = [await open(t, "?page=desk&as=agent-a"), await open(t, "?page=desk&as=agent-b")];
  await press(user, "Ask for a person");

  // Each claim is held until both have left their pages, so neither agent can know of the other's.
  const held = [];
  for (const agent of agents) {
    await agent.getByRole("button", { name: /^race .*Asked for a person/ }).click();
    await shows(agent, "A person has been requested.");
    await agent.route(WRITES, (route) => {
      if (held.push(route) === 2) for (const claim of held) claim.continue();
      else if (held.length > 2) route.continue();
    });
  }
  await Promise.all(agents.map((agent) => press(agent, "Claim")));

  const told = agents.map((agent) => agent.getByRole("alert").getByText("Too late"));
  const loser = await Promise.any(told.map((alert, index) => alert.waitFor().then(() => index)));
  const winner = 1 - loser;
  assert.equal(await told[loser].textContent(), `Too late: Demo agent ${"AB"[winner]} has this DM.`);
  for (const page of [user, ...agents]) await shows(page, "A person joined the DM.");
  assert.equal(await told[winner].count(), 0);
  assert.equal(await button(agents[winner], "Release").isEnabled(), true);
  assert.equal(await button(agents[loser], "Release").isEnabled(), false);

  for (const _ of ["live", "reloaded"]) {
    await shows(user, "A person joined the DM.");
    assert.equal(await user.getByText("A person joined the DM.").count(), 1);
    await user.reload();
  }

  const client = new pg.Client(databaseUrl());
  await client.connect();
  const { rows } = await client.query("select count(*)::int from floorkeeper_demo.conversations where id = 'race'");
  await client.end();
  assert.deepEqual(rows, [{ count: 1 }]);
});

test("pictures outlive a restart on PostgreSQL, however many there are, and an outage is named", async (t) => {
  const [user, agent] = [await waitingUser(t, "album"), await desk(t, "a")];
  await sendPicture(user, "first.png");
  await row(agent, "Waiting", /album.*A picture/).waitFor();
  const { buffer: body } = await drawPicture(user, "more.png");
  for (let count = 0; count < 51; count++) {
    const request = { method: "PUT", headers: { "content-type": "image/png" }, body };
    assert.equal((await fetch(urlOf(`api/pictures/${crypto.randomUUID()}`), request)).status, 204);
  }
  await restart(async () => {
    await press(agent, "Three scripted customers arrive");
    await agent.getByRole("alert").getByText("cannot be reached").waitFor();
  });
  await row(agent, "Waiting", "album").click();
  assert.equal(await loadedWidth(agent, "first.png"), 240);
});

// This comes last, since it leaves the demo on its embedded database.
test("the default demo starts empty: the page says that the DM is gone, and can start it anew", async (t) => {
  const user = await waitingUser(t, "gone");
  await user.getByText("You are number").waitFor();
  await restart(undefined, { databaseUrl: undefined });

  await shows(user, "This DM is gone.");
  await press(user, "Start it anew");
  await shows(user, "Choose AI assistance");
  await press(user, "Ask for a person");
  await user.getByText("You are number 1").waitFor();
  await sendPicture(user, "anew.png");
  assert.equal(await loadedWidth(await open(t, "?page=desk&dm=gone"), "anew.png"), 240);
});
