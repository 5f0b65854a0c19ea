// Apps that depend on a git repository which holds the checkout's files, and nothing built.
import { cpSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { root } from "../../scripts/lib/run.mjs";
import { checkSupportAssistant } from "../examples/support-assistant.mjs";
import { exec, temporaryFolder } from "../support/programs.mjs";
import { followTutorial } from "../support/tutorial.mjs";
import { assertScenario, copyApps } from "./support.mjs";

const repository = temporaryFolder();
const files = exec(root, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
for (const file of files.filter((file) => file && existsSync(join(root, file)))) {
  cpSync(join(root, file), join(repository, file));
}
exec(repository, "git", "init");
exec(repository, "git", "add", ".");
const settings = ["user.name=test", "user.email=test@example.invalid", "commit.gpgsign=false"];
exec(repository, "git", ...settings.flatMap((setting) => ["-c", setting]), "commit", "--message=Copy the checkout");
const url = pathToFileURL(repository).href;

test("npm builds the package from a git URL, and the app of Getting started works on it", (t) =>
  checkSupportAssistant(t, followTutorial("getting-started", { install: `git+${url}` })));

test("a Rust crate depends on it by git", () => {
  const app = join(copyApps(), "rust");
  const manifest = `package = { name = "app", edition = "2024" }
    dependencies = { floorkeeper = { git = "${url}" }, serde_json = "1" }`;
  writeFileSync(join(app, "Cargo.toml"), manifest);
  assertScenario(exec(app, "cargo", "run", "--quiet"));
});
