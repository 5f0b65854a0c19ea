import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../scripts/lib/run.mjs";

const inDocs = readdirSync(join(root, "docs"), { recursive: true }).map((path) => join("docs", path));

/** The READMEs, the changelog and every page under `docs`. */
export const pages = ["README.md", "CHANGELOG.md", "examples/README.md", "tests/conformance/README.md", ...inDocs]
  .filter((path) => path.endsWith(".md"))
  .map((path) => ({ path, text: readFileSync(join(root, path), "utf8") }));
