import { useEffect, useState } from "react";

const POLL_MS = 500;

/** Asks again and again, with the last answer in hand. A failure keeps that answer; the panes show the outage. */
export function usePolled<Value>(ask: (last: Value) => Promise<Value>, first: Value): Value {
  const [value, setValue] = useState(first);
  useEffect(() => {
    let isLive = true;
    void (async () => {
      for (let last = first; isLive; await new Promise((resolve) => setTimeout(resolve, POLL_MS))) {
        last = await ask(last).catch(() => last);
        if (isLive) setValue(last);
      }
    })();
    return () => {
      isLive = false;
    };
  }, [ask, first]);
  return value;
}
