import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { test } from "node:test";
import { template } from "../../scripts/build/flavours.mjs";

const LOWEST_FIRST = "generated core loaders voice dm audio listen call server react testing adapters".split(" ");
const layerOf = (path) => LOWEST_FIRST.indexOf(path.split(sep)[0]);

test("each folder of the package imports only from the folders below it", () => {
  const files = readdirSync(template, { recursive: true }).filter((path) => path.endsWith(".ts"));
  const upward = files.flatMap((file) =>
    Array.from(readFileSync(join(template, file), "utf8").matchAll(/from "(\.[^"]*)"/g))
      .map(([, imported]) => join(dirname(file), imported))
      .filter((imported) => layerOf(imported) > layerOf(file))
      .map((imported) => `${file} imports ${imported}`),
  );
  assert.deepEqual(upward, []);
});
