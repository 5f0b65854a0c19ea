// Chromium's own microphone code, playing a file of made-up speech, under the built-in detector.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { encodeWav } from "../../pkg/esm/adapters/shared/wav.js";
import { launchChromium } from "../support/browser.mjs";
import { serveBundle } from "../support/bundled-page.mjs";
import { temporaryFolder } from "../support/programs.mjs";
import { babble, hush, RATE } from "./sounds.mjs";

const file = join(temporaryFolder(), "microphone.wav");
writeFileSync(file, encodeWav(Float32Array.of(...hush(300), ...babble(1000), ...hush(2000)), RATE));
const browser = await launchChromium("--use-fake-device-for-media-stream", `--use-file-for-fake-audio-capture=${file}`);
after(() => browser.close());

async function open(t, permissions, head = "") {
  const context = await browser.newContext({ permissions });
  t.after(() => context.close());
  const page = await context.newPage();
  await page.goto(await serveBundle(t, new URL("./page.mjs", import.meta.url)));
  await page.evaluate((html) => document.head.insertAdjacentHTML("beforeend", html), head);
  const start = () => page.evaluate(() => globalThis.session.start());
  await start();
  const shows = (code) => page.waitForFunction((wanted) => globalThis.session.getView().status.code === wanted, code);
  return { context, page, start, shows };
}

test("a microphone that is denied, allowed, heard and then withdrawn", async (t) => {
  const { context, page, start, shows } = await open(t, []);
  await shows("microphone_denied");
  await context.grantPermissions(["microphone"]);
  await start();
  await page.waitForFunction(() => globalThis.session.context({ system: false })[0]?.content === "Heard at 16000.");
  assert.ok(await page.evaluate(() => globalThis.tracks[0].getSettings().echoCancellation));

  await context.clearPermissions();
  await context.grantPermissions([]);
  await shows("microphone_unavailable");
});

test("a policy that blocks the worklet is named, and the microphone is released", async (t) => {
  const policy = `<meta http-equiv="Content-Security-Policy" content="script-src 'self' 'unsafe-eval'">`;
  const { page, shows } = await open(t, ["microphone"], policy);
  await shows("recognition_error");
  const [error, state] = await page.evaluate(() => [globalThis.errors[0], globalThis.tracks[0].readyState]);
  assert.match(error, /needs blob: in script-src/);
  assert.equal(state, "ended");
});
