import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import {
  alerts,
  assertAccessible,
  button,
  card,
  DESKTOP,
  litState,
  PHONE,
  press,
  runDemo,
  shows,
  tabTo,
  timeline,
  type,
} from "./support.mjs";
import { committed, openStopped, PLAN, stepUntil, struck } from "./voice-support.mjs";

const { open } = runDemo();
const status = (page) => page.getByRole("status").textContent();
const buttonIsOff = async (page, name) => (await button(page, name).getAttribute("aria-disabled")) === "true";

/** Fires every timer that is left, so that a deadline which still runs shows its failure. */
async function runToRest(page) {
  await button(page, "Next event").evaluate(async (next) => {
    const count = () => document.querySelector(".inspector input[type=range]").max;
    for (let before; before !== count(); ) {
      before = count();
      next.click();
      for (let task = 0; task < 12 && before === count(); task++) await new Promise((resolve) => setTimeout(resolve));
    }
  });
}

/** Stand-ins for the browser's recognizer and voice. The voice says two words, and then never ends. */
function browserEngines() {
  globalThis.SpeechRecognition = class {
    start() {
      globalThis.recognizer = this;
    }
    abort() {
      globalThis.recognizer = undefined;
    }
  };
  speechSynthesis.getVoices = () => [{}];
  speechSynthesis.speak = (utterance) => {
    if (!utterance.text) return;
    globalThis.isSounding = true;
    utterance.onboundary({ name: "word", charIndex: 11 });
  };
  speechSynthesis.cancel = () => {
    globalThis.isSounding = false;
  };
}

test("a turn plays to its end in real time, and all of it is committed", async (t) => {
  const page = await open(t, "?page=voice");
  await page.getByText("Scripted model").waitFor();
  await type(page, "What did you say?");
  await page.locator(".state.lit", { hasText: "complete" }).waitFor();
  assert.deepEqual([await committed(page), await struck(page)], [["What did you say?", "Nothing yet."], []]);
});

test("an interruption commits the lit words, and the rest is marked in the naive transcript", async (t) => {
  const page = await openStopped(open, t);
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
  const page = await openStopped(open, t);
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
  const page = await openStopped(open, t);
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
  ["The recognizer fails", "Speech recognition failed", 0, "Listen again", "Ready"],
  ["The transcription fails", "That could not be transcribed", 0],
  ["The connection drops", "The connection was lost", 0, "Reconnect", "Connected again"],
  ["The model times out", "The answer took too long", 1, "Retry the model", "Speaking"],
  ["The model fails", "The answer failed", 1, "Retry the model", "Speaking"],
  ["The model’s stream drops", "The answer failed", 1, "Retry the model", "Speaking"],
  ["The reply is empty", "The answer was empty", 1, "Retry the model", "Speaking"],
  ["The audio fails midway", "The audio failed", 2, "Try the audio again", "Speaking"],
  ["The audio stalls", "The audio stalled", 2, "Show as text", "Ready"],
];
for (const [label, status, messages, remedy, recovered] of FAULTS) {
  test(`the switch "${label}" gives its status, and the session recovers`, async (t) => {
    const page = await openStopped(open, t);
    await page.getByLabel(label).check();
    await press(page, "What did you say?");
    await stepUntil(page, "[role=status]", status);
    assert.deepEqual([await litState(page), (await committed(page)).length], ["failed", messages]);
    await page.getByText(`“${label}” is still on. Switch it off`).waitFor();
    await page.getByLabel(label).uncheck();
    await press(page, remedy ?? PLAN);
    await stepUntil(page, "[role=status]", recovered ?? "Speaking");
    assert.equal(await alerts(page), "");
  });
}

test("a doubled final and the text of a model that ignores its cancel are shown as rejected", async (t) => {
  const page = await openStopped(open, t);
  await page.getByLabel("The final arrives twice").check();
  await page.getByLabel("The model ignores a cancel").check();
  assert.equal(await page.getByText("Caught:").count(), 0);
  await press(page, PLAN);
  await stepUntil(page, ".heard", "Start");
  await press(page, "Interrupt");
  await stepUntil(page, "tr.rejected", "MODEL_DELTA");
  await page.getByText(/Caught: the second final was rejected.*Caught: what the model wrote/).waitFor();
  await page.getByLabel("Only rejected").check();
  const rows = (await timeline(page)).map(([event, outcome]) => `${event} ${outcome}`);
  assert.match(rows.join("\n"), /^USER_FINAL Rejected: \w+ .+\nMODEL_DELTA Rejected: \w+ .+$/);
  assert.deepEqual([await committed(page), (await struck(page))[0]], [[PLAN, "Start…"], PLAN]);
});

test("the microphone and the browser's voice go through the Web Speech adapter", async (t) => {
  const page = await open(t, "?page=voice", { prepare: (page) => page.addInitScript(browserEngines) });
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
  const page = await open(t, "?page=voice");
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

for (const [moment, question, selector, cue] of [
  ["while the assistant thinks", "Make it cheaper", "[role=status]", "Thinking"],
  ["in mid-reply", "Make it cheaper", ".heard", "walk"],
  ["on the reply's last word", "What did you say?", ".heard", "Nothing"],
]) {
  test(`"mm-hm" ${moment} leaves no trace, and the session comes to rest as ready`, async (t) => {
    const page = await openStopped(open, t);
    await type(page, question);
    await stepUntil(page, selector, cue);
    await press(page, "Mm-hm");
    await runToRest(page);
    const [asked, reply, ...others] = await committed(page);
    assert.deepEqual([await status(page), await litState(page), asked, others], ["Ready.", "complete", question, []]);
    assert.match(reply, /(little|yet)\.$/);
  });
}

test("a forgotten turn leaves the whole page, and Leave ends the session", async (t) => {
  const page = await openStopped(open, t);
  await type(page, "Plan my secret trip");
  await stepUntil(page, ".heard", "custard");
  await press(page, "Forget");
  await runToRest(page);
  await page.getByText("This turn was forgotten.").waitFor();
  assert.doesNotMatch(await page.content(), /secret|custard/);

  await press(page, "Leave");
  await shows(page, "The session has ended");
  assert.ok(await buttonIsOff(page, PLAN));
  await press(page, "Start a new session");
  await type(page, "What did you say?");
  await page.locator(".committed", { hasText: "Nothing yet." }).waitFor();
});

for (const label of ["The audio fails midway", "The model’s stream drops"]) {
  test(`after "${label}" in a long reply, it can be continued from what was heard`, async (t) => {
    const page = await openStopped(open, t);
    await page.getByLabel(label).check();
    await type(page, PLAN);
    await stepUntil(page, "[role=status]", "failed");
    assert.match(await alerts(page), /port threw/);
    await page.getByLabel(label).uncheck();
    await press(page, "Continue the reply");
    await stepUntil(page, "[role=status]", "Ready");
    const reply = (await page.locator(".message.ai p").textContent()).replace("…", "");
    assert.match(reply, /^Start with a custard tart in Belém\. Then ride the old tram up to the castle .* Alfama\.$/);
    assert.deepEqual([reply.split(" ").length, await alerts(page)], [36, ""]);
  });
}

test("audio that stalls in a long reply is named within seconds", async (t) => {
  const page = await openStopped(open, t);
  await page.getByLabel("The audio stalls").check();
  await type(page, PLAN);
  await stepUntil(page, "[role=status]", "The audio stalled");
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Save log")]);
  const events = (await text(await download.createReadStream())).trim().split("\n").map(JSON.parse);
  const silentMs = events.at(-1).at - events.findLast(({ type }) => type === "SPEECH_PROGRESS").at;
  assert.ok(silentMs < 10_000, `${silentMs} ms`);
});

test("a recognizer that fails switches the microphone off, and its banner goes with the next turn", async (t) => {
  const page = await openStopped(open, t, { prepare: (page) => page.addInitScript(browserEngines) });
  await page.getByLabel("Microphone").check();
  await page.getByLabel("The recognizer fails").check();
  await press(page, PLAN);
  await stepUntil(page, "[role=status]", "Speech recognition failed");
  assert.equal(await page.getByLabel("Microphone").isChecked(), false);
  assert.match(await alerts(page), /port threw/);
  await type(page, PLAN);
  await shows(page, "Thinking");
  assert.equal(await alerts(page), "");
});

test("after the microphone is refused, Listen again asks for it again", async (t) => {
  const page = await openStopped(open, t, { prepare: (page) => page.addInitScript(browserEngines) });
  await page.getByLabel("Microphone").check();
  await page.evaluate(() => recognizer.onerror({ error: "not-allowed" }));
  await button(page, "Listen again").waitFor();
  assert.equal(await page.evaluate(() => globalThis.recognizer), undefined);
  await press(page, "Listen again");
  await page.waitForFunction(() => globalThis.recognizer);
  assert.equal(await page.getByLabel("Microphone").isChecked(), true);
});

for (const label of ["Play aloud", "Stop the clock"]) {
  test(`the switch "${label}" silences the browser's voice in mid-sentence, and the reply goes on`, async (t) => {
    const page = await open(t, "?page=voice", { prepare: (page) => page.addInitScript(browserEngines) });
    await page.getByText("Browser voice").waitFor();
    await type(page, PLAN);
    await page.locator(".heard", { hasText: "Start with" }).waitFor();
    assert.equal(await page.evaluate(() => globalThis.isSounding), true);
    await page.getByLabel(label).click();
    assert.equal(await page.evaluate(() => globalThis.isSounding), false);
    await page.getByLabel("Stop the clock").check();
    await stepUntil(page, ".heard", "Start with a custard tart in Belém. Then");
    assert.deepEqual([await page.evaluate(() => globalThis.isSounding), await alerts(page)], [false, ""]);
  });
}

test("after silent audio and a retry of the model, the copy that nobody heard is the one struck out", async (t) => {
  const page = await open(t, "?page=voice", { prepare: (page) => page.addInitScript(browserEngines) });
  await page.getByText("Browser voice").waitFor();
  await page.evaluate(() => Object.assign(speechSynthesis, { speak() {} }));
  await type(page, "What did you say?");
  await button(page, "Retry the model").waitFor();
  await page.getByLabel("Stop the clock").check();
  await press(page, "Retry the model");
  await runToRest(page);
  const [, first, second] = await page.locator(".naive p").all();
  assert.deepEqual([await first.locator("del").count(), await second.locator("del").count()], [1, 0]);
});

test("words that are heard on a second try of the audio are not struck out", async (t) => {
  const page = await openStopped(open, t);
  await page.getByLabel("The audio stalls").check();
  await type(page, "Make it cheaper");
  await runToRest(page);
  assert.equal((await struck(page)).length, 1);
  await page.getByLabel("The audio stalls").uncheck();
  await press(page, "Try the audio again");
  await runToRest(page);
  assert.deepEqual([await status(page), await struck(page)], ["Ready.", []]);
});

test("a failure is named while the microphone is muted", async (t) => {
  const page = await openStopped(open, t);
  await page.getByLabel("The model times out").check();
  await page.getByLabel("Mute").check();
  await type(page, PLAN);
  await runToRest(page);
  assert.equal(await status(page), "The answer took too long. The microphone is muted.");
});

test("a double-click on a phrase says it once, and so does Enter twice", async (t) => {
  const page = await openStopped(open, t);
  await button(page, "What did you say?").dblclick();
  await runToRest(page);
  assert.deepEqual(await committed(page), ["What did you say?", "Nothing yet."]);
  await button(page, "Wait, make it cheaper").press("Enter");
  await stepUntil(page, ".partial", "Wait");
  await button(page, "Wait, make it cheaper").press("Enter");
  await runToRest(page);
  assert.equal(await page.getByRole("button", { name: "Forget" }).count(), 2);
});

test("the focus stays near a button that vanishes as it is pressed", async (t) => {
  const page = await openStopped(open, t);
  const focused = () => page.evaluate(() => document.activeElement.className);
  await page.getByLabel("The model fails").check();
  await type(page, PLAN);
  await stepUntil(page, "[role=status]", "The answer failed");
  await button(page, "Retry the model").press("Enter");
  assert.match(await focused(), /status-bar/);
  await button(page, "Forget").press("Enter");
  assert.match(await focused(), /messages/);
});

test("forgetting a turn offers to forget the later turn that quoted it, and no other", async (t) => {
  const page = await openStopped(open, t);
  await type(page, PLAN);
  await stepUntil(page, ".heard", "custard");
  await type(page, "What did you say?");
  await runToRest(page);
  await type(page, "Make it cheaper");
  await runToRest(page);
  await button(page, "Forget").first().click();
  assert.match(await page.content(), /custard/);
  await press(page, "Forget it too");
  assert.doesNotMatch(await page.content(), /custard|forgotten words/);
  assert.equal((await committed(page))[0], "Make it cheaper");
});

test('"mm-hm" just after a question that cut a reply leaves that question to be answered', async (t) => {
  const page = await openStopped(open, t);
  await type(page, PLAN);
  await stepUntil(page, ".heard", "custard");
  await press(page, "Wait, make it cheaper");
  await stepUntil(page, ".partial", "Wait, make");
  await press(page, "Mm-hm");
  await runToRest(page);
  const [, , ...rest] = await committed(page);
  assert.match(rest.join("|"), /^Wait, make it cheaper\|Then walk.*little\.$/);
});

test("the partial of an utterance with no final is gone once another is answered", async (t) => {
  const page = await openStopped(open, t);
  await page.getByLabel("No final arrives").check();
  await press(page, PLAN);
  await stepUntil(page, "tbody", "USER_SPEECH_ENDED");
  await page.getByLabel("No final arrives").uncheck();
  await press(page, "What did you say?");
  await stepUntil(page, ".heard", "Nothing");
  assert.equal(await page.locator(".partial").count(), 0);
  await runToRest(page);
  assert.deepEqual([await status(page), await page.locator(".partial").count()], ["Ready.", 0]);
});

test("text that cannot be sent stays in the field with the reason, and nowhere else", async (t) => {
  const page = await openStopped(open, t);
  const field = page.getByRole("textbox");
  await type(page, "a".repeat(100_001));
  await page.getByText(/Not sent\. .*100,000/).waitFor();
  assert.equal((await field.inputValue()).length, 100_001);

  await page.getByLabel("The connection drops").check();
  await press(page, PLAN);
  await stepUntil(page, "[role=status]", "The connection was lost");
  await type(page, "Hello");
  await page.getByText("Not sent. The connection was lost.").waitFor();
  await press(page, "Reconnect");
  assert.deepEqual([await field.inputValue(), await alerts(page)], ["Hello", ""]);

  await field.press("Enter");
  await press(page, "Forget");
  assert.doesNotMatch(await page.content(), /Hello/);
});

for (const viewport of [{ width: 768, height: 1024 }, { width: 844, height: 390 }, DESKTOP, PHONE]) {
  test(`at ${viewport.width}×${viewport.height} the lit word stays in a readable transcript, and no control moves`, async (t) => {
    const page = await openStopped(open, t, { viewport });
    const measure = () =>
      page.evaluate(() => {
        const box = document.querySelector(".messages").getBoundingClientRect();
        const word = [...(document.querySelector(".heard")?.getClientRects() ?? [])].at(-1);
        const place = [...document.querySelectorAll(".stage ~ .row :is(button, input)")].map((control) => {
          const { x, y, width } = control.getBoundingClientRect();
          return [x, y + scrollY, width];
        });
        return {
          isReadable: box.height >= 150,
          isLitInView: !word || (word.top >= box.top && word.bottom <= box.bottom),
          place,
        };
      });
    const expected = { ...(await measure()), isReadable: true, isLitInView: true };
    await page.getByLabel("The model fails").check();
    await type(page, PLAN);
    await stepUntil(page, "[role=status]", "The answer failed");
    assert.deepEqual(await measure(), expected);
    await page.getByLabel("The model fails").uncheck();
    await press(page, "Retry the model");
    for (const word of ["Start", "castle", "dinner"]) {
      await stepUntil(page, ".heard", word);
      assert.deepEqual(await measure(), expected, word);
    }
  });
}
