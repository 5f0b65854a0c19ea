// Follows a tutorial word for word, in an empty folder outside the checkout.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { root } from "../../scripts/lib/run.mjs";
import { codeBlocks } from "./markdown.mjs";
import { exec, startServer, temporaryFolder } from "./programs.mjs";

function stepsOf(name) {
  const page = readdirSync(join(root, "docs"), { recursive: true }).find((path) => basename(path) === `${name}.md`);
  return codeBlocks(readFileSync(join(root, "docs", page), "utf8"));
}

/**
 * Writes each named file and runs each `sh` block but the last, which `start` runs as the app's server.
 * `install` is where the package comes from, in place of the tarball.
 */
export function followTutorial(name, { install } = {}) {
  let folder = temporaryFolder();
  if (!install) exec(root, "npm", "pack", "--ignore-scripts", "--pack-destination", folder);
  const steps = stepsOf(name);
  const last = steps.findLast(({ language }) => language === "sh");
  for (const { language, code, file } of steps.filter((step) => step !== last)) {
    if (file) {
      mkdirSync(dirname(join(folder, file)), { recursive: true });
      writeFileSync(join(folder, file), code);
    } else if (language === "sh") {
      const commands = install ? code.replace(/\.\.\/floorkeeper-\S+\.tgz/, install) : code;
      folder = exec(folder, "bash", "-ec", `${commands}\npwd`).trimEnd().split("\n").at(-1);
    }
  }
  return { folder, start: (env) => startServer(folder, ["bash", "-ec", last.code], { env }) };
}
