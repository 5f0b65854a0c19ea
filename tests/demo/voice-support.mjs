import { button } from "./support.mjs";

export const PLAN = "Plan a day in Lisbon";

/** With the page's clock stopped, a test moves time itself and never races it. */
export async function openStopped(open, t, options) {
  const page = await open(t, "?page=voice", options);
  await page.getByLabel("Stop the clock").check();
  return page;
}

/** Presses "Next event" until an element of the page holds `text`. */
export async function stepUntil(page, selector, text) {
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

export const committed = (page) =>
  page.locator(".committed p").evaluateAll((all) => all.map((p) => p.lastChild.textContent));
export const struck = (page) => page.locator(".naive del").allTextContents();
