import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import { replay } from "floorkeeper/testing";
import { root } from "../../scripts/lib/run.mjs";
import { ensurePackages, ensureProviders } from "../../scripts/lib/tools.mjs";
import { codeBlocks } from "../support/markdown.mjs";
import { tsc } from "../support/programs.mjs";
import { pages } from "./pages.mjs";

const blocks = pages
  .filter(({ path }) => !path.startsWith(join("docs", "api")))
  .flatMap(({ path, text }) =>
    codeBlocks(text).map((block) => ({ ...block, path, name: `${path.replace(/\W/g, "-")}-line-${block.line}` })),
  );
/** The example that each tutorial builds. */
const TUTORIALS = { "getting-started.md": "examples/support", "talking-page.md": "examples/talking-page" };
const isExampleFile = ({ path, file }) => file && (file.startsWith("examples/") || basename(path) in TUTORIALS);
const samples = blocks.filter((block) => !isExampleFile(block));

// Inside the project, so that `floorkeeper` resolves to the built package.
const parent = join(root, "target/doc-samples");
const folder = join(parent, "pages");
rmSync(parent, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });
ensurePackages(join(root, "tests/docs/frameworks"));
symlinkSync(join(root, "tests/docs/frameworks/node_modules"), join(parent, "node_modules"), "junction");
symlinkSync(join(ensureProviders(), "node_modules"), join(folder, "node_modules"), "junction");

test("every sample is in a language that is checked, or is no code", () => {
  const unchecked = samples.filter(({ language }) => !/^(tsx?|rust|sh|text|json|jsonl|toml)$/.test(language));
  assert.deepEqual(unchecked, []);
});

test("every sample that names a file is that file of an example, which the slow tests run", () => {
  for (const { path, name, file, code } of blocks.filter(isExampleFile)) {
    const example = file.startsWith("examples/") ? "" : TUTORIALS[basename(path)];
    assert.equal(code, readFileSync(join(root, example, file), "utf8"), name);
  }
});

test("every TypeScript sample compiles on its own", () => {
  const typed = samples.filter(({ language }) => /^tsx?$/.test(language));
  for (const { name, language, code } of typed) writeFileSync(join(folder, `${name}.${language}`), `${code}export {};`);
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    module: "nodenext",
    jsx: "react-jsx",
    types: ["node"],
  };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  tsc(folder);
});

test("every sample log replays", () => {
  for (const { name, code } of samples.filter(({ language }) => language === "jsonl")) {
    assert.ok(replay(code).steps.length > 0, name);
  }
});

test("every npm command in the docs exists", () => {
  const { scripts } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  for (const { path, text } of pages) {
    for (const [, name] of text.matchAll(/npm run ([\w:-]*\w)/g)) assert.ok(name in scripts, `${path}: ${name}`);
  }
});

test("every link within the project leads somewhere", () => {
  const anchor = (title) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  const broken = pages.flatMap(({ path, text }) =>
    Array.from(text.replace(/```[\s\S]*?```/g, "").matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g))
      .filter(([, file, section]) => {
        const target = join(root, file ? join(dirname(path), file) : path);
        if (!existsSync(target) || !section) return !existsSync(target);
        return !Array.from(readFileSync(target, "utf8").matchAll(/^#+ (.*)/gm)).some(
          ([, title]) => anchor(title) === section,
        );
      })
      .map(([link]) => `${path}: ${link}`),
  );
  assert.deepEqual(broken, []);
});
