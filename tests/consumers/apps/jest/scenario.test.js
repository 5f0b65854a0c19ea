/** @jest-environment jsdom */
const { runScenario } = require("../scenario.cjs");
const expected = require("../expected.json");

test.each(["floorkeeper", "floorkeeper/no-wasm"])("%s runs in jsdom", async (from) => {
  expect(navigator.userAgent).toContain("jsdom");
  expect(await runScenario(require(`${from}/voice`), require(`${from}/dm`))).toBe(JSON.stringify(expected));
});
