/** Runs a call on mock timers, which start at time 0 and move 100 ms whenever the call has nothing else to do. */
export async function hurry(t, call) {
  t.mock.timers.enable({ apis: ["setTimeout", "Date"] });
  let isOver = false;
  const result = (async () => call())();
  const end = () => (isOver = true);
  result.then(end, end);
  while (!isOver) {
    await new Promise(setImmediate);
    t.mock.timers.tick(100);
  }
  t.mock.timers.reset();
  return result;
}
