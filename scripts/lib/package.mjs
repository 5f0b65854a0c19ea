// Joins `pkg-template` and the generated bindings into `pkg`: one tree of modules for each flavour.
import { cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { progress, root, run } from "./run.mjs";
import { generated } from "./wasm.mjs";

const template = join(root, "pkg-template");
const types = join(root, "target/types");
const pkg = join(root, "pkg");

/** @type {{ name: string, format: "esm" | "cjs" }[]} */
const FLAVOURS = [
  { name: "esm", format: "esm" },
  { name: "cjs", format: "cjs" },
];

export async function buildPackage() {
  progress("Building the package");
  for (const folder of [types, pkg]) rmSync(folder, { recursive: true, force: true });
  run("tsc", ["--project", template]);
  cpSync(generated, join(types, "generated"), { recursive: true, filter: (path) => !path.endsWith(".js") });

  const sources = readdirSync(template, { recursive: true, encoding: "utf8" })
    .filter((path) => /\.[jt]s$/.test(path) && !path.endsWith(".d.ts"))
    .map((path) => join(template, path));
  for (const { name, format } of FLAVOURS) {
    const outdir = join(pkg, name);
    await build({ entryPoints: sources, outdir, outbase: template, format, platform: "node", target: "es2020" });
    cpSync(types, outdir, { recursive: true });
    const manifest = { type: format === "esm" ? "module" : "commonjs", sideEffects: false };
    writeFileSync(join(outdir, "package.json"), `${JSON.stringify(manifest)}\n`);
  }
}
