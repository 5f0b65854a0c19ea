import { readdirSync, readFileSync } from "node:fs";

const folder = new URL("../conformance/", import.meta.url);

/** Every file of conformance cases, parsed. */
export const caseFiles = readdirSync(folder)
  .filter((name) => name.endsWith(".json"))
  .map((name) => JSON.parse(readFileSync(new URL(name, folder), "utf8")));
