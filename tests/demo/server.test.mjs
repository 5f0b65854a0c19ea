import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, get } from "node:http";
import { json, text } from "node:stream/consumers";
import { test } from "node:test";
import { root } from "../../scripts/lib/run.mjs";
import { press, runDemo, shows, type } from "./support.mjs";

const KEY = "key-that-stays-on-the-server";
/** As llama.cpp words it. */
const TOO_LONG = JSON.stringify({
  error: { code: 400, type: "exceed_context_size_error", message: "the request exceeds the available context size" },
});
const requests = [];

/** A scripted model server. It starts a reply and never ends it, or fails with an error that quotes the key. */
const { open, urlOf } = runDemo(async () => {
  const server = createServer(async (request, response) => {
    const body = await json(request);
    requests.push({ headers: request.headers, body, closed: once(response, "close") });
    if (body.messages.at(-1).content === "Fail") return response.writeHead(401).end(`{"error":{"code":"${KEY}"}}`);
    if (body.messages.some(({ content }) => content.length >= 20_000)) return response.writeHead(400).end(TOO_LONG);
    response.write(`data: ${JSON.stringify({ choices: [{ delta: { content: "First part. Second" } }] })}\n\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const llm = { baseUrl: `http://127.0.0.1:${server.address().port}/v1`, apiKey: KEY, model: "small" };
  return { llm, stop: () => server.close().closeAllConnections() };
});

test("the page streams from a configured model, an interruption reaches it, and the key stays behind", async (t) => {
  const responses = [];
  const prepare = (page) => {
    page.on("response", (response) => responses.push(response.text().catch(() => "")));
    // Chromium does not keep a body that the page reads as a stream, so the page copies all that it fetches.
    return page.addInitScript(() => {
      const send = fetch;
      const received = [];
      globalThis.received = received;
      globalThis.fetch = async (...request) => {
        const response = await send(...request);
        received.push([...response.headers].join());
        const keep = new WritableStream({ write: (text) => received.push(text) });
        response
          .clone()
          .body?.pipeThrough(new TextDecoderStream())
          .pipeTo(keep)
          .catch(() => {});
        return response;
      };
    });
  };
  const page = await open(t, "?page=voice", { prepare });
  await page.getByText("Model: small").waitFor();
  await type(page, "Hello");
  await page.locator(".heard", { hasText: "First part." }).waitFor();
  await press(page, "Interrupt");
  await requests[0].closed;
  await type(page, "Fail");
  await shows(page, "The answer failed.");

  const { headers, body } = requests[1];
  assert.deepEqual([headers.authorization, body.model], [`Bearer ${KEY}`, "small"]);
  assert.deepEqual(
    body.messages.slice(1).map(({ content }) => content),
    ["Hello", "First part.", "Fail"],
  );
  await page.locator("tbody").getByText(headers["x-client-request-id"], { exact: true }).first().waitFor();
  assert.ok(responses.length >= 6 && !(await Promise.all(responses)).join().includes(KEY));
  const received = await page.evaluate(() => globalThis.received.join(""));
  assert.ok(received.includes("First part.") && !received.includes(KEY));
});

test("a turn that is too long for the model fails with that cause, and the next turn works", async (t) => {
  const page = await open(t, "?page=voice");
  await type(page, "word ".repeat(4001));
  await page
    .getByRole("alert")
    .getByText(/too long/)
    .waitFor();
  await type(page, "Hello");
  await page.locator(".heard", { hasText: "First" }).waitFor();
});

test("another site's form or host name does not reach the model", async () => {
  const { origin } = new URL(urlOf(""));
  const headers = { "content-type": "text/plain", origin: "https://elsewhere.example" };
  const form = await fetch(`${origin}/api/llm/chat/completions`, { method: "POST", headers, body: "{}" });
  const [renamed] = await once(get(`${origin}/api/setup`, { headers: { host: "elsewhere.example" } }), "response");
  renamed.resume();
  assert.deepEqual([form.status, renamed.statusCode], [403, 403]);
});

test("npm start names a bad setting before it builds", async () => {
  for (const [name, value] of Object.entries({ PORT: "http", DATABASE_URL: "./folder", OPENAI_BASE_URL: "v1" })) {
    const start = spawn(process.execPath, ["scripts/start.mjs"], { cwd: root, env: { [name]: value } });
    const [complaint, [code]] = await Promise.all([text(start.stderr), once(start, "exit")]);
    assert.deepEqual([code, complaint.trim().split(" must ")[0]], [1, `✗ ${name}`]);
  }
});
