import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/lib/run.mjs";
import { freePort } from "../../scripts/services/port.mjs";
import { launchChromium } from "../support/browser.mjs";
import { exec, startServer } from "../support/programs.mjs";
import { hasMessage, hasStatus, installExample, openPage, press, write } from "./support.mjs";

test("a chat on assistant-ui's external-store runtime", async (t) => {
  const folder = installExample("assistant-ui");
  exec(folder, join(root, "node_modules/.bin/tsc"));
  const server = await startServer(folder, ["npm", "start"], { env: { PORT: await freePort() } });
  const browser = await launchChromium();
  t.after(() => browser.close().then(server.stop));
  const [user, agent] = [await openPage(t, browser, server.url), await openPage(t, browser, `${server.url}/?agent`)];
  const rows = (page) => page.getByRole("listitem");
  const isAtRest = () => user.getByRole("button", { name: "Stop" }).waitFor({ state: "detached" });

  await t.test("a tool runs once the user confirms it", async () => {
    await write(user, "Message", "I want a refund");
    await press(user, "Let the AI answer");
    await user.getByText('Run refund with {"order":"A-17"}?').waitFor();
    await press(user, "Confirm");
    await hasMessage(user, /The shop says: .*The money is on its way/);
    await hasMessage(agent, "refund: finished");
    await isAtRest();
  });

  await t.test("Stop keeps the text that was shown", async () => {
    await write(user, "Message", "Your terms?");
    await hasMessage(user, "Clause 1 is");
    await press(user, "Stop");
    await hasMessage(user, /Clause 1 is.*Cut short/);
  });

  await t.test("a takeover in mid-reply leaves the shown text ahead of the notice", async () => {
    await write(user, "Message", "The terms again");
    await rows(agent).filter({ hasText: "Clause 1 is" }).nth(1).waitFor();
    await press(agent, "Take over");
    await hasMessage(user, "A person joined the DM.");
    const [reply, notice] = (await rows(user).allTextContents()).slice(-2);
    assert.match(reply, /^AI Clause 1 is.*Cut short$/);
    assert.equal(notice, "A person joined the DM.");
  });

  await t.test("typing, a read mark and an erasure reach the other side", async () => {
    await agent.getByRole("textbox").fill("Hel");
    await hasStatus(user, "Typing…");
    await write(agent, "Message", "The code is 1234");
    await hasMessage(user, "Support The code is 1234");
    await hasMessage(agent, /1234.*Seen/);
    await press(agent, "Erase");
    await hasMessage(user, "Support Erased");
    assert.doesNotMatch(await user.content(), /1234/);
  });
});
