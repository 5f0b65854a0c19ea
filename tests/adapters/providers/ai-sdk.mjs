// The AI SDK adapter on each major version of `ai`, with that version's own mock models.
import { build } from "esbuild";
import { root } from "../../../scripts/lib/run.mjs";

export { createOpenAI } from "@ai-sdk/openai";
export { createOpenAICompatible } from "@ai-sdk/openai-compatible";
export { z } from "zod";

/** The version of the provider interface that each major has. */
const INTERFACES = { 5: "V2", 6: "V3", 7: "V4" };

export const MAJORS = Object.keys(INTERFACES).map(Number);

export async function loadAiSdk(major) {
  const path = import.meta.resolve(`ai-${major}`);
  const setup = (bundler) => bundler.onResolve({ filter: /^ai$/ }, () => ({ path, external: true }));
  const stdin = { contents: 'export * from "floorkeeper/adapters/ai-sdk"', resolveDir: root };
  const plugins = [{ name: "major", setup }];
  const { outputFiles } = await build({ stdin, bundle: true, format: "esm", write: false, plugins });
  const mocks = await import(`ai-${major}/test`);
  const mock = (kind) => (fields) => new mocks[`Mock${kind}Model${INTERFACES[major]}`](fields);
  return {
    adapter: await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`),
    ai: await import(path),
    languageModel: mock("Language"),
    speechModel: mock("Speech"),
    transcriptionModel: mock("Transcription"),
  };
}
