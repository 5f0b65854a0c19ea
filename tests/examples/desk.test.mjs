import assert from "node:assert/strict";
import { test } from "node:test";
import pg from "pg";
import { freePort } from "../../scripts/services/port.mjs";
import { startPostgres } from "../../scripts/services/postgres.mjs";
import { launchChromium } from "../support/browser.mjs";
import { drawPicture, loadedWidth } from "../support/picture.mjs";
import { startServer } from "../support/programs.mjs";
import { hasMessage, hasStatus, installExample, openPage, press, write } from "./support.mjs";

const NOTE = "Second charge confirmed in the ledger";
const list = (agent, name) => agent.getByRole("navigation", { name });
const listed = (agent, name) => list(agent, name).locator("b").allTextContents();

async function claim(agent, customer) {
  await press(list(agent, "Waiting"), customer);
  await press(agent, "Claim");
  await list(agent, "Mine").getByRole("button", { name: customer }).waitFor();
}

test("two agents and three customers work through the desk example on PostgreSQL", async (t) => {
  const folder = installExample("desk");
  const [postgres, browser] = await Promise.all([startPostgres(), launchChromium()]);
  const env = { DATABASE_URL: postgres.url, PORT: await freePort() };
  const start = () => startServer(folder, ["npm", "start"], { env });
  let server = await start();
  t.after(() => browser.close().then(server.stop).then(postgres.stop));
  const open = (identity) => openPage(t, browser, `${server.url}/?as=${identity}`);
  const [one, two, three, billing, shipping] = await Promise.all(
    ["customer:one", "customer:two", "customer:three", "agent:billing", "agent:shipping"].map(open),
  );
  const sentToTwo = [];
  // Chromium does not keep every body that a page reads as a stream, so the answers pass through here.
  await two.route("**/dm/**", (route) =>
    route
      .fetch({ timeout: 0 })
      .then(async (response) => sentToTwo.push(await response.text()) && route.fulfill({ response }))
      .catch(() => route.abort().catch(() => {})),
  );

  await t.test("the AI answers", async () => {
    await write(one, "Message", "When will it ship?");
    await hasMessage(one, "AI Orders ship within two days.");
  });

  await t.test("the AI hands off to a queue, with a last line and a summary", async () => {
    await write(two, "Message", "I was charged twice");
    await hasMessage(two, "AI I'll get a colleague.");
    await two.getByText("You are number 1 in the queue.").waitFor();
    await press(three, "Ask for a person");
    await list(shipping, "Waiting").getByText("three").waitFor();
    await list(billing, "Waiting").getByText("2 new").waitFor();
    await claim(billing, "two");
    await billing.getByText("2 new").waitFor({ state: "detached" });
    await billing.getByText("A billing question: I was charged twice").waitFor();
    await hasStatus(two, "A person joined the DM.");
    assert.deepEqual([await listed(billing, "Waiting"), await listed(shipping, "Waiting")], [[], ["three"]]);
  });

  await t.test("a note and a photo", async () => {
    await write(billing, "Note", NOTE);
    await write(billing, "Reply", "Please send the receipt.");
    await hasMessage(two, "The billing desk Please send the receipt.");
    await two.getByLabel("Send a photo").setInputFiles(await drawPicture(two, "receipt.png"));
    assert.equal(await loadedWidth(billing, "receipt.png"), 240);
  });

  await t.test("a requeue puts it at the end of the other queue", async () => {
    await press(billing, "Pass to shipping");
    await two.getByText("You are number 2 in the queue.").waitFor();
    await list(billing, "Mine").getByRole("button").waitFor({ state: "detached" });
    await claim(shipping, "three");
    await two.getByText("You are number 1 in the queue.").waitFor();
  });

  await t.test("a restart loses nothing, not even what was typed or picked meanwhile", async () => {
    await server.stop();
    await three.getByLabel("Send a photo").setInputFiles(await drawPicture(three, "parcel.png"));
    await hasMessage(three, "parcel.png (sending…)");
    await write(three, "Message", "Are you there?");
    await shipping.getByRole("textbox", { name: "Reply" }).fill("Half typed");
    server = await start();
    await hasMessage(shipping, "Customer Are you there?");
    assert.equal(await loadedWidth(shipping.getByRole("listitem").nth(-2), "parcel.png"), 240);
    await claim(shipping, "two");
    await hasMessage(shipping, `Note ${NOTE}`);
    assert.equal(await loadedWidth(shipping, "receipt.png"), 240);
    await write(shipping, "Reply", "The refund is on its way.");
    await hasMessage(two, "The shipping desk The refund is on its way.");
    for (const customer of [two, three]) await hasStatus(customer, "A person joined the DM.");
    assert.deepEqual((await listed(shipping, "Mine")).sort(), ["three", "two"]);
  });

  await t.test("a half-typed reply outlives a switch of chats and a reload", async () => {
    await shipping.reload();
    await press(list(shipping, "Mine"), "three");
    assert.equal(await shipping.getByRole("textbox", { name: "Reply" }).inputValue(), "Half typed");
  });

  await t.test("a file that is no picture is refused by name", async () => {
    const dialog = one.waitForEvent("dialog").then(async (shown) => [shown.message(), await shown.dismiss()]);
    await one.getByLabel("Send a photo").setInputFiles({ name: "x.png", mimeType: "image/png", buffer: Buffer.of(1) });
    assert.match((await dialog)[0], /^x\.png was not sent/);
  });

  await t.test("the customer's browser got neither the note nor the summary", async () => {
    await two.close();
    const received = sentToTwo.join();
    assert.match(received, /Please send the receipt/);
    assert.doesNotMatch(received, new RegExp(`${NOTE}|A billing question`));
  });

  await t.test("the app has no table of its own", async () => {
    const client = new pg.Client(postgres.url);
    await client.connect();
    const { rows } = await client.query("select distinct schemaname from pg_stat_user_tables");
    await client.end();
    assert.deepEqual(rows, [{ schemaname: "floorkeeper" }]);
  });
});
