import assert from "node:assert/strict";
import { after, before } from "node:test";
import axe from "axe-core";
import { freePort } from "../../scripts/services/port.mjs";
import { startPostgres } from "../../scripts/services/postgres.mjs";
import { startDemo } from "../../www/server/server.mjs";
import { launchChromium } from "../support/browser.mjs";

export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 360, height: 740 };

/** Runs the demo and a browser for the tests of one file. PostgreSQL starts several times faster than PGlite. */
export function runDemo(configure = () => ({})) {
  let demo, browser, postgres, config;
  /** Pages that earlier tests have finished with. A new browser context takes longer than most tests do. */
  const idlePages = [];

  before(async () => {
    [config, postgres, browser] = await Promise.all([configure(), startPostgres(), launchChromium()]);
    config = { ...config, port: await freePort(), databaseUrl: postgres.url };
    demo = await startDemo(config);
  });
  after(async () => {
    await Promise.all([browser?.close(), demo?.close()]);
    await Promise.all([config?.stop?.(), postgres?.stop()]);
  });

  const urlOf = (path) => `http://127.0.0.1:${config.port}/${path}`;

  async function recycle(page) {
    for (const other of page.context().pages()) if (other !== page) await other.close();
    await page.goto(urlOf("api/setup"));
    await page.evaluate(() => sessionStorage.clear());
    await Promise.all([page.unrouteAll({ behavior: "ignoreErrors" }), page.emulateMedia({ colorScheme: "light" })]);
    idlePages.push(page);
  }

  return {
    urlOf,
    databaseUrl: () => postgres.url,
    /** Gives a page that shares nothing with any other. One that `prepare` has changed is not used again. */
    async open(t, query, { prepare, viewport = DESKTOP } = {}) {
      const page = (!prepare && idlePages.pop()) || (await (await browser.newContext()).newPage());
      page.context().setDefaultTimeout(Number(process.env.DEMO_TIMEOUT ?? 90_000));
      const errors = [];
      page.removeAllListeners("pageerror").on("pageerror", (error) => errors.push(error.message));
      t.after(async () => {
        await (prepare ? page.context().close() : recycle(page));
        assert.deepEqual(errors, []);
      });
      await page.setViewportSize(viewport);
      await prepare?.(page);
      await page.goto(urlOf(query));
      return page;
    },
    /** Stops the demo's server while `meanwhile` runs, and starts it again with `changes` to its settings. */
    async restart(meanwhile, changes) {
      await demo.close();
      try {
        await meanwhile?.();
      } finally {
        demo = await startDemo({ ...config, ...changes });
      }
    },
  };
}

export const card = (page, name) => page.getByRole("region", { name, exact: true });
export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const press = (scope, name) => button(scope, name).click();
/** Waits for a status: in its bar, or as the notice that is now in force. Both are live regions. */
export const shows = (scope, text) =>
  scope.locator("[role=status], [aria-live] .current").filter({ hasText: text }).waitFor();
export const alerts = async (page) => (await page.getByRole("alert").allTextContents()).join("");
export const litState = (page) => page.locator(".state.lit").textContent();

/** The timeline's rows, each as the texts of its cells. */
export function timeline(page) {
  return page
    .locator("tbody tr")
    .evaluateAll((rows) =>
      rows.map((row) => [...row.cells].map((cell) => cell.textContent.replace(/^\d+\s/, "").trim())),
    );
}

export async function type(scope, text) {
  await scope.getByRole("textbox").fill(text);
  await scope.getByRole("textbox").press("Enter");
}

/** Axe finds nothing, in either colour scheme, and the page does not scroll sideways on a phone. */
export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  for (const [viewport, colorScheme] of [
    [DESKTOP, "light"],
    [PHONE, "dark"],
  ]) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(() => globalThis.axe.run({ resultTypes: ["violations"] }));
    assert.deepEqual(
      violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
      [],
    );
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  }
}

/** Presses Tab until the focus is on `target`, so a control that a keyboard cannot reach fails the test. */
export async function tabTo(page, target) {
  for (let presses = 0; presses < 120; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press("Tab");
  }
  assert.fail(`Tab never reached ${target}`);
}

/** Fails unless all of each element is in the window, with the page scrolled to its top. */
export async function assertInView(...locators) {
  for (const locator of locators) {
    const { bottom, right, height, width } = await locator.evaluate((element) => {
      const { bottom, right } = element.getBoundingClientRect();
      return { bottom: bottom + scrollY, right, height: innerHeight, width: innerWidth };
    });
    assert.ok(bottom <= height && right <= width, `${locator} ends at ${right}, ${bottom}`);
  }
}
