// The last section of Getting started, step by step. Whisper and Piper are real, and the model is scripted.
import assert from "node:assert/strict";
import { once } from "node:events";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { proxy } from "hono/proxy";
import { freePort } from "../../scripts/services/port.mjs";
import { startSpeechServer } from "../../scripts/services/speech.mjs";
import { launchWithMicrophone } from "../real-audio/microphone.mjs";
import { hasMessage, hasStatus, openPage, press, write } from "./support.mjs";

const LONG = "It left the depot on Monday. ".repeat(30).trim();

function replyTo({ role, content }) {
  if (role === "tool") return { content: `The result: ${content}` };
  if (content.includes("order")) return { content: "It is on its way." };
  if (!content.includes("Refund")) return { content: LONG };
  return { tool_calls: [{ index: 0, id: "call-1", type: "function", function: { name: "refund", arguments: "{}" } }] };
}

async function startProvider(t, speech) {
  const app = new Hono()
    .post("/chat/completions", async (c) => {
      const delta = replyTo((await c.req.json()).messages.at(-1));
      const chunk = { choices: [{ delta, finish_reason: delta.content ? "stop" : "tool_calls" }] };
      return c.body(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`, 200, { "content-type": "text/event-stream" });
    })
    .post("/audio/*", async (c) => {
      const headers = { "content-type": c.req.header("content-type"), authorization: c.req.header("authorization") };
      return proxy(speech.baseUrl + c.req.path, { method: "POST", headers, body: await c.req.arrayBuffer() });
    });
  const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return { OPENAI_BASE_URL: `http://127.0.0.1:${server.address().port}`, OPENAI_API_KEY: speech.apiKey };
}

/** `app` is the result of following the page. */
export async function checkSupportAssistant(t, app) {
  const speech = await startSpeechServer();
  const env = { ...(await startProvider(t, speech)), PORT: await freePort() };
  let server = await app.start(env);
  const { browser, record } = await launchWithMicrophone(speech);
  t.after(() => Promise.all([browser.close(), server.stop(), speech.stop()]));
  await record([2, "When will my parcel arrive?", 120]);
  const context = await browser.newContext({ permissions: ["microphone"] });
  const [user, agent] = [await openPage(t, context, server.url), await openPage(t, browser, `${server.url}/?agent`)];

  await write(user, "Message", "Where is my order?");
  await hasMessage(agent, "user: Where is my order?");
  await press(user, "Let the AI answer");
  await hasMessage(user, "ai: It is on its way.");
  await write(user, "Message", "Refund it");
  await press(user, "Confirm");
  await hasMessage(agent, "ai: refund, finished");
  await hasMessage(user, "ai: The result: Refunded.");

  await press(user, "Talk");
  await hasMessage(agent, "ai: It left the depot");
  await press(agent, "Take over");
  await hasStatus(agent, "A person joined the DM.");
  await hasStatus(user, "A person joined the DM. Ready.");
  await write(agent, "Message", "It comes tomorrow before noon.");
  await hasStatus(user, "Speaking…");
  await hasStatus(user, "Ready.");
  const [ours, theirs] = await Promise.all([user, agent].map((page) => page.getByText(/^ai: It left/).textContent()));
  assert.equal(ours, theirs);
  assert.ok(ours.length < LONG.length / 2, ours);
  if (process.env.SCREENSHOTS) await user.screenshot({ path: `${process.env.SCREENSHOTS}/support.png` });
  await press(user, "Hang up");
  await press(agent, "Release");
  await user.getByRole("button", { name: "Let the AI answer" }).waitFor();

  await server.stop();
  await write(user, "Message", "Thank you");
  await hasMessage(user, "user: Thank you");
  server = await app.start(env);
  await hasMessage(agent, "user: Thank you");
}
