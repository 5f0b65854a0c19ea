// The example's screens and ports in Chromium, through react-native-web, with stand-ins for the native modules.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { build } from "esbuild";
import { encodeWav } from "../../pkg/esm/adapters/shared/wav.js";
import { RATE, speakTones } from "../audio/tones.mjs";
import { launchChromium, serve } from "../support/browser.mjs";
import { example, work } from "../support/hermes.mjs";

const standIn = (name) => join(import.meta.dirname, "stand-ins", `${name}.mjs`);
await build({
  absWorkingDir: example,
  entryPoints: ["index.ts"],
  outfile: join(work, "screens.js"),
  bundle: true,
  conditions: ["react-native"],
  resolveExtensions: [".web.js", ".js", ".ts", ".tsx"],
  define: { "process.env": "ENV", "process.env.NODE_ENV": '"development"', global: "globalThis", __DEV__: "true" },
  alias: {
    "react-native": "react-native-web",
    expo: standIn("expo"),
    "expo-speech": standIn("expo-speech"),
    "react-native-audio-api": standIn("audio-api"),
    "expo-sqlite/kv-store": standIn("kv-store"),
  },
});
const browser = await launchChromium();
after(() => browser.close());

async function open(t, query = "", env = {}) {
  const html = `<!doctype html><meta charset="utf-8"><main style="display:flex;height:95vh"></main><script>ENV = ${JSON.stringify(env)}</script><script src="screens.js"></script>`;
  const page = await browser.newPage({ viewport: { width: 390, height: 700 } });
  page.setDefaultTimeout(120_000);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  page.on("console", (message) => /floorkeeper/.test(message.text()) && errors.push(message.text()));
  t.after(() => assert.deepEqual(errors, []));
  await page.goto(`${await serve(t, work, { "/": () => html })}/${query}`);
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const sees = (text) => page.getByText(text, { exact: true }).first().waitFor();
  async function type(text) {
    await page.getByLabel("Message").fill(text);
    await press("Send");
  }
  async function hear(transcript, isFinal) {
    await page.waitForFunction(() => recognizer.isRunning);
    await page.evaluate((event) => recognizer.emit("result", event), { results: [{ transcript }], isFinal });
  }
  const goToBackground = () =>
    page.evaluate(() => {
      Object.defineProperty(document, "visibilityState", { value: "hidden" });
      document.dispatchEvent(new Event("visibilitychange"));
    });
  return { page, press, sees, type, hear, goToBackground };
}

test("the DM screen gets a reply, hands off, and is the same after a restart", async (t) => {
  const { page, press, sees, type } = await open(t);
  await press("Use AI");
  await type("Where is my parcel?");
  await sees("This is a scripted reply.");
  await press("Ask for a person");
  await sees("The AI is silent while I am here.");
  await page.reload();
  await sees("Where is my parcel?");
  assert.equal(await page.getByRole("status").first().textContent(), "A person joined the DM.");
  await page.screenshot({ path: join(work, "dm.png") });
});

test("the DM screen can be talked to: a cut reply keeps its heard words, and typing goes on after the call", async (t) => {
  const { page, press, sees, type, hear } = await open(t);
  await press("Use AI");
  await press("Talk");
  await hear("Where is my parcel?", true);
  await page.waitForFunction(() => globalThis.utterance);
  await page.evaluate(() => utterance.onBoundary({ charIndex: "This is a ".length }));
  await press("Hang up");
  await sees("AI, interrupted");
  await sees("This is a");
  await type("Still there?");
  await sees("This is a scripted reply.");
  await page.screenshot({ path: join(work, "call.png") });
});

test("going to the background cuts the reply at the last word heard, and that is what is stored", async (t) => {
  const { page, press, sees, hear, goToBackground } = await open(t);
  await press("Voice");
  await press("Listen");
  await hear("Any trains?", true);
  await page.waitForFunction(() => globalThis.utterance);
  await page.evaluate(() => utterance.onDone());
  await page.waitForFunction(() => utterance.text.startsWith("Cut it short"));
  await page.evaluate(() => utterance.onBoundary({ charIndex: "Cut it ".length }));
  await goToBackground();
  await page.waitForFunction(() => !globalThis.utterance && !recognizer.isRunning);
  await page.reload();
  await press("Voice");
  await sees("AI, interrupted");
  await sees("This is a scripted reply. Cut it");
  await page.screenshot({ path: join(work, "voice.png") });
});

test("with a speech service, a cut reply keeps the words that were found in its audio", async (t) => {
  const { page, press, sees, type } = await open(t, "", { EXPO_PUBLIC_SPEECH_URL: "/api" });
  await page.route("**/api/audio/speech", async (route) => {
    // Half a minute of silence follows the first sentence, and the cut falls in it.
    const { samples } = speakTones(route.request().postDataJSON().input);
    const padded = new Float32Array(30 * RATE);
    padded.set(samples);
    const body = Buffer.from(await new Blob([encodeWav(padded, RATE)]).arrayBuffer());
    await route.fulfill({ contentType: "audio/wav", body });
  });
  await press("Voice");
  await type("Any trains?");
  await sees("This is a scripted reply.");
  await press("Interrupt");
  await sees("Ready.");
  assert.equal(await page.getByText("Cut it").count(), 0);
  await sees("This is a scripted reply.");
  await page.screenshot({ path: join(work, "audio.png") });
});

test("going to the background drops words that were not final", async (t) => {
  const { page, press, sees, hear, goToBackground } = await open(t);
  await press("Voice");
  await press("Listen");
  await hear("cancel my", false);
  await sees("cancel my");
  await goToBackground();
  await sees("Listen");
  assert.equal(await page.getByText("cancel my").count(), 0);
  assert.match(await page.evaluate(() => localStorage.getItem("voice")), /"phase":"aborted"/);
});

test("on Android 13 one run hears every utterance, so nothing beeps, and one that matches nothing is dropped", async (t) => {
  const { page, press, sees, hear } = await open(t, "?android");
  await press("Voice");
  await press("Listen");
  await hear("Any trains?", true);
  await hear("cancel my", false);
  await sees("cancel my");
  await page.evaluate(() => recognizer.emit("nomatch", null));
  await page.getByText("cancel my").waitFor({ state: "detached" });
  await hear("Any buses?", true);
  await sees("Any trains?");
  await sees("Any buses?");
  assert.equal(await page.evaluate(() => recognizer.beeps), 0);
});

test("without the recognizer, as in Expo Go, typed turns are spoken", async (t) => {
  const { page, press, type } = await open(t, "?expo-go");
  await press("Voice");
  await type("Any trains?");
  await page.waitForFunction(() => globalThis.utterance);
  assert.equal(await page.getByRole("button", { name: "Listen" }).count(), 0);
});
