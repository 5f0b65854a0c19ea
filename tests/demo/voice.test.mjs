import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { assertAccessible, button, card, litState, press, runDemo, shows, tabTo, timeline, type } from "./support.mjs";

const open = runDemo();
const PLAN = "Plan a day in Lisbon";

/** With the page's clock stopped, a test moves time itself and never races it. */
async function openStopped(t) {
  const page = await open(t, "");
  await page.getByLabel("Stop the clock").check();
  return page;
}

/** Presses "Next event" until an element of the page holds `text`. */
async function stepUntil(page, selector, text) {
  await button(page, "Next event").evaluate(
    async (next, [selector, text]) => {
      const isThere = () => [...document.querySelectorAll(selector)].some((found) => found.textContent.includes(text));
      for (let steps = 0; steps < 400; steps++) {
        // A few tasks, for the ports' promises and React's render.
        for (let task = 0; task < 3; task++) await new Promise((resolve) => setTimeout(resolve));
        if (isThere()) return;
        next.click();
      }
      throw new Error(`${selector} never held "${text}"`);
    },
    [selector, text],
  );
}

const committed = (page) => page.locator(".committed p").evaluateAll((all) => all.map((p) => p.lastChild.textContent));
const struck = (page) => page.locator(".naive del").allTextContents();

test("a turn plays to its end in real time, and all of it is committed", async (t) => {
  const page = await open(t, "");
  await page.getByText("Scripted model").waitFor();
  await type(page, "What did you say?");
  await page.locator(".state.lit", { hasText: "complete" }).waitFor();
  assert.deepEqual([await committed(page), await struck(page)], [["What did you say?", "Nothing yet."], []]);
});

test("an interruption commits the lit words, and the rest is marked in the naive transcript", async (t) => {
  const page = await openStopped(t);
  await press(page, PLAN);
  await stepUntil(page, ".partial", "Lebanon");
  assert.deepEqual([await litState(page), await committed(page)], ["listening", []]);
  await stepUntil(page, ".heard", "custard");
  assert.equal(await litState(page), "speaking");
  const heard = (await page.locator(".heard").textContent()).trim();
  const unheard = await page.locator(".unheard").textContent();
  await press(page, "Interrupt");
  await stepUntil(page, "tbody", "SPEECH_STOPPED");

  assert.deepEqual(await committed(page), [PLAN, `${heard}…`]);
  assert.deepEqual(await struck(page), [` ${unheard.trim()}`]);
  assert.equal(await litState(page), "aborted");
  await assertAccessible(page);
});

test("speaking over a reply cuts it, and a backchannel does not", async (t) => {
  const page = await openStopped(t);
  await type(page, PLAN);
  await stepUntil(page, ".heard", "Start");
  await press(page, "Mm-hm");
  await stepUntil(page, "tbody", "RESUME_SPEECH");
  await stepUntil(page, ".heard", "tram");
  await press(page, "What did you say?");
  await stepUntil(page, ".committed", "you say?");
  const [, cut] = await committed(page);
  assert.match(cut, /^Start with a custard tart in Belém\. Then ride the old tram( up)?…$/);
  await stepUntil(page, ".committed", `You heard me say: ${cut}`);
});

test("the waterfall shows each latency of the scripted providers", async (t) => {
  const page = await openStopped(t);
  await press(page, "What did you say?");
  await stepUntil(page, ".state.lit", "complete");
  const figures = () => card(page, "Latencies").locator(".ms").allTextContents();
  assert.deepEqual(await figures(), ["500 ms", "400 ms", "550 ms", "200 ms", "600 ms", "–"]);
  await type(page, PLAN);
  await stepUntil(page, ".heard", "Start");
  await press(page, "Interrupt");
  await stepUntil(page, "tbody", "SPEECH_STOPPED");
  assert.equal((await figures()).at(-1), "0 ms");
});

const FAULTS = [
  ["No final arrives", "That was not caught in full", 0],
  ["The recognizer fails", "Speech recognition failed", 0],
  ["The connection drops", "The connection was lost", 0, "Reconnect", "Connected again"],
  ["The model times out", "The answer took too long", 1, "Retry the model", "Speaking"],
  ["The model fails", "The answer failed", 1, "Retry the model", "Speaking"],
  ["The reply is empty", "The answer was empty", 1, "Retry the model", "Speaking"],
  ["The audio fails midway", "The audio failed", 2, "Try the audio again", "Speaking"],
  ["The audio stalls", "The audio stalled", 2, "Show as text", "Ready"],
];
for (const [label, status, messages, remedy, recovered] of FAULTS) {
  test(`the switch "${label}" gives its status, and the session recovers`, async (t) => {
    const page = await openStopped(t);
    await page.getByLabel(label).check();
    await press(page, "What did you say?");
    await stepUntil(page, "[role=status]", status);
    assert.deepEqual([await litState(page), (await committed(page)).length], ["failed", messages]);
    await page.getByLabel(label).uncheck();
    await press(page, remedy ?? PLAN);
    await stepUntil(page, "[role=status]", recovered ?? "Speaking");
  });
}

test("a doubled final and the text of a model that ignores its cancel are shown as rejected", async (t) => {
  const page = await openStopped(t);
  await page.getByLabel("The final arrives twice").check();
  await page.getByLabel("The model ignores a cancel").check();
  await press(page, PLAN);
  await stepUntil(page, ".heard", "Start");
  await press(page, "Interrupt");
  await stepUntil(page, "tr.rejected", "MODEL_DELTA");
  await page.getByLabel("Only rejected").check();
  const rows = (await timeline(page)).map(([event, outcome]) => `${event} ${outcome}`);
  assert.match(rows.join("\n"), /^USER_FINAL Rejected: \w+ .+\nMODEL_DELTA Rejected: \w+ .+$/);
  assert.deepEqual([await committed(page), (await struck(page))[0]], [[PLAN, "Start…"], PLAN]);
});

test("the microphone and the browser's voice go through the Web Speech adapter", async (t) => {
  function standIns() {
    globalThis.SpeechRecognition = class {
      start() {
        globalThis.recognizer = this;
      }
      abort() {
        globalThis.recognizer = undefined;
      }
    };
    speechSynthesis.getVoices = () => [{}];
    speechSynthesis.speak = (utterance) => utterance.onboundary({ name: "word", charIndex: 11 });
  }
  const page = await open(t, "", { prepare: (page) => page.addInitScript(standIns) });
  await page.getByText("Browser voice").waitFor();
  await page.getByLabel("Microphone").check();
  await page.evaluate(() => {
    recognizer.onresult({ results: [Object.assign([{ transcript: "plan it", confidence: 1 }], { isFinal: true })] });
    recognizer.onend();
  });
  await page.locator(".heard", { hasText: "Start with" }).waitFor();
  await page.getByLabel("Microphone").uncheck();
  assert.equal(await page.evaluate(() => globalThis.recognizer), undefined);
  await press(page, "Interrupt");
  await page.locator(".committed", { hasText: "Start with…" }).waitFor();
});

test("a keyboard alone types a turn and interrupts it, and markup stays text", async (t) => {
  const page = await open(t, "");
  const markup = "<img src=x onerror=alert(1)><b>bold</b>";
  await tabTo(page, page.getByLabel("Stop the clock"));
  await page.keyboard.press("Space");
  await tabTo(page, page.getByRole("textbox"));
  await page.keyboard.type(`${markup}\n`);
  await shows(page, "Thinking");
  await tabTo(page, button(page, "Interrupt"));
  await page.keyboard.press("Enter");
  await shows(page, "Ready");
  assert.equal(await page.evaluate(() => document.activeElement.textContent), "Interrupt");
  assert.deepEqual([await committed(page), await page.locator("main img").count()], [[markup], 0]);
});

test("a saved log holds no text, opens with a BOM and CRLF, and a bad line is named", async (t) => {
  const page = await openStopped(t);
  await page.getByLabel("The final arrives twice").check();
  await press(page, PLAN);
  await stepUntil(page, ".heard", "Start");
  await press(page, "Interrupt");
  await stepUntil(page, "tbody", "SPEECH_STOPPED");
  const live = await timeline(page);
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Save log")]);
  const lines = (await readFile(await download.path(), "utf8")).trim().split("\n");
  assert.doesNotMatch(lines.join(), /Lisbon|Lebanon|Start|custard/);

  // The DM's page opens a voice log too.
  const other = await open(t, "?page=drills");
  const choose = (name, text) =>
    other.getByLabel("Open log").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
  await choose("bad.jsonl", lines.with(3, '{"type": "USER_PAR').join("\n"));
  await other.getByRole("alert").getByText("Could not open bad.jsonl: line 4 is not valid JSON").waitFor();

  await choose("saved.jsonl", `\uFEFF${lines.join("\r\n\r\n")}\r\n`);
  await other.getByText(`saved.jsonl: ${live.length - 1} accepted, 1 rejected`).waitFor();
  assert.deepEqual([await timeline(other), await litState(other)], [live, "listening"]);
  await other.getByRole("slider").press("End");
  assert.equal(await litState(other), "aborted");
  await press(other, "Previous");
  await press(other, "Previous");
  assert.equal(await litState(other), "speaking");
});
