// The talking page with all that it needs: the speech services, a backend, and a browser with a microphone and a tap.
import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { startSpeechServer } from "../../scripts/services/speech.mjs";
import { API_KEY, startBackend } from "./backend.mjs";
import { assertHeard, countPlayedWords, soundSpans, wordsOf } from "./judge.mjs";
import { anyQuestion, launchWithMicrophone } from "./microphone.mjs";
import { installTap, readTap } from "./tap.mjs";

const PATIENCE_MS = 240_000;
/** A pause, in seconds, that keeps the microphone's file from starting over. */
export const THE_END = 120;
export const A_QUESTION = anyQuestion("Is the museum in the old town still open this evening?");
/** The file begins to play as the microphone opens, a moment before the listener and the tap are connected. */
const LEAD_IN_SECONDS = 4;

export async function until(condition, what) {
  for (const deadline = Date.now() + PATIENCE_MS; !(await condition()); await setTimeout(250)) {
    assert.ok(Date.now() < deadline, `Gave up waiting for ${what}`);
  }
}

function controlsOf(page) {
  const shows = (status) => page.locator("output", { hasText: status }).waitFor();
  const history = async () => (await page.locator("pre").textContent()).split("\n").filter(Boolean);
  return {
    page,
    shows,
    history,
    pressTalk: () => page.getByRole("button", { name: "Talk" }).click(),
    async userSpans() {
      const { microphone, blockMs } = await readTap(page);
      return soundSpans(microphone, blockMs);
    },
    async comesToRest() {
      await until(async () => (await history()).at(-1)?.startsWith("assistant: "), "a reply");
      await shows("Ready.");
    },
  };
}

/** `tutorial` is what `followTutorial` gave. */
export async function startStage(tutorial) {
  const speech = await startSpeechServer();
  const backend = await startBackend(speech);
  const app = await tutorial.start({ OPENAI_BASE_URL: backend.baseUrl, OPENAI_API_KEY: API_KEY });
  const { browser, record } = await launchWithMicrophone(speech);

  async function open(t, permissions = ["microphone"]) {
    const context = await browser.newContext({ permissions });
    context.setDefaultTimeout(PATIENCE_MS);
    const page = await context.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    t.after(async () => {
      await context.close();
      assert.deepEqual(errors, []);
    });
    await page.addInitScript(installTap);
    await page.goto(app.url);
    return controlsOf(page);
  }

  /** Opens the page and presses Talk. The user then speaks `parts`, and the backend follows its script with `changes`. */
  async function converse(t, parts, changes) {
    const controls = await open(t);
    await record([LEAD_IN_SECONDS, ...parts]);
    const script = backend.newScript(changes);
    await controls.pressTalk();
    return { ...controls, script };
  }

  async function stop() {
    await browser.close();
    await app.stop();
    backend.stop();
    await speech.stop();
  }

  return { backend, record, open, converse, stop };
}

/** The shortest proof that an installed talking page works: one question is heard, and its answer played and kept. */
export async function checkOneExchange(t, tutorial) {
  const stage = await startStage(tutorial);
  try {
    const { page, script, comesToRest, history } = await stage.converse(t, [A_QUESTION, THE_END]);
    await comesToRest();
    const [question, ...rest] = await history();
    assertHeard(question, A_QUESTION.text);
    assert.deepEqual(rest, ["assistant: Very well."]);
    const { text, clips } = script.replies.at(-1);
    assert.equal(countPlayedWords(await readTap(page), script.replies.length - 1, clips), wordsOf(text).length);
  } finally {
    await stage.stop();
  }
}
