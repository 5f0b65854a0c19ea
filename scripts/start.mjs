// Builds the package and serves the demo on loopback. docs/demo.md lists the environment variables.
// With `--real` it also sets up and starts a real voice, recognizer and model on this machine.
import { fail, progress } from "./lib/run.mjs";
import { MODEL, startModelServer } from "./services/llama.mjs";
import { RECOGNIZER, startSpeechServer, VOICES } from "./services/speech.mjs";

const { PORT, DATABASE_URL, OPENAI_BASE_URL, OPENAI_API_KEY, OPENAI_MODEL, OPENAI_MODERATION_MODEL } = process.env;
const port = Number(PORT || 4173);
if (!Number.isInteger(port) || port < 0 || port > 65535) fail("PORT must be a whole number from 0 to 65535");
if (DATABASE_URL && !/^postgres(ql)?:\/\//.test(DATABASE_URL)) fail("DATABASE_URL must start with postgres://");
if (OPENAI_BASE_URL && !(/^https?:\/\//.test(OPENAI_BASE_URL) && URL.canParse(OPENAI_BASE_URL))) {
  fail("OPENAI_BASE_URL must be a URL that starts with https:// or http://");
}

await import("./build.mjs");
// It needs the package that was just built.
const { startDemo } = await import("../www/server/server.mjs");

/** Each stops one thing that was started. @type {(() => Promise<unknown>)[]} */
const stops = [];

async function startLocalModel() {
  const { baseUrl, apiKey, stop } = await startModelServer();
  stops.push(stop);
  // A model this small was not trained to call tools.
  return { baseUrl, apiKey, model: MODEL, lacksTools: true };
}

async function startLocalSpeech() {
  const { baseUrl, apiKey, stop } = await startSpeechServer();
  stops.push(stop);
  return { baseUrl, apiKey, voice: `Piper ${VOICES[0]}`, recognizer: RECOGNIZER };
}

const isReal = process.argv.includes("--real");
const ownModel = OPENAI_BASE_URL
  ? { baseUrl: OPENAI_BASE_URL, apiKey: OPENAI_API_KEY, model: OPENAI_MODEL, moderation: OPENAI_MODERATION_MODEL }
  : undefined;
const llm = ownModel ?? (isReal ? await startLocalModel() : undefined);
const speech = isReal ? await startLocalSpeech() : undefined;

progress("Starting the demo");
const demo = await startDemo({ port, databaseUrl: DATABASE_URL, llm, speech }).catch((error) =>
  fail(error.code === "EADDRINUSE" ? `Port ${port} is taken. Set PORT to another.` : error.message),
);
stops.push(demo.close);
console.log(`\nThe demo is at ${demo.url} (Ctrl+C stops it)`);
if (isReal) console.log(`Your own pages can use its OpenAI-compatible routes, with no key: ${demo.url}/api/llm`);
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => Promise.all(stops.map((stop) => stop())));
