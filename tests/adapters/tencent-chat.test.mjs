import assert from "node:assert/strict";
import { test } from "node:test";
import {
  createSendCheck,
  createTencentChat,
  createTencentTranslation,
  readTencentMessage,
} from "floorkeeper/adapters/tencent-chat";
import { createVirtualClock } from "floorkeeper/testing";
import { scriptedTencentChat } from "./providers/tencent-chat-service.mjs";
import { ask, DRAFT, HURRIED, openConversation, until } from "./support/dm.mjs";

const OUR_ID = "ai:dm-1:turn:m1";
const stamp = (more) =>
  JSON.stringify({ floorkeeper: { conversationId: "dm-1", clientMessageId: OUR_ID, author: "ai", epoch: 2, ...more } });

function dm(t, config) {
  const { client, service } = scriptedTencentChat();
  const reports = [];
  const report = (entry) => reports.push(entry);
  const chat = createTencentChat({ client, userOf: async () => "ada", report });
  const conversation = openConversation(t, { conversationId: "dm-1", chat, ...HURRIED, ...config });
  return { client, service, reports, report, chat, conversation };
}

test("a reply carries our id, its author and its epoch", async (t) => {
  const { conversation, service, reports } = dm(t);
  assert.equal((await ask(conversation)).mode, "ai_ready");
  const [{ conversationID, payload, cloudCustomData }, ...more] = service.history;
  assert.deepEqual([conversationID, payload, cloudCustomData, more], ["C2Cada", { text: DRAFT }, stamp(), []]);
  assert.deepEqual(reports, []);
});

test("after an error that leaves it open, a send is looked up and never repeated", async (t) => {
  for (const code of [2800, 2801, 2100, 60022, 91000, undefined]) {
    for (const lands of [true, false]) {
      const { conversation, service, reports } = dm(t);
      service.faults.push({ code, lands });
      const { mode, handoffReason } = await ask(conversation);
      assert.deepEqual(
        [handoffReason ?? mode, service.sends],
        [lands ? "ai_ready" : "delivery_unresolved", 1],
        `${code}`,
      );
      assert.doesNotMatch(JSON.stringify(reports), /parcel/);
    }
  }
});

test("a send that never left is made again", async (t) => {
  for (const code of [2999, 2024, 2996]) {
    const { conversation, service } = dm(t);
    service.faults.push({ code });
    assert.deepEqual([(await ask(conversation)).mode, service.sends, service.history.length], ["ai_ready", 2, 1]);
  }
});

test("a refusal hands off at once", async (t) => {
  for (const code of [2105, 2106, 3123, 80001, 80002, 20003, 20006, 20007, 20009, 20012, 120001]) {
    const { conversation, service } = dm(t);
    service.faults.push({ code });
    const { handoffReason } = await ask(conversation);
    assert.deepEqual([handoffReason, service.sends, service.pages], ["delivery_failed", 1, 0], `${code}`);
  }
});

test("an SDK that is logged out is not asked to create a message", async (t) => {
  const { conversation, service, reports } = dm(t);
  service.isReady = false;
  assert.deepEqual([(await ask(conversation)).handoffReason, service.sends], ["delivery_failed", 0]);
  assert.equal(reports[0].detail, "not_ready");
});

test("a send that was given up before it left stays unsent", async (t) => {
  const { chat, service } = dm(t);
  await chat.send({ conversationId: "dm-1", text: DRAFT }, { signal: AbortSignal.abort() });
  assert.equal(service.sends, 0);
});

test("the look-up pages through the history, up to a limit", async (t) => {
  for (const [newer, outcome, pages] of [
    [40, "ai_ready", 3],
    [200, "delivery_unresolved", 3 * 7],
  ]) {
    const { conversation, service } = dm(t);
    service.history.push(service.message({ cloudCustomData: stamp() }));
    for (let count = 0; count < newer; count++) service.history.push(service.message({ from: "ada" }));
    service.faults.push({ code: 2801 });
    const { mode, handoffReason } = await ask(conversation);
    assert.deepEqual([handoffReason ?? mode, service.pages], [outcome, pages]);
  }
});

test("the look-up trusts no failed send, no other sender and no other id", async (t) => {
  const { conversation, service } = dm(t);
  service.history.push(
    service.message({ cloudCustomData: stamp(), status: "fail" }),
    service.message({ cloudCustomData: stamp(), from: "ada" }),
    service.message({ cloudCustomData: stamp({ clientMessageId: "ai:dm-1:turn:m0" }) }),
    service.message({ cloudCustomData: stamp({ conversationId: "dm-0" }) }),
    service.message({ cloudCustomData: "not JSON" }),
  );
  service.faults.push({ code: 2801 });
  assert.equal((await ask(conversation)).handoffReason, "delivery_unresolved");
});

test("answers that are not understood are reported, and prove nothing", async (t) => {
  const { conversation, client, reports } = dm(t);
  client.sendMessage = client.getMessageListHopping = async () => undefined;
  assert.equal((await ask(conversation)).handoffReason, "delivery_unresolved");
  assert.deepEqual(
    reports.map(({ problem, subject }) => `${problem} ${subject}`),
    ["malformed sendMessage", ...Array(3).fill("malformed getMessageListHopping")],
  );
});

test("authorship is read only from the service account's messages", (t) => {
  const { service, report, reports } = dm(t);
  const read = (fields) =>
    readTencentMessage(service.message({ ID: "x", ...fields }), { serviceUserId: "support", report });
  assert.deepEqual(read({ cloudCustomData: stamp() }), { messageId: OUR_ID, author: "ai", text: "Hello" });
  assert.deepEqual(read({ cloudCustomData: stamp(), from: "ada" }), { messageId: "x", author: "user", text: "Hello" });
  assert.equal(read({}).author, "human");
  for (const fields of [
    { status: "fail" },
    { isRevoked: true },
    { type: "TIMImageElem" },
    { payload: null },
    { ID: 1 },
  ]) {
    assert.equal(read(fields), undefined);
  }
  assert.deepEqual(
    reports.map(({ problem }) => problem),
    ["unsupported", "malformed", "malformed"],
  );
});

test("a draft's attachments show as links, and are read back with its metadata", async (t) => {
  const draft = {
    text: DRAFT,
    attachments: [{ url: "https://shop.example/label.pdf", mediaType: "application/pdf" }],
    metadata: { total: 24.5 },
  };
  const { conversation, service } = dm(t, { model: { draft: async () => draft } });
  await ask(conversation);
  const [sent] = service.history;
  assert.equal(sent.payload.text, `${DRAFT}\nhttps://shop.example/label.pdf`);
  assert.deepEqual(readTencentMessage(sent, { serviceUserId: "support" }), {
    messageId: OUR_ID,
    author: "ai",
    ...draft,
  });
  assert.deepEqual(Object.keys(readTencentMessage(sent, { serviceUserId: "another" })), [
    "messageId",
    "author",
    "text",
  ]);
});

test("a user's picture, file, recording or video is an attachment", (t) => {
  const { service } = dm(t);
  const url = "https://files.example/1";
  for (const [type, payload, attachment] of [
    [
      "TIMImageElem",
      { imageFormat: 3, imageInfoArray: [{ url }, { url: `${url}?small` }] },
      { mediaType: "image/png" },
    ],
    [
      "TIMFileElem",
      { fileUrl: url, fileName: "bill.pdf" },
      { mediaType: "application/octet-stream", name: "bill.pdf" },
    ],
    ["TIMSoundElem", { url }, { mediaType: "application/octet-stream" }],
    ["TIMVideoFileElem", { videoUrl: url, videoFormat: "mp4" }, { mediaType: "video/mp4" }],
    ["TIMFileElem", { fileUrl: "javascript:alert(1)" }],
  ]) {
    const message = readTencentMessage(service.message({ from: "ada", type, payload }), {
      serviceUserId: "support",
      report() {},
    });
    assert.deepEqual(message?.attachments, attachment && [{ url, ...attachment }]);
  }
});

test("a translation stands beside its source, and an edition without it fails only the translation", async (t) => {
  const [asked, reports, errors] = [[], [], []];
  async function translateText(options) {
    asked.push(options);
    if (options.targetLanguage === "de") throw { code: 2117, message: options.sourceTextList[0] };
    return { code: 0, data: { translatedTextList: options.targetLanguage === "fr" ? ["Où est mon colis ?"] : [] } };
  }
  const translate = createTencentTranslation({ client: { translateText }, report: (entry) => reports.push(entry) });
  const { conversation } = dm(t, { translate, onError: (error) => errors.push(error.message) });
  await ask(conversation);
  for (const language of ["fr", "de", "xx"]) conversation.translate("m1", language);
  const question = ({ messages }) => messages.find(({ messageId }) => messageId === "m1");
  const view = await until(conversation, (next) => question(next).translations.every((it) => it.status !== "pending"));
  assert.deepEqual(asked[0], { sourceTextList: [question(view).text], sourceLanguage: "auto", targetLanguage: "fr" });
  assert.deepEqual(
    question(view).translations.map(({ text, status }) => text ?? status),
    ["Où est mon colis ?", "failed", "failed"],
  );
  assert.deepEqual([reports.length, errors.length, view.mode], [2, 2, "ai_ready"]);
  assert.doesNotMatch(JSON.stringify([reports, errors]), /parcel/);
});

// The digest of the worked example in the service's webhook overview.
const SIGNED = {
  SdkAppid: 1400,
  CallbackCommand: "C2C.CallbackBeforeSendMsg",
  RequestTime: 1669872112,
  Sign: "17773bc39a671d7b9aa835458704d2a6db81360a5940292b587d6d760d484061",
};
const WEBHOOK = { sdkAppId: 1400, token: "xxxxyyyy", serviceUserId: "support", report() {} };

/** Calls the handler directly, and gives the `ErrorCode` or the HTTP status. */
async function callHook(check, body, query) {
  const url = `http://localhost/hook?${new URLSearchParams({ ...SIGNED, ...query })}`;
  const response = await check(new Request(url, { method: "POST", body: JSON.stringify(body) }));
  if (!response.ok) return response.status;
  const { ActionStatus, ErrorCode } = await response.json();
  assert.equal(ActionStatus, "OK");
  return ErrorCode;
}

function withWebhook(t, config) {
  const world = dm(t, config);
  const check = createSendCheck({ ...WEBHOOK, mayDeliver: (_, message) => world.conversation.mayDeliver(message) });
  const passes = async ({ from, cloudCustomData }) =>
    (await callHook(check, { From_Account: from, CloudCustomData: cloudCustomData })) === 0;
  return { ...world, passes };
}

test("the webhook refuses a reply that a takeover overtook, and the parked agent then joins", async (t) => {
  const { conversation, service, passes } = withWebhook(t);
  service.allows = (message) => {
    conversation.takeOver({ agentId: "sam" });
    return passes(message);
  };
  ask(conversation);
  await until(conversation, ({ mode }) => mode === "human_active");
  assert.deepEqual([service.sends, service.history], [1, []]);
});

test("the webhook is no fence: a reply that it passed still lands, so the claim stays parked until then", async (t) => {
  const { conversation, service, passes } = withWebhook(t);
  let meanwhile;
  service.allows = async (message) => {
    const hasPassed = await passes(message);
    conversation.takeOver({ agentId: "sam" });
    meanwhile = conversation.getView().status.code;
    return hasPassed;
  };
  ask(conversation);
  await until(conversation, ({ mode }) => mode === "human_active");
  assert.deepEqual([meanwhile, service.history.length], ["person_joining", 1]);
});

test("the webhook lets an agent's goodbye pass after their release", async (t) => {
  const { conversation, service, passes } = withWebhook(t);
  service.allows = passes;
  conversation.takeOver({ agentId: "sam" });
  conversation.reply({ agentId: "sam", messageId: "bye", text: "Goodbye" });
  conversation.release({ agentId: "sam" });
  await until(conversation, ({ messages }) => messages.every(({ delivery }) => delivery !== "sending"));
  assert.equal(service.history[0].payload.text, "Goodbye");
});

test("the webhook lets a handoff's last line and its notice pass, in order", async (t) => {
  const model = { draft: async () => ({ handOff: { say: "I'll get a colleague.", summary: "SECRET" } }) };
  const { conversation, service, passes } = withWebhook(t, { model, notices: true });
  service.allows = passes;
  await ask(conversation);
  await until(conversation, ({ messages }) => messages.every(({ delivery }) => delivery !== "sending"));
  const read = service.history.map((message) => readTencentMessage(message, { serviceUserId: "support" }));
  const notice = conversation.getView().messages.at(-1);
  assert.deepEqual(
    read.slice(-2).map(({ author, text, code }) => [author, text, code]),
    [
      ["ai", "I'll get a colleague.", undefined],
      ["system", notice.text, notice.code],
    ],
  );
  assert.doesNotMatch(JSON.stringify(service.history), /SECRET/);
});

test("the webhook checks who calls, and leaves all other traffic alone", async () => {
  const check = createSendCheck({ ...WEBHOOK, mayDeliver: () => false });
  const stale = { From_Account: "support", CloudCustomData: stamp() };
  assert.equal(await callHook(check, stale), 1);
  for (const query of [{ Sign: "" }, { RequestTime: 1 }, { SdkAppid: 1 }]) {
    assert.equal(await callHook(check, stale, query), 403);
  }
  assert.equal(await callHook(check, stale, { CallbackCommand: "C2C.CallbackAfterSendMsg" }), 0);
  for (const body of [{ ...stale, From_Account: "ada" }, { From_Account: "support" }, null]) {
    assert.equal(await callHook(check, body), 0);
  }
});

test("the webhook refuses within the service's two seconds if mayDeliver gives no answer", async () => {
  const body = { From_Account: "support", CloudCustomData: stamp() };
  assert.equal(await callHook(createSendCheck({ ...WEBHOOK, mayDeliver: () => assert.fail() }), body), 1);
  const clock = createVirtualClock();
  const mayDeliver = () => new Promise(() => setImmediate(() => clock.advance(1_900)));
  assert.equal(await callHook(createSendCheck({ ...WEBHOOK, clock, mayDeliver }), body), 1);
});

test("a bad config names its field", () => {
  assert.throws(() => createTencentChat({ client: {} }), { code: "invalid_options", field: "client.isReady" });
  assert.throws(() => createTencentTranslation({}), { field: "client.translateText" });
  assert.throws(() => createSendCheck({ ...WEBHOOK, token: "", mayDeliver() {} }), { field: "token" });
  assert.throws(() => createSendCheck(WEBHOOK), { field: "mayDeliver" });
  assert.throws(() => readTencentMessage({}, {}), { field: "serviceUserId" });
});
