import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { transform } from "esbuild";
import * as dm from "floorkeeper/dm";
import { emptySession } from "floorkeeper/voice";
import { button, litState, press, runDemo, shows, timeline, type } from "./support.mjs";
import { openStopped, PLAN, stepUntil } from "./voice-support.mjs";

const { open, restart, urlOf } = runDemo();
const choose = (page, name, text) =>
  page.getByLabel("Open log").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
const logOf = (events) =>
  [{ format: 1, reducer: "voice", state: emptySession() }, ...events].map((line) => JSON.stringify(line)).join("\n");
const ticks = (length) => Array.from({ length }, (_, at) => ({ type: "TICK", at }));

test("a saved log holds no text, opens with a BOM and CRLF, and a bad line is named", async (t) => {
  const page = await openStopped(open, t);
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
  await choose(other, "bad.jsonl", lines.with(3, '{"type": "USER_PAR').join("\n"));
  await other.getByRole("alert").getByText("Could not open bad.jsonl: line 4 is not valid JSON").waitFor();

  await choose(other, "saved.jsonl", `\uFEFF${lines.join("\r\n\r\n")}\r\n`);
  await other.getByText(`saved.jsonl: ${live.length - 1} accepted, 1 rejected`).waitFor();
  await other.getByText("An older log may differ where a rule was corrected").waitFor();
  await other.locator("table[aria-busy=false]").waitFor();
  assert.deepEqual([await timeline(other), await litState(other)], [live, "listening"]);
  await other.getByRole("slider").press("End");
  assert.equal(await litState(other), "aborted");
  await press(other, "Previous");
  await press(other, "Previous");
  assert.equal(await litState(other), "speaking");
});

test("a log with an object for an id is refused by its line, and the page lives on", async (t) => {
  const page = await open(t, "?page=voice");
  await choose(page, "odd.jsonl", logOf([{ type: "USER_FINAL", turnId: "t", text: "Hi", requestId: { a: 1 } }]));
  await page.getByText("Could not open odd.jsonl: line 2 is refused: requestId must be a string").waitFor();
  await press(page, "Back to live");
  await page.getByText("Could not open").waitFor({ state: "detached" });
});

test("a long log is replayed off the page's thread, behind a progress bar", async (t) => {
  // The worker is held back, so the wait lasts as long as the test wants.
  let workerRequest;
  const hold = (route) => (workerRequest = route);
  const page = await open(t, "?page=voice", { prepare: (page) => page.route("**/replay-worker.js", hold) });
  await choose(page, "long.jsonl", logOf(ticks(50_000)));
  await page.getByRole("progressbar", { name: "Replaying long.jsonl" }).waitFor();
  await workerRequest.continue();
  await page.getByText("long.jsonl: 50000 accepted").waitFor();
  await page.getByRole("slider").press("End");
  await page.getByRole("button", { name: "50000 TICK" }).waitFor();
  assert.equal(await page.getByRole("progressbar").count(), 0);
});

test("every row of a long timeline can be reached from its table", async (t) => {
  const page = await open(t, "?page=voice");
  await choose(page, "ticks.jsonl", logOf(ticks(230)));
  const shown = async () => (await page.locator("tbody th small").allTextContents()).map(Number);
  const seen = new Set();
  for (const name of ["130 later events", "80 later events", "30 later events", "130 earlier events"]) {
    await page.getByRole("button", { name }).waitFor();
    for (const number of await shown()) seen.add(number);
    await press(page, name);
  }
  assert.equal(seen.size, 230);
});

test("a forgotten turn that was cut, and a turn ended by a mute, light aborted", async (t) => {
  const page = await openStopped(open, t);
  await type(page, "What did you say?");
  await stepUntil(page, ".state.lit", "complete");
  await type(page, PLAN);
  await stepUntil(page, ".heard", "Start");
  await press(page, "Interrupt");
  await button(page, "Forget").last().click();
  assert.equal(await litState(page), "aborted");

  await type(page, "What did you say?");
  await stepUntil(page, ".state.lit", "complete");
  await press(page, PLAN);
  await stepUntil(page, ".partial", "plan");
  await page.getByLabel("Mute").check();
  assert.equal(await litState(page), "aborted");
});

test("Only rejected fills its page from a long log, and says so when there is none", async (t) => {
  const page = await open(t, "?page=voice");
  await page.getByLabel("Only rejected").check();
  await choose(page, "clean.jsonl", logOf(ticks(3)));
  await page.getByText("No rejected events").waitFor();
  const events = ticks(20_000).map((tick, at) => (at % 200 === 199 ? { type: "INTERRUPTED", turnId: "none" } : tick));
  await choose(page, "long.jsonl", logOf(events));
  await page.locator("table[aria-busy=false]").waitFor();
  assert.equal(await page.locator("tr.rejected").count(), 100);
});

test("no empty log is saved, and a log of only a heading opens on its own state with the server stopped", async (t) => {
  const page = await open(t, "?page=voice");
  assert.equal(await button(page, "Save log").isDisabled(), true);
  await page.waitForFunction(() => performance.getEntriesByName(`${origin}/replay-worker.js`).length);
  const { state } = dm.step(dm.initialState("c"), { type: "REQUEST_HUMAN" });
  await restart(async () => {
    await choose(page, "heading.jsonl", JSON.stringify({ format: 1, reducer: "dm", state }));
    await page.getByText("heading.jsonl: 0 accepted").waitFor();
  });
  assert.equal(await litState(page), "handoff_pending");
});

test("every column of the DM timeline is in sight at 1280 px", async (t) => {
  const page = await open(t, "?page=drills");
  for (const name of ["Unknown delivery", "Moderation down"]) {
    await page.getByRole("button", { name }).click();
    await shows(page, `${name}: finished`);
    assert.ok(await page.getByRole("group", { name: "Events" }).evaluate((box) => box.scrollWidth <= box.clientWidth));
  }
});

async function assertDrawn(moves) {
  const source = await readFile(new URL("../../www/inspector/diagrams.ts", import.meta.url), "utf8");
  const { code } = await transform(source, { loader: "ts" });
  const { DM } = await import(`data:text/javascript,${encodeURIComponent(code)}`);
  const isDrawn = ([from, to]) =>
    from === to || DM.arrows.some(([starts, ends]) => starts.includes(from) && ends.includes(to));
  assert.deepEqual(
    moves.filter((move) => !isDrawn(move)),
    [],
  );
}

test("the DM diagram has an arrow for every move of the drills", async () => {
  const moves = [];
  for (const name of [
    "late-draft",
    "mid-sentence",
    "two-claims",
    "moderation-down",
    "unknown-delivery",
    "release",
    "restart",
  ]) {
    const request = { method: "POST", headers: { "content-type": "application/json" } };
    const { audit } = await (await fetch(urlOf(`api/drills/${name}`), request)).json();
    const modes = audit.map(({ mode }) => mode);
    moves.push(...modes.map((mode, at) => [modes[at - 1] ?? "consent_required", mode]));
  }
  await assertDrawn(moves);
});

test("the DM diagram has an arrow for every move within six events of the start, with either kind of consent", async () => {
  const eventsFor = ({ epoch, turnId = "none", send }, serial) => {
    const ids = { epoch, turnId: send?.turnId ?? turnId, agentId: "a", agentLabel: "A", messageId: `m${serial}` };
    const types = `USER_OPTED_IN USER_OPTED_OUT USER_MESSAGE USER_CANCELLED_REPLY REQUEST_HUMAN USER_CANCELLED_REQUEST
      AI_DRAFTED AI_FAILED AI_HANDED_OFF MODERATION_APPROVED BOT_DELIVERED BOT_DELIVERY_UNKNOWN HUMAN_RELEASED
      HUMAN_REQUEUED HUMAN_ENDED SUPERVISOR_RELEASED SUPERVISOR_REQUEUED SUPERVISOR_ENDED END REOPENED`.split(/\s+/);
    return [
      ...types.map((type) => ({ type, ...ids, text: "Hi", requiresHuman: false })),
      { type: "USER_MESSAGE", ...ids, requiresHuman: true },
      { type: "HUMAN_CLAIMED", ...ids, takeover: true },
      { type: "DELIVERY_RECONCILED", ...ids, delivered: true },
    ];
  };
  const moves = new Map();
  let states = [{ fenced: true }, { consent: "implied", reopenOnMessage: true }, { reopenOnMessage: true }].map(
    (options) => dm.initialState("c", options),
  );
  for (let depth = 0; depth < 6; depth++) {
    const reached = new Map();
    for (const state of states) {
      for (const event of eventsFor(state, depth)) {
        const { state: next, rejected } = dm.step(state, event);
        if (rejected) continue;
        moves.set(`${state.mode} ${next.mode}`, [state.mode, next.mode]);
        reached.set(JSON.stringify([state.mode, event.type, next.mode, next.options]), next);
      }
    }
    states = [...reached.values()];
  }
  assert.ok(moves.has("human_active handoff_pending") && moves.has("delivery_unknown ai_ready"));
  await assertDrawn([...moves.values()]);
});
