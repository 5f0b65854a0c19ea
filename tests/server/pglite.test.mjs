// Every test that is defined with `onBothStores`, again on PGlite.
import { readdirSync, readFileSync } from "node:fs";
import { repeatOnPGlite } from "./rig.mjs";

const files = readdirSync(new URL(".", import.meta.url))
  .filter((name) => name.endsWith(".test.mjs"))
  .map((name) => new URL(name, import.meta.url));

await repeatOnPGlite(files.filter((file) => /^onBothStores\(/m.test(readFileSync(file, "utf8"))));
