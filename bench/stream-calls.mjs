// How many speaking calls one machine holds on PostgreSQL. Each caller is a scripted device on `connect`: it asks a
// question, "plays" the moderated reply at the pace of speech, and reports its progress once a second.
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "floorkeeper/dm";
import { scaled } from "./load/support.mjs";
import { percentile, report } from "./measure.mjs";
import { startMachine } from "./stream/machine.mjs";

const CROWDS = [50, 100, 200, 300, 400, 600, 800].map(scaled);
const [WORDS, UNITS_PER_SECOND, REPORT_MS] = [40, 15, 1000];
/** About the length of one reply's speech, so that questions come as often as in calls that go on. */
const SPREAD_MS = 16_000;
const TURNS = 2;
/** A device pauses this long after it sent its last granted report: `speakMs`, less its margin. */
const LEASE_MS = 2500;

const machine = await startMachine();
let conversations = 0;

/** Gives each report's round trip, and how often the lease ran out while a reply played. */
async function playCall() {
  const chat = connect({ url: `${machine.url}/moderated`, conversationId: `c${conversations++}` });
  const result = { roundTrips: /** @type {number[]} */ ([]), pauses: 0 };
  const callId = "call";
  let number = 0;
  await chat.line.start(callId);
  for (let turn = 0; turn < TURNS; turn++) {
    const endedTurn = { messageId: `m${turn}`, revision: 1 };
    await chat.line.say({ ...endedTurn, text: String(WORDS), report: { callId, number: ++number, endedTurn } });
    let [heard, leaseEnd, isOver] = [0, Infinity, false];
    while (!isOver) {
      const [reply] = chat.getView().call?.replies ?? [];
      if (!reply && chat.getView().mode !== "ai_generating") throw new Error("a reply failed");
      heard = Math.min(heard + UNITS_PER_SECOND, reply?.released ?? 0);
      isOver = reply?.whole === true && heard === reply.released;
      const played = reply ? [{ messageId: reply.messageId, heard, over: isOver }] : [];
      const sentAt = performance.now();
      const { granted } = await chat.line.report({ callId, number: ++number, played });
      const answeredAt = performance.now();
      result.roundTrips.push(answeredAt - sentAt);
      if (heard > 0 && answeredAt > leaseEnd) result.pauses++;
      if (granted) leaseEnd = sentAt + LEASE_MS;
      await sleep(Math.max(0, sentAt + REPORT_MS - answeredAt));
    }
  }
  const whole = chat.getView().messages.filter(({ author, cut, delivery }) => author === "ai" && !cut && !delivery);
  chat.close();
  return { ...result, unfinished: TURNS - whole.length };
}

try {
  console.log(
    `Calls of ${TURNS} replies of ${WORDS} words, which begin within ${SPREAD_MS / 1000} s, until one must pause.`,
  );
  for (const size of CROWDS) {
    const { result: calls, cpu } = await machine.withCpu(() =>
      Promise.all(Array.from({ length: size }, (_, index) => sleep((SPREAD_MS * index) / size).then(playCall))),
    );
    const roundTrips = calls.flatMap((call) => call.roundTrips);
    const troubled = calls.filter(({ pauses, unfinished }) => pauses + unfinished > 0).length;
    report(
      `${size} calls at once. The CPU shares are means over the whole run, whose first and last third are less busy.`,
      [
        ["A report's round trip, median, ms", percentile(roundTrips, 0.5)],
        ["  at the 99th percentile, ms", percentile(roundTrips, 0.99)],
        ["Calls that had to pause, or lost a reply", troubled],
        ...cpu,
      ],
    );
    if (troubled > 0) break;
  }
} finally {
  await machine.stop();
}
