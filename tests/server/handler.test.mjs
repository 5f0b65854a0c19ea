import assert from "node:assert/strict";
import { getRequestListener } from "@hono/node-server";
import express from "express";
import { authenticateWithQueues, listen, PHOTO } from "./network.mjs";
import { authenticate, lines, onBothStores } from "./rig.mjs";

const message = (messageId, text = "Hi") => ({ type: "USER_MESSAGE", messageId, text });
const USERS =
  "USER_MESSAGE USER_OPTED_IN USER_OPTED_OUT USER_CANCELLED_REPLY REQUEST_HUMAN USER_CANCELLED_REQUEST REOPENED";
const AGENTS = "HUMAN_CLAIMED HUMAN_MESSAGE LEASE_RENEWED HUMAN_TRANSFERRED HUMAN_RELEASED HUMAN_REQUEUED NOTE_ADDED";
const PIPELINE = `AI_DRAFTED AI_FAILED AI_RECOMMENDED_HUMAN MODERATION_APPROVED MODERATION_REJECTED BOT_DELIVERED
  BOT_SEND_FAILED BOT_DELIVERY_UNKNOWN DELIVERY_RECONCILED RECOVERED TICK AI_HANDED_OFF AI_ATTACHED AI_QUEUED
  AI_STARTED ROUTED NOTICE_POSTED constructor`;

onBothStores((test) => {
  test("there is no handler without authenticate, and no way in without its word", async ({ open, errors }) => {
    const { call, handler, post, view } = await open();
    for (const config of [undefined, {}]) assert.throws(() => handler(config), { field: "authenticate" });
    for (const path of ["updates?conversationId=c1", "waiting"])
      assert.equal((await call(undefined, path)).status, 401);
    assert.equal((await post(undefined, message("m1"))).status, 401);
    const oneQueue = () => ({ role: "agent", agentId: "ana", queues: "billing" });
    for (const authenticate of [() => assert.fail("secret"), () => true, () => ({ role: "agent" }), oneQueue]) {
      const { status, error } = await (await open({}, { authenticate })).post("user:c1", message("m1"));
      assert.deepEqual([status, error], [500, "authenticate failed"]);
    }
    assert.deepEqual([await view("c1"), errors.length], [undefined, 4]);
  });

  test("a request with no protocol, or another, is told to update", async ({ open }) => {
    const { fetch, url, headers } = (await open()).endpoint("user:c1");
    for (const protocol of ["", "&protocol=1", "&protocol=3"]) {
      const response = await fetch(`${url}/updates?conversationId=c1${protocol}`, { headers });
      assert.equal(response.status, 400);
      assert.match((await response.json()).error, /update floorkeeper/);
    }
  });

  test("what one party wrote is not stored under another's credentials", async ({ open }) => {
    const { call, view } = await open();
    const event = { type: "NOTE_ADDED", messageId: "n1", text: "Hi" };
    const init = (sender) => ({ method: "POST", body: JSON.stringify({ requestId: "r", event, sender }) });
    for (const sender of ["ana", ""])
      assert.equal((await call("agent:bo", "events?conversationId=c1", init(sender))).status, 409);
    assert.equal(await view("c1"), undefined);
    assert.equal((await call("agent:bo", "actions?conversationId=c1", init("bo"))).status, 200);
  });

  test("a user reaches only their own conversation, and not the waiting list", async ({ open }) => {
    const { call, post } = await open();
    assert.equal((await post("user:c1", { type: "REQUEST_HUMAN" })).status, 200);
    assert.equal((await post("user:c2", message("m1"))).status, 403);
    assert.equal((await call("user:c2", "updates?conversationId=c1")).status, 403);
    assert.equal((await call("user:c1", "waiting")).status, 403);
    assert.equal((await call("agent:ana", "waiting")).waiting[0].conversationId, "c1");
  });

  test("each role sends only its own events, and nobody the pipeline's", async ({ open }) => {
    const { post, view } = await open();
    const fields = { epoch: 0, turnId: "turn:m1", messageId: "m1", text: "Hi", agentId: "ana", at: 1 };
    for (const [who, types] of [
      ["user:c1", AGENTS],
      ["agent:ana", USERS],
      ["supervisor:sam", USERS],
    ]) {
      for (const type of `${types} ${PIPELINE}`.split(/\s+/)) {
        assert.equal((await post(who, { ...fields, type })).status, 403, `${who} ${type}`);
      }
      for (const type of ["HUMAN_ENDED", "SUPERVISOR_ENDED", "SUPERVISOR_RELEASED", "SUPERVISOR_REQUEUED"]) {
        assert.ok([400, 403].includes((await post(who, { ...fields, type })).status), `${who} ${type}`);
      }
    }
    assert.equal(await view("c1"), undefined);
  });

  test("identity, time and requiresHuman are the server's", async ({ open }) => {
    const { post, audit } = await open({ escalation: { phrases: ["refund"] } });
    const plain = await post("user:c1", { ...message("m1"), requiresHuman: true, author: "human", at: 1 });
    assert.deepEqual([plain.state.mode, plain.messages[0].message.author], ["consent_required", "user"]);
    assert.ok(plain.messages[0].message.at > 1e12);
    const ruled = await post("user:c1", { ...message("m2", "refund"), requiresHuman: false });
    assert.equal(ruled.state.handoffReason, "rule");
    const { state } = await post("agent:ana", { type: "HUMAN_CLAIMED", epoch: 1, agentId: "bo", agentLabel: "Boss" });
    assert.deepEqual([state.agentId, state.agentLabel], ["ana", "ANA"]);
    assert.deepEqual((await audit("c1")).at(-1).actor, { role: "agent", agentId: "ana" });
  });

  test("only the owner replies, releases or ends, and a supervisor may also transfer", async ({ open }) => {
    const { post } = await open();
    await post("agent:ana", { type: "HUMAN_CLAIMED", epoch: 0, takeover: true });
    const fields = { epoch: 1, agentId: "ana", toAgentId: "bo", messageId: "h1", text: "Hi" };
    for (const type of [
      "HUMAN_MESSAGE",
      "LEASE_RENEWED",
      "HUMAN_TRANSFERRED",
      "HUMAN_RELEASED",
      "HUMAN_REQUEUED",
      "END",
    ]) {
      const { rejected } = await post("agent:bo", { ...fields, type });
      assert.deepEqual([rejected.eventType, rejected.reason, rejected.owner], [type, "not_owner", "ana"]);
    }
    assert.equal((await post("agent:ana", { type: "HUMAN_RELEASED" })).error, "epoch must be a whole number");
    assert.equal((await post("supervisor:sam", { ...fields, type: "HUMAN_TRANSFERRED" })).state.agentId, "bo");
    assert.equal((await post("agent:bo", { type: "END", epoch: 2 })).state.mode, "ended");
  });

  test("one party's request id does not shadow another's", async ({ open }) => {
    const { post } = await open();
    await post("user:c1", { type: "REQUEST_HUMAN" }, "same");
    await post("agent:ana", { type: "HUMAN_CLAIMED", epoch: 1 }, "same");
    assert.equal((await post("agent:bo", { type: "HUMAN_CLAIMED", epoch: 1 }, "same")).rejected.owner, "ana");
  });

  test("a supervisor ends, releases or requeues another's conversation, and the audit says who did what", async ({
    open,
  }) => {
    const { post, audit, dispatch } = await open();
    for (const [who, type, mode] of [
      ["supervisor:sam", "HUMAN_REQUEUED", "handoff_pending"],
      ["supervisor:sam", "HUMAN_RELEASED", "consent_required"],
      ["supervisor:sam", "END", "ended"],
      ["agent:ana", "END", "ended"],
    ]) {
      await dispatch("c1", { type: "REOPENED" });
      const { epoch } = (await dispatch("c1", { type: "HUMAN_CLAIMED", agentId: "ana", takeover: true })).state;
      assert.equal((await post(who, { type, epoch })).state.mode, mode);
      const [before, { event, actor }] = (await audit("c1")).slice(-2);
      assert.deepEqual([before.event.type, event.type, actor.agentId], ["HUMAN_CLAIMED", type, who.split(":")[1]]);
    }
  });

  test("screen tags, changes or refuses each message, and one that fails stores nothing", async ({ open, errors }) => {
    const seen = [];
    const verdicts = {
      tag: { tags: ["vip"] },
      mask: { text: "****", attachments: [] },
      refuse: { refuse: "No card numbers, please." },
      blank: { text: " " },
      misspelt: { refused: "No." },
      script: { attachments: [{ ...PHOTO, url: "javascript:alert(1)" }] },
    };
    async function screen(given, { conversationId, identity, request }) {
      seen.push(`${given.author}${given.note ? " note" : ""} ${identity.role} ${conversationId} ${request.method}`);
      return given.text === "throw" ? assert.fail("secret") : verdicts[given.text];
    }
    const { post, view } = await open({ escalation: { tags: ["vip"] } }, { screen });
    await post("user:c1", { ...message("m1", "mask"), attachments: [PHOTO], metadata: { page: "/cart" } });
    assert.equal((await post("user:c1", { ...message("m2", "tag"), tags: ["own"] })).state.handoffReason, "rule");
    await post("agent:ana", { type: "NOTE_ADDED", messageId: "n1", text: "Hi" });
    assert.deepEqual(seen, ["user user c1 POST", "user user c1 POST", "human note agent c1 POST"]);
    for (const text of ["refuse", "throw", "blank", "misspelt", "script"]) {
      const { status, error } = await post("user:c1", message("m3", text));
      assert.deepEqual([status, error], [422, verdicts[text]?.refuse ?? "the message could not be screened"]);
    }
    const [masked, tagged, ...rest] = (await view("c1")).messages;
    assert.deepEqual([masked.text, masked.attachments, masked.metadata], ["****", undefined, { page: "/cart" }]);
    assert.deepEqual([tagged.tags, lines({ messages: rest }), errors.length], [["vip"], ["person_requested"], 4]);
  });

  test("a field that screen leaves undefined stays as it was", async ({ open }) => {
    const screen = () => ({ text: undefined, attachments: undefined, refuse: undefined });
    const { messages } = await (await open({}, { screen })).post("user:c1", { ...message("m1"), attachments: [PHOTO] });
    assert.deepEqual([messages[0].message.text, messages[0].message.attachments], ["Hi", [PHOTO]]);
  });

  test("screen is not asked about a repeat, or past the rate, which counts what it refuses", async ({ open }) => {
    const seen = [];
    const screen = ({ text }) => (seen.push(text) > 1 ? { refuse: "No." } : { text: "****" });
    const { post, view } = await open({}, { screen, requestsPerMinute: 3 });
    for (let count = 0; count < 2; count++) assert.equal((await post("user:c1", message("m1"), "r")).status, 200);
    const flood = await Promise.all(Array.from({ length: 8 }, () => post("user:c1", message("m2", "Spam"))));
    assert.deepEqual(flood.map(({ status }) => status).sort(), [422, 422, ...Array(6).fill(429)]);
    assert.deepEqual([seen, lines(await view("c1"))], [["Hi", "Spam", "Spam"], ["user: ****"]]);
  });

  test("a request that is refused or rejected makes no conversation", async ({ open, rowsOf }) => {
    const { post } = await open({}, { authenticate: authenticateWithQueues, screen: () => ({ refuse: "No." }) });
    const note = { type: "NOTE_ADDED", messageId: "n1", text: "Hi" };
    for (const event of [note, { type: "HUMAN_CLAIMED", epoch: 0, takeover: true }]) {
      assert.equal((await post("agent:ana:billing", event)).status, 403);
    }
    assert.equal((await post("agent:ana", { type: "HUMAN_CLAIMED", epoch: 0 })).rejected.reason, "wrong_mode");
    assert.equal((await post("user:c1", message("m1"))).status, 422);
    assert.deepEqual(await rowsOf("conversations"), []);
  });

  test("the counts of minutes that are over are cleared away", async ({ open, skip, rowsOf }) => {
    const { post } = await open();
    for (const who of ["user:c1", "agent:ana", "agent:bo"]) await post(who, { type: "END", epoch: 9 });
    assert.equal((await rowsOf("rates")).length, 3);
    skip(60_000);
    await post("user:c1", message("m1"));
    assert.equal((await rowsOf("rates")).length, 1);
  });

  test("the default body limit admits the largest message, and each limit is named", async ({ open }) => {
    const { post, view } = await open();
    const escaped = (units) => "\u0001".repeat(units);
    const attachment = { url: `/${"漢".repeat(8191)}`, mediaType: "image/png", name: escaped(255) };
    const largest = { text: escaped(100_000), attachments: Array(10).fill(attachment), metadata: "漢".repeat(16_382) };
    assert.equal((await post("user:c1", { ...message("m1"), ...largest, tags: [escaped(65_536)] })).status, 200);
    for (const [more, named] of [
      [{ text: "x".repeat(100_001) }, /text .*100,?000/],
      [{ tags: Array(40_000).fill("x") }, /tags .*65536/],
      [{ attachments: Array(11).fill(PHOTO) }, /attachments .*10/],
      [{ attachments: [{ ...PHOTO, url: `/${"x".repeat(8192)}` }] }, /url .*8,?192/],
      [{ attachments: [{ ...PHOTO, url: "data:text/html,x" }] }, /url /],
      [{ metadata: "x".repeat(16_383) }, /metadata .*16,?384/],
    ]) {
      const { status, error } = await post("user:c1", { ...message("m2"), ...more });
      assert.equal(status, 400);
      assert.match(error, named);
    }
    assert.equal((await view("c1")).messages.length, 1);
  });

  test("behind express.json() the error names that cause, and before it the handler works", async ({
    t,
    open,
    errors,
  }) => {
    const listener = getRequestListener((await open()).handler({ authenticate }), { overrideGlobalObjects: false });
    const origin = await listen(t, express().use("/before", listener).use(express.json()).use("/behind", listener));
    const body = JSON.stringify({ requestId: "r", event: message("m1") });
    const headers = { "x-who": "user:c1", "content-type": "application/json" };
    const post = (path) =>
      fetch(`${origin}/${path}/events?protocol=2&conversationId=c1`, { method: "POST", headers, body });
    assert.equal((await post("before")).status, 200);
    const behind = await post("behind");
    assert.match((await behind.json()).error, /before a body parser such as express\.json/);
    assert.deepEqual([behind.status, errors], [400, ["listener"]]);
  });

  test("too large a body is refused without being read to its end", async ({ open }) => {
    const { call, post } = await open({}, { maxBodyBytes: 1000 });
    assert.equal((await post("user:c1", message("m1", "x".repeat(1000)))).error, "the body is larger than 1000 bytes");
    const body = new ReadableStream({ pull: (controller) => controller.enqueue(new Uint8Array(100)) });
    const endless = await call("user:c1", "events?conversationId=c1", { method: "POST", body, duplex: "half" });
    assert.equal(endless.status, 413);
  });

  test("the rate is limited across processes, yet a person can still be asked for", async ({ open, skip }) => {
    const [one, other] = [await open({}, { requestsPerMinute: 2 }), await open({}, { requestsPerMinute: 2 })];
    await one.post("user:c1", message("m1"), "first");
    await other.post("user:c1", message("m2"));
    const refused = await one.post("user:c1", message("m3"), "third");
    assert.deepEqual([refused.status, refused.error], [429, "more than 2 requests in a minute"]);
    assert.equal(Number(refused.headers.get("retry-after")), Math.ceil(refused.retryAfterMs / 1000));
    assert.equal((await one.post("user:c1", message("m1"), "first")).status, 200);
    assert.equal((await one.post("user:c1", { type: "REQUEST_HUMAN" })).status, 200);
    assert.equal((await one.post("agent:ana", { type: "HUMAN_CLAIMED", epoch: 1 })).status, 200);
    skip(60_000);
    assert.equal((await other.post("user:c1", message("m3"), "third")).status, 200);
    assert.equal(lines(await one.view("c1")).length, 5);
  });

  test("a malformed request is told what is wrong, without its text", async ({ open }) => {
    const { call, post, view } = await open();
    const send = (body, headers) => call("user:c1", "events?conversationId=c1", { method: "POST", body, headers });
    const inbox = (body) => call("agent:ana", "inbox", { method: "POST", body: JSON.stringify(body) });
    for (const [answer, status, error] of [
      [send("{secret"), 400, /not valid JSON/],
      [send("null"), 400, /requestId is missing/],
      [send("{}", { "content-type": "text/plain" }), 415, /application\/json/],
      [post("user:c1", message("m1"), 7), 400, /requestId must be/],
      [post("user:c1", "secret"), 400, /event must be an object/],
      [post("user:c1", message("m1", " ")), 400, /text must be/],
      [post("user:c1", message("", "secret")), 400, /messageId must not be empty/],
      [post("user:c1", message("system:1", "secret")), 400, /messageId must not start/],
      [post("user:c1", { ...message("m1"), tags: [1] }), 400, /tags/],
      [post("user:c1", { type: "TRANSLATE", messageId: "m1", language: "en" }), 400, /names no message/],
      [call("user:c1", "updates"), 400, /conversationId/],
      [call("user:c1", "updates?conversationId=c1&since=-1"), 400, /since must be/],
      [call("agent:ana", "waiting?limit=1001"), 400, /limit must be/],
      [call("user:c1", "messages?conversationId=c1"), 400, /before is missing/],
      [inbox({ opened: {} }), 400, /opened must be an array/],
      [inbox({ opened: Array(201).fill({ conversationId: "c1" }) }), 400, /at most 200/],
      [inbox({ opened: [null] }), 400, /conversationId/],
      [inbox({ opened: [{ conversationId: "c1", since: [1] }] }), 400, /since must be/],
      [inbox({ opened: [{ conversationId: "c1", stamp: {} }] }), 400, /stamp must be/],
      [call("user:c1", "events?conversationId=c1"), 405, /POST/],
      [call("user:c1", "other"), 404, /routes/],
    ]) {
      const got = await answer;
      assert.match(got.error, error);
      assert.deepEqual([got.status, got.refusedBy, /secret/.test(got.error)], [status, "floorkeeper", false]);
    }
    assert.equal(await view("c1"), undefined);
    assert.equal((await send(`\ufeff${JSON.stringify({ requestId: "r", event: message("m1") })}\r\n`)).status, 200);
  });

  test("a poll ends after holdMs, and a database that is down gives 503", async ({ open, errors }) => {
    const { call, link, post } = await open({}, { holdMs: 5 });
    assert.equal((await call("user:c1", "updates?conversationId=c1&waitMs=25000")).version, 0);
    link.isCut = true;
    assert.equal((await post("user:c1", message("m1"))).status, 503);
    assert.ok(errors.includes("storage"));
  });
});
