// The part of `hermes.mjs` that runs on Hermes. Its clock counts whole milliseconds, so each sample is a batch.
import { createConversation } from "floorkeeper/dm";
import { createVoiceSession, reduce } from "floorkeeper/voice";

/** @typedef {import("floorkeeper/voice").Event} Event */

const { INPUT, print, PEER } =
  /** @type {{ INPUT: { history: Event[], batch: Event[], exchanges: import("floorkeeper/dm").Event[], rounds: number }, print(line: string): void, PEER: typeof import("./peer.mjs") }} */ (
    /** @type {unknown} */ (globalThis)
  );
const clock = { now: Date.now, setTimer: () => () => {} };

/** Mean microseconds. @template Item @param {Item[]} events @param {(event: Item) => unknown} send */
function perEvent(events, send) {
  const start = Date.now();
  for (const event of events) send(event);
  return ((Date.now() - start) * 1000) / events.length;
}

/**
 * @template Item @param {{ dispatch(event: Item): { rejected?: object }, getView(): unknown, close(): void }} store
 * @param {Item[]} before @param {Item[]} events @param {boolean} isShown
 */
function timeStore(store, before, events, isShown) {
  /** @param {Item} event */
  function send(event) {
    if (store.dispatch(event).rejected) throw new Error("the workload had an event rejected");
    if (isShown) store.getView();
  }
  before.forEach(send);
  const cost = perEvent(events, send);
  store.close();
  return cost;
}

const firstUse = perEvent([0], () => createVoiceSession({ clock }).close());
const earlier = createVoiceSession({ clock });
for (const event of INPUT.history) earlier.dispatch(event);
const from = earlier.snapshot();

/** @param {boolean} isShown */
const voice = (isShown) => timeStore(createVoiceSession({ clock, from }), [], INPUT.batch, isShown);
/** @param {boolean} isShown */
const dm = (isShown) =>
  timeStore(
    createConversation({ clock, conversationId: "dm", options: { maxReplies: false } }),
    [{ type: "USER_OPTED_IN" }],
    INPUT.exchanges,
    isShown,
  );

for (let round = 0; round < INPUT.rounds; round++) {
  const peer = PEER.startPeer();
  let session = from;
  const sample = {
    peer: perEvent(INPUT.batch, (event) => peer.send(event)),
    voice: voice(false),
    voiceShown: voice(true),
    pure: perEvent(INPUT.batch, (event) => {
      session = reduce(session, event);
    }),
    dm: dm(false),
    dmShown: dm(true),
    firstUse,
  };
  if (!peer.getSnapshot().context.delivered) throw new Error("the peer did not run the lifecycle");
  print(JSON.stringify(sample));
}
