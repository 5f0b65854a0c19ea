import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { getMimeType } from "hono/utils/mime";

/** Bundles `www` in memory, and gives its files by path. */
export async function buildPage() {
  const { outputFiles } = await build({
    absWorkingDir: fileURLToPath(new URL("..", import.meta.url)),
    entryPoints: ["index.html", "style.css", "main.tsx", "inspector/replay-worker.ts"],
    loader: { ".html": "copy" },
    bundle: true,
    minify: true,
    sourcemap: true,
    format: "esm",
    outdir: "/",
    write: false,
  });
  return new Map(
    outputFiles.map(({ path, contents }) => [
      `/${basename(path)}`,
      { bytes: new Uint8Array(contents), type: getMimeType(path) ?? "application/octet-stream" },
    ]),
  );
}
