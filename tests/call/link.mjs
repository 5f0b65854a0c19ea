// A scripted stand-in for `connect` and its network, on the virtual clock. `server.test.mjs` uses the real ones.

/**
 * The user's side of `conversation`, behind a link that takes `delayMs()` each way. While `isDown`, reports are lost,
 * and actions and views wait. `copies()` says how often a report arrives.
 */
export function overLink(conversation, clock, { delayMs = () => 40, copies = () => 1 } = {}) {
  const listeners = new Set();
  const link = { isDown: false, reports: [], delayMs };
  let isClosed = false;
  const sleep = (ms) => new Promise((resolve) => isClosed || clock.setTimer(resolve, ms));
  let [version, shownVersion] = [0, 0];
  let view = conversation.getView();
  let queue = Promise.resolve();
  let cut;

  async function cross() {
    do await sleep(link.isDown ? 250 : link.delayMs());
    while (link.isDown);
  }

  async function sendView() {
    const [sent, sentVersion] = [conversation.getView(), ++version];
    await cross();
    if (sentVersion < shownVersion) return;
    [view, shownVersion] = [sent, sentVersion];
    for (const listener of listeners) listener();
  }
  const unsubscribe = conversation.subscribe(sendView);
  /** Nothing more leaves or arrives. */
  link.close = () => {
    isClosed = true;
    unsubscribe();
  };

  const queued = (act) => (argument) => {
    queue = queue.then(async () => {
      await cross();
      const result = act(argument);
      await sendView();
      return result;
    });
    return queue;
  };

  async function attempt(report) {
    if (link.isDown) return { granted: false };
    await sleep(link.delayMs());
    const { granted } = await conversation.line.report(report);
    await sleep(link.delayMs());
    return { granted: granted && !link.isDown };
  }

  const { line } = conversation;
  link.chat = {
    getView: () => view,
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    cancelReply: queued(conversation.cancelReply),
    send(text) {
      const event = { type: "USER_MESSAGE", messageId: `typed-${clock.now()}`, text, report: cut?.() };
      return queued(conversation.dispatch)(event);
    },
    line: {
      ...Object.fromEntries(["start", "say", "answer", "end"].map((name) => [name, queued(line[name])])),
      async report(report) {
        link.reports.push(report);
        const [first] = await Promise.all(Array.from({ length: copies() }, () => attempt(report)));
        return first ?? { granted: false };
      },
      onTyped(given) {
        cut = given;
      },
    },
  };
  return link;
}
