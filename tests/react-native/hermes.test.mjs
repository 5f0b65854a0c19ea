// The installed package on a real Hermes VM, as Metro bundles it. The checks are in `vm/checks.mjs`.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { createAuthority } from "floorkeeper/server";
import { caseFiles } from "../support/case-files.mjs";
import { bundle, runOnHermes } from "../support/hermes.mjs";

const checks = bundle(join(import.meta.dirname, "vm/checks.mjs"));

/** Runs a check to its result. `handle` answers its requests, as `vm/network.mjs` describes. */
async function run(check, handle) {
  const answers = [];
  const inFlight = new Map();
  async function answer({ id, url, ...init }) {
    const response = await handle(new Request(url, init));
    return { id, status: response.status, response: await response.text() };
  }
  for (;;) {
    const printed = runOnHermes(checks, { check, answers, caseFiles: check === "conformance" ? caseFiles : [] });
    assert.ok(
      printed.every((line) => line.startsWith("{")),
      printed.join("\n"),
    );
    for (const { request, result } of printed.map((line) => JSON.parse(line))) {
      if (!request) return result;
      const isKnown = inFlight.has(request.id) || answers.some(({ id }) => id === request.id);
      if (!isKnown) inFlight.set(request.id, answer(request));
    }
    assert.ok(inFlight.size > 0 && answers.length < 50, "the check waits for something that will not come");
    answers.push(await Promise.race(inFlight.values()));
    inFlight.delete(answers.at(-1).id);
  }
}

/** A scripted stand-in for a model server. */
async function modelServer(request) {
  const { messages, stream } = await request.json();
  if (request.url.endsWith("/moderations")) return Response.json({ results: [{ flagged: false }] });
  if (!stream) return Response.json({ choices: [{ message: { content: "On its way 🚚" } }] });
  const call = { index: 0, id: "c1", function: { name: "timetable", arguments: "{}" } };
  const { role, content } = messages.at(-1);
  const deltas =
    role === "tool"
      ? [{ content: `One at ${content} 🚂. Shall` }, { content: " I book it?" }]
      : [{ tool_calls: [call] }];
  const choices = [...deltas.map((delta) => ({ delta })), { finish_reason: "stop" }];
  return new Response(choices.map((choice) => `data: ${JSON.stringify({ choices: [choice] })}\n\n`).join(""));
}

test("the VM is Hermes, with no WebAssembly and no TextDecoder", async () => {
  assert.deepEqual(await run("engine"), { isHermes: "object", wasm: "undefined", codec: "undefined" });
});

test("the conformance cases", async () => {
  assert.deepEqual(await run("conformance"), { passed: caseFiles.flatMap(({ cases }) => cases).length, failures: [] });
});

test("a session that grows the memory", async () => assert.equal(await run("growth"), 1500));

test("the voice coordinator, with the OpenAI-compatible adapter on a fetch that does not stream", async () => {
  assert.deepEqual(await run("voice", modelServer), {
    spoken: ["One at 09:00 🚂. ", "Shall I book it?"],
    context: ["user: Any trains?", "assistant: ", "tool: 09:00", "assistant: One at 09:00 🚂. Shall I…"],
    stored: "aborted",
    replayed: 1,
  });
});

const HANDOFF = ["system: A person has been requested.", "system: A person joined the DM."];
const EXCHANGE = ["system: AI assistance is on.", "user: Where is my 荷物?", "ai: On its way 🚚"];

test("the DM coordinator, with that adapter and a send that has to be looked up", async () => {
  assert.deepEqual(await run("dm", modelServer), { sent: ["On its way 🚚"], lines: [...EXCHANGE, ...HANDOFF] });
});

test("a call, in which a takeover leaves the heard words ahead of the notice", async () => {
  assert.deepEqual(await run("call"), [EXCHANGE[0], "user: Where is it?", "ai: It ships", HANDOFF[1]]);
});

test("the server's client, as a user and an agent of a real authority", async (t) => {
  const authority = await createAuthority({
    database: "memory://",
    model: { draft: async () => ({ text: "On its way 🚚" }) },
    moderation: { review: async () => ({ decision: "approved" }) },
    notify() {},
  });
  t.after(() => authority.close());
  const identities = { user: { role: "user", conversationId: "dm-1" }, agent: { role: "agent", agentId: "desk" } };
  const handler = authority.handler({ authenticate: ({ headers }) => identities[headers.get("role")] });
  assert.deepEqual(await run("client", handler), {
    lines: [...EXCHANGE, ...HANDOFF, "human: Let me look."],
    refusal: 401,
  });
});
