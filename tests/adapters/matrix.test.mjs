// The official client against a scripted homeserver on loopback. `tests/synapse` runs it against a real one.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { createMatrixChat, readMatrixMessage } from "floorkeeper/adapters/matrix";
import { matrixClient } from "./providers/matrix.mjs";
import { ask, DRAFT, HURRIED, openConversation, until } from "./support/dm.mjs";

const SELF = "@support:localhost";
const STAMP = { conversationId: "!room", clientMessageId: "ai:!room:turn:m1", author: "ai", epoch: 2 };
const event = (content, more) => ({ type: "m.room.message", event_id: "$e", sender: SELF, content, ...more });
const OURS = event({ msgtype: "m.notice", body: DRAFT, "floorkeeper.stamp": STAMP });

/** Each of `script` gives `[status, body]` for one kind of request, or nothing to cut the connection. */
async function dm(t, script, config) {
  const { state = () => [404, { errcode: "M_NOT_FOUND" }], messages = () => [200, { chunk: [] }], send } = script;
  const [puts, reports] = [[], []];
  const server = createServer(async (request, response) => {
    if (request.method === "PUT") puts.push({ url: request.url, at: performance.now(), content: await json(request) });
    const answer = await { state, messages, send }[request.url.split(/[/?]/)[6]](puts.length, request);
    if (!answer) return request.socket.destroy();
    response.writeHead(answer[0], { "content-type": "application/json" }).end(JSON.stringify(answer[1]));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  const client = matrixClient(`http://127.0.0.1:${server.address().port}`, { user_id: SELF, access_token: "none" });
  const chat = createMatrixChat({ client, report: (entry) => reports.push(entry) });
  return { puts, reports, conversation: openConversation(t, { conversationId: "!room", chat, ...HURRIED, ...config }) };
}

const outcomeOf = async (conversation) => ask(conversation).then(({ mode, handoffReason }) => handoffReason ?? mode);
const LANDED = [200, { event_id: "$e" }];
const limited = (ms) => [429, { errcode: "M_LIMIT_EXCEEDED", retry_after_ms: ms }];

test("a reply is a stamped notice that mentions nobody", async (t) => {
  const { conversation, puts, reports } = await dm(t, { send: () => LANDED });
  assert.equal(await outcomeOf(conversation), "ai_ready");
  assert.deepEqual([puts.map(({ content }) => content), reports], [[{ ...OURS.content, "m.mentions": {} }], []]);
});

test("a 5xx, a cut connection or a strange answer is looked up, and the SDK does not retry it", async (t) => {
  for (const answer of [[500, { errcode: "M_UNKNOWN", error: DRAFT }], [502, "Bad gateway"], undefined, [200, {}]]) {
    for (const chunk of [[OURS], []]) {
      const { conversation, puts, reports } = await dm(t, { send: () => answer, messages: () => [200, { chunk }] });
      const outcome = chunk.length > 0 ? "ai_ready" : "delivery_unresolved";
      assert.deepEqual([await outcomeOf(conversation), puts.length, reports.length], [outcome, 1, 1]);
      assert.doesNotMatch(JSON.stringify(reports), /parcel/);
    }
  }
});

test("any other 4xx has failed for good", async (t) => {
  for (const status of [400, 403, 404, 413]) {
    const { conversation, puts } = await dm(t, { send: () => [status, { errcode: "M_FORBIDDEN" }] });
    assert.deepEqual([await outcomeOf(conversation), puts.length], ["delivery_failed", 1]);
  }
});

test("a proxy's 4xx is an outage, and no refusal", async (t) => {
  const page = [403, "Forbidden"];
  const looked = await dm(t, { send: () => page, messages: () => [200, { chunk: [OURS] }] });
  assert.equal(await outcomeOf(looked.conversation), "ai_ready");
  const answers = [page, [404, { errcode: "M_NOT_FOUND" }]];
  const repeated = await dm(t, { state: () => answers.shift(), send: () => LANDED });
  assert.equal(await outcomeOf(repeated.conversation), "ai_ready");
});

test("a 429 is waited out and sent again under the same transaction, unless the wait is too long", async (t) => {
  const { conversation, puts } = await dm(t, { send: (count) => (count === 1 ? limited(200) : LANDED) });
  assert.deepEqual([await outcomeOf(conversation), puts.length, puts[1].url], ["ai_ready", 2, puts[0].url]);
  assert.ok(puts[1].at - puts[0].at > 190);

  const unreadable = await dm(t, { send: (count) => (count === 1 ? limited(0.5) : LANDED) });
  assert.deepEqual([await outcomeOf(unreadable.conversation), unreadable.puts.length], ["ai_ready", 2]);

  const slow = await dm(t, { send: () => limited(60_000) });
  assert.deepEqual([await outcomeOf(slow.conversation), slow.puts.length], ["delivery_failed", 1]);
});

test("a handoff during a 429 ends the send, so no stale reply follows", async (t) => {
  const { conversation, puts } = await dm(t, {
    send() {
      conversation.takeOver({ agentId: "sam" });
      return limited(20);
    },
  });
  ask(conversation);
  await until(conversation, ({ mode }) => mode === "human_active");
  assert.equal(puts.length, 1);
});

test("a request that hangs is aborted at the deadline", async (t) => {
  let hasClosed;
  const closed = new Promise((resolve) => (hasClosed = resolve));
  const { conversation } = await dm(
    t,
    {
      async send(_, request) {
        conversation.dispatch({ type: "TICK", at: conversation.getView().nextDeadline });
        hasClosed(await once(request.socket, "close"));
      },
      messages: () => [200, { chunk: [OURS] }],
    },
    { options: { ...HURRIED.options, sendMs: 3_600_000 } },
  );
  assert.equal(await outcomeOf(conversation), "ai_ready");
  await closed;
});

test("nothing is sent in the clear to a room that is encrypted, or might be", async (t) => {
  for (const answer of [[200, { algorithm: "m.megolm.v1.aes-sha2" }], [500, {}], undefined]) {
    const { conversation, puts } = await dm(t, { state: () => answer });
    assert.deepEqual([await outcomeOf(conversation), puts], ["delivery_failed", []]);
  }
});

test("the look-up trusts no other sender, no other id and no strange answer", async (t) => {
  const another = event({ "floorkeeper.stamp": { ...STAMP, clientMessageId: "ai:!room:turn:m0" } });
  const answers = [
    [200, { chunk: [{ ...OURS, sender: "@ada:localhost" }, another, null, {}] }],
    [200, {}],
    [503, {}],
  ];
  const { conversation, reports } = await dm(t, { send() {}, messages: () => answers.shift() });
  assert.equal(await outcomeOf(conversation), "delivery_unresolved");
  assert.deepEqual(
    reports.map(({ problem, subject }) => `${problem} ${subject}`),
    ["call_failed send", "malformed messages", "call_failed messages"],
  );
});

test("the look-up goes on past an empty page", async (t) => {
  const messages = (_, { url }) => [200, url.includes("from=next") ? { chunk: [OURS] } : { chunk: [], end: "next" }];
  assert.equal(await outcomeOf((await dm(t, { send() {}, messages })).conversation), "ai_ready");
});

const readUsers = (content) => readMatrixMessage(event(content, { sender: "@ada:localhost" }), { serviceUserId: SELF });

test("a reply's quote of the message before it is not the user's text, and the user's own quote is", () => {
  const relation = { "m.relates_to": { "m.in_reply_to": { event_id: "$1" } } };
  for (const [body, more, text] of [
    ["> <@support:localhost> Your card\n> ends in 4242.\n\nThanks", relation, "Thanks"],
    ["> * <@support:localhost> waves\r\n\r\n> Hello\nto you", relation, "> Hello\nto you"],
    ["> five days\n\nThat long?", relation, "> five days\n\nThat long?"],
    ["> <@support:localhost> Hi\n\nYou said", {}, "> <@support:localhost> Hi\n\nYou said"],
    ["> <@support:localhost> Hi", relation, undefined],
  ]) {
    assert.equal(readUsers({ msgtype: "m.text", body, ...more })?.text, text);
  }
});

test("a user's picture or file is an attachment that a conversation takes", (t) => {
  const url = "mxc://localhost/abc";
  const conversation = openConversation(t, { conversationId: "!room" });
  for (const [content, text, attachment] of [
    [
      { msgtype: "m.image", body: "box.png", info: { mimetype: "image/png" } },
      "",
      { mediaType: "image/png", name: "box.png" },
    ],
    [
      { msgtype: "m.file", body: "My bill", filename: "b".repeat(999) },
      "My bill",
      { mediaType: "application/octet-stream", name: "b".repeat(255) },
    ],
  ]) {
    const message = readUsers({ ...content, url, "floorkeeper.extras": '{"textLength":0,"code":"ended"}' });
    assert.deepEqual(message, { messageId: "$e", author: "user", text, attachments: [{ url, ...attachment }] });
    conversation.receive({ ...message, messageId: content.msgtype });
    assert.deepEqual(
      conversation.getView().messages.findLast(({ author }) => author === "user").attachments,
      message.attachments,
    );
  }
});

test("only new texts are read, and authorship only from the service account's", () => {
  const reports = [];
  const read = (raw) => readMatrixMessage(raw, { serviceUserId: SELF, report: ({ problem }) => reports.push(problem) });
  const user = (content) => event({ msgtype: "m.text", body: "Hi", ...content }, { sender: "@ada:localhost" });
  assert.deepEqual(read(OURS), { messageId: STAMP.clientMessageId, author: "ai", text: DRAFT });
  assert.deepEqual(read(user({ "floorkeeper.stamp": STAMP })), { messageId: "$e", author: "user", text: "Hi" });
  for (const skipped of [
    user({ msgtype: "m.notice" }),
    event({}),
    event({ membership: "join" }, { type: "m.room.member" }),
    user({ "m.relates_to": { rel_type: "m.replace" } }),
    user({ msgtype: "m.image", url: "javascript:alert(1)" }),
    event({}, { type: "m.room.encrypted" }),
    user({ body: 7 }),
    null,
  ]) {
    assert.equal(read(skipped), undefined);
  }
  assert.deepEqual(reports, ["unsupported", "unsupported", "unsupported", "malformed", "malformed"]);
});

test("a bad config names its field", () => {
  assert.throws(() => createMatrixChat({ client: {} }), { code: "invalid_options", field: "client.getSafeUserId" });
  assert.throws(() => readMatrixMessage(OURS), { code: "invalid_options", field: "serviceUserId" });
});

test("another bot's picture is not a user's message, so that two bots do not answer each other", () => {
  const picture = { msgtype: "m.image", body: "map.png", url: "mxc://localhost/map" };
  assert.equal(readUsers(picture).author, "user");
  assert.equal(readUsers({ ...picture, "floorkeeper.stamp": STAMP }), undefined);
});
