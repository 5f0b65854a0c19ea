import { setImmediate as settle } from "node:timers/promises";
import { createListener } from "floorkeeper/listen";
import { babble, hush, RATE } from "./sounds.mjs";

/**
 * Plays the same minute again and again: long speech, speech with pauses, and a quiet room. The session is left out,
 * since its history grows. Gives the number of transcriptions.
 * @param {number} minutes @param {() => unknown} afterEach
 */
export async function listenForMinutes(minutes, afterEach) {
  const [speech, room] = [babble(1000), hush(1000)];
  const minute = [...Array(22).fill(speech), ...Array(12).fill([room, speech]).flat(), ...Array(14).fill(room)];
  const run = new AbortController();
  let turn = new AbortController();
  let transcriptions = 0;
  /** @type {import("floorkeeper/listen").SourceRequest["push"]} */
  let push = () => {};
  const done = createListener({
    source(request) {
      push = request.push;
    },
    transcribe: () => `${++transcriptions}`,
  }).start({ emit() {}, newTurnId: () => "t", signal: run.signal, turnSignal: () => turn.signal });

  for (let count = 0; count < minutes; count++) {
    for (const second of minute) {
      push(second, RATE);
      await settle();
    }
    turn.abort();
    turn = new AbortController();
    afterEach();
  }
  run.abort();
  await done;
  return transcriptions;
}
