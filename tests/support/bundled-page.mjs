import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { serve } from "./browser.mjs";

/** Serves an empty page that runs the bundled `entry`, until the test ends. Gives the page's URL. */
export async function serveBundle(t, entry, body = "") {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(entry)],
    bundle: true,
    write: false,
    jsx: "automatic",
    define: { "process.env.NODE_ENV": '"development"' },
  });
  const routes = {
    "/": () =>
      `<!doctype html><link rel="icon" href="data:,"><div id="root">${body}</div><script src="/page.js"></script>`,
    "/page.js": () => outputFiles[0].text,
  };
  return serve(t, fileURLToPath(new URL(".", entry)), routes);
}
